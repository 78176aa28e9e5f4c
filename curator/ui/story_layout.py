"""Setting one paragraph of the story in type, with the headings, footnotes and pictures that go with it."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QTextCharFormat, QTextLayout, QTextOption

from curator.book.ballot import Comment
from curator.book.candidate import Candidate, crop_box
from curator.book.story import Block, BookParagraph, Role, Span, Style, Surroundings
from curator.book.wording import opening
from curator.ui.pictures import fitted
from curator.ui.theme import scaled, small_font, story_font

MARGIN, SPACE, LEADING = 22, 14, 1.42
LONGEST_SHOWN = 6000  # characters of one paragraph; laying out more would stall the window
MOST_BESIDE = 30  # headings or footnotes on one side of a paragraph, likewise
MOST_COMMENTS, LONGEST_COMMENT = 6, 280  # the side panel has them all, whole
COMMENT_INSET = 10
_PIXELS = {Role.PART: 25, Role.CHAPTER: 22, Role.SUBHEADING: 18, Role.FOOTNOTE: 14}
_TEXT_PIXELS, _CAPTION_PIXELS = 17, 20


def _format_range(start: int, end: int, look: QTextCharFormat) -> QTextLayout.FormatRange:
    made = QTextLayout.FormatRange()
    made.start, made.length, made.format = start, end - start, look
    return made


class Setting(NamedTuple):
    """A text in type. Footnotes' marks are part of what is shown, but not of the text."""

    layout: QTextLayout
    height: float
    text: str
    places: Sequence[int]  # for each offset into the text, the position in the layout

    def highlight(self, span: Span, look: QTextCharFormat) -> QTextLayout.FormatRange:
        start, end = (self.places[min(edge, len(self.places) - 1)] for edge in span)
        return _format_range(start, end, look)

    def offset_at(self, point: QPointF) -> int:
        if not 0 <= point.y() < self.height:
            return 0 if point.y() < 0 else len(self.text)
        line = self.layout.lineAt(int(point.y() * self.layout.lineCount() / self.height))
        offset = bisect_left(self.places, line.xToCursor(point.x()))
        return len(self.text) if offset >= len(self.places) else offset


@lru_cache(maxsize=200)
def _typeset(text: str, style: Style, role: Role, number: int, width: int, size: int) -> Setting:
    """`size` is the font's, which follows the system's."""
    shown = f"{number}. " if number else ""
    formats: list[QTextLayout.FormatRange] = []
    places: list[int] = []
    position = len(shown)
    for run in style.runs(text):
        if len(places) >= LONGEST_SHOWN:
            break
        look, part, start = QTextCharFormat(), run.text[: LONGEST_SHOWN - len(places)], position
        for sign in part:
            places.append(position)
            position += 1 + (sign > "\uffff")  # Qt counts UTF-16 units
        look.setFontItalic(run.italic or role is Role.SUBHEADING)
        look.setFontWeight(QFont.Weight.Bold if run.bold else QFont.Weight.Normal)
        raised, marks = QTextCharFormat(), ",".join(map(str, run.notes))
        raised.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignSuperScript)
        formats += (
            _format_range(start, position, look),
            _format_range(position, position + len(marks), raised),
        )
        shown, position = shown + part + marks, position + len(marks)
    shown += " […]" if len(text) > LONGEST_SHOWN else ""
    layout = QTextLayout(shown.replace("\n", "\u2028"), story_font(_PIXELS.get(role, _TEXT_PIXELS)))
    option = QTextOption(Qt.AlignmentFlag.AlignHCenter) if role is Role.BREAK else QTextOption()
    return Setting(layout, _break_lines(layout, option, formats, width, size), text, [*places, position])


