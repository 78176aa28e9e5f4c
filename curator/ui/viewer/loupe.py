"""The grid's current image shown large, or a few side by side. The grid's selection stays in charge."""

from PySide6.QtCore import QPointF, Signal

from curator.book.candidate import Candidate
from curator.book.wording import opening
from curator.images.embedded import Embedded
from curator.project import Tile, made_with
from curator.ui.grid.grid import Grid
from curator.ui.grid.tile_painter import Key
from curator.ui.pictures import Pictures
from curator.ui.session import Session
from curator.ui.viewer.viewer import Viewer
from curator.ui.widgets import button

LONGEST_PROMPT = 420


class Loupe(Viewer):
    alike_wanted = Signal()
    version_wanted = Signal()

    def __init__(self, grid: Grid, pictures: Pictures, session: Session) -> None:
        super().__init__(pictures, "Loupe")
        self._grid, self._pictures, self._session = grid, pictures, session
        self.compared: list[Key] = []  # with none, it follows the current tile
        self.original: Candidate | None = None  # shown beside the current tile, while that is its version
        self._described = ""
        self.panes.offers_regions = True
        self.more_like = button("More like this", self.alike_wanted.emit)
        self.controls.insertWidget(1, self.more_like)
        self.use_version = button("Use this version", self.version_wanted.emit)
        self.controls.insertWidget(1, self.use_version)
        self.panes.region_changed.connect(self._offer_region)
        self.panes.clicked.connect(self._clicked)
        self.panes.painted.connect(lambda image: grid.seen.add((image.paragraph, image.image)))
        grid.selection_changed.connect(self.refresh)

    def start(self) -> None:
        self._described, self.original = "", None
        self.details.hide()
        self.more_like.setVisible(not self.compared)
        self.panes.mark_region(None)
        self.panes.fit()
        self.refresh()

    def show_original(self, original: Candidate | None) -> None:
        self.original = original
        self.refresh()

    def _offer_region(self) -> None:
        hints = ["Shift+arrows pan" if self.compared else "Drag over a face to find more of it", "← → next"]
        hints.append("Enter picks" if self._session.view.is_of_a_paragraph else "")
        self.hint.setText(" · ".join(filter(None, hints)))
        self.more_like.setText("More like this part" if self.panes.region else "More like this")

    def _shown(self) -> list[Tile]:
        grid = self._grid
        keys = [key for key in self.compared if key in grid.index_of] or grid.selection[-1:]
        return [grid.tiles[grid.index_of[key]] for key in keys]

    def refresh(self) -> None:
        grid, tiles = self._grid, self._shown()
        if not self.isVisible():
            return
        if not (tiles and grid.current):
            self.closed.emit()
            return
        keys = [tile.key for tile in tiles]
        active = keys.index(grid.current.key) if grid.current.key in keys else 0
        picked = [key in grid.marks.winners for key in keys]
        images, captions = [tile.candidate for tile in tiles], [self._caption(tile) for tile in tiles]
        current = images[active]
        winner = None if self._session.is_guest else grid.marks.winner_of(tiles[active], grid.tiles)
        self.use_version.setVisible(winner is not None)
        if (original := self.original) and original.key == current.key and current.version:
            caption = f"ORIGINAL  ·  {original.filename}  ·  {original.width} × {original.height}"
            self.panes.show_images([original, current], [caption, *captions], 1, [False, *picked])
        else:
            self.original = None
            self.panes.show_images(images, captions, active, picked)
        if not self.compared:
            index = grid.index_of[keys[0]]
            neighbours = [*grid.tiles[index + 1 : index + 3], *grid.tiles[max(0, index - 1) : index]]
            self._pictures.want(
                "neighbours", [self.panes.request_for(tile.candidate) for tile in neighbours], 1
            )
            image = tiles[0].candidate
            if image.content_id != self._described:
                self._described, book = image.content_id, self._session.book
                self._session.scheduler.run(lambda: made_with(book, image), self._describe, key="prompt")

    def _caption(self, tile: Tile) -> str:
        image, words = tile.candidate, (word.upper() for word in self._grid.marks.words(tile))
        place = f"{self._grid.index_of[tile.key] + 1} of {len(self._grid.tiles)}"
        size = "" if self.compared else f"{image.width} × {image.height}"
        return "  ·  ".join(filter(None, [*words, place, image.filename, size, tile.figure.strip("–")]))

    def _describe(self, found: Embedded) -> None:
        prompt = opening(found.prompt, LONGEST_PROMPT)
        lines = [prompt and f"Prompt: {prompt}", found.seed and f"Seed: {found.seed}"]
        self.details.setText("\n".join(filter(None, lines)))
        self.details.setVisible(any(lines) and not self.compared)

    def _clicked(self, index: int) -> None:
        if self.compared:
            self._grid.select([self._shown()[index].key])
        elif self.panes.region:
            self.panes.mark_region(None)
        else:
            self.panes.toggle_actual_size_at_pointer()

    def arrow(self, direction: QPointF, repeated: bool) -> None:
        step, keys = int(direction.x() + direction.y()), [tile.key for tile in self._shown()]
        if self.compared and self._grid.selection[-1] in keys:
            self._grid.select([keys[(keys.index(self._grid.selection[-1]) + step) % len(keys)]])
        else:
            self._grid.step(step)
