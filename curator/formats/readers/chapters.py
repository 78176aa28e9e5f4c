"""From a run of headings and paragraphs to a story with a title and chapters."""

import re
from collections import Counter
from itertools import pairwise

from curator.book.story import Chapter, Paragraph, Story
from curator.formats.readers.headings import (
    CHAPTER,
    NUMBERED,
    PART,
    is_bare_number,
    is_label,
    looks_like_title,
    mark_headings,
)
from curator.formats.readers.manuscript import Block, Manuscript, ends_sentence
from curator.formats.readers.trimming import trim

_BYLINE = re.compile(r"(?i:by):?\s+(.{3,60})")


def assemble(manuscript: Manuscript, untitled: str) -> Story:
    trim(manuscript)
    _join_byline(manuscript.blocks)
    _take_title(manuscript)
    blocks = manuscript.blocks
    if not any(block.level for block in blocks):
        blocks = mark_headings(blocks)
    deepest = _chapter_level(blocks)
    at_level = Counter(block.level for block in blocks)
    chapters: list[Chapter] = []
    paragraphs: list[Paragraph] = []
    above: list[Block] = []  # the headings that the next paragraph stands under, outermost first
    is_new = True
    for block in blocks:
        if block.level > deepest:
            if is_new and above and is_bare_number(above[-1].text):
                above[-1].text += "\n" + block.text
        elif block.level:
            # A heading alone at its level is a subtitle, which does not tell chapters apart.
            above = [outer for outer in above if outer.level < block.level and at_level[outer.level] > 1]
            above.append(block)
            is_new = True
        else:
            if is_new:
                number = (chapters[-1].number if chapters else 0) + (bool(above) or not deepest)
                chapters.append(Chapter(number, " · ".join(_one_line(outer.text) for outer in above)))
                is_new = False
            paragraphs.append(Paragraph(len(paragraphs) + 1, chapters[-1].number, block.text, block.italics))
    if [chapter.number for chapter in chapters] == [0]:  # its only headings came after all its text
        chapters = [Chapter(1, "")]
        paragraphs = [Paragraph(p.number, 1, p.text, p.italics) for p in paragraphs]
    title = " ".join((manuscript.title or manuscript.window_title).split())
    author = " ".join(manuscript.author.split())
    return Story(title or untitled, tuple(chapters), tuple(paragraphs), author, manuscript.language.strip())


def _one_line(heading: str) -> str:
    first, _, rest = heading.partition("\n")
    if rest and is_bare_number(first) and first[-1] not in ".:":
        first += "."
    return " ".join([first, *rest.split()])


def _is_numbered(text: str) -> bool:
    return is_label(text) or bool(CHAPTER.match(text) or NUMBERED.match(text))


def _join_byline(blocks: list[Block]) -> None:
    """A title page may give “by” a line of its own."""
    if len(blocks) > 3 and blocks[1].text.casefold() == "by":
        blocks[1:3] = [Block(f"by {blocks[2].text}")]


def _byline(blocks: list[Block]) -> str:
    match = _BYLINE.fullmatch(blocks[0].text) if blocks else None
    return match[1] if match and looks_like_title(match[1].rstrip(".")) else ""


def _is_title(manuscript: Manuscript) -> bool:
    """Whether the first block names the whole story."""
    first, *rest = manuscript.blocks
    if not rest or _is_numbered(first.text):
        return False
    peers = [block for block in rest if 0 < block.level <= first.level]
    is_named = (
        first.text.casefold().rstrip(".") == (manuscript.title or manuscript.window_title).strip().casefold()
    )
    if _byline(rest) and len(first.text) <= 120:
        return True
    if is_named and any(block.level for block in rest[:4]):
        return True
    if first.level:
        is_above_first_chapter = bool(peers) and re.match(r"\w+ (?:1|I|One|ONE)\b", peers[0].text) is not None
        return (
            not peers or rest[0].level == first.level or (is_above_first_chapter and is_label(peers[0].text))
        )
    if is_named:
        return True
    if rest[0].level or is_label(rest[0].text):
        return len(first.text) <= 80 and not ends_sentence(first.text)
    if not looks_like_title(first.text):
        return False
    # Not where the first of several such headings, nor in a list of prompts, which lack full stops too.
    fellows = [
        block
        for block in rest
        if looks_like_title(block.text)
        and (block.set_apart or block.text.isupper() == first.text.isupper() is True)
    ]
    is_prose = 2 * sum(ends_sentence(block.text) for block in rest[:40]) >= len(rest[:40])
    return is_prose and (not fellows or any(_is_numbered(block.text) for block in rest))


def _take_title(manuscript: Manuscript) -> None:
    if not manuscript.blocks or not _is_title(manuscript):
        return
    title, _, below = manuscript.blocks.pop(0).text.partition("\n")
    if byline := _BYLINE.fullmatch(below):
        manuscript.author = manuscript.author or byline[1]
    else:
        title = f"{title} {below}"
    manuscript.title = manuscript.title or title
    if author := _byline(manuscript.blocks):
        # A file's properties often name whoever typed it; the same name there has better capitals.
        if author.casefold() != manuscript.author.casefold():
            manuscript.author = author
        del manuscript.blocks[0]


def _chapter_level(blocks: list[Block]) -> int:
    """The deepest level of heading that starts a chapter; those below it are sections. 0 if there is none."""
    levels = sorted({block.level for block in blocks} - {0})
    titles = {level: [block.text for block in blocks if block.level == level] for level in levels}

    def mostly(level: int, *patterns: re.Pattern[str]) -> bool:
        matching = sum(any(pattern.match(title) for pattern in patterns) for title in titles[level])
        return 2 * matching >= len(titles[level])

    for level in levels:
        if mostly(level, CHAPTER):
            return level
    for level, below in pairwise(levels):
        opens_with_heading = sum(one.level == level and two.level == below for one, two in pairwise(blocks))
        holds_chapters = mostly(below, NUMBERED) or 2 * opens_with_heading > len(titles[level])
        if (
            not mostly(level, PART)
            and (mostly(level, NUMBERED) or not holds_chapters)
            and len(titles[level]) > 1
        ):
            return level
    return levels[-1] if levels else 0
