"""The paragraphs that the selected images may belong to, and the selected image's prompt."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame

from curator.book.wording import counted, opening
from curator.images.embedded import Embedded
from curator.project import MOST_OF_A_BATCH, Suggestion, prompt_of, suggestions_for
from curator.ranking.placing import SUGGESTIONS
from curator.ui.grid.grid import Grid
from curator.ui.grid.tile_painter import Key
from curator.ui.panels.section import Section
from curator.ui.session import Session
from curator.ui.theme import scaled, story_font
from curator.ui.widgets import ElidedLabel, button, column, label, row, set_up

LIKELY, POSSIBLE = 0.5, 0.05
LONGEST_TEXT, LONGEST_PROMPT = 170, 600


def _certainty(suggestion: Suggestion) -> str:
    if suggestion.is_confident:
        return "confident"
    return (
        "likely"
        if suggestion.confidence >= LIKELY
        else "possible"
        if suggestion.confidence >= POSSIBLE
        else "a guess"
    )


class Card(QFrame):
    clicked = Signal()

    def __init__(self, key: int) -> None:
        super().__init__()
        set_up(self, cursor=Qt.CursorShape.PointingHandCursor, toolTip="Click to read it in the story")
        self.setProperty("role", "card")
        self.heading, self.text = ElidedLabel("small"), label(wrap=True)
        self.text.setFont(story_font(15))
        self.accept = button(f"Move here ({key})", lambda: None, "compact")
        self.accept.setToolTip(f"Move the selection to this paragraph ({key})")
        self.setLayout(column(row(self.heading, self.accept), self.text, spacing=2, margins=(9, 6)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()


class SuggestionsSection(Section):
    accepted = Signal(int)  # a suggestion's position

    def __init__(self, session: Session, grid: Grid) -> None:
        self.accept_all = button("Accept all confident ones", lambda: None, "primary")
        self.accept_all.setToolTip(
            "Place every unassigned image that Curator is sure of. One Undo takes it back."
        )
        self.note = label(role="small", wrap=True)
        self.cards = [Card(key) for key in range(1, SUGGESTIONS + 1)]
        super().__init__(
            "Where does it belong?", column(self.accept_all, self.note, *self.cards, spacing=scaled(6))
        )
        self._session, self._grid = session, grid
        self._shown: tuple[list[Key], list[Suggestion]] = ([], [])
        for position, card in enumerate(self.cards):
            card.accept.clicked.connect(partial(self._accept, position))
            card.clicked.connect(partial(self._read, position))
        self._fill([], [])

    def _accept(self, position: int, _checked: bool = False) -> None:
        self.accepted.emit(position)

    def _read(self, position: int) -> None:
        self._session.go_to(self._shown[1][position].paragraph.number)

    def shown_for(self, selection: list[Key]) -> list[Suggestion]:
        """Nothing while those on screen are still the last selection's."""
        return self._shown[1] if self._shown[0] == selection else []

    def ask(self) -> None:
        grid, book, keys = self._grid, self._session.book, self._grid.selection
        self.accept_all.setVisible(self._session.overview.unassigned > 0)
        tiles = (grid.tiles[grid.index_of[key]] for key in keys[-MOST_OF_A_BATCH:])
        images = [each.image for tile in tiles for each in tile.stack[:MOST_OF_A_BATCH]]
        self._session.scheduler.run(
            lambda: suggestions_for(book, images), partial(self._fill, keys), key="suggest"
        )

    def _fill(self, keys: list[Key], found: list[Suggestion]) -> None:
        self._shown, chapters = (
            (keys, found),
            {each.number: each.title for each in self._session.book.chapters},
        )
        for position, card in enumerate(self.cards):
            card.setVisible(position < len(found))
        for card, each in zip(self.cards, found, strict=False):
            parts = f"¶ {each.paragraph.number:,}", _certainty(each), chapters.get(each.paragraph.chapter)
            card.accept.setVisible({paragraph for paragraph, _ in keys} != {each.paragraph.id})
            card.heading.setText(" · ".join(filter(None, parts)))
            card.text.setText(opening(each.paragraph.text, LONGEST_TEXT))
        self.note.setText(self._note(keys, found))

    def _note(self, keys: list[Key], found: list[Suggestion]) -> str:
        session, grid = self._session, self._grid
        if not keys:
            return "Select an image to see the paragraphs that it may belong to."
        if not found and session.scoring.lacks_index:
            return (
                "To suggest paragraphs from what a picture shows, Curator needs SigLIP 2. Download it below."
            )
        if not found:
            return "Suggestions appear once the index has seen this image and the story."
        count = sum(1 + len(grid.tiles[grid.index_of[key]].beneath) for key in keys if key in grid.index_of)
        subject = f"these {counted(count, 'image')}" if count > 1 else "it"
        wait = " Suggestions get better once indexing is done." if session.scoring.is_indexing else ""
        return f"Press 1 to {len(found)} to move {subject} there, or drag onto the story.{wait}"


class PromptSection(Section):
    def __init__(self, session: Session, grid: Grid) -> None:
        self.text = label(role="small", wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.text.setMinimumWidth(1)  # a long word must not widen the panel
        super().__init__("Prompt", column(self.text))
        self._session, self._grid = session, grid

    def ask(self) -> None:
        book, tile = self._session.book, self._grid.current
        work = partial(prompt_of, book, tile.candidate.image if tile else 0)
        self._session.scheduler.run(work, self._fill, key="panel's prompt")

    def _fill(self, found: Embedded) -> None:
        lines = [
            opening(found.prompt, LONGEST_PROMPT) or "This file holds none.",
            found.seed and f"Seed: {found.seed}",
        ]
        self.text.setText("\n".join(filter(None, lines)) if self._grid.current else "")
