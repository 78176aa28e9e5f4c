"""The title and byline at the top of a manuscript."""

import re

from curator.book.story import Role
from curator.formats.readers.headings import is_prose
from curator.formats.readers.inline import ends_sentence
from curator.formats.readers.labels import (
    is_address,
    is_name,
    is_title_case,
    label_of,
    looks_like_title,
    number_label,
)
from curator.formats.readers.manuscript import Hint, Manuscript, Piece

_BYLINE = re.compile(r"(?:(?i:by|von|par|por|door):?\s+|作者[:：]\s*)(.{2,60})")


def _same(one: str, other: str) -> bool:
    return re.findall(r"\w+", one.casefold()) == re.findall(r"\w+", other.casefold())


def _byline(pieces: list[Piece]) -> tuple[str, list[Piece]]:
    """The author and the pieces that name them. A title page may give “by” a line of its own."""
    for count in (1, 2):
        match = _BYLINE.fullmatch(" ".join(piece.text for piece in pieces[:count]))
        # “By Christmas.” is a sentence, and “By A. Other.” is not.
        is_named = match and (is_title_case(match[1]) or match[0].startswith("作者"))
        if match and is_named and (" " in match[1] or not ends_sentence(match[1])):
            return (
                (match[1], pieces[:count]) if is_name(match[1].rstrip(".")) and pieces[count:] else ("", [])
            )
    return "", []


def _is_numbered(piece: Piece) -> bool:
    return bool(label_of(piece.text) or number_label(piece.text))


def _is_fellow(piece: Piece, first: Piece) -> bool:
    if not is_name(piece.text):
        return False
    is_alike = piece.text.isupper() and first.text.isupper()
    are_words = first.text.isalpha() and piece.text.isalpha() and piece.text.istitle()
    return piece.hint is Hint.SET_APART or piece.is_bold or is_alike or are_words


def _is_title(first: Piece, rest: list[Piece], manuscript: Manuscript) -> bool:
    if not rest or _is_numbered(first) or first.role is Role.BREAK:
        return False
    known = manuscript.title or manuscript.window_title
    is_named = bool(known) and _same(first.text, known)
    if _byline(rest)[0] and (first.level or is_named or is_name(first.text) or is_title_case(first.text)):
        return True
    if first.level:
        peers = [piece for piece in rest if 0 < piece.level <= first.level]
        label = label_of(peers[0].text) if peers else None
        is_above_headings = rest[0].level == first.level or (is_named and any(p.level for p in rest[:4]))
        return not peers or is_above_headings or (label is not None and label.number == 1)
    if is_named:  # a word processor may fill in the property from the first sentence
        return is_name(first.text) or is_title_case(first.text)
    if manuscript.title or is_address(first.text) or (len(first.text) == 1 and first.text.isascii()):
        return False
    name, _, below = first.text.partition("\n")
    if below and looks_like_title(name) and _BYLINE.fullmatch(below) and not ends_sentence(below):
        return True
    if below and (rest[0].level or label_of(rest[0].text)):
        return looks_like_title(name) and looks_like_title(below)
    if rest[0].level:  # a file that marks its headings would mark its title, or at least set it apart
        return is_name(first.text) and (is_title_case(first.text) or first.is_bold)
    if label_of(rest[0].text):
        return is_name(first.text)
    if not looks_like_title(first.text) or first.hint is Hint.SPEAKER:
        return False
    # Not where the first of several such headings, nor in a list of prompts, which lack full stops too.
    has_fellows = is_prose(rest[0]) and any(_is_fellow(piece, first) for piece in rest)
    is_story = 2 * sum(map(is_prose, rest[:40])) >= len(rest[:40])
    return is_story and (not has_fellows or any(map(_is_numbered, rest)))


def take_title(manuscript: Manuscript) -> None:
    """What the title page will not show stays in the story, as a subheading."""
    pieces = [piece for piece in manuscript.in_story() if piece.hint is not Hint.RULE]
    title = next(
        (piece for piece in manuscript.pieces if manuscript.has_title and piece.role is Role.TITLE), None
    )
    if title is None:
        if not pieces or not _is_title(pieces[0], pieces[1:], manuscript):
            return
        title = pieces.pop(0)
    name, _, below = title.text.partition("\n")
    if byline := _BYLINE.fullmatch(below):
        manuscript.author = byline[1]
    else:
        name = title.text
    manuscript.title = manuscript.title or name
    is_shown = _same(name, manuscript.title) and not title.style.notes
    title.role, title.level = Role.TITLE if is_shown else Role.SUBHEADING, 0
    author, lines = _byline(pieces)
    if (
        not author
        and pieces
        and (pieces[0].level or pieces[0].role is Role.SUBHEADING)
        and not _is_numbered(pieces[0])
    ):
        author, lines = _byline(pieces[1:])
    if not author and pieces and manuscript.author and _same(pieces[0].text, manuscript.author):
        lines = pieces[:1]
    # A file's properties often name whoever typed it; the same name there has better capitals.
    if author and not _same(author, manuscript.author):
        manuscript.author = author
    for line in lines:
        line.role, line.level = Role.TITLE, 0
