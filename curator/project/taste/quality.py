"""How well the taste is learned, in plain words."""

from collections.abc import Collection

from curator.book.errors import CuratorError
from curator.book.wording import counted, duration
from curator.project.snapshot import Snapshot
from curator.project.taste.fit import learning_inputs
from curator.ranking.advice import MIN_PARAGRAPHS, droppable_categories
from curator.ranking.evaluation import Checkpoint, Evaluation, carry_on, evaluate
from curator.ranking.history import WeightHistory, recent_record, weight_history
from curator.storage import scores

VERDICTS = {
    "too few": "There are too few picks to tell whether the learner beats the plain sum.",
    "behind": "The learner is not yet beating the plain sum.",
    "ahead": "The learner is ahead of the plain sum, but by less than the margin of error.",
    "clearly ahead": "The learner is beating the plain sum.",
}
UNCONVERGED = "The fit did not settle, so these weights are rough."
FEWEST_PICKS = 3
# Encoding an image takes the built-in model about as long as reading this much text.
IMAGE_COST_IN_CHARACTERS = 1600


def verdict_of(evaluation: Evaluation) -> str:
    return VERDICTS[evaluation.verdict]


def evaluation_of(book: Snapshot, test_chapters: Collection[int] | None = None) -> Evaluation:
    if unknown := set(test_chapters or ()) - {chapter.number for chapter in book.chapters}:
        raise CuratorError(f"The story has no chapter {min(unknown)}.")
    return evaluate(*learning_inputs(book), test_chapters)


def record_of(book: Snapshot, checkpoint: Checkpoint = carry_on) -> tuple[str, str]:
    """A headline and its comparison, from fits that did not see the paragraph they are judged on."""
    record = recent_record(*learning_inputs(book), checkpoint)
    if record.picks < FEWEST_PICKS:
        return "", f"After {FEWEST_PICKS} picks, Curator shows here how well it predicts them."
    ours, plain = round(record.learner), round(record.plain_sum)
    comparison = f"Luck would give {record.chance:.0f}"
    comparison += f", and simply adding up the categories {plain}." if book.scorer else "."
    return f"Your pick was in Curator's top 3 in {ours} of the last {record.picks}.", comparison


def history_of(book: Snapshot, checkpoint: Checkpoint = carry_on) -> WeightHistory:
    return weight_history(*learning_inputs(book), checkpoint)


def advice_for(book: Snapshot, checkpoint: Checkpoint = carry_on) -> list[str] | None:
    """Categories that could be dropped; None while there are too few picks to tell."""
    choices, categories, options = learning_inputs(book)
    if len({choice.paragraph for choice in choices}) < MIN_PARAGRAPHS:
        return None
    return [
        f"Without {each.category}, held-out accuracy changes by {each.accuracy_change:+.3f} "
        f"(± {each.margin:.3f}). {_saving(book, each.column)}".strip()
        for each in droppable_categories(choices, categories, options, checkpoint)
    ]


def _saving(book: Snapshot, column: int) -> str:
    if book.scorer is None or book.scorer.spec is None:
        return ""
    share = time_share(book, column)
    saving = f"Dropping it saves an estimated {share:.0%} of scoring time"
    if seconds := book.settings.seconds_each:
        images = scores.count_scorable(book.db)
        saving += f", {duration(share * seconds * images)} over {counted(images, 'image')}"
    return f"{saving}."


def time_share(book: Snapshot, column: int) -> float:
    """A category's part of an image's scoring time, which goes by the text that the model reads for it."""
    sample, categories = (
        book.paragraphs[:: max(1, len(book.paragraphs) // 50)],
        book.settings.rubric.categories,
    )
    passage = sum(len(book.passage(each.id)) for each in sample) / len(sample)
    readers = [index for index, each in enumerate(categories) if each.reads_passage]
    whole = (
        IMAGE_COST_IN_CHARACTERS + sum(len(each.question) for each in categories) + passage * bool(readers)
    )
    # The passage is read once for all its questions, so only the last of them takes its time away.
    return (len(categories[column].question) + passage * (readers == [column])) / whole
