"""Rich Text, as Word, LibreOffice, Scrivener, WordPad and TextEdit write it.

The libraries for it give bare text, and drop footnotes and text boxes without a word.
"""

import codecs
import mmap
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from curator.book.errors import CuratorError
from curator.book.limits import MAX_STORY_BYTES
from curator.formats.files import read_bytes
from curator.formats.readers.inline import ANY_MARK, LINE_END, plain, styled
from curator.formats.readers.manuscript import Manuscript, Reason, too_large
from curator.formats.readers.word_processor import (
    PAGE_BREAK,
    RUBY_FIELD,
    Line,
    heading_level,
    in_font,
    shown_bullet,
)

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|\\[\\{}]|[^\\{}\r\n]++)++)|\\(.)|([{}])", re.S
)
_DATA = re.compile(rb"[^\\{}]++")
_DEEPEST = 1000
_ESCAPE = re.compile(rb"\\'(..)|\\(.)")
_FIRST_SIGN = re.compile(rb"\\'..|\\.|.")
_SIGNS = {
    "line": LINE_END,
    "page": PAGE_BREAK,
    "tab": " ",
    "~": "\xa0",
    "_": "-",
    "emspace": " ",
    "enspace": " ",
}
_SIGNS |= dict(
    zip(("emdash", "endash", "bullet", "lquote", "rquote", "ldblquote", "rdblquote"), "—–•‘’“”", strict=True)
)
_PARAGRAPH_ENDS = {"par", "cell", "nestcell", "sect", "\n", "\r"}
_SWITCHES = {"i": "italic", "b": "bold", "v": "hidden", "deleted": "deleted"}
_CODE_PAGES = {
    77: "mac_roman",
    128: "cp932",
    129: "cp949",
    134: "gbk",
    136: "cp950",
    161: "cp1253",
    162: "cp1254",
}
_CODE_PAGES |= {
    163: "cp1258",
    177: "cp1255",
    178: "cp1256",
    186: "cp1257",
    204: "cp1251",
    222: "cp874",
    238: "cp1250",
}
# Groups that hold settings, as does any that starts with \* and is not named here.
_SETTINGS = {
    "colortbl",
    "pict",
    "sp",
    "shprslt",
    "nonshppict",
    "nonesttables",
    "listtable",
    "xe",
    "tc",
    "objdata",
}
_SETTINGS |= {"revtbl", "operator", "company", "doccomm", "keywords", "subject", "comment", "pn"}
_NAMED_TEXT = {"fonttbl", "stylesheet", "title", "author", "listtext", "pntext", "footnote", "fldinst"}
_PASSED_THROUGH = {"shpinst", "ud", "do"}
_OWN_PARAGRAPHS = {"shptxt": "", "dptxbxtext": "", "annotation": Reason.COMMENT}
_OWN_PARAGRAPHS |= {
    f"{edge}{side}": Reason.MARGIN for edge in ("header", "footer") for side in ("", "l", "r", "f")
}


@dataclass(slots=True)
class _Group:
    line: Line = field(default_factory=Line)
    target: str = ""  # the kind of group that its text goes to; empty for the document
    reason: str = ""
    is_optional: bool = False
    italic: bool = False
    bold: bool = False
    hidden: bool = False
    deleted: bool = False
    font: int = 0
    style: int = 0
    level: int = 0
    fallback: int = 1  # how many signs follow a Unicode one, for readers that lack it


def read(path: Path) -> Manuscript:
    if not read_bytes(path, 1000).lstrip(b"\xef\xbb\xbf \r\n").startswith(rb"{\rtf"):
        raise CuratorError(f"{path.name} is not a readable RTF file: it does not start as one.")
    reader = _Reader()
    try:
        # Pictures may make the file far larger than its text, and are never copied out of it.
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            reader.read(data, path)
    except OSError as error:
        raise CuratorError(f"Cannot read {path}: {error.strerror}.") from error
    return reader.manuscript


