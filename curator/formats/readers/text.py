"""Plain text: hard-wrapped or a line a paragraph, set off by blank lines, indents or nothing at all."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from curator.formats.readers.headings import is_label
from curator.formats.readers.manuscript import ITALIC_OFF, ITALIC_ON, Manuscript, ends_sentence, story_text
from curator.formats.readers.trimming import with_markers_apart

_WIDEST_WRAP = 135
_ITALICS = re.compile(r"(?<![\w/])_(?![\s_])([^_]+)(?<!\s)_(?!\w)")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,})")
_HASH_HEADING = re.compile(r"(#{1,6}) +(\S.*)")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")
_JOINS_TIGHT = re.compile(r"\S[-—]$")


class _Run(NamedTuple):
    """Lines with no blank one between them."""

    lines: list[str]
    blanks_above: int


def read(path: Path) -> Manuscript:
    manuscript = Manuscript()
    add_text(manuscript, story_text(path))
    return manuscript


def add_text(manuscript: Manuscript, text: str) -> None:
    runs = list(_runs(with_markers_apart(text)))
    width = _wrap_width(runs) or _narrow_width(runs)
    # Where blank lines part the paragraphs, most of the text is in short runs.
    longest = 25 if width else 1
    sizes = [(len(run.lines) <= longest, sum(map(len, run.lines))) for run in runs]
    parted = len(runs) > 1 and 2 * sum(size for short, size in sizes if short) >= sum(s for _, s in sizes)
    for lines, blanks_above in runs:
        if len(lines) == 2 and len(lines[0]) < 80 and _UNDERLINE.fullmatch(lines[1]):
            manuscript.add(lines[0], level=1 if "=" in lines[1] else 2)
            continue
        for group in _wrapped(lines, width, parted) if width else _unwrapped(lines, parted):
            joined = join_lines(group) if width and not _is_verse(group, width) else "\n".join(group)
            if heading := _HASH_HEADING.fullmatch(joined):
                manuscript.add(heading[2], level=len(heading[1]))
            else:
                marked = _ITALICS.sub(rf"{ITALIC_ON}\1{ITALIC_OFF}", joined) if "_" in joined else joined
                manuscript.add(marked, set_apart=blanks_above >= 3)
            blanks_above = 0


def _runs(text: str) -> Iterator[_Run]:
    blanks = 0
    for filled, group in groupby(map(str.rstrip, text.replace("\u2029", "\n\n").split("\n")), key=bool):
        if filled:
            yield _Run(list(group), blanks)
        else:
            blanks = sum(1 for _ in group)


def _wrap_width(runs: list[_Run]) -> int:
    """The column at which the text was wrapped, or 0 if its lines end where the writer ended them."""
    pairs = [pair for run in runs for pair in pairwise(run.lines)]
    if not pairs:
        return 0
    pairs = pairs[:: len(pairs) // 2000 + 1]
    lengths = sorted(len(line) for line, _ in pairs)
    width = lengths[len(lengths) * 9 // 10]
    carried = sum(
        not _had_room(line, following, width)
        and not line.endswith((".", "!", "?", "。", '"', "”", "」"))
        and (following.lstrip()[0].islower() or not any(map(str.isupper, following.lstrip()[:2])))
        for line, following in pairs
    )
    # A list of prompts may have neither capitals nor full stops; wrapped prose has sentences.
    is_prose = len(runs) > 1 or any(ends_sentence(line) for line in runs[0].lines)
    return width if is_prose and width <= _WIDEST_WRAP and carried >= 0.25 * len(pairs) else 0


def _narrow_width(runs: list[_Run]) -> int:
    """The width of a text too short to show its wrapping, if blank lines plainly part its paragraphs."""
    width = max((len(line) for run in runs for line in run.lines), default=0)
    if width > 100 or any(len(run.lines) > 8 for run in runs):
        return 0
    is_prose = [ends_sentence(run.lines[-1]) and not is_label(run.lines[0].strip()) for run in runs]
    return width if any(map(all, pairwise(is_prose))) else 0


def _had_room(line: str, following: str, width: int, ease: float = 0.88) -> bool:
    """Whether the next word would have fitted with ease, so that the line was ended on purpose."""
    word = following.split(maxsplit=1)[0]
    return len(line) + 1 + (1 if _UNSPACED.match(word) else len(word)) <= ease * width


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_verse(lines: list[str], width: int) -> bool:
    return all(
        _had_room(line, following, width) and not following.lstrip()[0].islower()
        for line, following in pairwise(lines)
    )


def _wrapped(lines: list[str], width: int, parted: bool) -> Iterator[list[str]]:
    if parted and _is_verse(lines, width) and not is_label(lines[0].strip()):
        yield lines
        return
    margin = min(map(_indent, lines))
    indented = sum(_indent(line) > margin for line in lines)
    uses_indents = 0 < indented < len(lines) - (_indent(lines[0]) == margin)
    start = 0
    for index, (line, following) in enumerate(pairwise(lines), 1):
        has_room = _had_room(line, following, width)
        opens = not following.lstrip()[0].islower()
        if uses_indents and _indent(following) > margin:
            parts = not parted or (opens and (has_room or ends_sentence(line)))
        elif has_room and index == start + 1 and is_label(line.strip()):
            parts = True
        else:
            has_room = has_room or (ends_sentence(line) and _had_room(line, following, width, ease=1))
            parts = has_room and opens and not parted
        if parts:
            yield lines[start:index]
            start = index
    yield lines[start:]


def _unwrapped(lines: list[str], parted: bool) -> list[list[str]]:
    is_verse = parted and max(map(len, lines)) < 80 and not is_label(lines[0].strip())
    return [lines] if is_verse else [[line] for line in lines]


def join_lines(lines: list[str]) -> str:
    """Undo wrapping: a space at each line's end, except after a dash and in scripts that use none."""
    pieces = [lines[0]]
    for line, following in pairwise(lines):
        following = following.lstrip()
        is_tight = _JOINS_TIGHT.match(line[-2:]) or (
            _UNSPACED.match(line[-1:]) and _UNSPACED.match(following)
        )
        pieces.append(following if is_tight else " " + following)
    return "".join(pieces)