@lru_cache(maxsize=100)
def _typeset_comment(name: str, text: str, width: int, size: int) -> Setting:
    bold = QTextCharFormat()
    bold.setFontWeight(QFont.Weight.Bold)
    layout = QTextLayout(f"{name}  {opening(text, LONGEST_COMMENT)}", small_font())
    formats = [_format_range(0, len(name.encode("utf-16-le")) // 2, bold)]
    return Setting(layout, _break_lines(layout, QTextOption(), formats, width, size), text, ())


def _break_lines(
    layout: QTextLayout, option: QTextOption, formats: list[QTextLayout.FormatRange], width: int, size: int
) -> float:
    """Returns their height."""
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.setCacheEnabled(True)
    layout.setFormats(formats)
    height = 0.0
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        line.setPosition(QPointF(0, height))
        height += round(size * LEADING)
    layout.endLayout()
    return height


def texts_of(paragraph: BookParagraph, around: Surroundings) -> list[Block]:
    """The paragraph, among what stands above and below it."""
    above, below = (side.get(paragraph.number, []) for side in (around.above, around.below))
    return [*above[-MOST_BESIDE:], Block(paragraph.text, style=paragraph.style), *below[:MOST_BESIDE]]


class PlacedText(NamedTuple):
    role: Role
    setting: Setting
    top: float


@dataclass
class Stretch:
    """One paragraph's parts, each with its distance from the top."""

    paragraph: BookParagraph
    texts: list[PlacedText] = field(default_factory=list)
    caption: QRectF = field(default_factory=QRectF)  # the paragraph's number and state
    pictures: list[tuple[Candidate, QRectF]] = field(default_factory=list)
    comments: list[tuple[Setting, QRectF]] = field(default_factory=list)  # each on its card
    bottom: float = 0  # of the paragraph, its pictures and comments
    height: float = 0


def lay_out(
    paragraph: BookParagraph,
    around: Surroundings,
    winners: Sequence[Candidate],
    comments: Sequence[Comment],
    width: int,
) -> Stretch:
    stretch, y, numbered = Stretch(paragraph), 0.0, {0}
    for block in texts_of(paragraph, around):
        y += 6 if block.role is Role.FOOTNOTE else SPACE
        if block.role is Role.PARAGRAPH:
            stretch.caption = QRectF(MARGIN, y, width, scaled(_CAPTION_PIXELS))
            y = stretch.caption.bottom()
        style = block.style._replace(
            notes=tuple(mark for mark in block.style.notes if mark[1] in around.notes)
        )
        number = block.note if block.role is Role.FOOTNOTE and block.note not in numbered else 0
        numbered.add(number)
        setting = _typeset(
            block.text, style, block.role, number, width, scaled(_PIXELS.get(block.role, _TEXT_PIXELS))
        )
        stretch.texts.append(PlacedText(block.role, setting, y))
        y += setting.height
        if block.role is Role.PARAGRAPH:
            y = _place_pictures(stretch, winners, y, width)
            y = stretch.bottom = _place_comments(stretch, comments, y, width)
    stretch.height = y + 4
    return stretch


def _place_pictures(stretch: Stretch, winners: Sequence[Candidate], y: float, width: int) -> float:
    for winner in winners:
        left, top, right, bottom = crop_box(winner.crop)
        shape = winner.width * (right - left) / (winner.height * (bottom - top))
        box = QRectF(MARGIN, y + 10, width, min(width * 0.8, width / shape))
        stretch.pictures.append((winner, fitted(shape, 1, box)))
        y = box.bottom()
    return y


def _place_comments(stretch: Stretch, comments: Sequence[Comment], y: float, width: int) -> float:
    shown = list(comments[:MOST_COMMENTS])
    if len(comments) > MOST_COMMENTS:
        shown.append(Comment(f"{len(comments) - MOST_COMMENTS:,} more", "in the side panel"))
    for name, text in shown:
        setting = _typeset_comment(name, text, width - 2 * COMMENT_INSET, scaled(12))
        stretch.comments.append(
            (setting, card := QRectF(MARGIN, y + 6, width, setting.height + COMMENT_INSET))
        )
        y = card.bottom()
    return y
