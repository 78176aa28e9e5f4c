"""Finding pictures, and giving them to paragraphs."""

from functools import partial

from curator.book.candidate import Candidate
from curator.book.wording import counted
from curator.project import MOST_OF_A_BATCH, Example, commands, confident_places
from curator.ui.dialogs.paragraph import ParagraphDialog
from curator.ui.image_actions import ImageActions
from curator.ui.image_pane import ImagePane
from curator.ui.panels.suggestions import SuggestionsSection
from curator.ui.session import Session, View
from curator.ui.widgets import ask


class PlacingActions:
    def __init__(
        self, session: Session, image_pane: ImagePane, images: ImageActions, suggestions: SuggestionsSection
    ) -> None:
        self._session, self._image_pane, self._selected = session, image_pane, images.selected
        self._suggestions = suggestions
        suggestions.accepted.connect(self.accept)
        suggestions.accept_all.clicked.connect(self.accept_confident)
        image_pane.loupe.alike_wanted.connect(self.more_like_this)

    def _images(self) -> list[Candidate]:
        return [each for tile in self._selected() for each in tile.stack]

    def search(self) -> None:
        if self._session.view.is_of_a_paragraph:
            self._session.library.change(show="all")
            self._session.show_view(View.LIBRARY)
        self._image_pane.show_grid()
        self._image_pane.bar.search.setFocus()
        self._image_pane.bar.search.selectAll()

    def more_like_this(self) -> None:
        loupe = self._image_pane.loupe
        for tile in self._selected()[-1:]:
            region = loupe.panes.region if self._image_pane.viewer is loupe else None
            self._session.show_library(like=Example(tile.candidate, region), by_prompt=False)

    def add_here(self) -> None:
        self._send(self._images(), self._session.paragraph.id, copy=True)

    def accept(self, place: int = 0) -> None:
        """Give the selection to one of the paragraphs that are shown for it."""
        images, shown = self._images(), self._suggestions.shown_for(self._image_pane.grid.selection)
        if not self._suggestions.cards[0].isVisible():
            self._session.said.emit("No suggestions are on show. They are in the side panel (I).")
        elif images and not shown:
            self._session.said.emit("Nothing was moved: the selection has no suggestions yet.")
        elif place < len(shown):
            paragraph, placed = shown[place].paragraph, sum(bool(each.paragraph) for each in images)
            move = partial(self._send, images, paragraph.id, copy=False)
            if placed > 1 or len(images) > MOST_OF_A_BATCH:
                others = f" {placed:,} of them would leave other paragraphs." if placed else ""
                question = f"Move all {len(images):,} images to paragraph {paragraph.number}?{others}"
                ask(self._image_pane.window(), question, "Move them", move)
            else:
                move()

    def accept_or_open(self) -> None:
        """What Enter does in the library."""
        session, images = self._session, self._images()
        if images and all(each.paragraph for each in images):
            session.go_to(session.book.by_id[images[-1].paragraph].number, view=View.PARAGRAPH)
        else:
            self.accept()

    def accept_confident(self) -> None:
        session, book, scheduler = self._session, self._session.book, self._session.scheduler

        def progress(stage: str, done: int, total: int) -> None:
            scheduler.report(session.said.emit, f"{stage}: {done:,} of {total:,}")

        def place(found: dict[int, int]) -> None:
            placed = (
                f"Placed {counted(len(found), 'image')} in {counted(len(set(found.values())), 'paragraph')}."
            )
            if session.book.layout != book.layout:
                session.said.emit("The story or the folders changed meanwhile. Try again.")
            elif found:
                session.act(
                    commands.place(found), lambda _: session.said.emit(f"{placed} Undo takes them back.")
                )
            elif not session.overview.unassigned:
                session.said.emit("No image is waiting for a paragraph.")
            elif session.scoring.is_indexing:
                session.said.emit("Curator is not sure of any yet. It is still indexing.")
            else:
                session.said.emit("Curator is not sure of any. Go through them with the keys 1 to 5.")

        scheduler.run(lambda: confident_places(book, progress), place, key="accept")

    def send(self, *, copy: bool) -> None:
        if images := self._images():
            title = f"{'Copy' if copy else 'Move'} {counted(len(images), 'image')} to a paragraph"
            dialog = ParagraphDialog(
                self._image_pane.window(), self._session.book, title, self._session.number
            )
            dialog.accepted.connect(lambda: self._send(images, dialog.paragraph.id, copy))
            dialog.open()

    def dropped_on(self, paragraph: int, copy: bool) -> None:
        # What is only offered from anywhere stays where it is, too.
        self._send(self._images(), paragraph, copy or self._session.view is View.ANYWHERE)

    def unassign(self) -> None:
        images, here = self._images(), self._session.paragraph.id
        if self._session.view.is_of_a_paragraph:
            images = [each for each in images if each.paragraph == here]
        self._send(images, None, copy=False)

    def _send(self, images: list[Candidate], paragraph: int | None, copy: bool) -> None:
        if not images:
            return
        session = self._session
        place = f"paragraph {session.book.by_id[paragraph].number}" if paragraph else "the Unassigned tray"
        session.act(
            commands.copy(images, paragraph) if copy and paragraph else commands.move(images, paragraph),
            lambda count: session.said.emit(
                f"{'Added' if copy else 'Moved'} {counted(count, 'image')} to {place}."
            ),
        )
