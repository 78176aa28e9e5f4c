"""Where each tile goes. Positions are in the scrolled contents, not the viewport."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize

from curator.project import Tile
from curator.ui.theme import scaled

DEFAULT_TILE_SIZE = 230
GAP = 10
PADDING = 5
# Beyond these, one panorama or one pillar would waste most of every other tile.
NARROWEST, WIDEST = 0.62, 1.9


def caption_height() -> int:
    return scaled(26)


def typical_shape(tiles: Sequence[Tile]) -> float:
    shapes = [tile.candidate.width / tile.candidate.height for tile in tiles[:200]]
    return min(WIDEST, max(NARROWEST, statistics.median_low(shapes))) if shapes else 1.0


@dataclass(frozen=True)
class Geometry:
    columns: int
    width: int
    height: int

    @classmethod
    def fitting(cls, room: QSize, tile_size: int, shape: float, count: int) -> "Geometry":
        """At the default size, a few tiles grow to fill the room."""
        wanted = tile_size * shape**0.5  # the same area for any shape
        columns = max(1, round((room.width() - GAP) / (wanted + GAP)))
        options = [
            cls._with_columns(room.width(), fewer, shape) for fewer in range(min(2, columns), columns + 1)
        ]
        filling = (each for each in options if each.total_height(count) <= room.height())
        return next(filling, options[-1]) if tile_size == DEFAULT_TILE_SIZE else options[-1]

    @classmethod
    def _with_columns(cls, available: int, columns: int, shape: float) -> "Geometry":
        width = max(40, (available - GAP) // columns - GAP)
        return cls(columns, width, round((width - 2 * PADDING) / shape) + PADDING + caption_height())

    @property
    def picture_side(self) -> int:
        return max(self.width - 2 * PADDING, self.height - PADDING - caption_height())

    def rect(self, index: int) -> QRectF:
        row, column = divmod(index, self.columns)
        return QRectF(
            GAP + column * (self.width + GAP), GAP + row * (self.height + GAP), self.width, self.height
        )

    def index_at(self, point: QPointF) -> int | None:
        column, row = int(point.x() // (self.width + GAP)), int(point.y() // (self.height + GAP))
        index = row * self.columns + column
        return index if index >= 0 and self.rect(index).contains(point) else None

    def between(self, top: float, bottom: float, count: int) -> range:
        first, last = (int(max(0, edge) // (self.height + GAP)) for edge in (top, bottom))
        return range(min(count, first * self.columns), min(count, (last + 1) * self.columns))

    def total_height(self, count: int) -> int:
        return GAP + -(-count // self.columns) * (self.height + GAP)


def picture_box(tile: QRectF) -> QRectF:
    return tile.adjusted(PADDING, PADDING, -PADDING, -caption_height())


def stack_badge(tile: QRectF) -> QRectF:
    return QRectF(tile.right() - PADDING - 5 - scaled(48), tile.top() + PADDING + 5, scaled(48), scaled(21))
