"""Marked text: how readers pass on italics, bold and footnotes' marks inside a plain string."""

import re
import unicodedata

from curator.book.story import PLAIN, Span, Style

# These are noncharacters, which Unicode keeps for such private use.
ITALIC_ON, ITALIC_OFF, BOLD_ON, BOLD_OFF, _NOTE_ON, _NOTE_LABEL, _NOTE_OFF = map(chr, range(0xFDD0, 0xFDD7))
LINE_END = "\u2028"  # a line break that a second one beside it does not make a paragraph's end

ANY_MARK = re.compile("[\ufdd0-\ufdd6]")
REFERENCE = re.compile(f"{_NOTE_ON}([^\ufdd4-\ufdd6]*){_NOTE_LABEL}([^\ufdd4-\ufdd6]*){_NOTE_OFF}")
_MARKS = re.compile(f"([\ufdd0-\ufdd6](?:(?<={_NOTE_ON})[^{_NOTE_ON}{_NOTE_OFF}]*{_NOTE_OFF})?)")
_DEPTH_CHANGES = {ITALIC_ON: (0, 1), ITALIC_OFF: (0, -1), BOLD_ON: (1, 1), BOLD_OFF: (1, -1)}
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\ufeff\ufffe\uffff\ud800-\udfff]")
_AS_SPACES = str.maketrans("\t\r\f\v", "    ")
_SPACES = re.compile("  +")
_BREAKS = re.compile(r" ?[\n\u2028\u2029][ \n\u2028\u2029]*")
_CLOSERS = "\"'”’»«“)]）」』_* \xa0\u202f\u200e\u200f\ufdd0\ufdd1\ufdd2\ufdd3"
_STOPS = frozenset(".!?…。．｡！？؟۔।॥։።‼⁉")
_PAUSES = frozenset(":;,—–，、；：،؛")


def styled(text: str, italic: object = False, bold: object = False) -> str:
    text = ITALIC_ON + text + ITALIC_OFF if italic else text
    return BOLD_ON + text + BOLD_OFF if bold else text


def reference(key: object, label: str = "") -> str:
    """A footnote's mark. The label is how the file shows it, which stays if no such note is found."""
    return f"{_NOTE_ON}{key}{_NOTE_LABEL}{label}{_NOTE_OFF}"


def plain(marked: str) -> str:
    return split_marks(marked)[0]


def split_marks(marked: str) -> tuple[str, Style]:
    """The text with its spacing tidied, and its style. A mark counts once its key is the note's number."""
    if marked.isascii() or not ANY_MARK.search(marked):
        return _tidy(marked).strip(), PLAIN
    pieces: list[str] = []
    spans: tuple[list[Span], list[Span]] = ([], [])
    notes = []
    depths = [0, 0]
    length = 0
    gap = ""  # white space that waits for more text
    for index, piece in enumerate(_MARKS.split(marked)):
        if not piece:
            continue
        if index % 2:
            if change := _DEPTH_CHANGES.get(piece):
                depths[change[0]] = max(0, depths[change[0]] + change[1])
            elif (note := REFERENCE.match(piece)) and note[1].isdecimal():
                notes.append((length, int(note[1])))
            continue
        piece = _tidy(piece)
        if not (words := piece.strip()):
            gap += piece
            continue
        gap = gap + piece[: piece.index(words[0])] if length else ""
        gap = _tidy(gap) if len(gap) > 1 else gap
        start, end = length + len(gap), length + len(gap) + len(words)
        for depth, found in zip(depths, spans, strict=True):
            if depth:
                found.append((found.pop()[0] if found and found[-1][1] == length else start, end))
        pieces += gap, words
        length, gap = end, piece[len(piece.rstrip()) :]
    return "".join(pieces), Style(tuple(spans[0]), tuple(spans[1]), tuple(notes))


def _tidy(text: str) -> str:
    """Each step looks first, as most text needs none of them."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
        if "\t" in text or "\r" in text or "\f" in text or "\v" in text:
            text = text.translate(_AS_SPACES)
        if "\n" in text or LINE_END in text or "\u2029" in text:
            text = _BREAKS.sub("\n", _SPACES.sub(" ", text))
    return unicodedata.normalize("NFC", _SPACES.sub(" ", text) if "  " in text else text)


def has_stop(text: str) -> bool:
    """Whether it ends as a sentence or a speech does."""
    if text.endswith((" Mr.", " Mrs.", " Ms.")):  # a name follows on the next line
        return False
    return text[-12:].rstrip(_CLOSERS)[-1:] in _STOPS or text.endswith(('"', "”", "»", "«", "」", "』"))


def ends_sentence(text: str) -> bool:
    """Whether it ends in a stop or a pause, as a heading does not."""
    return has_stop(text) or text[-12:].rstrip(_CLOSERS)[-1:] in _PAUSES or text.endswith("--")
