"""Taking the selected pictures out of Curator: to an editor, the file manager or the clipboard."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from curator.book.candidate import Candidate
from curator.book.errors import CuratorError
from curator.book.wording import counted
from curator.project import Tile, made_with, remember_winners
from curator.ui import desktop
from curator.ui.dialogs.editor import EditorDialog, chosen_editor
from curator.ui.session import Session


class FileActions:
    def __init__(self, parent: QWidget, session: Session, selected: Callable[[], list[Tile]]) -> None:
        self._parent, self._session, self._selected = parent, session, selected

    def _images(self) -> list[Candidate]:
        return [tile.candidate for tile in self._selected()]

    def choose_editor(self) -> EditorDialog:
        dialog = EditorDialog(self._parent.window())
        dialog.open()
        return dialog

    def open_in_editor(self) -> None:
        for image in self._images()[-1:]:
            if not image.present:
                self._session.said.emit(f"The file of {image.name} is missing.")
            elif chosen_editor() is None:
                self.choose_editor().accepted.connect(lambda image=image: self._edit(image))
            else:
                self._edit(image)

    def _edit(self, image: Candidate) -> None:
        session = self._session

        def start(_: object) -> None:
            try:
                desktop.open_in_editor(chosen_editor() or "", image.path)
            except CuratorError as error:
                dialog = self.choose_editor()
                dialog.show_problem(str(error))
                dialog.accepted.connect(lambda: self._edit(image))
            else:
                is_winner = image.image in session.book.picks.get(image.paragraph, ())
                advice = " Save over it, and it stays the winner." if is_winner else ""
                session.said.emit(f"Opening {image.path.name}.{advice}")

        session.scheduler.run(lambda: remember_winners(session.project.writer), start, lane="actions")

    def show_in_folder(self) -> None:
        for path in (each.path for each in self._images()[-1:]):

            def fall_back(is_shown: bool, folder: Path = path.parent) -> None:
                if not (is_shown or desktop.open_folder(folder)):
                    self._session.said.emit(f"Could not open the folder {folder}.")

            self._session.scheduler.run(partial(desktop.reveal, path), fall_back, key="reveal")

    def copy_path(self) -> None:
        self._copy("path", [str(each.path) for each in self._images()])

    def copy_embedded(self, what: Literal["prompt", "seed"]) -> None:
        book, images = self._session.book, self._images()
        self._session.scheduler.run(
            lambda: [getattr(made_with(book, each), what) for each in images],
            partial(self._copy, what),
            lane="actions",
        )

    def _copy(self, what: str, texts: list[str]) -> None:
        """One to a line. With nothing to copy, the clipboard keeps what it has."""
        if found := [text for text in texts if text]:
            QGuiApplication.clipboard().setText("\n".join(found))
            self._session.said.emit(f"Copied {counted(len(found), what) if found[1:] else f'the {what}'}.")
        elif texts:
            self._session.said.emit(
                f"The generator left no {what} in {'these' if texts[1:] else 'this image'}."
            )
