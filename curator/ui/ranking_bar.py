"""Putting a paragraph's best three in order."""

from PySide6.QtWidgets import QFrame

from curator.project.arrangement import Tile
from curator.ui.grid.tile_painter import ORDINALS
from curator.ui.session import Session
from curator.ui.stage import Stage
from curator.ui.widgets import ElidedLabel, button, choice_box, fill_choices, row


class RankingBar(QFrame):
    def __init__(self, session: Session, stage: Stage) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self._session, self._stage, self._grid = session, stage, stage.grid
        self._prompt = ElidedLabel("strong")
        self.category = choice_box("Rank for")
        self._save = button("Save", self.save, "primary")
        self.setLayout(
            row(self._prompt, self.category, self._save, button("Cancel", self.end), margins=(12, 7))
        )
        self.hide()
        stage.footer.addWidget(self)
        session.moved.connect(self.end)

    def begin(self) -> None:
        if not self.isVisible():
            categories = ((name, name) for name in self._session.book.categories)
            fill_choices(self.category, [("", "Overall"), *categories], "")
            self.show()
            self._show([])

    def place(self, tile: Tile, place: int | None = None) -> None:
        """Give the tile this place, or the next free one. A click on a placed tile takes its place away."""
        if tile.candidate.paragraph != self._session.paragraph.id:
            return
        before = self._grid.marks.places
        places = [key for key in before if key != tile.key]
        if place is not None:
            places.insert(place - 1, tile.key)
        elif tile.key not in before:
            places = [*places[: len(ORDINALS) - 1], tile.key]
        self._show(places[: len(ORDINALS)])

    def _show(self, places: list[tuple[int, int]]) -> None:
        self._stage.show_marks(places)
        self._save.setEnabled(bool(places))
        count = len(places)
        waiting = count < len(ORDINALS)
        self._prompt.setText(
            f"Click your {ORDINALS[count]} choice, or press {count + 1}"
            if waiting
            else "Enter saves this order"
        )

    def save(self) -> None:
        session, paragraph, category = self._session, self._session.paragraph.id, self.category.currentData()
        best = [image for _, image in self._grid.marks.places]
        seen = [image for source, image in self._grid.seen if source == paragraph]
        if best:
            self.end()
            session.act(lambda: session.project.voting.rank(paragraph, best, seen, category))

    def end(self) -> None:
        if self.isVisible():
            self.hide()
            self._stage.show_marks([])
            self._stage.setFocus()
