"""From a manuscript to a story: each step gives some of its pieces another role."""

from collections import Counter
from itertools import pairwise

from curator.book.story import Block, Role, Story, Style
from curator.formats.readers import headings
from curator.formats.readers.contents import follow_contents, leave_out_contents
from curator.formats.readers.footnotes import find_typed_notes, in_reading_order, link_notes
from curator.formats.readers.labels import Division, label_of, number_label
from curator.formats.readers.language import language_of
from curator.formats.readers.manuscript import Hint, Manuscript, Piece
from curator.formats.readers.title import take_title
from curator.formats.readers.trimming import trim


def assemble(manuscript: Manuscript, untitled: str) -> Story:
    manuscript.end_stanza()
    find_typed_notes(manuscript)
    notes = link_notes(manuscript)
    for piece in manuscript.pieces:
        if not piece.text:  # it held nothing but a footnote's mark
            piece.text, piece.level, piece.hint = "* * *", 0, Hint.RULE
            piece.role = Role.LEFT_OUT if piece.reason else Role.BREAK
    trim(manuscript)
    unwritten = dict(follow_contents(manuscript))
    manuscript.pieces = in_reading_order(
        [each for i, piece in enumerate(manuscript.pieces) for each in (unwritten.get(i), piece) if each],
        notes,
    )
    leave_out_contents(manuscript)
    headings.mark_speakers(manuscript.in_story())
    take_title(manuscript)
    ornament, speaker = Role.BREAK, Hint.SPEAKER
    _mark_headings([p for p in manuscript.in_story() if p.role is not ornament and p.hint is not speaker])
    blocks = _blocks(manuscript)
    title = " ".join((manuscript.title or manuscript.window_title).split()) or untitled
    author = " ".join(manuscript.author.split())
    return Story(title, (), (), author, language_of(manuscript, blocks)).with_blocks(blocks)


def _mark_headings(pieces: list[Piece]) -> None:
    marked = [piece for piece in pieces if piece.level]
    level, at_level = _chapter_level(pieces), Counter(piece.level for piece in marked)
    for piece in marked:
        if piece.level != level:
            # A heading alone at its level is a subtitle, which does not tell chapters apart.
            holds_chapters = piece.level < level and (at_level[piece.level] > 1 or _division(piece))
            piece.role = Role.PART if holds_chapters else Role.SUBHEADING
    headings.mark_labelled(pieces)
    if not marked:
        headings.mark_unlabelled(pieces)
    chapter = Role.CHAPTER
    opening = Counter(following.level for piece, following in pairwise(pieces) if piece.role is chapter)
    for piece, following in pairwise(pieces):
        if piece.role is chapter and following.role in (Role.CHAPTER, Role.SUBHEADING):
            label = label_of(piece.text) or number_label(piece.text)
            is_bare = label and not label.name and label.division in (Division.CHAPTER, Division.NUMBER)
            # Headings of a level that also comes in mid-chapter are its sections.
            is_section = 5 * opening[following.level] < 4 * at_level[following.level]
            is_name = following.role is chapter or not (is_section or headings.YEAR.search(following.text))
            if is_bare and is_name and following.level and not _division(following):
                following.role = Role.CHAPTER
            elif following.role is Role.CHAPTER and (_division(following) or not label):
                is_part = _division(piece) in (Division.PART, Division.ACT)
                piece.role = Role.PART if is_part else Role.SUBHEADING
    headings.mark_datelines(pieces)
    headings.mark_names(pieces)


def _division(piece: Piece) -> Division | None:
    label = label_of(piece.text) or number_label(piece.text)
    return label.division if label else None


def _chapter_level(pieces: list[Piece]) -> int:
    """The level of the marked headings that start chapters, or 0. A dateline counts as a scene's heading."""
    divisions: dict[int, list[Division | None]] = {}
    for piece in pieces:
        if piece.level:
            divisions.setdefault(piece.level, []).append(
                _division(piece) or (Division.SCENE if headings.YEAR.search(piece.text) else None)
            )
    levels = sorted(divisions)

    def mostly(level: int, division: Division) -> bool:
        return 2 * divisions[level].count(division) >= len(divisions[level])

    for division in (Division.CHAPTER, Division.ACT):
        if labelled := [level for level in levels if mostly(level, division)]:
            return labelled[0]
    for level, below in pairwise(levels):
        opens_with_heading = sum(one.level == level and two.level == below for one, two in pairwise(pieces))
        has_several = len(divisions[below]) > len(divisions[level]) and not mostly(below, Division.SCENE)
        holds_chapters = mostly(below, Division.NUMBER) or (
            has_several and 2 * opens_with_heading > len(divisions[level])
        )
        is_chapters = mostly(level, Division.NUMBER) or not holds_chapters
        if is_chapters and not mostly(level, Division.PART) and len(divisions[level]) > 1:
            return level
    return levels[-1] if levels else 0


def _blocks(manuscript: Manuscript) -> list[Block]:
    """A speaker joins their speech, and a rule with no text goes unless it parts two paragraphs."""
    shown, skipped = manuscript.in_story(), set()
    paragraph, no_hint, previous = Role.PARAGRAPH, Hint.NONE, None
    for piece, following in zip(shown, [*shown[1:], None], strict=False):
        if piece.role is not paragraph or piece.hint is not no_hint:
            is_above_text = following is not None and following.role is paragraph
            if piece.hint is Hint.RULE and not (is_above_text and previous is paragraph):
                skipped.add(piece)
                continue
            if piece.role is not paragraph:
                _tidy_heading(piece)
            elif following and is_above_text and piece.hint is Hint.SPEAKER:
                following.rewrite(f"{piece.marked}\n{following.marked}")
                following.hint = no_hint
                skipped.add(piece)
        previous = piece.role
    return [
        Block(piece.text, piece.role, piece.style, str(piece.reason), piece.note)
        for piece in manuscript.pieces
        if piece not in skipped and not (piece.reason and piece.hint is Hint.RULE)
    ]


def _tidy_heading(piece: Piece) -> None:
    if piece.is_bold:  # that is only how headings look
        piece.style = piece.style._replace(bold=())
    if piece.role in (Role.CHAPTER, Role.PART) and "\n" in piece.text:
        first, _, rest = piece.text.partition("\n")
        label, notes = label_of(first) or number_label(first), piece.style.notes
        needs_stop = label and not label.name and first[-1].isalnum() and first[-1] < "\u2e80"
        piece.text = " ".join([f"{first}." if needs_stop else first, *rest.split()])
        piece.style = Style(notes=tuple((len(piece.text), number) for _, number in notes))
