"""Painting one tile. Every state has a word or a shape, not only a colour."""

import math
from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QImage, QPainter, QPen

from curator.book.ballot import MOST_PLACES
from curator.book.candidate import crop_box, is_mirrored
from curator.book.wording import ordinal
from curator.project import Tile
from curator.ui.grid.geometry import PADDING, caption_height, picture_box, stack_badge
from curator.ui.pictures import fitted
from curator.ui.theme import colours, glyph, scaled, small_font

Key = tuple[int, int]
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
_SCRIM, _ON_SCRIM = QColor(0, 0, 0, 185), QColor("white")


def version_word(tile: Tile) -> str:
    image = tile.candidate
    if image.version:
        return "Retouched" if image.version_of else "Replaced"
    return "Version" if tile.ranked and tile.row in tile.ranked.roster.originals else ""


@dataclass
class Marks:
    """What the reviewer has said of the tiles. It is known before the tiles are ranked anew."""

    winners: set[Key] = field(default_factory=set)
    rejects: set[Key] = field(default_factory=set)
    places: list[Key | None] = field(default_factory=list)  # first, second and third in a ranking under way
    choosers: dict[Key, list[str]] = field(default_factory=dict)  # the guests whose favourite it is

    def winner_of(self, tile: Tile, tiles: list[Tile]) -> Tile | None:
        """The winner that a tile is an unused version of."""
        source = 0 if tile.key in self.winners else tile.candidate.version_of
        winners = (each for each in tiles if each.key in self.winners and each.key[0] == tile.key[0])
        return next((each for each in winners if each.candidate.source == source), None) if source else None

    def words(self, tile: Tile) -> list[str]:
        said = {
            "pick": tile.key in self.winners,
            "rejected": tile.key in self.rejects,
            "shortlisted": tile.candidate.shortlisted,
            f"ranked {ordinal(tile.place)}": 0 < tile.place <= MOST_PLACES,
            "new": tile.is_new,
            version_word(tile).lower(): version_word(tile),
        }
        return [word for word, applies in said.items() if applies]


