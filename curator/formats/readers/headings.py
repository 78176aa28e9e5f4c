"""Recognising headings that nothing marks as such, as in plain text."""

import re
from itertools import pairwise

from curator.formats.readers.manuscript import Block, ends_sentence

_ROMAN = r"(?=[clxvi])c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})(?<=[clxvi])"
_ONES = "one|two|three|four|five|six|seven|eight|nine"
_SPELT = (
    rf"(?:twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)(?:[ -](?:{_ONES}))?"
    rf"|(?:thir|four|fif|six|seven|eigh|nine)teen|ten|eleven|twelve|{_ONES}"
    r"|(?:the )?(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|last)|premier"
)
_COUNT = rf"(?:\d{{1,4}}|{_ROMAN}|{_SPELT})\b"
_CHAPTER_WORDS = "chapter|chap\\.|stave|canto|chapitre|kapitel|cap[ií]tulo|capitolo|hoofdstuk|rozdział|глава"
_PART_WORDS = "part|book|volume|partie|livre|teil|buch|parte|libro|часть|книга"
CHAPTER = re.compile(
    rf"(?:{_CHAPTER_WORDS})\s+{_COUNT}|\d{{1,3}}\.\s*kapitel\b|第.{{1,5}}[章回]|제\s?\d+\s?장", re.I
)
PART = re.compile(rf"(?:{_PART_WORDS})\s+{_COUNT}", re.I)
NUMBERED = re.compile(rf"(\d{{1,3}}|(?=[CLXVI])(?i:{_ROMAN}))(?:\.?$|[.):]\s+|\s+[-–—]\s+|\n)")
_NAMED = re.compile(
    r"(?:prolog(?:ue)?|[eé]pilog(?:ue)?|preface|foreword|afterword|introduction|interlude|пролог|эпилог)"
    r"(?=\.?$|\s*[:–—\n-])",
    re.I,
)
_THE_END = re.compile(r"\W*(?:the end|end|finis|fin)\W*", re.I)
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_LONGEST_HEADING = 120


def is_label(text: str) -> bool:
    """Whether the text is a heading such as “Chapter 3: The Crag”, not a sentence that starts like one."""
    if len(text) > _LONGEST_HEADING:
        return False
    match = CHAPTER.match(text) or PART.match(text) or _NAMED.match(text)
    if match is None:
        return False
    rest = text[match.end() :].lstrip(" ")
    if rest[:1] in ",;'’" or rest[:1].islower():
        return not rest
    return not ends_sentence(rest) or len(rest.split()) <= 7 or looks_like_title(rest.rstrip(".!?"))


def looks_like_title(text: str) -> bool:
    """Short, with no full stop, and in capitals or Title Case."""
    if len(text) > 80 or ends_sentence(text) or _THE_END.fullmatch(text) or text[:1].islower():
        return False
    initials = [word[0] for word in re.findall(r"[^\W\d_][\w'’-]*", text) if len(word) > 4 or word.istitle()]
    return (bool(initials) and all(map(str.isupper, initials))) or text.isupper()


def _count(block: Block) -> int | None:
    """The number of a block that may be a heading such as “IV.” or “4. Scent of Black Lotus”."""
    match = NUMBERED.match(block.text) if len(block.text) <= _LONGEST_HEADING else None
    if match is None:
        return None
    rest = block.text[match.end() :]
    if ends_sentence(rest) and not looks_like_title(rest.rstrip(".!?")):
        return None
    if match[1].isdecimal():
        return int(match[1])
    values = [_ROMAN_VALUES[letter] for letter in match[1].upper()]
    return sum(
        -value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True)
    )


def _numbered(blocks: list[Block]) -> list[Block]:
    """Headings that count up from one with text between them, which the items of a list lack."""
    counts = [_count(block) for block in blocks]
    found: list[Block] = []
    last = 0
    for index, count in enumerate(counts[:-1]):
        is_listed = count and (counts[index + 1] == count + 1 or (index and counts[index - 1] == count - 1))
        if count in (1, last + 1) and count and not is_listed:
            found.append(blocks[index])
            last = count
    return found if last > 1 or len(found) > 2 else []


def _titles(blocks: list[Block]) -> list[Block]:
    """Headings with no number: titles that stand out, each above some prose."""
    above_prose = [
        block
        for block, following in pairwise(blocks)
        if looks_like_title(block.text) and (ends_sentence(following.text) or len(following.text) > 80)
    ]
    for found in ([b for b in above_prose if b.set_apart], [b for b in above_prose if b.text.isupper()]):
        if len(found) >= 2 or (found and above_prose[0] is blocks[0] is not found[0]):
            return found if found[0] is blocks[0] or above_prose[0] is not blocks[0] else [blocks[0], *found]
    return []


def mark_headings(blocks: list[Block]) -> list[Block]:
    """Give parts’ headings level 1 and chapters’ level 2, joining “Chapter 1” to a title below it."""
    labelled = [block for block in blocks if is_label(block.text)]
    others = [] if any(CHAPTER.match(block.text) for block in labelled) else _numbered(blocks)
    if not others and not any(CHAPTER.match(block.text) or PART.match(block.text) for block in labelled):
        others = _titles(blocks)
    for block in labelled + others:
        block.level = 1 if PART.match(block.text) else 2
    bare = [index for index, block in enumerate(blocks[:-2]) if block.level and is_bare_number(block.text)]
    titled = {
        i + 1 for i in bare if not blocks[i + 1].level and looks_like_title(blocks[i + 1].text.rstrip("!?."))
    }
    if 2 * sum(looks_like_title(blocks[index].text) for index in titled) <= len(bare):
        return blocks
    for index in titled:
        blocks[index - 1].text += "\n" + blocks[index].text
    return [block for index, block in enumerate(blocks) if index not in titled]


def is_bare_number(text: str) -> bool:
    match = CHAPTER.match(text) or NUMBERED.match(text)
    return match is not None and not text[match.end() :].strip(" .:")
