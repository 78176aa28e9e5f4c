"""The menus' ways to the printed page."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QWidget

from curator.book.candidate import Candidate
from curator.project import plate_choice
from curator.ui.dialogs.preview.plate_menu import edit_caption, plate_menu
from curator.ui.dialogs.preview.window import Preview
from curator.ui.session import Session


class PrintActions:
    def __init__(self, parent: QWidget, session: Session, winner: Callable[[], Candidate | None]) -> None:
        self._parent, self._session, self._winner = parent, session, winner

    def preview(self) -> None:
        if self._session.is_guest:
            self._session.said.emit("The pages show the owner's picks, so only the owner can see them.")
        else:
            Preview.over(self._parent, self._session)

    def choose_placement(self) -> None:
        if image := self._winner():
            make = partial(plate_menu, self._parent, self._session, image)
            self._with_choice(image, lambda *choice: make(*choice).popup(self._menu_position()))

    def _menu_position(self) -> QPoint:
        """After a key, the pointer may be anywhere."""
        pointer, area = self._parent.mapFromGlobal(QCursor.pos()), self._parent.rect()
        return self._parent.mapToGlobal(pointer if area.contains(pointer) else area.center())

    def edit_caption(self) -> None:
        if image := self._winner():
            self._with_choice(
                image, lambda _, caption: edit_caption(self._parent, self._session, image, caption)
            )

    def _with_choice(self, image: Candidate, then: Callable[..., object]) -> None:
        book = self._session.book
        self._session.scheduler.run(
            lambda: plate_choice(book, image), lambda choice: then(*choice), key="plate"
        )

    def close(self) -> None:
        for preview in self._parent.findChildren(Preview):
            preview.reject()
