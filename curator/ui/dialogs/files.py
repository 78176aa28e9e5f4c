"""Asking for a path."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from curator.ui.widgets import button, row, set_up

BOOKS = "Curator books (*.curator)"


def patterns(name: str, suffixes: Iterable[str]) -> str:
    return f"{name} ({' '.join(f'*{suffix}' for suffix in suffixes)})"


def _path(text: str) -> Path | None:
    return Path(text) if text else None


def ask_for_file(parent: QWidget, title: str, start: Path, kinds: str) -> Path | None:
    return _path(QFileDialog.getOpenFileName(parent, title, str(start), f"{kinds};;All files (*)")[0])


def ask_for_folder(parent: QWidget, title: str, start: Path) -> Path | None:
    return _path(QFileDialog.getExistingDirectory(parent, title, str(start)))


def ask_to_save(parent: QWidget, title: str, start: Path, kinds: str, *, confirm: bool = True) -> Path | None:
    options = QFileDialog.Option(0) if confirm else QFileDialog.Option.DontConfirmOverwrite
    return _path(QFileDialog.getSaveFileName(parent, title, str(start), kinds, options=options)[0])


class PathField(QWidget):
    """A path that can be typed, pasted or browsed for."""

    changed = Signal()

    def __init__(self, name: str, placeholder: str, browse: Callable[[Path], Path | None]) -> None:
        super().__init__(accessibleName=name)
        self.edit = set_up(QLineEdit(), placeholderText=placeholder, accessibleName=name)
        self.edit.textChanged.connect(self.changed)
        self.start = Path.home()
        chooser = button("Choose…", lambda: self.set_path(browse(self.path or self.start)))
        chooser.setAccessibleName(f"Choose: {name}")
        self.setLayout(row(self.edit, chooser))
        self.setFocusProxy(self.edit)

    @property
    def path(self) -> Path | None:
        # Windows' "Copy as path" adds the quotes.
        return _path(os.path.expanduser(self.edit.text().strip().strip('"')))  # noqa: PTH111 - Path's raises on "~x"

    def set_path(self, path: Path | None) -> None:
        if path:
            self.edit.setText(str(path))
