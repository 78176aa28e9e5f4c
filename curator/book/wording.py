"""Numbers, lists and long texts as messages give them."""

from collections import Counter
from collections.abc import Iterable, Sequence

NAMED_AT_MOST = 20


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"


def listed(problems: Sequence[tuple[str, str]], at_most: int = NAMED_AT_MOST) -> list[str]:
    lines = [f"  {name}: {reason}" for name, reason in problems[:at_most]]
    return [*lines, f"  and {len(problems) - at_most:,} more"] if len(problems) > at_most else lines


def tallied(counts: Counter[str], prefix: str = "") -> str:
    return ", ".join(f"{count:,} {prefix}{reason}" for reason, count in counts.most_common())


def ranges(numbers: Iterable[int]) -> str:
    """Sorted numbers, with each run of more than five as its ends: "1, 2, 7–40 and 95 more"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    pieces = [piece for run in runs for piece in ([run] if len(run) > 5 else [[each] for each in run])]
    named, rest = pieces[:NAMED_AT_MOST], sum(map(len, pieces[NAMED_AT_MOST:]))
    text = ", ".join(f"{piece[0]}–{piece[-1]}" if len(piece) > 1 else str(piece[0]) for piece in named)
    return f"{text} and {rest:,} more" if rest else text


def opening(text: str, length: int) -> str:
    """The start of a text on one line, cut between words if its script has spaces."""
    line = " ".join(text[: 4 * length].split())
    if len(line) <= length:
        return line
    space = line.rfind(" ", length // 2, length)
    return f"{line[: space if space > 0 else length - 1]}…"


def ordinal(number: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th") if number % 100 // 10 != 1 else "th"
    return f"{number:,}{ending}"
