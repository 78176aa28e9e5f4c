"""Asking for new candidates, and telling how that goes."""

from curator.book.candidate import Candidate
from curator.book.story import BookParagraph, Status
from curator.ui.banner import Banner
from curator.ui.dialogs.generate import GenerateDialog
from curator.ui.image_actions import ImageActions
from curator.ui.image_pane import ImagePane
from curator.ui.session import Session

MOST_LINES = 5


class GeneratingActions:
    def __init__(self, session: Session, image_pane: ImagePane, images: ImageActions) -> None:
        self._session, self._image_pane, self._selected = session, image_pane, images.selected
        self.waiting = Banner("", lambda: None)
        self.failure = Banner("Try again", session.generating.retry)
        self.new_files = Banner("Stop", lambda: self._send_new_files_to(None))
        self.banners = self.waiting, self.failure, self.new_files
        self.failure.dismiss.clicked.connect(session.generating.dismiss)
        self.new_files.dismiss.hide()  # files must not go there unnoticed
        image_pane.empty.generating_requested.connect(self.new_candidates)
        session.generating.finished.connect(session.said)
        session.generating.changed.connect(self._show_trouble)
        session.setup_changed.connect(self._show_new_files)
        self._show_new_files()

    def more_like_this(self) -> None:
        """For the paragraph in view or, in the library and the storyboard, for the picture's own."""
        session = self._session
        for tile in self._selected()[-1:]:
            own = None if session.view.is_of_a_paragraph else session.book.by_id.get(tile.candidate.paragraph)
            self._ask([own if own and own.number else session.paragraph], tile.candidate, is_like=True)

    def new_candidates(self) -> None:
        self._ask([self._session.paragraph], self._at_cursor())

    def for_all_marked(self) -> None:
        if marked := [
            each for each in self._session.book.paragraphs if each.status is Status.NEEDS_CANDIDATES
        ]:
            self._ask(marked, self._at_cursor())
        else:
            self._session.said.emit(
                "No paragraph is marked as needing new candidates. Press G on one to mark it."
            )

    def _at_cursor(self) -> Candidate | None:
        return next((tile.candidate for tile in self._selected()[-1:]), None)

    def _is_allowed(self) -> bool:
        session = self._session
        if session.is_read_only:
            session.said.emit("This book is read-only, so it cannot take new candidates.")
        elif session.is_guest:
            session.said.emit(f"Only {session.book.owner}, the book's owner, can add candidates.")
        return not (session.is_read_only or session.is_guest)

    def _ask(
        self, paragraphs: list[BookParagraph], picture: Candidate | None, *, is_like: bool = False
    ) -> None:
        if self._is_allowed():
            self._session.mark_later_images_new()
            GenerateDialog(
                self._image_pane.window(), self._session, paragraphs, picture, is_like=is_like
            ).open()

    def _show_trouble(self) -> None:
        status = self._session.generating.status
        self.waiting.show_text(
            status.trouble and f"{status.trouble} Generating goes on by itself when it can."
        )
        lines = "\n".join(status.errors).splitlines()
        more = [f"and {len(lines) - MOST_LINES:,} more lines"] if lines[MOST_LINES:] else []
        self.failure.show_text("\n".join([*lines[:MOST_LINES], *more]))
        self.failure.action.setVisible(bool(status.failed))

    @property
    def takes_new_files(self) -> bool:
        return self._session.book.settings.new_files_to == self._session.paragraph.id

    def toggle_new_files(self) -> None:
        self._send_new_files_to(None if self.takes_new_files else self._session.number)

    def _send_new_files_to(self, number: int | None) -> None:
        session, scheduler = self._session, self._session.scheduler
        if self._is_allowed():
            session.mark_later_images_new()
            scheduler.run(
                lambda: session.project.send_new_files_to(number, lambda *_: scheduler.checkpoint()),
                key="new files",
            )

    def _show_new_files(self) -> None:
        book = self._session.book
        paragraph = book.by_id.get(book.settings.new_files_to or 0)
        number = paragraph.number if paragraph else 0
        text = f"New files in the book's folders go to paragraph {number:,}, whatever their names."
        self.new_files.show_text(text if number else "")
