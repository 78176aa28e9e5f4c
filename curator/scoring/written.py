"""The published way of scoring: the model reasons, then lists "- Category: n"."""

import re
from collections.abc import Sequence

from curator.scoring.jobs import Job
from curator.scoring.prompts import as_text, by_passage, written_prompt

# A number alone or before a remark; not a range, another scale or the start of a sentence.
_NUMBER = re.compile(r"(\d+(?:\.\d+)?) ?(?:/ ?10|out of 10)?(?:[.,;]|[.,;] \D.*| ?\(.*| ?[-–—] ?[^\d ].*)?")


def written_prompts(job: Job) -> list[str]:
    """One prompt for each passage that the job's asks read."""
    return [
        written_prompt(passage, [job.asks[index].category for index in indices])
        for passage, indices in _groups(job).items()
    ]


def written_scores(job: Job, answers: Sequence[str]) -> tuple[float | None, ...]:
    """From the model's answers to `written_prompts(job)`."""
    scores: dict[int, float | None] = {}
    for indices, answer in zip(_groups(job).values(), answers, strict=True):
        names = [job.asks[index].category.name for index in indices]
        scores.update(zip(indices, read_list(answer, names), strict=True))
    return tuple(scores[index] for index in range(len(job.asks)))


def _groups(job: Job) -> dict[str, list[int]]:
    """Asks that read no passage share the answer of the first that does."""
    groups = by_passage(job)
    if unread := groups.pop("", None):
        first = next(iter(groups), job.passage)
        groups[first] = sorted([*groups.get(first, []), *unread])
    return groups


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
        # A closing remark such as "Action: the strongest part" is not a list.
        if item[1] is not None or len(current) > 1:
            last = current
    return [last.get(key) for key in keys]


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[*_`#]", "", text).casefold().split())


def _item(line: str, keys: Sequence[str]) -> tuple[str, float | None] | None:
    for key in sorted(keys, key=len, reverse=True):
        if found := re.fullmatch(rf"(?:[-+•–]|\d+[.)])? ?{re.escape(key)} ?: ?(.*)", line):
            number = _NUMBER.fullmatch(found[1])
            return key, float(number[1]) if number and 1 <= float(number[1]) <= 10 else None
    return None
