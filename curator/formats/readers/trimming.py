"""Leaving out what is not the story: Project Gutenberg's wrapping, contents lists and ornaments."""

import re

from curator.formats.readers.headings import CHAPTER, NUMBERED, PART, is_label
from curator.formats.readers.manuscript import Block, Manuscript, ends_sentence

_START = re.compile(r"\*{3} ?START OF TH(?:E|IS) PROJECT GUTENBERG|\*END\* ?THE SMALL PRINT", re.I)
_MARKER_LINE = re.compile(r"\*{3} ?(?:START|END) OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*{3}", re.I)
_END = re.compile(r"\W*END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG", re.I)
_HEADER_FIELD = re.compile(
    r"\b(Title|Author|Language): (.+?)"
    r"(?=\n|$| (?:Author|Illustrator|Translator|Release [Dd]ate|Credits|Character set encoding):)"
)
_CREDIT = re.compile(
    r"(?:Produced|E-?text prepared|This e-?(?:text|book) was (?:produced|prepared)|Transcribed) (?:by|from)",
    re.I,
)
_NOTE = re.compile(r"\W*Transcriber['’]?s?['’]? Notes?\b", re.I)
_LANGUAGES = {
    "English": "en",
    "French": "fr",
    "German": "de",
    "Spanish": "es",
    "Italian": "it",
    "Dutch": "nl",
}
_ILLUSTRATION = re.compile(r"\[Illustration\b.*\]", re.S)
_ORNAMENT = re.compile(r"(?:[^\w\"“”'‘’«»?!…\U0001f300-\U0001faff]|_)+|[-~ ]*o ?[0O] ?o[-~ ]*")
_CONTENTS = re.compile(
    r"(?:table of )?contents[.:]?|(?:list of )?illustrations[.:]?|inhalt|sommaire|содержание", re.I
)
_LONGEST_LIST = 1000


def with_markers_apart(text: str) -> str:
    """Put blank lines around Project Gutenberg's markers, so that no story text shares a block with one."""
    return _MARKER_LINE.sub(lambda marker: f"\n\n{' '.join(marker[0].split())}\n\n", text)


def trim(manuscript: Manuscript) -> None:
    _leave_out_gutenberg(manuscript)
    blocks = [
        block
        for block in manuscript.blocks
        if not _ORNAMENT.fullmatch(block.text) and not _ILLUSTRATION.fullmatch(block.text)
    ]
    manuscript.blocks = _without_contents(blocks)


def _leave_out_gutenberg(manuscript: Manuscript) -> None:
    blocks = manuscript.blocks
    start = next((i + 1 for i, block in enumerate(blocks[:600]) if _START.search(block.text)), 0)
    end = next((i for i in range(start, len(blocks)) if _END.match(blocks[i].text)), len(blocks))
    if (start, end) == (0, len(blocks)):
        return
    fields = dict(field for block in blocks[:start] for field in _HEADER_FIELD.findall(block.text))
    manuscript.title = fields.get("Title", manuscript.title)
    manuscript.author = fields.get("Author", manuscript.author)
    manuscript.language = manuscript.language or _LANGUAGES.get(fields.get("Language", ""), "")
    end = next((i for i in range(max((start + end) // 2, end - 12), end) if _NOTE.match(blocks[i].text)), end)
    story = blocks[start:end]
    manuscript.blocks = [block for block in story[:3] if not _CREDIT.match(block.text)] + story[3:]


def _starts_with_number(text: str) -> bool:
    return bool(CHAPTER.match(text) or PART.match(text) or NUMBERED.match(text))


def _is_same_entry(one: str, other: str) -> bool:
    """Whether two texts start with the same words, as a contents entry and its heading do."""
    words, others = (re.findall(r"\w+", text[:100].casefold()) for text in (one, other))
    words, others = (found[1:] if found[:1] == ["chapter"] else found for found in (words, others))
    return bool(words and others) and all(a == b for a, b in zip(words, others, strict=False))


def _list_end(blocks: list[Block], start: int) -> int:
    """Where a contents list stops: at prose, at a real heading, or where its first entry comes again."""
    first = None
    for index in range(start, min(start + _LONGEST_LIST, len(blocks))):
        text = blocks[index].text
        if blocks[index].level or (first and _is_same_entry(first, text)):
            return index
        is_prose = ends_sentence(text) and not text.isupper() and not text.istitle()
        if (is_prose or max(map(len, text.split("\n"))) > 120) and not _starts_with_number(text):
            # A heading that the list does not name, or names otherwise, belongs to the prose below it.
            previous = blocks[index - 1]
            return index - (index > start and "\n" not in previous.text and _opens_story(previous))
        if not first and not re.fullmatch(r"(?:chapter|page|\W)+", text, re.I):
            first = text
    return start


def _opens_story(block: Block) -> bool:
    is_first = re.match(r"(?:\w+ )?(?:1|i|one)\b|pr[eo]|intro|fore", block.text, re.I)
    return block.set_apart or bool(is_first)


def _without_contents(blocks: list[Block]) -> list[Block]:
    kept: list[Block] = []
    index = 0
    while index < len(blocks):
        block = blocks[index]
        if _CONTENTS.fullmatch(block.text):
            end = _list_end(blocks, index + 1)
        elif len(kept) < 50 and _starts_untitled_list(blocks, index):
            end = _list_end(blocks, index)
        else:
            end = index
        if end == index:
            kept.append(block)
        index = max(end, index + 1)
    return kept


def _starts_untitled_list(blocks: list[Block], index: int) -> bool:
    """Chapter headings one after another, the first of which comes again."""
    pair = [block.text for block in blocks[index : index + 2] if not block.level]
    if len(pair) < 2 or not all(is_label(text) and CHAPTER.match(text) for text in pair):
        return False
    return any(is_label(later.text) and _is_same_entry(pair[0], later.text) for later in blocks[index + 2 :])
