"""Plain text: hard-wrapped or a line a paragraph, set off by blank lines, indents or nothing at all."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from math import inf
from pathlib import Path
from typing import NamedTuple

from curator.formats.readers.apparatus import Asides, without_apparatus
from curator.formats.readers.inline import ITALIC_OFF, ITALIC_ON, ends_sentence
from curator.formats.readers.labels import label_of
from curator.formats.readers.layout import Layout
from curator.formats.readers.manuscript import Hint, Manuscript, Reason, story_text
from curator.formats.readers.trimming import with_markers_apart

_ITALICS = re.compile(r"(?<![\w/])_(?![\s_])([^_]+)(?<!\s)_(?!\w)")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,})\s*")
_RULE = re.compile(r"\s*(?:(?:[-=*~#] *){3,}|#)")
_HASH_HEADING = re.compile(r"(#{1,6}) +(?![a-z])(\S.*)")
# How Japanese plain text gives a word's reading.
_READING = re.compile("｜(?=[^｜《\n]{1,20}《)|(?<=[\u3005\u4e00-\u9fff])《([\u3041-\u30ff]+)》")


class _Run(NamedTuple):
    """Lines with no blank one between them."""

    lines: list[str]
    start: int
    blanks_above: int


def read(path: Path) -> Manuscript:
    manuscript = Manuscript()
    add_text(manuscript, story_text(path))
    return manuscript


def underlined_level(line: str, below: str) -> int:
    """The level of a heading that is underlined. Below a sentence, the same signs are a scene break."""
    if len(line) > 120 or not _UNDERLINE.fullmatch(below) or not any(map(str.isalnum, line)):
        return 0
    is_heading = not ends_sentence(line) or label_of(line.strip()) or len(below.strip()) == len(line.strip())
    return (1 if "=" in below else 2) if is_heading else 0


def add_text(manuscript: Manuscript, text: str) -> None:
    all_lines, taken = without_apparatus(
        with_markers_apart(text).replace("\u2029", "\n\n").replace("\f", "\n")
    )
    runs, asides = list(_runs(all_lines)), Asides(manuscript, taken)
    layout = Layout([run.lines for run in runs])
    hints = Hint.NONE, Hint.SET_APART
    for lines, start, blanks_above in runs:
        if taken:
            asides.add_before(start)
        if layout.is_line_by_line:
            manuscript.add_rule()
        if len(lines) == 2 and (level := underlined_level(*lines)):
            manuscript.add(lines[0], level=level)
            continue
        for paragraph in layout.paragraphs(lines) if len(lines) > 1 else lines:
            if "《" in paragraph:
                manuscript.add(" ".join(_READING.findall(paragraph)), reason=Reason.READING)
                paragraph = _READING.sub("", paragraph)
            if paragraph.startswith("#") and (heading := _HASH_HEADING.fullmatch(paragraph)):
                manuscript.add(heading[2], level=len(heading[1]))
            else:
                marked = (
                    _ITALICS.sub(rf"{ITALIC_ON}\1{ITALIC_OFF}", paragraph) if "_" in paragraph else paragraph
                )
                manuscript.add(marked, hint=hints[blanks_above >= 3])
            blanks_above = 0
    asides.add_before(inf)


def _runs(all_lines: list[str]) -> Iterator[_Run]:
    start = blanks = 0
    for filled, group in groupby(map(str.rstrip, all_lines), key=bool):
        lines = list(group)
        if filled and len(lines) == 1:
            yield _Run(lines, start, blanks)
        elif filled:
            # An underline or a scene break needs no blank line beside it.
            rules = [
                index for index, line in enumerate(lines) if line[-1] in "-=*~#" and _RULE.fullmatch(line)
            ]
            edges = {edge for index in rules for edge in (index, index + 1)}
            if rules[:1] == [1] and underlined_level(*lines[:2]):
                edges.discard(1)
            for first, end in pairwise(sorted({0, *edges, len(lines)})):
                yield _Run(lines[first:end], start + first, 0 if first else blanks)
        start, blanks = start + len(lines), len(lines)
