"""Telling the story from what surrounds it: Project Gutenberg's wrapping, a site's tags, and ornaments."""

import re

from curator.book.story import Role
from curator.formats.readers.manuscript import Manuscript, Piece, Reason

_START = re.compile(r"\*{3} ?START OF TH(?:E|IS) PROJECT GUTENBERG|\*END\* ?THE SMALL PRINT", re.I)
_MARKER_LINE = re.compile(r"\*{3} ?(?:START|END) OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*{3}", re.I)
_END = re.compile(r"\W{0,9}END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG", re.I)
_HEADER_FIELD = re.compile(
    r"\b(Title|Author|Language): (.{1,300}?)"
    r"(?=\n|$| (?:Author|Illustrator|Translator|Release [Dd]ate|Language|Credits|Character set encoding):)"
)
_CREDIT = re.compile(
    r"(?:Produced|E-?text prepared|This e-?(?:text|book) was (?:produced|prepared)|Transcribed) (?:by|from)",
    re.I,
)
_NOTE = re.compile(r"\W{0,9}Transcriber['’]?s?['’]? Notes?\b", re.I)
_ILLUSTRATION = re.compile(r"\[Illustration\b.*\]", re.S)
# Dots, dashes and quotes alone are a silence, and emoji are speech.
_ORNAMENT = re.compile(
    r"(?![.\s]+$|[-–—]$)(?:[^\w\"“”'‘’«»「」?!？！…\U0001f300-\U0001faff]|_)+"
    r"|[-~ ]*(?:(?:o ?[0O] ?)+o|(?:xX)+x)[-~ ]*|[-~]+[xo][-~]+"
)
_SITE_FIELD = re.compile(
    r"^(Rating|Rated|Archive Warnings?|Categor(?:y|ies)|Fandoms?|Relationships?|Pairings?|Characters?"
    r"|(?:Additional )?Tags|Language|Stats|Published|Updated|Completed|Words|Chapters|Series|Status"
    r"|Genres?|Summary|Publisher|Packaged|(?:Story|Author) URL):",
    re.M,
)
_SITE_ONLY = re.compile("Rat|Archive|Fandom|Pairing|.*Tags")


def with_markers_apart(text: str) -> str:
    """Put blank lines around Project Gutenberg's markers, so that no story text shares a block with one."""
    if "*" not in text:
        return text
    return _MARKER_LINE.sub(lambda marker: f"\n\n{' '.join(marker[0].split())}\n\n", text)


def trim(manuscript: Manuscript) -> None:
    _leave_out_gutenberg(manuscript)
    pieces = manuscript.in_story()
    _leave_out_site_tags(pieces[:40])
    for piece in pieces:
        if piece.text[0].isalpha() and piece.text[0] not in "ox":
            continue
        if _ILLUSTRATION.fullmatch(piece.text):
            piece.leave_out(Reason.PICTURE)
        elif len(piece.text) < 200 and not piece.reason and _ORNAMENT.fullmatch(piece.text):
            piece.role, piece.level = Role.BREAK, 0


def _leave_out_gutenberg(manuscript: Manuscript) -> None:
    pieces = manuscript.pieces
    start = next((i + 1 for i, piece in enumerate(pieces[:600]) if _START.search(piece.text)), 0)
    end = next((i for i in range(start, len(pieces)) if _END.match(pieces[i].text)), len(pieces))
    if (start, end) == (0, len(pieces)):
        return
    fields = dict(field for piece in pieces[:start] for field in _HEADER_FIELD.findall(piece.text))
    manuscript.title = fields.get("Title", manuscript.title)
    manuscript.author = fields.get("Author", manuscript.author)
    manuscript.language = manuscript.language or fields.get("Language", "")
    end = next((i for i in range(max((start + end) // 2, end - 12), end) if _NOTE.match(pieces[i].text)), end)
    credits = [piece for piece in pieces[start : start + 3] if _CREDIT.match(piece.text)]
    for piece in (*pieces[:start], *credits, *pieces[end:]):
        piece.leave_out(Reason.GUTENBERG)


def _leave_out_site_tags(pieces: list[Piece]) -> None:
    """The block of fields above a story that was downloaded or copied from a fiction site."""
    fields = {
        index: names for index, piece in enumerate(pieces) if (names := _SITE_FIELD.findall(piece.text))
    }
    named = {name for names in fields.values() for name in names}
    if len(named) >= 3 and any(map(_SITE_ONLY.match, named)):
        for index in fields:
            is_above_its_value = pieces[index].text.endswith(":")
            for piece in pieces[index : index + 1 + is_above_its_value]:
                piece.leave_out(Reason.SITE)
