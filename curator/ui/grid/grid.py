"""What the mouse and the arrow keys do to the tiles, and when the tiles may move."""

import math
import time
from collections.abc import Iterable

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDrag,
    QGuiApplication,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPixmap,
)
from PySide6.QtWidgets import QApplication, QToolTip

from curator.project import Tile
from curator.ui.grid.canvas import TileCanvas
from curator.ui.grid.geometry import picture_box, stack_badge
from curator.ui.grid.tile_painter import Key, Marks
from curator.ui.pictures import Pictures
from curator.ui.widgets import plain_tip

DRAG_FORMAT = "application/x-curator-images"
JUST_MOVED_SECONDS = 0.4  # a click this soon was aimed at whatever was there before
JUST_OPENED_SECONDS = 0.2  # nobody has looked yet
# Wider than the system's, since the tile that a late second click meets is one that nobody aimed at.
DOUBLE_CLICK_SECONDS, DOUBLE_CLICK_PIXELS = 0.7, 16
POINTER_AT_WORK_SECONDS = 4.0
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


def _is_plain(click: QMouseEvent) -> bool:
    return click.button() == Qt.MouseButton.LeftButton and not click.modifiers()


class Grid(TileCanvas):
    picture_clicked = Signal(object, bool)  # the Tile, and whether Shift was held
    pressed = Signal()
    double_clicked = Signal(object)  # the Tile that the first click was on
    stack_clicked = Signal(object)
    selection_changed = Signal()
    menu_requested = Signal(object)  # a global position

    def __init__(self, pictures: Pictures) -> None:
        super().__init__(pictures)
        self.setAccessibleName("Candidates")
        self.viewport().setMouseTracking(True)
        self.frozen = False  # while another view steps through the tiles
        self.clicks_select = False  # and do not pick, so that Shift is free to select a range
        self._clicked: tuple[Tile, list[Tile]] | None = None  # by the last press, with the order then
        self._clicked_at = 0.0, QPointF()
        self._pressed: tuple[Key, QPointF] | None = None
        self._cursor_is_ours, self._opened_at = True, 0.0
        self._pointer_moved_at = 0.0
        self._held_back: tuple[list[Tile], bool] | None = None
        self._retry = QTimer(self, interval=100)
        self._retry.timeout.connect(self._release)

    @property
    def current(self) -> Tile | None:
        return self.tiles[self.index_of[self.selection[-1]]] if self.selection else None

    @property
    def selected(self) -> list[Tile]:
        return [self.tiles[self.index_of[key]] for key in self.selection]

    def open_tiles(self, tiles: list[Tile]) -> None:
        self._held_back = self._pressed = self._clicked = None
        self.selection, self._opened_at = [], time.monotonic()
        self.reset(tiles)
        self.select([tile.key for tile in tiles[:1]])
        self._cursor_is_ours = True

    def update_tiles(self, tiles: list[Tile], deliberate: bool) -> None:
        """New figures show at once. A new order waits while it could spoil a click."""
        deliberate |= bool(self._held_back and self._held_back[1])
        self._held_back = None
        if self._must_hold(deliberate):
            self._held_back = tiles, deliberate
            self._retry.start()
            tiles = self._in_present_order(tiles)
        place = self.index_of[self.selection[-1]] if self.selection else 0
        # Until the user moves the cursor, it stays on whichever image is best.
        ours = self._cursor_is_ours and not self.frozen
        kept, self.selection = [] if ours else self.selection, []
        self.reorder(tiles)
        if not self.index_of.keys() >= set(kept):  # a neighbour's image changes key when it is picked
            wanted = {image for _, image in kept}
            by_image = {key[1]: key for key in self.index_of if key[1] in wanted}
            kept = [key if key in self.index_of else by_image[key[1]] for key in kept if key[1] in by_image]
        self.select(kept or [tile.key for tile in tiles[min(place, len(tiles) - 1) :][:1]], reveal=False)
        self._cursor_is_ours = ours

    def _in_present_order(self, tiles: list[Tile]) -> list[Tile]:
        # An image changes its key when it gets a paragraph. Only the storyboard can show one twice.
        fresh: dict[object, Tile] = {tile.candidate.image: tile for tile in tiles}
        keys: Iterable[object] = (image for _, image in self.index_of)
        if len(fresh) < len(tiles):
            fresh, keys = {tile.key: tile for tile in tiles}, self.index_of
        staying = [pair for pair in zip(keys, self.tiles, strict=True) if pair[0] in fresh or not self.frozen]
        return [fresh.pop(key, tile) for key, tile in staying] + list(fresh.values())

    def keep_cursor(self) -> None:
        """From now on the cursor follows its image."""
        self._cursor_is_ours = False

    def just_moved(self, tile: Tile) -> bool:
        return time.monotonic() - self.moved_at.get(tile.key, -math.inf) < JUST_MOVED_SECONDS

    def could_be_judged(self, tile: Tile) -> bool:
        """Whether the user can have seen it. A vote before that was meant for the last paragraph."""
        request = self.request_for(tile)
        shown = tile.key in self.seen or self._pictures.get(request) or self._pictures.failure(request)
        return bool(shown) and time.monotonic() - self._opened_at >= JUST_OPENED_SECONDS

    @property
    def cursor_just_changed(self) -> bool:
        """A key pressed now was meant for the image that was best a moment ago."""
        return self._cursor_is_ours and self.current is not None and self.just_moved(self.current)

    def _must_hold(self, deliberate: bool) -> bool:
        if self._pressed or self.frozen or QGuiApplication.queryKeyboardModifiers() & _SHIFT:
            return True
        at_work = time.monotonic() - self._pointer_moved_at < POINTER_AT_WORK_SECONDS
        return not deliberate and (at_work or any(self.marks.places))

    def _release(self) -> None:
        if self._held_back is None:
            self._retry.stop()
        elif not self._must_hold(self._held_back[1]):
            self.update_tiles(*self._held_back)

    def set_marks(self, marks: Marks) -> None:
        old, self.marks = self.marks, marks
        self.repaint_tiles(
            {*(old.winners ^ marks.winners), *(old.rejects ^ marks.rejects), *old.places, *marks.places}
        )
        if marks.choosers != old.choosers:
            self.viewport().update()
        # A click's mark is painted before the fit starts, and takes turns with the painting.
        if marks.winners != old.winners and not self.clicks_select:
            QApplication.sendPostedEvents(self.window(), QEvent.Type.UpdateRequest)

    def select(self, keys: list[Key], *, reveal: bool = True) -> None:
        before, self.is_selected = self.is_selected, set(keys)
        self.repaint_tiles(before | self.is_selected)
        self.selection, self._cursor_is_ours = keys, False
        if keys and reveal:
            self.reveal(self.index_of[keys[-1]])
        self.setAccessibleDescription(self.describe(self.current) if self.current else "")
        self.selection_changed.emit()

    def select_all(self) -> None:
        current = self.selection[-1:]
        self.select([key for key in self.index_of if key not in current] + current)

    def _select_range(self, key: Key) -> None:
        """From the first that was selected."""
        start, end = self.index_of[(self.selection or [key])[0]], self.index_of[key]
        way = 1 if end >= start else -1
        self.select([self.tiles[index].key for index in range(start, end + way, way)], reveal=False)

    def step(self, places: int, *, extend: bool = False) -> None:
        if self.selection:
            index = self.index_of[self.selection[-1]] + places
            key = self.tiles[max(0, min(index, len(self.tiles) - 1))].key
            self.select([*(each for each in self.selection if extend and each != key), key])

    def describe(self, tile: Tile) -> str:
        image = tile.candidate
        lines = [image.filename, " · ".join([f"{image.width} × {image.height}", *self.marks.words(tile)])]
        if names := self.marks.choosers.get(tile.key):
            lines.append(f"Chosen by {', '.join(names)}")
        if tile.strength < 1:
            lines.append("The bar shows how near it comes to the strongest here")
        if tile.lift:
            lines.append(f"Duels and rankings moved it {'up' if tile.lift > 0 else 'down'} {abs(tile.lift)}")
        if tile.beneath:
            lines.append(f"On a stack of {len(tile.beneath) + 1}; K unfolds it")
        return "\n".join(filter(None, [*lines, ": ".join(filter(None, (tile.warning, image.note)))]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        columns, count, key = self.cells.columns, len(self.tiles), Qt.Key
        steps = {key.Key_Left: -1, key.Key_Right: 1, key.Key_Up: -columns, key.Key_Down: columns}
        steps |= {key.Key_Home: -count, key.Key_End: count}
        if event.key() in steps:
            self.step(steps[key(event.key())], extend=bool(event.modifiers() & _SHIFT))
        else:
            event.ignore()

    def _tile_at(self, point: QPointF) -> Tile | None:
        index = self.index_at(point)
        return None if index is None else self.tiles[index]

    def is_second_click(self, point: QPointF) -> bool:
        when, where = self._clicked_at
        is_near = (point - where).manhattanLength() <= DOUBLE_CLICK_PIXELS
        return bool(self._clicked) and is_near and time.monotonic() - when < DOUBLE_CLICK_SECONDS

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.is_second_click(event.position()) and _is_plain(event):
            self.mouseDoubleClickEvent(event)
            return
        self._pointer_moved_at = time.monotonic()
        self._clicked_at = self._pointer_moved_at, event.position()
        tile, self._clicked = self._tile_at(event.position()), None
        self.pressed.emit()
        if tile and not self.just_moved(tile) and event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._clicked = (tile.key, event.position()), (tile, self.tiles)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click may have picked, and moved another tile under the pointer. So that is put back."""
        clicked, self._clicked, self._pressed = self._clicked, None, None
        if clicked and _is_plain(event):
            tile, order = clicked
            self._held_back, self.selection = None, []
            self.reorder(order)
            self.select([tile.key], reveal=False)
            self.double_clicked.emit(tile)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        tile = self._tile_at(event.position())
        if not (pressed and tile and tile.key == pressed[0]):
            return
        rect = self.rect_of(self.index_of[tile.key])
        if event.modifiers() & _CONTROL:
            others = [key for key in self.selection if key != tile.key]
            self.select(others if others and others != self.selection else [*others, tile.key], reveal=False)
            return
        if self.clicks_select and event.modifiers() & _SHIFT:
            self._select_range(tile.key)
            return
        self.select([tile.key], reveal=False)
        if tile.beneath and stack_badge(rect).contains(event.position()):
            self._clicked = None
            self.stack_clicked.emit(tile)
        elif picture_box(rect).contains(pressed[1]) or picture_box(rect).contains(event.position()):
            self.picture_clicked.emit(tile, bool(event.modifiers() & _SHIFT))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer_moved_at = time.monotonic()
        tile = self._tile_at(event.position())
        self._hover(tile.key if tile else None)
        # Twice the usual distance: a hurried click should not turn into a drag.
        if (
            self._pressed
            and (event.position() - self._pressed[1]).manhattanLength() > 2 * QApplication.startDragDistance()
        ):
            key, self._pressed = self._pressed[0], None
            self._drag(key)

    def _hover(self, key: Key | None) -> None:
        if key != self.hovered:
            self.repaint_tiles([key, self.hovered])
            self.hovered = key

    def _drag(self, key: Key) -> None:
        self.keep_cursor()
        if key not in self.is_selected:
            self.select([key], reveal=False)
        drag, data = QDrag(self), QMimeData()
        data.setData(DRAG_FORMAT, b"selection")
        drag.setMimeData(data)
        if picture := self._pictures.get(self.request_for(self.tiles[self.index_of[key]])):
            drag.setPixmap(
                QPixmap.fromImage(picture.scaledToWidth(96, Qt.TransformationMode.SmoothTransformation))
            )
        drag.exec(Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, Qt.DropAction.MoveAction)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        tile = (
            self._tile_at(QPointF(event.pos())) if event.reason() == QContextMenuEvent.Reason.Mouse else None
        )
        if tile and tile.key not in self.is_selected:
            self.select([tile.key], reveal=False)
        if self.selection:
            self.keep_cursor()
            self.menu_requested.emit(event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._pointer_moved_at = 0.0
            self._hover(None)
        elif event.type() == QEvent.Type.Wheel:
            self._pointer_moved_at = time.monotonic()
        elif isinstance(event, QHelpEvent):
            tile = self._tile_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), plain_tip(self.describe(tile)) if tile else "", self)
            return True
        return super().viewportEvent(event)
