"""Tables of contents: telling them from the story, and following them to its chapters."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cached_property
from itertools import groupby, pairwise
from operator import attrgetter

from curator.book.story import PLAIN, Role
from curator.formats.readers.inline import ends_sentence
from curator.formats.readers.labels import LONGEST_HEADING, Division, is_title_case, label_of, number_label
from curator.formats.readers.manuscript import Entry, Hint, Manuscript, Piece, Reason

_HEADING = re.compile(
    r"(?:(?:table of )?contents|(?:list of )?illustrations|inhalt(?:sverzeichnis)?|sommaire"
    r"|table des matières"
    r"|[íi]ndice|sumário|inhoud|innehåll|spis treści|содержание|оглавление|目\s*[录錄次])[.:：]?",
    re.I,
)
_PAGE = re.compile(r"[\s.…·_](\d{1,4})$")
_NO_NAME = re.compile(r"|Section \d+|Start")  # what converters call a file
_LONGEST_LIST, _FRONT = 3000, 60

_Places = dict[Hashable, tuple[int, int]]  # the first and the last piece that has each key


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _keys(line: str, *, by_number: bool = True) -> set[Hashable]:
    """What an entry and its heading have in common: a number, or a name."""
    label = label_of(line) or number_label(line)
    name = label.name if label and label.number else line
    keys: set[Hashable] = {words for each in (name, _PAGE.sub("", name)) if (words := _words(each))}
    if label and label.number and (by_number or label.division is not Division.NUMBER):
        keys.add((Division.CHAPTER if label.division is Division.NUMBER else label.division, label.number))
    return keys


def _places(lines: Iterable[tuple[int, str]]) -> _Places:
    places: _Places = {}
    for index, line in lines:
        for key in _keys(line):
            places[key] = places.get(key, (index,))[0], index
    return places


class _Lists:
    """A list is one only if its entries come again, as headings, somewhere else."""

    def __init__(self, pieces: list[Piece]) -> None:
        self._pieces = pieces

    @cached_property
    def _is_marked(self) -> bool:
        """Whether the file marks more than its title and the heading of its contents."""
        return sum(piece.level > 0 and not _HEADING.fullmatch(piece.text) for piece in self._pieces) > 1

    @cached_property
    def _headings(self) -> _Places:
        """Those that are marked, numbered or in capitals, and the name that may stand below a number."""
        found: list[tuple[int, str]] = []
        is_below_number = False
        for index, piece in enumerate(self._pieces):
            label = label_of(piece.text) or number_label(piece.text)
            if piece.level or label or piece.text.isupper() or (is_below_number and len(piece.text) <= 120):
                found.append((index, piece.text[:LONGEST_HEADING]))
            is_below_number = label is not None and not label.name
        return _places(found)

    @cached_property
    def _short_lines(self) -> _Places:
        lines = enumerate(piece.text for piece in self._pieces)
        return _places((index, line) for index, line in lines if len(line) <= 120 or label_of(line))

    def end(self, start: int, *, is_front: bool, is_headed: bool) -> int:
        """Where the list that starts here stops; `start` if there is none."""
        first: set[Hashable] = set()
        end, entries, lines, page, is_proven = start, 0, 0, 0, False
        is_loose = is_front and is_headed and not self._is_marked
        known = self._short_lines if is_loose else self._headings
        for index, piece in enumerate(self._pieces[start : start + _LONGEST_LIST], start):
            if piece.level or first & _keys(piece.text[:LONGEST_HEADING]):
                break
            if piece.role is Role.BREAK:
                continue
            found = 0
            for line in piece.text.split("\n"):
                keys = _keys(line, by_number=is_headed) if len(line) <= LONGEST_HEADING else set()
                places = [known[key] for key in keys if key in known]
                number = _PAGE.search(line[-20:]) if is_front and is_headed and not label_of(line) else None
                is_paged = number is not None and int(number[1]) >= page
                page = int(number[1]) if number else page
                comes_again = any(last > index or (not is_front and one < start) for one, last in places)
                is_entry = comes_again or piece.hint is Hint.LINK
                is_proven |= is_entry or (is_paged and ".." in line.replace(" ", ""))
                if is_entry or is_paged:
                    found, first = found + 1, first or keys
            is_sentence = ends_sentence(piece.text) and not is_title_case(piece.text)
            if found:
                entries, lines, end = entries + found, lines + index + 1 - end, index + 1
            elif index - end > 3 or ((is_sentence or len(piece.text) > 120) and not label_of(piece.text)):
                break
        return end if is_proven and entries >= 2 and 2 * entries >= lines else start


def leave_out_contents(manuscript: Manuscript) -> None:
    pieces = manuscript.in_story()
    lists, is_front, end = _Lists(pieces), True, 0
    for index, piece in enumerate(pieces):
        if index < end:
            continue
        if len(piece.text) < 30 and _HEADING.fullmatch(piece.text):
            end = lists.end(index + 1, is_front=is_front, is_headed=True)
            end = end if end > index + 1 else index
        elif is_front and _starts_list(pieces[index : index + 2]):
            end = lists.end(index, is_front=True, is_headed=False)
        for entry in pieces[index:end]:
            entry.leave_out(Reason.CONTENTS)
        is_front = is_front and (index < end or not _is_chapter(piece.text)) and index < end + _FRONT
    _leave_out_links(manuscript)


def _leave_out_links(manuscript: Manuscript) -> None:
    for hint, group in groupby(manuscript.in_story(), key=attrgetter("hint")):
        links = list(group) if hint is Hint.LINK else []
        # “Turn to the cave.” is story, in a book that lets its reader choose.
        if any(not ends_sentence(p.text) or label_of(p.text) or is_title_case(p.text) for p in links):
            for piece in links:
                piece.leave_out(Reason.CONTENTS)
    for piece, following in pairwise(manuscript.pieces):
        if (
            len(piece.text) < 30
            and _HEADING.fullmatch(piece.text)
            and (following.reason == Reason.CONTENTS or (piece.level and following.level))
        ):
            piece.leave_out(Reason.CONTENTS)


def _is_chapter(line: str) -> bool:
    label = label_of(line)
    return label is not None and label.division in (Division.CHAPTER, Division.ACT)


def _starts_list(pieces: list[Piece]) -> bool:
    """Numbered headings one after another."""
    lines = [line for piece in pieces if not piece.level for line in piece.text.split("\n", 2)][:2]
    one, two = [label_of(line) or number_label(line) for line in [*lines, "-", "-"][:2]]
    return bool(one and two and one.number and (two.division, two.number) == (one.division, one.number + 1))


def follow_contents(manuscript: Manuscript) -> list[tuple[int, Piece]]:
    """Converters often style headings as paragraphs; then only the contents tell the chapters.

    Returns the headings that stand nowhere but in the contents, each with the index to insert it at.
    """
    pieces = manuscript.pieces
    targets: dict[int, Entry] = {}
    for entry in manuscript.contents:
        start = manuscript.anchors.get(entry.anchor, range(len(pieces), 0)).start
        # A picture's description may come first.
        near = range(start, min(start + 3, len(pieces)))
        index = next((i for i in near if pieces[i].reason not in (Reason.PICTURE, Reason.MARGIN)), None)
        if index is not None and (pieces[index].level or pieces[index].role is Role.PARAGRAPH):
            targets.setdefault(index, entry)
    levels = Counter(pieces[index].level for index in targets if pieces[index].level)
    is_unmarked = sum(piece.level > 0 for piece in pieces) < 2
    if len(targets) < 2 or 2 * levels.total() > len(targets):
        return []
    missing = []
    for index, (label, _, depth) in targets.items():
        level, wanted = (
            levels.most_common(1)[0][0] if levels and not is_unmarked else depth + 1,
            _words(label),
        )
        matching = False
        for piece in pieces[index : index + 2]:
            words = _words(piece.text[:LONGEST_HEADING])
            is_named = f" {words} " in f" {wanted} " or (wanted in words and len(words) < len(wanted) + 20)
            if piece.level or not (words and wanted and is_named and piece.role is Role.PARAGRAPH):
                break
            piece.role, piece.level, matching = Role.CHAPTER, max(2, level), True
            wanted = wanted.replace(words, "", 1).strip()
        if depth and is_unmarked and not (matching or pieces[index].level or _NO_NAME.fullmatch(label)):
            missing.append((index, Piece(label, label, PLAIN, Role.CHAPTER, level)))
    return missing
