"""What every reader produces: a run of headings and paragraphs, not yet sorted into chapters."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from curator.book.errors import CuratorError
from curator.book.limits import MAX_STORY_BYTES
from curator.book.story import Span
from curator.formats.files import decode, read_bytes

# Readers put these around italics. They are noncharacters, which Unicode keeps for such private use.
ITALIC_ON, ITALIC_OFF = "\ufdd0", "\ufdd1"

_MARKS = re.compile(f"([{ITALIC_ON}{ITALIC_OFF}])")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\ufeff\ufffe\uffff\ud800-\udfff]")
_SPACES = re.compile(r"[ \t\r\f\v]{2,}|[\t\r\f\v]")
_BREAKS = re.compile(r" ?[\n\u2028\u2029][ \n]*")
_SENTENCE_END = re.compile(r"[.!?…:;,—。！？؟।][\"'”’»«“)\]」』_* ]*$|[\"”»」』]$|--$")


@dataclass(slots=True)
class Block:
    text: str
    italics: tuple[Span, ...] = ()
    level: int = 0  # of a heading, 1 being the highest; 0 for anything else
    set_apart: bool = False  # by bold type or by extra space above, as an unmarked heading is


@dataclass
class Manuscript:
    blocks: list[Block] = field(default_factory=list)
    title: str = ""
    author: str = ""
    language: str = ""
    window_title: str = ""  # from the file's properties, which a title in the text outranks

    def add(self, marked: str, level: int = 0, *, set_apart: bool = False) -> None:
        """Append text that may hold italic marks, with its spacing tidied, unless it is blank."""
        if marked.count("\xa0") > marked.count(" "):  # pasted so from a web page, it could never be wrapped
            marked = marked.replace("\xa0", " ")
        text, italics = _split_italics(marked) if _MARKS.search(marked) else (_tidy(marked).strip(), ())
        if text:
            self.blocks.append(Block(text, italics, level, set_apart))


def _tidy(text: str) -> str:
    if not text.isprintable() or "  " in text:
        text = _BREAKS.sub("\n", _SPACES.sub(" ", _INVISIBLE.sub("", text)))
    return unicodedata.normalize("NFC", text)


def _split_italics(marked: str) -> tuple[str, tuple[Span, ...]]:
    text = ""
    spans: list[Span] = []
    depth = 0
    for piece in _MARKS.split(marked):
        if piece in (ITALIC_ON, ITALIC_OFF):
            depth = depth + 1 if piece == ITALIC_ON else max(0, depth - 1)
            continue
        piece = _tidy(piece)
        if not text or text[-1] in " \n":
            piece = piece.lstrip(" ") if text else piece.lstrip()
        if depth and piece.strip():
            start, end = len(text) + len(piece) - len(piece.lstrip()), len(text) + len(piece.rstrip())
            if spans and not text[spans[-1][1] :].strip():
                start = spans.pop()[0]
            spans.append((start, end))
        text += piece
    return text.rstrip(), tuple(spans)


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-8:]))


def too_large(path: Path) -> CuratorError:
    return CuratorError(f"{path.name} holds more than the limit of {MAX_STORY_BYTES // 10**6} MB of text.")


def story_text(path: Path) -> str:
    data = read_bytes(path, MAX_STORY_BYTES + 1)
    if len(data) > MAX_STORY_BYTES:
        raise too_large(path)
    return decode(data, path.name).replace("\r\n", "\n").replace("\r", "\n")
