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
    is_name,
    is_title_case,
    label_of,
    looks_like_title,
    number_label,
)
from curator.formats.readers.manuscript import Hint, Piece

YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")


def is_prose(piece: Piece) -> bool:
    return piece.role is Role.PARAGRAPH and (len(piece.text) > 80 or ends_sentence(piece.text))


def mark_labelled(pieces: list[Piece]) -> None:
    """Lines such as “Chapter 3”. Among marked headings, only those that the writer forgot to style."""
    found: defaultdict[Division, list[tuple[Piece, Label]]] = defaultdict(list)
    for piece in pieces:
        if label := label_of(piece.text):
            found[label.division].append((piece, label._replace(is_sure=True) if piece.level else label))
    found = defaultdict(list, {division: _in_sequence(labels) for division, labels in found.items()})
    has_marked = any(piece.level for piece in pieces)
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
            is_stray = has_marked and (label.number is None or label.number in styled or is_lone)
            # “The second act.” needs a fellow to be believed.
            is_ordinary = is_lone and not is_title_case(piece.text) and piece.text[1:2].islower()
            if not (
                piece.level
                or is_stray
                or (is_ordinary and (ends_sentence(piece.text) or division is not Division.CHAPTER))
            ):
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
        not label.is_sure and label.division is Division.PART for _, label in kept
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
            if is_next and not is_listed and not (index and pieces[index - 1].text.endswith(":")):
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
    ]
    first_prose = next((index for index, piece in enumerate(pieces) if is_prose(piece)), 0)
    # Nothing sets the first line of a file apart.
    opening = [piece for piece in names[:1] if piece is pieces[0] and is_title_case(piece.text)]
    spaced = [piece for piece in names if piece.hint is Hint.SET_APART and piece not in opening]
    if len(spaced) + len(opening) >= 2 and spaced:
        return opening + spaced
    for found in ([p for p in names if p.is_bold], [p for p in names if p.text.isupper()]):
        # A shout or a sign looks the same, but a story with titles has one before it has got far.
        reach = first_prose + (len(pieces) // 10 if len(found) > 2 else 0)
        if len(found) >= 2 and pieces.index(found[0]) <= reach:
            return found
    return []


def mark_names(pieces: list[Piece]) -> None:
    """Datelines, and a name on the line below a number: a part's, or a chapter's where most have one."""
    bare, named, brief = 0, [], []
    chapter, part = Role.CHAPTER, Role.PART
    for heading, line, below in zip(pieces, pieces[1:], pieces[2:], strict=False):
        if (
            heading.role is part
            and below.role is chapter
            and line.role is Role.PARAGRAPH
            and is_name(line.text)
        ):
            line.role = Role.SUBHEADING
        if heading.role is not chapter:
            continue
        label = label_of(heading.text) or number_label(heading.text)
        is_bare = label is not None and not label.name and label.division is not Division.NAMED
        bare += is_bare
        if line.role is not Role.PARAGRAPH or below.role is not Role.PARAGRAPH or number_label(line.text):
            continue
        words = line.text.rstrip(".!?。") or line.text
        is_italic = line.style.italics == ((0, len(line.text)),)
        if is_name(line.text) and YEAR.search(words) and (is_italic or "," in words) and is_prose(below):
            line.role = Role.SUBHEADING
        elif is_bare and (looks_like_title(line.text) or (is_name(line.text) and is_prose(below))):
            named.append(line)
        elif is_bare and is_name(words) and is_prose(below):
            brief.append((line, len(below.text)))
    # Older books end a name with a full stop. Few writers open nearly every chapter with a short sentence.
    is_habit = 5 * len(named + brief) >= 4 * bare >= 16 and median([n for _, n in brief] or [0]) > 120
    capitals = [line for line, _ in brief if is_title_case(line.text) and " " in line.text]
    if is_habit or 2 * len(named + capitals) > bare:
        for line in named + ([line for line, _ in brief] if is_habit else capitals):
            line.role = Role.CHAPTER


def mark_speakers(pieces: list[Piece]) -> None:
    """Names in capitals that take turns, each above its speech."""
    turns = [
        (index, piece)
        for index, (piece, following) in enumerate(pairwise(pieces))
        if len(piece.text) <= 30 and piece.text.isupper() and piece.role is following.role is Role.PARAGRAPH
        if is_name(piece.text.rstrip(".:") or piece.text) and not following.text.isupper()
    ]
    counts = Counter(piece.text for _, piece in turns)
    repeats = sum(count for count in counts.values() if count > 1)
    is_play = len(counts) > 1 and 2 * repeats > len(turns)
    if is_play and median(after - before for (before, _), (after, _) in pairwise(turns)) <= 3:
        for _, piece in turns:
            if not label_of(piece.text) and not (counts[piece.text] == 1 and number_label(piece.text)):
                piece.hint = Hint.SPEAKER
