"""Numbering the footnotes, and putting each below the text that refers to it."""

import re
from collections import defaultdict
from functools import partial

from curator.book.story import Role
from curator.formats.readers.inline import REFERENCE, plain, reference
from curator.formats.readers.manuscript import Manuscript, Piece, Reason

_TYPED_NOTE = re.compile(r"\[Footnote (\w{1,4}): ?(.*)\]|\[(\d{1,4}|[a-z]{1,2})\] ?(\S.*)", re.S)
_TYPED_MARK = re.compile(r"(?<=\S)\[(\w{1,4})\]")
_LONGEST_NOTE = 20  # paragraphs; a link to more is a cross-reference
_WAY_BACK = re.compile("[↩↵][\ufe0e\ufe0f]?")


def find_typed_notes(manuscript: Manuscript) -> None:
    """Plain text has “word[1]”, and later “[1] The note”. Google Docs letters its comments so."""
    sources: dict[str, Piece] = {}  # by label, the latest piece with such a mark
    marks: defaultdict[Piece, dict[str, str]] = defaultdict(dict)
    for index, piece in enumerate(manuscript.pieces):
        if "[" not in piece.marked or piece.role is Role.LEFT_OUT:
            continue
        note = _TYPED_NOTE.fullmatch(piece.marked.strip())
        if note and (source := sources.pop(label := note[1] or note[3], None)):
            manuscript.anchors[key := f"typed {index}"] = range(index, index + 1)
            marks[source][label] = "" if label.islower() else reference(key)
            piece.rewrite(note[2] or note[4] or piece.marked)
            if label.islower():
                piece.leave_out(Reason.COMMENT)
        else:
            sources |= dict.fromkeys(_TYPED_MARK.findall(piece.marked), piece)
    for source, by_label in marks.items():
        source.rewrite(_TYPED_MARK.sub(partial(_typed_mark, by_label), source.marked))


def _typed_mark(by_label: dict[str, str], match: re.Match[str]) -> str:
    return by_label.get(match[1], match[0])


def _is_cross_reference(mark: re.Match[str], target: Piece) -> bool:
    """“Turn to [12].” leads to more of the story. A note's mark clings to its word, or opens the note."""
    label = mark[2].strip("[]()")
    is_loose = label != mark[2] and mark.string[mark.start() - 1] == " "
    return is_loose and not plain(REFERENCE.sub(r"\2", target.marked)).lstrip("[(").startswith(label)


class _Notes:
    def __init__(self, manuscript: Manuscript) -> None:
        self._manuscript = manuscript
        self.below: defaultdict[Piece, list[Piece]] = defaultdict(list)
        self._count = 0
        self._starts = {place.start for place in manuscript.anchors.values()}

    def mark(self, index: int, match: re.Match[str]) -> str:
        pieces = self._manuscript.pieces
        source, place = pieces[index], self._manuscript.anchors.get(match[1], range(0))
        note = pieces[place.start : min(place.stop, place.start + _LONGEST_NOTE + 1)]
        if source.note and place and place.start < index:  # a note's link back to its mark
            return ""
        if not note or source in note or source.role is Role.LEFT_OUT:
            return match[2]
        if not note[0].note:
            is_declared = note[0].role is Role.FOOTNOTE
            if note[0].level or not (is_declared or (place.start > index and len(note) <= _LONGEST_NOTE)):
                return match[2]
            if not is_declared and _is_cross_reference(match, note[0]):
                return match[2]
            self._count += 1
            for after in range(place.stop, len(pieces)):  # a note's later paragraphs have no anchor
                if after in self._starts or pieces[after].role is not Role.FOOTNOTE or pieces[after].note:
                    break
                note.append(pieces[after])
            for piece in note:
                if piece.role is not Role.LEFT_OUT or piece.reason == Reason.UNORDERED:
                    piece.role, piece.reason, piece.note, piece.level = Role.FOOTNOTE, "", self._count, 0
                    own_label = rf"^\s*[\[(]?{re.escape(match[2].strip('[]() '))}[\]).:]*\s+(?=\S)"
                    piece.rewrite(
                        _WAY_BACK.sub("", re.sub(own_label, "", piece.marked) if match[2] else piece.marked)
                    )
                    self.below[source].append(piece)
        return reference(note[0].note) if note[0].note else match[2]


def link_notes(manuscript: Manuscript) -> dict[Piece, list[Piece]]:
    """Returns the footnotes that belong below each piece."""
    notes = _Notes(manuscript)
    for index, piece in enumerate(manuscript.pieces):
        if not piece.marked.isascii() and REFERENCE.search(piece.marked):
            piece.rewrite(REFERENCE.sub(partial(notes.mark, index), piece.marked))
    return notes.below


def in_reading_order(pieces: list[Piece], below: dict[Piece, list[Piece]]) -> list[Piece]:
    """Every piece once, with each footnote after the piece that refers to it."""
    if not below:
        return pieces
    moved = {note for notes in below.values() for note in notes}
    ordered: dict[Piece, None] = {}
    # Notes that refer only to one another come last.
    for first in (*(piece for piece in pieces if piece not in moved), *pieces):
        waiting = [first]
        while waiting:
            if (piece := waiting.pop()) not in ordered:
                ordered[piece] = None
                waiting += reversed(below.get(piece, ()))
    return list(ordered)
