"""What every reader produces: all of a file's text, in pieces.

Nothing takes text out of a manuscript. A reader or a later guess can only give a piece another role.
"""

import re
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import NamedTuple

from curator.book.errors import CuratorError
from curator.book.limits import MAX_STORY_BYTES
from curator.book.story import Role, Style
from curator.formats.files import decode, read_bytes
from curator.formats.readers.inline import ANY_MARK, REFERENCE, reference, split_marks

_LONGEST_VERSE_LINE = 90
# Text pasted from a web page may have only no-break spaces, and could then never be wrapped.
_PASTED_WORDS = re.compile(r"(?:\xa0\S+){4,}")
_BESIDE_THE_STORY = (Role.LEFT_OUT, Role.FOOTNOTE, Role.TITLE)


class Reason(StrEnum):
    """Why text is left out, in the words that the user is shown."""

    COMMENT = "comments"
    CONTENTS = "contents and navigation"
    DELETED = "tracked deletions"
    EMBED = "embedded files"
    GUTENBERG = "Project Gutenberg’s text"
    HIDDEN = "hidden text"
    IMPRINT = "title and copyright pages"
    LINK = "links’ targets"
    MARGIN = "page numbers and headers"
    PICTURE = "captions of pictures"
    PROPERTIES = "properties and tags"
    READING = "pronunciation guides"
    SITE = "a fiction site’s tags"
    UNORDERED = "pages outside the book’s order"


class Hint(Enum):
    NONE = auto()
    SET_APART = auto()  # by extra space above, as an unmarked heading is
    SPEAKER = auto()  # in a play; it belongs to the speech below
    VERSE_LINE = auto()  # it belongs to the line above, until the stanza ends
    LINK = auto()  # all of it leads to another place in the book
    RULE = auto()  # a line or a gap with no text, which is a scene break only between paragraphs


_NO_HINT, _PARAGRAPH = Hint.NONE, Role.PARAGRAPH  # an enum is slow to look into, once for each paragraph


@dataclass(slots=True, eq=False)
class Piece:
    marked: str
    text: str
    style: Style
    role: Role = Role.PARAGRAPH
    level: int = 0  # of a heading that the file marks as one, 1 being the highest
    hint: Hint = Hint.NONE
    reason: str = ""
    note: int = 0

    @property
    def is_bold(self) -> bool:
        return self.style.bold == ((0, len(self.text)),)

    def rewrite(self, marked: str) -> None:
        self.marked = marked
        self.text, self.style = split_marks(marked)

    def leave_out(self, reason: str) -> None:
        if self.role is not Role.LEFT_OUT:
            self.role, self.reason, self.level = Role.LEFT_OUT, reason, 0


class Entry(NamedTuple):
    """A line of a table of contents."""

    label: str
    anchor: str
    depth: int = 0  # from 1, in a table that the file declares; 0 for a link that looks like one


@dataclass
class Manuscript:
    pieces: list[Piece] = field(default_factory=list)
    title: str = ""
    author: str = ""
    language: str = ""
    window_title: str = ""  # from the file's properties, which a title in the text outranks
    spelling_language: str = ""  # a word processor's setting, which is often only its default
    anchors: dict[str, range] = field(default_factory=dict)  # the pieces that each link target covers
    contents: list[Entry] = field(default_factory=list)
    has_title: bool = False  # whether a piece is marked as the title
    _stanza: list[str] = field(default_factory=list)

    def add(
        self,
        marked: str,
        role: Role = Role.PARAGRAPH,
        *,
        level: int = 0,
        hint: Hint = Hint.NONE,
        reason: str = "",
    ) -> None:
        """Append marked text, unless it is blank. A reason leaves it out, and a level makes it a heading."""
        if "\xa0" in marked:
            marked = _PASTED_WORDS.sub(lambda words: words[0].replace("\xa0", " "), marked)
        text, style = split_marks(marked)
        if text and not (level or reason or self._stanza) and hint is _NO_HINT and role is _PARAGRAPH:
            self.pieces.append(Piece(marked, text, style))
            return
        is_line = hint is Hint.VERSE_LINE and 0 < len(text) <= _LONGEST_VERSE_LINE and "\n" not in text
        if is_line and role is Role.PARAGRAPH and not (level or reason):
            self._stanza.append(marked)
            return
        if self._stanza and not reason:
            self.end_stanza()
        if not text and not REFERENCE.search(marked):
            return
        if reason:
            role, level = Role.LEFT_OUT, 0
        elif role is not Role.PARAGRAPH:
            level = 0
        self.has_title |= role is Role.TITLE
        self.pieces.append(Piece(marked, text, style, Role.CHAPTER if level else role, level, hint, reason))

    def end_stanza(self) -> None:
        lines, self._stanza = self._stanza, []
        self.add("\n".join(lines))

    def add_rule(self) -> None:
        self.add("* * *", Role.BREAK, hint=Hint.RULE)

    def add_note(self, marked: str) -> str:
        """Returns the mark to put where the footnote is referred to."""
        stanza, self._stanza = self._stanza, []
        start = len(self.pieces)
        self.add(marked)
        self._stanza = stanza
        self.make_note(key := f"note {len(self.anchors)}", start)
        return reference(key)

    def make_note(self, key: str, start: int) -> None:
        """Of all the pieces from this index on."""
        for piece in self.pieces[start:]:
            if piece.role is not Role.LEFT_OUT:
                piece.role, piece.level = Role.FOOTNOTE, 0
        self.anchors[key] = range(start, len(self.pieces))

    def add_anchor(self, key: str) -> None:
        """At the piece that comes next."""
        self.anchors.setdefault(key, range(len(self.pieces), len(self.pieces) + 1))

    def in_story(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.role not in _BESIDE_THE_STORY]


def too_large(path: Path) -> CuratorError:
    return CuratorError(f"{path.name} holds more than the limit of {MAX_STORY_BYTES // 10**6} MB of text.")


def story_text(path: Path) -> str:
    data = read_bytes(path, MAX_STORY_BYTES + 1)
    if len(data) > MAX_STORY_BYTES:
        raise too_large(path)
    text = decode(data, path.name).replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else ANY_MARK.sub("", text)
