"""The published way of scoring: the model reasons, then lists "- Category: n"."""

import re
from collections.abc import Callable, Sequence

from curator.scoring.jobs import Job
from curator.scoring.prompts import as_text, by_passage, written_prompt

_NUMBER = re.compile(
    r"(\d+(?:\.\d+)?)\s*(?:/\s*10|out of 10)?\s*(?:[.,;]|[.,;]?\s+[^\W\d].*|\(.*|[-–—] \D.*)?"
)
_OTHER_SCALE_OR_RANGE = re.compile(r"[\d.]+\s+(?:or|to|out of (?!10\b))\s*\d")


def written_scores(job: Job, answer: Callable[[str], str]) -> tuple[float | None, ...]:
    """Score the job with one written answer for each passage. `answer` puts a prompt to the model."""
    groups = by_passage(job)
    if "" in groups:
        unread = groups.pop("")
        first = next(iter(groups), job.passage)
        groups[first] = sorted([*groups.get(first, []), *unread])
    scores: dict[int, float | None] = {}
    for passage, indices in groups.items():
        categories = [job.asks[index].category for index in indices]
        listed = read_list(answer(written_prompt(passage, categories)), [each.name for each in categories])
        scores.update(zip(indices, listed, strict=True))
    return tuple(scores[index] for index in range(len(job.asks)))


def read_list(answer: str, names: Sequence[str]) -> list[float | None]:
    """The scores in the answer's last list. What that list lacks or garbles is None."""
    keys = [_plain(as_text(name)) for name in names]
    last: dict[str, float | None] = {}
    current: dict[str, float | None] = {}
    for line in answer.rpartition("</think>")[2].splitlines():
        item = _item(_plain(line), keys)
        if item is None:
            # Prose ends a list; blank lines, indented remarks and items that were not asked for do not.
            if line.strip() and not re.match(r"\s|[-+•–*] ", line):
                current = {}
            continue
        if item[0] in current:
            current = {}
        current[item[0]] = item[1]
        if item[1] is not None:
            last = current
    return [last.get(key) for key in keys]


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[*_`#]", "", text).casefold().split())


def _item(line: str, keys: Sequence[str]) -> tuple[str, float | None] | None:
    for key in sorted(keys, key=len, reverse=True):
        if found := re.fullmatch(rf"(?:[-+•–]|\d+[.)])? ?{re.escape(key)} ?: ?(.*)", line):
            number = None if _OTHER_SCALE_OR_RANGE.match(found[1]) else _NUMBER.fullmatch(found[1])
            return key, float(number[1]) if number and 1 <= float(number[1]) <= 10 else None
    return None