class TilePainter:
    def __init__(self, painter: QPainter, marks: Marks, ratio: float) -> None:
        self._painter, self._marks, self._ratio = painter, marks, ratio
        self._colours = colours()
        self._font, self._bold = small_font(), small_font(bold=True)
        self._metrics = QFontMetrics(self._bold)
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)

    def paint(
        self, tile: Tile, rect: QRectF, picture: QImage | None, failure: str, selected: bool, hovered: bool
    ) -> None:
        painter, c = self._painter, self._colours
        picked, rejected = tile.key in self._marks.winners, tile.key in self._marks.rejects
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(c.fill if picked else c.hover if selected else c.raised if hovered else c.panel)
        painter.drawRoundedRect(rect, 5, 5)
        if selected:
            painter.setPen(QPen(c.text, 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(rect.adjusted(-2, -2, 2, 2), 7, 7)
        box = picture_box(rect)
        if picked:
            painter.fillRect(box, c.surround)
        target = fitted(tile.candidate.width, tile.candidate.height, box)
        if picture:
            painter.setOpacity(0.25 if rejected else 1)
            painter.drawImage(target.toRect(), picture)
            painter.setOpacity(1)
            self._crop(tile, target)
        else:
            painter.fillRect(target, c.surround)
            if failure:
                self._icon("image-off-outline", c.faint, target.center() - QPointF(16, 16), 32)
        self._badges(tile, rect, tile.warning or ("Cannot be read" if failure else ""))
        if names := self._marks.choosers.get(tile.key):
            self._choosers(names, box.adjusted(5, 5, -5, -5 - scaled(24) * bool(tile.warning or failure)))
        self._caption(tile, rect, picked, rejected)

    def _icon(self, name: str, colour: QColor, at: QPointF, size: int = 16) -> None:
        self._painter.drawPixmap(at.toPoint(), glyph(name, colour, size, self._ratio))

    def _crop(self, tile: Tile, target: QRectF) -> None:
        if tile.candidate.crop:
            crop = crop_box(tile.candidate.crop)
            width, height = target.width(), target.height()
            kept = target.adjusted(
                crop[0] * width, crop[1] * height, (crop[2] - 1) * width, (crop[3] - 1) * height
            )
            self._painter.setPen(QPen(_ON_SCRIM, 1.5, Qt.PenStyle.DashLine))
            self._painter.setBrush(Qt.BrushStyle.NoBrush)
            self._painter.drawRect(kept)
            if is_mirrored(tile.candidate.crop):
                self._icon("flip-horizontal", _ON_SCRIM, kept.bottomRight() - QPointF(20, 20))

    def _pill(self, rect: QRectF, text: str, icon: str = "", *, accent: bool = False) -> None:
        painter, ink = self._painter, self._colours.on_fill if accent else _ON_SCRIM
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._colours.fill if accent else _SCRIM)
        painter.drawRoundedRect(rect, 4, 4)
        if icon:
            self._icon(icon, ink, QPointF(rect.left() + 4, rect.center().y() - 7), 15)
        painter.setPen(ink)
        painter.setFont(self._bold)
        painter.drawText(rect.adjusted(17 if icon else 0, 0, 0, 0), CENTRE, text)

    def _badges(self, tile: Tile, rect: QRectF, warning: str) -> None:
        box = picture_box(rect).adjusted(5, 5, -5, -5)
        if tile.beneath:
            self._pill(stack_badge(rect), str(len(tile.beneath) + 1), "layers-triple-outline")
        corner, places = QRectF(box.left(), box.top(), scaled(42), scaled(21)), self._marks.places
        if tile.key in places:
            self._pill(corner, ordinal(places.index(tile.key) + 1), accent=True)
        elif 0 < tile.place <= MOST_PLACES and not places:
            self._pill(corner, ordinal(tile.place))
        elif word := version_word(tile):
            corner.setWidth(min(box.width(), self._metrics.horizontalAdvance(word) + 14))
            self._pill(corner, word)
        elif tile.is_new:
            self._pill(corner, "New")
        if warning:
            width = min(box.width(), self._metrics.horizontalAdvance(warning) + 30)
            self._pill(
                QRectF(box.left(), box.bottom() - scaled(21), width, scaled(21)), warning, "alert-outline"
            )

    def _choosers(self, names: list[str], box: QRectF) -> None:
        """As many names as fit, and how many more there are."""
        room, width = int(box.width()) - 30, self._metrics.horizontalAdvance
        fewer = (f"{', '.join(names[:count])} +{len(names) - count}" for count in range(len(names))[:0:-1])
        text = next((each for each in (", ".join(names), *fewer) if width(each) <= room), str(len(names)))
        if len(names) == 1:
            text = self._metrics.elidedText(names[0], Qt.TextElideMode.ElideRight, room)
        pill = QRectF(0, 0, width(text) + 30, scaled(21))
        pill.moveBottomRight(box.bottomRight())
        self._pill(pill, text, "heart")

    def _strength(self, line: QRectF, strength: float, ink: QColor) -> None:
        """A length, since any number would be read as a mark out of 100."""
        track = QRectF(0, line.center().y() - 2, min(44, line.width() / 4), 4)
        track.moveRight(line.right())
        line.setRight(track.left())
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(ink)
        for opacity, share in ((0.2, 1), (1, max(strength, 0.1))):
            self._painter.setOpacity(opacity)
            self._painter.drawRoundedRect(track.adjusted(0, 0, (share - 1) * track.width(), 0), 2, 2)

    def _caption(self, tile: Tile, rect: QRectF, picked: bool, rejected: bool) -> None:
        painter, c = self._painter, self._colours
        line = QRectF(
            rect.left() + PADDING + 3,
            rect.bottom() - caption_height(),
            rect.width() - 2 * PADDING - 6,
            caption_height(),
        )
        strong, weak = (c.on_fill, c.on_fill) if picked else (c.text, c.muted)
        if not (rejected or math.isnan(tile.strength)):
            self._strength(line, tile.strength, weak)
        painter.setFont(self._bold)
        painter.setPen(strong)
        painter.drawText(line, RIGHT, tile.figure)
        line.setRight(line.right() - self._metrics.horizontalAdvance(tile.figure) - 8)
        painter.setFont(self._font)
        painter.setPen(weak)
        if tile.lift:
            lift = f"{'▲' if tile.lift > 0 else '▼'}{abs(tile.lift)}"
            painter.setPen(c.accent if tile.lift > 0 and not picked else weak)
            painter.drawText(line, RIGHT, lift)
            line.setRight(line.right() - self._metrics.horizontalAdvance(lift) - 6)
            painter.setPen(weak)
        marks = tile.candidate.shortlisted + picked + rejected
        cut = Qt.TextElideMode.ElideRight if " " in tile.label else Qt.TextElideMode.ElideMiddle
        text = painter.fontMetrics().elidedText(
            tile.label, cut, max(int(line.width()) - 24 * marks, scaled(36))
        )
        painter.drawText(line, LEFT, text)
        line.setLeft(line.left() + painter.fontMetrics().horizontalAdvance(text) + 7)
        for applies, icon, word in [
            (tile.candidate.shortlisted, "star", ""),
            (picked, "check-bold", "PICK"),
            (rejected, "close-thick", "Rejected"),
        ]:
            if applies and line.width() > 16:
                self._icon(icon, strong, QPointF(line.left(), line.center().y() - 7), 14)
                line.setLeft(line.left() + 17)
                if self._metrics.horizontalAdvance(word) <= line.width():
                    painter.setFont(self._bold if picked else self._font)
                    painter.drawText(line, LEFT, word)