class _Reader:
    def __init__(self) -> None:
        self.manuscript = Manuscript()
        self._groups = [_Group()]
        self._encoding, self._default_font = "cp1252", 0
        self._encodings: dict[int, str] = {}
        self._names: dict[str, dict[int, str]] = {"fonttbl": {}, "stylesheet": {}}
        self._to_skip = 0

    def read(self, data: mmap.mmap, path: Path) -> None:
        position, limit = data.find(b"{"), MAX_STORY_BYTES
        while token := _TOKEN.search(data, position, limit + 1):
            position, (word, number, text, symbol, brace) = token.end(), token.groups()
            if position > limit:
                raise too_large(path)
            if word == b"bin":
                position += max(0, int(number or 0))
            elif brace == b"{":
                if len(self._groups) > _DEEPEST:
                    raise CuratorError(f"{path.name} is not a readable RTF file: its braces never close.")
                self._groups.append(replace(self._groups[-1], is_optional=False))
            elif brace:
                self._close()
            elif self._groups[-1].target == "settings":
                pass
            elif text:
                self._text(text)
            else:
                self._control((word or symbol).decode("latin-1"), int(number) if number else None)
            if self._groups[-1].target == "settings" and (run := _DATA.match(data, position)):
                position = run.end()
            limit += position - token.end()  # what was passed over is no text
        if len(data) > limit:
            raise too_large(path)
        while len(self._groups) > 1:
            self._close()
        self._end_paragraph(self._groups[0])

    def _text(self, source: bytes) -> None:
        while self._to_skip and (sign := _FIRST_SIGN.match(source)):
            source, self._to_skip = source[sign.end() :], self._to_skip - 1
        data = _ESCAPE.sub(lambda sign: sign[2] or bytes.fromhex(sign[1].decode()), source)
        font = self._groups[-1].font
        is_symbols = self._names["fonttbl"].get(font) in ("symbol", "wingdings")
        self._write(
            data.decode("latin-1" if is_symbols else self._encodings.get(font, self._encoding), "replace")
        )

    def _write(self, text: str) -> None:
        group = self._groups[-1]
        if (names := self._names.get(group.target)) is not None:
            key = group.font if group.target == "fonttbl" else group.style
            names[key] = (names.get(key, "") + text)[:100].rstrip(";").lower()
        elif text:
            text = in_font(ANY_MARK.sub("", text), self._names["fonttbl"].get(group.font))
            reason = Reason.DELETED if group.deleted else Reason.HIDDEN if group.hidden else None
            pieces = group.line.taken[reason] if reason else group.line.pieces
            if "\udc00" <= text[0] <= "\udfff" and pieces:  # the second half of an emoji
                first = pieces.pop().strip("\ufdd0\ufdd1\ufdd2\ufdd3")
                text = (first + text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            pieces.append(styled(text, group.italic, group.bold))

    def _control(self, word: str, number: int | None) -> None:
        group, value = self._groups[-1], number or 0
        is_optional, group.is_optional, self._to_skip = group.is_optional, word == "*", 0
        if word in _NAMED_TEXT or word in _OWN_PARAGRAPHS:
            group.line, group.target, group.style, group.level = Line(), word, 0, 0
            group.reason = group.reason or _OWN_PARAGRAPHS.get(word, "")
        elif word in _SETTINGS or (is_optional and word not in _PASSED_THROUGH):
            group.target = "settings"
        elif word in _SWITCHES:
            setattr(group, _SWITCHES[word], number != 0)
        elif word in _SIGNS:
            self._write(_SIGNS[word])
        elif word in _PARAGRAPH_ENDS:
            self._end_paragraph(group)
        else:
            self._set(group, word, value)

    def _set(self, group: _Group, word: str, value: int) -> None:
        match word:
            case "u":
                self._write(chr(value % 0x10000))
                self._to_skip = group.fallback
            case "uc":
                group.fallback = max(0, value)
            case "plain":
                group.italic = group.bold = group.hidden = group.deleted = False
                group.font = self._default_font
            case "pard":
                group.style = group.level = 0
            case "s":
                group.style = value
            case "outlinelevel":
                group.level = (value + 1) % 10
            case "f":
                group.font = value
            case "deff":
                group.font = self._default_font = value
            case "fcharset" if value in _CODE_PAGES:
                self._encodings[group.font] = _CODE_PAGES[value]
            case "ansicpg":
                try:
                    self._encoding = codecs.lookup(f"cp{value}").name
                except LookupError:
                    self._encoding = "mac_roman" if value == 10000 else self._encoding

    def _end_paragraph(self, group: _Group) -> None:
        if group.target in _NAMED_TEXT:
            group.line.write(LINE_END)
        elif not group.deleted:
            style = self._names["stylesheet"].get(group.style, "")
            group.line.add_to(self.manuscript, style, heading_level(style) or group.level, group.reason)
            group.line.pieces.clear()
            group.line.taken.clear()

    def _close(self) -> None:
        self._to_skip = 0
        if len(self._groups) == 1:
            return
        group = self._groups.pop()
        outer = self._groups[-1]
        if len(self._groups) == 1:
            self._end_paragraph(group)
        if group.line is outer.line:
            return
        if group.target in _OWN_PARAGRAPHS:
            self._end_paragraph(replace(group, deleted=False))
            return
        marked = "".join(group.line.pieces)
        for reason, parts in group.line.taken.items():
            outer.line.taken[reason] += parts
        match group.target, plain(marked):
            case "footnote", text if text:
                outer.line.write(self.manuscript.add_note(marked))
            case "listtext" | "pntext", text:
                outer.line.write(f"{text if any(map(str.isalnum, text)) else shown_bullet(text)} ")
            case "fldinst", text if ruby := RUBY_FIELD.search(text):
                outer.line.write(ruby[2])
                outer.line.write(f"{ruby[1]} ", Reason.READING)
            case "title", text:
                self.manuscript.window_title = text
            case "author", text:
                self.manuscript.author = text
