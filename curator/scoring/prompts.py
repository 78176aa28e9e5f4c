"""What the model is told, and how its answers become scores. Local and remote scoring share it."""

import math
import re
from collections.abc import Sequence

from curator.book.rubric import Category
from curator.scoring.jobs import Ask, Job
from curator.scoring.passage import MAX_CHARACTERS, ending

# Raise it with any change that moves scores: books then score afresh instead of mixing the two.
PROMPT_VERSION = 1
IMAGE_SIDE = 512
MAX_WRITTEN_TOKENS = 1500
YES, NO = "yes", "no"
_LOG_ODDS_SCALE = 6.0
# The start of anything spelt like a control token: <|im_end|>, <end_of_utterance>, </s>, [INST].
_CONTROL_START = re.compile(r"<(?=[^\s<>]+>)|\[(?=/?[A-Z][A-Z_]+\])")


def key_for(model: str, method: str) -> str:
    return f"{model}/{method}/{PROMPT_VERSION}"


def question_prompt(ask: Ask) -> str:
    """What questions have in common comes first, so that it is decoded once."""
    return f"{_quoted(ask.passage)}Answer yes or no. {as_text(ask.category.question)}"


def score_from_log_odds(log_odds: float | None) -> float | None:
    """From 1 to 10, with even odds at 5.5: almost straight where answers fall, and never flat."""
    if log_odds is None or not math.isfinite(log_odds):  # the model's arithmetic overflowed
        return None
    return 5.5 + 4.5 * log_odds / math.hypot(log_odds, _LOG_ODDS_SCALE)


def critique_prompt(passage: str, categories: Sequence[Category]) -> str:
    names = ", ".join(as_text(category.name) for category in categories)
    return (
        f"{_quoted(passage)}Critique this image as an illustration for a book. Describe what it shows, "
        f"then discuss its strengths and weaknesses, considering: {names}."
    )


def is_multilingual(model: str) -> bool:
    """Asked for another language than English, SmolVLM babbles or takes no notice."""
    return "smolvlm" not in model.casefold()


def alt_text_prompt(language: str) -> str:
    """`language` is its English name. The passage is withheld: a model would describe that instead."""
    wish = f" Answer in {as_text(language)}." if language != "English" else ""
    return f"Describe what this picture shows in one short sentence.{wish}"


def written_prompt(passage: str, categories: Sequence[Category]) -> str:
    questions = "\n".join(as_text(f"{category.name}: {category.question}") for category in categories)
    form = "\n".join(f"- {as_text(category.name)}: n" for category in categories)
    return (
        f"{_quoted(passage)}Judge this image as an illustration, in these categories:\n{questions}\n\n"
        "Reason about each. Then end with this list, where each n is a score from 1 (worst) to 10 (best):\n"
        f"{form}"
    )


def thinking_refusal(model: str) -> str:
    return (
        f"{model} is a Thinking variant: it reasons before it answers, so no score can be read from its "
        "first word. Use the Instruct variant, which in Ollama has a tag such as qwen3-vl:8b-instruct."
    )


def by_passage(job: Job) -> dict[str, list[int]]:
    """The indices of the job's asks, grouped by the passage that they read."""
    groups: dict[str, list[int]] = {}
    for index, ask in enumerate(job.asks):
        groups.setdefault(ask.passage, []).append(index)
    return groups


def as_text(text: str) -> str:
    """Break up look-alikes of control tokens, which servers would obey, and drop unseen characters."""
    return _CONTROL_START.sub(r"\g<0> ", re.sub("[\0\u00ad\u200b\u2060\ufeff]", "", text))


def as_read(passage: str) -> str:
    return as_text(ending(passage, MAX_CHARACTERS))


def _quoted(passage: str) -> str:
    return f'Passage: "{as_read(passage)}"\n' if passage else ""
