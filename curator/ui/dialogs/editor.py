"""Asking which program retouches pictures on this computer."""

import os
from pathlib import Path

from PySide6.QtWidgets import QWidget

from curator.book.errors import CuratorError
from curator.ui import desktop
from curator.ui.dialogs.base import Dialog
from curator.ui.dialogs.files import PathField, ask_for_file
from curator.ui.preferences import preference, set_preference
from curator.ui.widgets import label

_PROGRAMS = {
    "win32": (os.path.expandvars("%ProgramFiles%"), "Programs (*.exe)"),
    "darwin": ("/Applications", "Applications (*.app)"),
}


def chosen_editor() -> str | None:
    """Empty for the system's own program, and None until the user has been asked."""
    return preference("editor", None)


class EditorDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Choose the editor")
        folder, kinds = _PROGRAMS.get(desktop.SYSTEM, ("/usr/bin", "Programs (*)"))
        self.program = PathField(
            "Editor",
            "The system's program for pictures",
            lambda start: ask_for_file(self, "Choose the editor", start, kinds),
        )
        self.program.start = Path(folder)
        self.program.edit.setText(chosen_editor() or "")
        self.add_primary("OK", self._save)
        explanation = (
            "Which program do you retouch with, such as Photoshop, Krita or GIMP? "
            "Curator remembers it on this computer."
        )
        self.lay_out(label(explanation, wrap=True), self.program)
        self.setMinimumWidth(520)

    def _save(self) -> None:
        try:
            set_preference("editor", desktop.find_editor(str(self.program.path)) if self.program.path else "")
        except CuratorError as error:
            self.show_problem(str(error))
        else:
            self.accept()
