"""A scrolling sheet of tiles that paints only what is visible, and glides to a new order."""

import time
from collections.abc import Collection, Sequence
from itertools import count
from operator import attrgetter

from PySide6.QtCore import QEasingCurve, QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from curator.project import Tile
from curator.ui.grid.geometry import DEFAULT_TILE_SIZE, GAP, Geometry, picture_box, typical_shape
from curator.ui.grid.tile_painter import Key, Marks, TilePainter
from curator.ui.pictures import Pictures, Request
from curator.ui.theme import colours
from curator.ui.widgets import set_up

GLIDE_MS = 200
_KEY = attrgetter("candidate.paragraph", "candidate.image")  # as Tile.key, but quick enough for 50,000


class TileCanvas(QAbstractScrollArea):
    def __init__(self, pictures: Pictures) -> None:
        super().__init__()
        set_up(self, frameShape=QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # so that columns never jump
        self.verticalScrollBar().setSingleStep(40)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._pictures = pictures
        self.tiles: list[Tile] = []
        self.index_of: dict[Key, int] = {}
        self.marks = Marks()
        self.selection: list[Key] = []  # the last is the current tile
        self.is_selected: set[Key] = set()
        self.hovered: Key | None = None
        self.seen: set[Key] = set()  # whose picture was on screen at some time since the paragraph was opened
        self.moved_at: dict[Key, float] = {}
        self.tile_size = DEFAULT_TILE_SIZE
        self.cells = Geometry(1, 100, 100)
        self._shape = 1.0
        self._origins: dict[Key, QPointF] = {}
        self._glide = QVariantAnimation(self, duration=GLIDE_MS, startValue=0.0, endValue=1.0)
        self._glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._glide.valueChanged.connect(lambda: self.viewport().update())
        self._glide.finished.connect(self._origins.clear)
        pictures.arrived.connect(self._picture_arrived)

    def reset(self, tiles: list[Tile]) -> None:
        """Show another paragraph's tiles, from the top."""
        self._glide.stop()
        for state in (self._origins, self.seen, self.moved_at):
            state.clear()
        self._shape = typical_shape(tiles)
        self._take(tiles)
        self.verticalScrollBar().setValue(0)

    def reorder(self, tiles: list[Tile]) -> None:
        before = self.index_of
        positions = {self.tiles[index].key: self.rect_of(index).topLeft() for index in self.visible()}
        self._take(tiles)
        top, bottom = self._scroll - self.cells.height, self._scroll + self.viewport().height()
        moved = [self.tiles[i].key for i in self.visible() if before.get(self.tiles[i].key) != i]
        self.moved_at.update(dict.fromkeys(moved, time.monotonic()))
        if moved:
            self._glide.stop()
            self._origins.clear()
            self._origins.update({key: at + QPointF(0, self._scroll) for key, at in positions.items()})
            for key in (key for key in moved if key in before and key not in positions):
                far = self.cells.rect(before[key])  # comes in from just off screen, however far it was
                self._origins[key] = QPointF(far.x(), min(bottom, max(top, far.y())))
            self._glide.start()

    def _take(self, tiles: list[Tile]) -> None:
        self.tiles = tiles
        self.index_of = dict(zip(map(_KEY, tiles), count(), strict=False))
        self._lay_out()

    def set_tile_size(self, size: int) -> None:
        self.tile_size = size
        self._lay_out()

    def _lay_out(self) -> None:
        before = self.cells
        self.cells = Geometry.fitting(self.viewport().size(), self.tile_size, self._shape, len(self.tiles))
        if self.seen and self.cells.columns != before.columns:
            self.moved_at.update(
                dict.fromkeys((self.tiles[i].key for i in self.visible(1)), time.monotonic())
            )
        bar, height = self.verticalScrollBar(), self.viewport().height()
        bar.setRange(0, max(0, self.cells.total_height(len(self.tiles)) - height))
        bar.setPageStep(height)
        bar.setEnabled(bar.maximum() > 0)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().scroll(0, dy)  # so that only the new strip is painted

    @property
    def _scroll(self) -> int:
        return self.verticalScrollBar().value()

    def visible(self, screens_below: int = 0) -> range:
        bottom = self._scroll + self.viewport().height() * (1 + screens_below)
        return self.cells.between(self._scroll - GAP, bottom, len(self.tiles))

    def rect_of(self, index: int) -> QRectF:
        """Where the tile is in the viewport at this moment."""
        rect = self.cells.rect(index)
        if (origin := self._origins.get(self.tiles[index].key)) is not None:
            rect.moveTopLeft(origin + (rect.topLeft() - origin) * self._glide.currentValue())
        return rect.translated(0, -self._scroll)

    def index_at(self, point: QPointF) -> int | None:
        index = self.cells.index_at(point + QPointF(0, self._scroll))
        return index if index is not None and index < len(self.tiles) else None

    def reveal(self, index: int) -> None:
        rect, bar = self.cells.rect(index), self.verticalScrollBar()
        lowest = round(rect.bottom()) + GAP - self.viewport().height()
        bar.setValue(min(max(bar.value(), lowest), round(rect.top()) - GAP))

    def repaint_tiles(self, keys: Collection[Key | None]) -> None:
        for index in self.visible():
            if self.tiles[index].key in keys:
                self.viewport().update(self.rect_of(index).toAlignedRect().adjusted(-4, -4, 4, 4))

    def request_for(self, tile: Tile, cells: Geometry | None = None) -> Request:
        return Request.thumbnail(
            tile.candidate, (cells or self.cells).picture_side * self.devicePixelRatioF()
        )

    def prefetch(self, grids: Sequence[list[Tile]]) -> None:
        requests = []
        for tiles in grids:
            cells = Geometry.fitting(self.viewport().size(), self.tile_size, typical_shape(tiles), len(tiles))
            requests += [
                self.request_for(tiles[i], cells)
                for i in cells.between(0, self.viewport().height(), len(tiles))
            ]
        self._pictures.want("next paragraph", requests, urgency=2)

    def has_all_pictures(self) -> bool:
        return all(self._pictures.has(self.request_for(self.tiles[index])) for index in self.visible())

    def _picture_arrived(self, content_id: str) -> None:
        shown = (self.tiles[index] for index in self.visible())
        self.repaint_tiles({tile.key for tile in shown if tile.candidate.content_id == content_id})

    def paintEvent(self, event: QPaintEvent) -> None:
        visible, dirty, screen = self.visible(), event.region(), QRectF(self.viewport().rect())
        requests = {index: self.request_for(self.tiles[index]) for index in self.visible(screens_below=1)}
        self._pictures.want("grid", [requests[index] for index in visible])
        self._pictures.want("below", requests.values(), urgency=3)
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), colours().surround)
            tile_painter = TilePainter(painter, self.marks, self.devicePixelRatioF())
            for index in reversed(visible):  # so that a rising tile passes over the others
                tile, rect, request = self.tiles[index], self.rect_of(index), requests[index]
                picture, failure = self._pictures.get(request), self._pictures.failure(request)
                if picture and screen.contains(picture_box(rect).center()):
                    self.seen.add(tile.key)
                if dirty.intersects(rect.toAlignedRect().adjusted(-4, -4, 4, 4)):
                    tile_painter.paint(
                        tile, rect, picture, failure, tile.key in self.is_selected, tile.key == self.hovered
                    )
