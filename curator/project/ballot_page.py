"""A ballot for friends: which paragraphs and pictures go on it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from curator.book.candidate import Candidate
from curator.book.errors import CuratorError
from curator.book.outputs import output_file
from curator.book.progress import Progress
from curator.book.story import BookParagraph, Role, Status, Story
from curator.book.wording import counted, ranges
from curator.formats.answers import book_tag
from curator.formats.files import AlreadyThere
from curator.formats.writers.ballot_pictures import Offer
from curator.images.facts import holds
from curator.project.ingest.answers import tagged_images
from curator.project.snapshot import Snapshot
from curator.project.taste.fit import taste_of
from curator.project.taste.ranked import in_order, ranked_paragraph
from curator.project.views.illustrations import candidate_counts

FEWEST_CANDIDATES, USUAL_CANDIDATES, MOST_CANDIDATES = 2, 6, 12
MOST_PARAGRAPHS = 1000
MAILABLE_BYTES = 20_000_000
_SUFFIXES = (".html", ".htm")


@dataclass(frozen=True)
class BallotScope:
    """With neither chapters nor paragraphs, it is the whole story."""

    chapters: Collection[int] = ()
    paragraphs: Collection[int] = ()  # by number
    candidates: int = USUAL_CANDIDATES  # for each paragraph, at most


def paragraphs_in(book: Snapshot, scope: BallotScope) -> list[BookParagraph]:
    """Those that want a picture, and have several to choose from."""
    known = [each.number for each in book.chapters]
    if unknown := sorted(set(scope.chapters) - set(known)):
        raise CuratorError(f"There is no chapter {unknown[0]}. The story has {ranges(known)}.")
    named, counts = {book.numbered(number).id for number in scope.paragraphs}, candidate_counts(book)
    return [
        each
        for each in book.paragraphs
        if each.id in named or each.chapter in scope.chapters or not (named or scope.chapters)
        if counts[each.id] >= FEWEST_CANDIDATES and each.status is not Status.NO_PICTURE
    ]


def _file_to_show(book: Snapshot, candidate: Candidate) -> Path | None:
    """As it was generated, if that is still there: a retouched picture would stand out as the winner."""
    sources = book.source_of(candidate.source), (candidate.content_id, candidate.path)
    return next((path for content_id, path in filter(None, sources) if holds(path, content_id)), None)


class _Selection(NamedTuple):
    offers: dict[int, Offer]  # by image
    lost: list[Candidate]  # would be on it, but for their files


def _select(book: Snapshot, paragraph: int, most: int) -> _Selection:
    """The best. A near-duplicate would split the vote, and point at the pick."""
    ranked = ranked_paragraph(book, paragraph, taste_of(book))
    rejects, winners = book.rejects(paragraph, book.owner), book.picks.get(paragraph, ())
    tagged = {each.image: (tag, each) for tag, each in tagged_images(book, paragraph).items()}
    selection, taken = _Selection({}, []), set[tuple[str, int]]()
    for row in in_order(book, book.owner, ranked):
        candidate = ranked.candidates[row]
        if len(selection.offers) == most:
            break
        if candidate.image in rejects or candidate.image not in tagged:
            continue
        tag, generated = tagged[candidate.image]
        groups = {("stack", ranked.roster.stacks[row]), ("original", candidate.source)}
        if groups & taken and candidate.image not in winners:
            continue
        if path := _file_to_show(book, candidate):
            taken |= groups
            selection.offers[candidate.image] = Offer(tag, path, generated.width, generated.height)
        else:
            selection.lost.append(candidate)
    return selection


def _story_to_show(book: Snapshot) -> Story:
    """A story with no title is called after its file, whose name was never meant for readers."""
    story = book.story
    is_written = (
        any(block.role is Role.TITLE for _, block in book.others) or "title" in book.settings.title_page
    )
    return story if is_written or story.title != book.story_file.stem else replace(story, title="")


def _check(out: Path, scope: BallotScope, replacing: bool) -> None:
    if out.suffix.lower() not in _SUFFIXES:
        raise CuratorError(f"A ballot is a web page, so its name must end in .html, unlike {out.name}.")
    if out.exists() and not replacing:
        raise AlreadyThere(out)
    if not FEWEST_CANDIDATES <= scope.candidates <= MOST_CANDIDATES:
        raise CuratorError(
            f"A ballot shows {FEWEST_CANDIDATES} to {MOST_CANDIDATES} pictures for a paragraph, "
            f"not {scope.candidates}."
        )


def _selections(book: Snapshot, scope: BallotScope, progress: Progress) -> dict[BookParagraph, _Selection]:
    if len(wanted := paragraphs_in(book, scope)) > MOST_PARAGRAPHS:
        raise CuratorError(
            f"A ballot holds up to {MOST_PARAGRAPHS:,} paragraphs, not {len(wanted):,}. Choose some chapters."
        )
    selections: dict[BookParagraph, _Selection] = {}
    for paragraph in wanted:
        progress("Choosing pictures", len(selections), len(wanted))
        selections[paragraph] = _select(book, paragraph.id, scope.candidates)
    return selections


def write_ballot_page(
    book: Snapshot,
    rescan: Callable[[], Snapshot],
    out: Path,
    scope: BallotScope,
    replacing: bool,
    progress: Progress,
) -> list[str]:
    from curator.formats.writers.ballot import Question, write_ballot

    _check(out, scope, replacing)
    selections = _selections(book, scope, progress)
    if any(each.lost for each in selections.values()):  # perhaps only renamed, or retouched
        selections = _selections(book := rescan(), scope, progress)
    questions, too_few, without_pick = [], [], []
    for paragraph, (offers, lost) in selections.items():
        if len(offers) < FEWEST_CANDIDATES:
            too_few.append(paragraph.number)
            continue
        questions.append(Question(paragraph, list(offers.values())))
        if any(each.image in book.picks.get(paragraph.id, ()) for each in lost):
            without_pick.append(paragraph.number)
    if not questions:
        raise CuratorError("There is nothing to vote on: none of those paragraphs has two pictures to show.")
    with output_file(out) as draft:
        write_ballot(_story_to_show(book), book_tag(book.settings.book_id), questions, draft, progress)
    size, pictures = out.stat().st_size, sum(len(each.offers) for each in questions)
    contents = f"{counted(len(questions), 'paragraph')}, {counted(pictures, 'picture')}"
    notices = {
        f"Wrote {out}: {contents}, {max(size / 1e6, 0.1):.1f} MB.": True,
        "That is too large for most mail. Fewer chapters make a smaller file.": size > MAILABLE_BYTES,
        f"Left out, with under two pictures that differ and are on disk: ¶ {ranges(too_few)}.": too_few,
        f"The pick's file is missing, so it is not on the ballot in ¶ {ranges(without_pick)}.": without_pick,
    }
    return [notice for notice, applies in notices.items() if applies]
