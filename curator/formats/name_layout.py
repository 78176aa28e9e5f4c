"""Where in a file's or folder's name the paragraph number stands, judged from the name's shape.

A shape is the name with every digit turned to 0. Thousands of names share one, so it is parsed once.
"""

import re
from enum import IntEnum, auto
from typing import NamedTuple

_ZEROED = str.maketrans("123456789", "0" * 9)


class Form(IntEnum):
    LABELLED = auto()  # p14, or matched by the user's pattern
    BARE = auto()  # 014: a paragraph, unless its fellows show it to be a counter
    SPAN = auto()  # 0083-0086
    WINNER = auto()  # ch2-14.5-nocrop-0086
    STAND_IN = auto()  # ch02-014-stand-in-0086: placed, but not a pick
    CROPPED = auto()  # ch02-014-winner-0086-cropped: neither a pick nor its loser
    NONE = auto()
    GENERATED = auto()  # only counters, seeds, dates or hashes
    SEVERAL = auto()


class NameLayout(NamedTuple):
    form: Form
    chapter: slice | None = None
    number: slice | None = None
    span_start: slice | None = None
    family: str = ""  # names of one family are numbered by the same hand


_START, _END = r"(?<![^\W_])", r"(?![^\W_])"
_CHAPTER = re.compile(rf"{_START}(?:(?:chapter|chap|ch)[ _.-]?|c(?=0+[ _-]?p))(0{{1,4}})(?=p|{_END})")
_LABELLED = re.compile(
    rf"{_START}(?:(?:paragraphs?|para|par|scene|pp?)[ _.#-]*|[¶§] ?)"
    rf"(0{{1,5}})(?:[-–]p?(0{{1,5}}))?[a-z]?{_END}"
)
_WINNER = re.compile(
    r"ch0+[-_](?:0+(?:\.0+)?[-_](?:[a-z_-]*crop[a-z0_-]*?|winner|(stand-in))|0+\.0+(?:[-_][a-z]+)*)"
    r"[-_](0{1,6})(-cropped)?(?: \(0+\))?"
)
_GENERATED = re.compile(
    r"00000-(?!00000(?!0))0+(?![^\W_])|00000(?:$|[-_ ][a-z])"  # A1111 and Forge: counter, then seed or prompt
    r"|00? [a-z]"  # 3 cats on a wall
    r"|(?:img|image|images|dsc[fn]?|pxl|photo|pic|picture|screenshot|screen shot|frame|output|out|grid|tmp"
    r"|download|untitled|unnamed|sample|batch|comfyui|generated|result|render|file)[ _-]*\(?0+\)?(?:$|[ _-])"
)
_NOISE = re.compile(
    rf"{_START}(?:"
    r"[0a-f]{8}(?:-[0a-f]{4}){3}-[0a-f]{12}(?:_0)?"  # UUID, and Midjourney's quarter
    r"|(?:0000[-_./]00?[-_./]00|00[-_.]00[-_.](?:0000|00)|0{8})(?:(?:[ _t-]| at )00?(?:[-_.:h]?00){1,2})?"
    r"|0+ ?[x×] ?0+|0+(?:\.0+)+"  # sizes, versions
    r"|(?:seed|steps?|cfg|v|ver|version|take|try|var|variant|batch|run|copy|img|image|candidate|option"
    r"|epoch|sd|sdxl|flux|upscaled?)[ _=-]0+(?![-–]0)"
    r"|00000_$|0{6,}"  # ComfyUI's counter; seeds and timestamps
    rf"){_END}|\(0+\)"
)
_SPAN = re.compile(rf"{_START}(?<!0[-–])(0{{1,5}})[-–](0{{1,5}}){_END}(?![-–]0)")
_NUMBER = re.compile(rf"{_START}(0{{1,5}})(?:(?<=000)[a-z]|[a-z]$)?{_END}")


def shape_of(name: str) -> str:
    return name.translate(_ZEROED)


def _slice(match: re.Match[str], group: int) -> slice:
    return slice(*match.span(group))


def _blanked(match: re.Match[str]) -> str:
    return "~" * len(match[0])


def layout_of(shape: str, is_folder: bool) -> NameLayout:
    if "0" not in shape:
        return NameLayout(Form.NONE)
    if len(shape) >= 8 and not shape.strip("0abcdef-") and "-" not in shape[:8]:
        return NameLayout(Form.GENERATED)  # a hash: each has its own shape, and parsing all is slow
    # Lower-casing İ would add a character and shift every position after it.
    shape = shape.replace("İ", "i").lower()
    if winner := _WINNER.fullmatch(shape):
        form = Form.STAND_IN if winner[1] else Form.CROPPED if winner[3] else Form.WINNER
        return NameLayout(form, number=_slice(winner, 2))
    chapter = None
    if found := _CHAPTER.search(shape):
        chapter = _slice(found, 1)
        shape = shape[: found.start()] + _blanked(found) + shape[found.end() :]
    if labelled := _LABELLED.search(shape):
        if labelled[2] and len(labelled[2]) >= len(labelled[1]):
            return NameLayout(Form.SPAN, chapter, _slice(labelled, 2), _slice(labelled, 1), family="p")
        return NameLayout(Form.LABELLED, chapter, _slice(labelled, 1))
    if not is_folder and _GENERATED.match(shape):
        return NameLayout(Form.GENERATED, chapter)
    return _unlabelled(_NOISE.sub(_blanked, shape), chapter)


def _unlabelled(shape: str, chapter: slice | None) -> NameLayout:
    numbers = list(_NUMBER.finditer(shape))
    if not numbers:
        return NameLayout(Form.NONE if chapter else Form.GENERATED, chapter)
    span = _SPAN.search(shape)
    # Both ends are padded alike, or the span crosses a power of ten as 8-12 does.
    if span and 0 <= len(span[2]) - len(span[1]) <= 1 and (len(numbers) == 2 or len(span[1]) >= 3):
        return NameLayout(
            Form.SPAN, chapter, _slice(span, 2), _slice(span, 1), family=shape[: span.end()].lstrip("~")
        )
    first, *others = numbers
    before = shape[: first.start()]
    leads = not before.strip("~ _-.") and (chapter is not None or "~" not in before)
    if others and not (leads and len(first[1]) > max(2, *(len(other[1]) for other in others))):
        return NameLayout(Form.SEVERAL, chapter)
    if not leads and len(first[1]) not in (3, 4):
        return NameLayout(Form.GENERATED, chapter)  # dragon_3 is the third dragon
    return NameLayout(Form.BARE, chapter, _slice(first, 1), family=before)
