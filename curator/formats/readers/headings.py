"""Recognising headings that nothing marks as such, as in plain text."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median

from curator.book.story import Role
from curator.formats.readers.inline import ends_sentence, has_stop
from curator.formats.readers.labels import (
    Division,
    Label,
    is_address,
    is_name,
    is_title_case,
    label_of,
    number_label,
)
from curator.formats.readers.manuscript import Hint, Piece

YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")
_DAY_AND_MONTH = re.compile(r"\b(?:den )?\d\d?(?:st|nd|rd|th|er|\.)? (?:de |of )?[^\W\d]+")


def is_prose(piece: Piece) -> bool:
    return piece.role is Role.PARAGRAPH and (len(piece.text) > 80 or ends_sentence(piece.text))


def mark_labelled(pieces: list[Piece]) -> None:
    """Lines such as “Chapter 3”. Among marked headings, only those that the writer forgot to style."""
    found: defaultdict[Division, list[tuple[Piece, Label]]] = defaultdict(list)
    for piece in pieces:
        if label := label_of(piece.text):
            found[label.division].append((piece, label._replace(is_sure=True) if piece.level else label))
    found = defaultdict(list, {division: _in_sequence(labels) for division, labels in found.items()})
    marked = [piece for piece in pieces if piece.level]
    has_marked = len(marked) > 1 or any(label_of(piece.text) for piece in marked)  # and not only a subtitle
    above_marked = {piece for piece, following in pairwise(pieces) if following.level} if marked else set()
    has_chapters, has_acts = bool(found[Division.CHAPTER]), bool(found[Division.ACT])
    roles = {
        Division.CHAPTER: Role.CHAPTER,
        Division.NAMED: Role.CHAPTER,
        Division.PART: Role.PART if len(found[Division.PART]) > 1 else Role.SUBHEADING,
        Division.ACT: Role.PART if has_chapters else Role.CHAPTER,
        Division.SCENE: Role.SUBHEADING if has_chapters or has_acts or has_marked else Role.CHAPTER,
    }
    for division, labels in found.items():
        styled = {label.number for piece, label in labels if piece.level}
        is_lone = len(labels) == 1 and division is not Division.NAMED
        for piece, label in labels:
            is_ordinary = not is_title_case(piece.text) and piece.text[1:2].islower()
            is_sentence = is_ordinary and ends_sentence(piece.text)
            if has_marked:
                is_misplaced = division is Division.PART and piece not in above_marked
                is_stray = is_lone or is_misplaced or label.number is None or label.number in styled
                is_stray |= is_sentence and not label.is_sure
            else:  # “The second act” needs a fellow to be believed.
                is_stray = is_lone and (is_sentence or (is_ordinary and division is not Division.CHAPTER))
            if not (piece.level or is_stray):
                piece.role = roles[division]


def _in_sequence(labels: list[tuple[Piece, Label]]) -> list[tuple[Piece, Label]]:
    """Those that are sure, and those whose number is the one that their neighbours lack."""
    kept: list[tuple[Piece, Label]] = []
    unknown = Counter(
        piece.text for piece, label in labels if label.number is None and not has_stop(piece.text)
    )
    for index, (piece, label) in enumerate(labels):
        before = kept[-1][1].number if kept else None
        after = labels[index + 1][1].number if index + 1 < len(labels) else None
        number = label.number
        if number is None:
            fits = (before and after == before + 2) or (len(unknown) > 1 and unknown[piece.text] == 1)
        else:
            follows = before == number - 1 and not (label.name[:1].islower() and kept[-1][1].is_sure)
            fits = number not in (before, after) and (follows or after == number + 1)
        if label.is_sure or fits:
            kept.append((piece, label))
    is_chance = len(kept) < 3 and all(
        not label.is_sure and label.division in (Division.PART, Division.ACT) for _, label in kept
    )
    return [] if is_chance else kept


def mark_unlabelled(pieces: list[Piece]) -> None:
    """For a story whose file marks no heading: bare numbers or, failing those, titles that stand out."""
    starts = Role.CHAPTER, Role.PART
    labelled = [piece for piece in pieces if piece.role in starts]
    divisions = {label.division for piece in labelled if (label := label_of(piece.text))}
    has_chapters = not divisions.isdisjoint((Division.CHAPTER, Division.ACT, Division.SCENE))
    labels = [
        number_label(piece.text) if len(piece.text) <= 120 and piece.role is Role.PARAGRAPH else None
        for piece in pieces
    ]
    named, bare = (
        _counting(pieces, [x if x and bool(x.name) is has else None for x in labels]) for has in (True, False)
    )
    if has_chapters or (named and bare):
        for piece in bare:
            piece.role = Role.SUBHEADING
    if not has_chapters:
        for piece in named if named and bare else _counting(pieces, labels) or _titles(pieces):
            piece.role = Role.CHAPTER


def _counting(pieces: list[Piece], labels: list[Label | None]) -> list[Piece]:
    """Headings that count up from one with text between them, which the items of a list lack."""
    if not any(labels):
        return []
    counts = [label.number if label else None for label in labels]
    found: list[Piece] = []
    last = 0
    for index, label in enumerate(labels[:-1]):
        if label and label.is_sure and (count := label.number):
            is_listed = counts[index + 1] == count + 1 or (index and counts[index - 1] == count - 1)
            is_next = count in (1, last + 1) or (last > 1 and count == last + 2)
            is_listed = is_listed or (index and pieces[index - 1].text.endswith(":"))
            # A counting book has “Two” above “Two green pears.”
            is_counted = len(word := pieces[index].text) > 2 and pieces[index + 1].text.startswith(f"{word} ")
            if is_next and not (is_listed or is_counted):
                found.append(pieces[index])
                last = count
    return found if last > 1 or len(found) > 2 else []


def _titles(pieces: list[Piece]) -> list[Piece]:
    """Titles that stand out in one way, each above some prose."""
    names = [
        piece
        for piece, following in pairwise(pieces)
        if len(piece.text) <= 80
        and piece.role is Role.PARAGRAPH
        and is_name(piece.text)
        and is_prose(following)
        and not _runs_on(following)
    ]
    first_prose = next((index for index, piece in enumerate(pieces) if is_prose(piece)), 0)
    # Nothing sets the first line of a file apart.
    opening = [piece for piece in names[:1] if piece is pieces[0] and is_title_case(piece.text)]
    spaced = [piece for piece in names if piece.hint is Hint.SET_APART and piece not in opening]
    # Where most of what is set apart is no title, the space parts pages or scenes.
    are_titles = 2 * len(spaced) > sum(piece.hint is Hint.SET_APART for piece in pieces)
    if len(spaced) + len(opening) >= 2 and (are_titles or any(is_title_case(p.text) for p in spaced)):
        return opening + spaced
    below = dict(pairwise(pieces))
    bold = [piece for piece in names if piece.is_bold and not below[piece].is_bold]
    capitals = [piece for piece in names if piece.text.isupper() and not below[piece].text.isupper()]
    for found in (bold, capitals):
        # A shout or a sign looks the same, but a story with titles has one before it has got far.
        reach = first_prose + (len(pieces) // 10 if len(found) > 2 else 0)
        if len(found) >= 2 and pieces.index(found[0]) <= reach:
            return found
    return []


def mark_datelines(pieces: list[Piece]) -> None:
    """A place and a date that open a chapter. Below a marked heading, only italics set one apart."""
    chapter, paragraph = Role.CHAPTER, Role.PARAGRAPH
    for heading, line, below in zip(pieces, pieces[1:], pieces[2:], strict=False):
        if heading.role is chapter and line.role is paragraph and is_prose(below) and is_name(line.text):
            is_italic = line.style.italics == ((0, len(line.text)),)
            is_set_off = is_italic or ("," in line.text and not heading.level)
            if is_set_off and YEAR.search(line.text) and is_title_case(_DAY_AND_MONTH.sub("Day", line.text)):
                line.role = Role.SUBHEADING


def mark_names(pieces: list[Piece]) -> None:
    """The name on the line below an unmarked number: a part's, or a chapter's where most have one."""
    bare, named, doubtful = 0, [], []
    starts = Role.CHAPTER, Role.PART
    for heading, line, below in zip(pieces, pieces[1:], pieces[2:], strict=False):
        if heading.role not in starts or heading.level:
            continue
        label = label_of(heading.text) or number_label(heading.text)
        if label is None or label.name or label.division is Division.NAMED:
            continue
        bare += heading.role is Role.CHAPTER
        words = line.text.rstrip(".!?。") or line.text
        if line.role is not Role.PARAGRAPH or not is_name(words) or words[0].islower() or number_label(words):
            continue
        if heading.role is Role.PART:
            if below.role is Role.CHAPTER and is_name(line.text) and not is_address(words):
                line.role = Role.SUBHEADING
        elif below.role is Role.PARAGRAPH and not _runs_on(below):
            # Older books end both the number and the name with a full stop.
            is_stopped = line.text[-1] == "." and (heading.text[-1] == "." or words.isupper())
            is_titled = is_title_case(words)
            is_above_text = is_prose(below) if words == line.text else len(below.text) > 120
            # English gives a title capitals, where other languages write it as a sentence.
            is_fit = is_titled or (is_above_text and not heading.text.lower().startswith("chapter"))
            if (is_stopped or words == line.text) and is_fit and not is_address(words):
                named.append(line)
            elif is_titled or (is_above_text and (words == line.text or heading.text[-1] == ".")):
                doubtful.append(line)
    if 2 * len({line.text for line in named}) > bare:
        for line in named + doubtful:
            line.role = Role.CHAPTER


def _runs_on(piece: Piece) -> bool:
    """Whether it ends a sentence that the line above began: “MOO”, and then “said the cow.”"""
    return piece.text[0].islower() and has_stop(piece.text) and "\n" not in piece.text


def mark_speakers(pieces: list[Piece]) -> None:
    """Names in capitals that take turns, each above its speech."""
    turns = [
        (index, piece)
        for index, (piece, following) in enumerate(pairwise(pieces))
        if len(piece.text) <= 30 and piece.text.isupper() and piece.role is following.role is Role.PARAGRAPH
        if is_name(piece.text.rstrip(".:") or piece.text) and not following.text.isupper()
        if not (_runs_on(following) or label_of(piece.text) or number_label(piece.text))
    ]
    counts = Counter(piece.text for _, piece in turns)
    repeats = sum(count for count in counts.values() if count > 1)
    is_play = len(counts) > 1 and 2 * repeats > len(turns)
    if is_play and median(after - before for (before, _), (after, _) in pairwise(turns)) <= 3:
        for _, piece in turns:
            piece.hint = Hint.SPEAKER
