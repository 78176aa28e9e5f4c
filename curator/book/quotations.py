"""Telling what each quotation mark in a text does: it opens, it closes, or it is something else."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

_MARK = re.compile("[\"'“”„«»‘’‚‹›「」『』]")
_SINGLES, _APOSTROPHES = "'‘’‚‹›『』", "'’"
_ALWAYS_OPEN, _ALWAYS_CLOSE = "„‚「『", "」』"
_BEFORE_OPENING, _AFTER_CLOSING = "([{¿¡（：", ".,;:!?)]}،؛؟。，、！？）"
_PAUSES = "-–—…/"
# Scripts with no spaces, in which a mark's neighbours do not tell which end it is.
_UNSPACED = re.compile("[\u0e00-\u0eff\u2e80-\u9fff\uff00-\uffef]")
_SHORTENED = re.compile(
    r"(?:t(?:is|was|were|will|would|ain|isn|wasn|wixt|ween|il|ill)?|em|n|s|e|ee|im|er|ere|ave|ad|ow|un|uns|ud"
    r"|cause|cos|cept|bout|fore|gainst|mid|mongst|neath|nuff|round|scuse|spect|ne|nen|nem|k|\d\ds?)\b",
    re.I,
)
_HEBREW_ACRONYM = re.compile(r'(?<=[א-ת])"[א-ת](?![א-ת])')


class Use(Enum):
    OPENS = auto()
    CLOSES = auto()
    APOSTROPHE = auto()
    PRIME = auto()  # feet, inches, minutes
    ACRONYM = auto()  # Hebrew's gershayim


@dataclass(eq=False, slots=True)
class Mark:
    at: int
    sign: str
    use: Use = Use.APOSTROPHE
    partner: "Mark | None" = None  # the other end, which may be in another paragraph
    within: "Mark | None" = None  # what opens the quotation around this one

    @property
    def is_single(self) -> bool:
        return self.sign in _SINGLES


def marks_in(paragraphs: Iterable[str]) -> list[list[Mark]]:
    """For each paragraph. A speech may run on through several, whether or not each opens it again."""
    found: list[list[Mark]] = []
    unclosed: list[Mark] = []
    for text in paragraphs:
        marks = [Mark(match.start(), match[0]) for match in _MARK.finditer(text)]
        doubles = [mark for mark in marks if not mark.is_single]
        if doubles and (doubles[0].at == 0 or len(doubles) % 2 == 0):
            unclosed = []
        unclosed = _pair_doubles(text, doubles, unclosed[:1])
        _pair_singles(text, marks)
        found.append(marks)
    return found


def _neighbours(text: str, at: int) -> tuple[str, str]:
    """Beyond any other marks beside this one. A space stands for either end of the text."""
    before = _MARK.sub("", text[max(at - 3, 0) : at])[-1:]
    after = _MARK.sub("", text[at + 1 : at + 4])[:1]
    return before or " ", after or " "


def _end_by_spacing(text: str, mark: Mark) -> Use | None:
    before, after = _neighbours(text, mark.at)
    if mark.sign in _ALWAYS_OPEN or (mark.at == 0 and mark.sign not in _ALWAYS_CLOSE):
        return Use.OPENS
    if mark.sign in _ALWAYS_CLOSE or mark.at == len(text) - 1:
        return Use.CLOSES
    is_free_before = before.isspace() or before in _BEFORE_OPENING
    is_free_after = after.isspace() or (after in _AFTER_CLOSING and not text.startswith("..", mark.at + 1))
    if is_free_before != is_free_after:
        return Use.OPENS if is_free_before else Use.CLOSES
    if not is_free_before and (before in _PAUSES) != (after in _PAUSES) and not _UNSPACED.match(after):
        return Use.CLOSES if after in _PAUSES else None
    return None


def _pair_doubles(text: str, doubles: list[Mark], unclosed: list[Mark]) -> list[Mark]:
    for mark in doubles:
        mark.use = _end_by_spacing(text, mark) or _end_by_order(mark, unclosed)
        if _HEBREW_ACRONYM.match(text, mark.at):
            mark.use = Use.ACRONYM
        elif _is_inches(text, mark, bool(unclosed)):
            mark.use = Use.PRIME
        elif mark.use is Use.OPENS:
            mark.within = unclosed[-1] if unclosed else None
            unclosed.append(mark)
        elif unclosed:
            mark.partner = unclosed.pop()
            mark.partner.partner = mark
    return unclosed


def _end_by_order(mark: Mark, unclosed: list[Mark]) -> Use:
    is_other_kind = bool(unclosed) and (mark.sign in "«»") != (unclosed[-1].sign in "«»")
    return Use.OPENS if not unclosed or is_other_kind or mark.sign == unclosed[-1].sign != '"' else Use.CLOSES


def _is_inches(text: str, mark: Mark, is_in_speech: bool) -> bool:
    number = re.search(r"(\d' ?)?\d+$", text[max(mark.at - 8, 0) : mark.at])
    if mark.sign != '"' or not number:
        return False
    return not is_in_speech or bool(number[1]) or text.startswith('"', mark.at + 1)


def _pair_singles(text: str, marks: list[Mark]) -> None:
    """Most are apostrophes, so one opens a quotation only if the rest of the paragraph bears that out."""
    for opening, closing in _stretches(text, [mark for mark in marks if mark.is_single]):
        if opening:
            opening.use, opening.partner = Use.OPENS, closing
        if closing:
            closing.use, closing.partner = Use.CLOSES, opening
    speech: list[Mark] = []
    for mark in marks:
        if mark.use is Use.OPENS:
            mark.within = speech[-1] if speech else mark.within
            speech.append(mark)
        elif mark.use is Use.CLOSES and mark.partner in speech[-4:]:
            while speech.pop() is not mark.partner:
                pass
        elif mark.use is Use.APOSTROPHE and re.fullmatch(
            r"\d'[\d\W]?", text[max(mark.at - 1, 0) : mark.at + 2]
        ):
            mark.use = Use.PRIME


def _stretches(text: str, singles: list[Mark]) -> Iterator[tuple[Mark | None, Mark | None]]:
    """The two ends of each single quotation, where the paragraph has them."""
    opening: Mark | None = None
    shortened: Mark | None = None  # 'Tis, which opens a quotation only if nothing else does
    doubtful: Mark | None = None  # boys', which closes one only if nothing else does
    for mark in singles:
        before, after = _neighbours(text, mark.at)
        end = _end_by_spacing(text, mark)
        if end is None and (_UNSPACED.match(before) or _UNSPACED.match(after) or not before.isalnum()):
            end = Use.CLOSES if opening else Use.OPENS if not after.isspace() else None
        if end is Use.OPENS and mark.sign in _APOSTROPHES and _SHORTENED.match(text, mark.at + 1):
            shortened = shortened or (mark if _starts_speech(text, mark) else None)
        elif end is Use.OPENS and mark.sign != "’":
            yield from _ended_early(text, opening, doubtful)
            opening, shortened, doubtful = mark, None, None
        elif end is Use.CLOSES and before.isalnum() and mark.sign in _APOSTROPHES:
            is_dropped_letter = doubtful and re.search(r"(in|\bo|\ban)$", text[: doubtful.at][-3:])
            doubtful = mark if is_dropped_letter or not doubtful else doubtful
        elif end is Use.CLOSES:
            yield opening or shortened, mark
            opening = shortened = doubtful = None
    yield from _ended_early(text, opening, doubtful)


def _ended_early(
    text: str, opening: Mark | None, doubtful: Mark | None
) -> Iterator[tuple[Mark, Mark | None]]:
    if opening and (doubtful or opening.sign != "'" or _starts_speech(text, opening)):
        yield opening, doubtful


def _starts_speech(text: str, mark: Mark) -> bool:
    after = _neighbours(text, mark.at)[1]
    return mark.at == 0 or (not after.islower() and not text[max(mark.at - 2, 0)].isalnum())
