"""Putting a paragraph's best three in order."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QSizePolicy

from curator.book.ballot import MOST_PLACES
from curator.book.wording import ordinal
from curator.project import Tile, commands
from curator.ui.grid.tile_painter import Key
from curator.ui.image_pane import ImagePane
from curator.ui.session import Session
from curator.ui.widgets import button, choice_box, fill_choices, label, row


class RankingBar(QFrame):
    toggled = Signal()

    def __init__(self, session: Session, image_pane: ImagePane) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self._session, self._image_pane, self._grid = session, image_pane, image_pane.grid
        self._prompt = label(role="strong", wrap=True)
        self.category = choice_box("Rank for")
        self._save = button("Save", self.save, "primary")
        self.setLayout(
            row(self._prompt, self.category, self._save, button("Cancel", self.end), margins=(12, 7))
        )
        self.hide()
        self._prompt.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        image_pane.footer.addWidget(self)
        session.moved.connect(self.end)

    def begin(self) -> None:
        if not self.isVisible():
            categories = ((name, name) for name in self._session.book.categories)
            fill_choices(self.category, [("", "Overall"), *categories], "")
            self.show()
            self.toggled.emit()
            self.show_places([None] * MOST_PLACES)

    def place(self, tile: Tile, place: int | None = None) -> None:
        """Give the tile this place, or the next free one. A click on a placed tile takes its place away."""
        if tile.candidate.paragraph != self._session.paragraph.id:
            return
        before = self._grid.marks.places
        places = [None if key == tile.key else key for key in before]
        if place is not None:
            places[place - 1] = tile.key
        elif tile.key not in before:
            places[places.index(None) if None in places else -1] = tile.key
        self.show_places(places)

    def show_places(self, places: list[Key | None]) -> None:
        self._image_pane.show_marks(places)
        self._save.setEnabled(any(places))
        if None in places:
            free = places.index(None)
            self._prompt.setText(f"Click your {ordinal(free + 1)} choice, or press {free + 1}")
        else:
            self._prompt.setText("Enter saves this order")

    def save(self) -> None:
        session, paragraph, category = self._session, self._session.paragraph.id, self.category.currentData()
        best = [image for _, image in filter(None, self._grid.marks.places)]
        seen = [image for source, image in self._grid.seen if source == paragraph]
        if best:
            self.end()
            session.act(commands.rank(paragraph, best, seen, category))

    def end(self) -> None:
        if self.isVisible():
            self.hide()
            self.toggled.emit()
            self._image_pane.show_marks([])
            self._image_pane.setFocus()
