"""The formats of the finished book, side by side."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QSizePolicy, QToolButton, QWidget

from curator.ui.theme import icon, scaled
from curator.ui.widgets import row, set_up

_FORMATS = {
    ".epub": ("E-book\nEPUB", "tablet-cellphone", "For Kindle, Apple Books, Kobo and other e-readers"),
    ".pdf": ("Print\nPDF", "book-open-page-variant-outline", "The inside pages, for a printer"),
    ".docx": ("Word\nDOCX", "file-document-edit-outline", "With styles, to finish in another program"),
    ".html": ("Web page\nHTML", "web", "One file, with its pictures inside it"),
    "": (
        "Pictures\nFolder",
        "folder-image",
        "The winners’ files, untouched, with tables of scores and votes",
    ),
}


class FormatChoice(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__(accessibleName="Format")
        self.buttons: dict[str, QToolButton] = {}
        group = QButtonGroup(self)
        for suffix, (name, icon_name, purpose) in _FORMATS.items():
            made = set_up(QToolButton(), text=name, toolTip=purpose, checkable=True, icon=icon(icon_name))
            set_up(made, iconSize=QSize(scaled(40), scaled(28)), accessibleName=name.replace("\n", ", "))
            made.setProperty("role", "card")
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            group.addButton(made)
            self.buttons[suffix] = made
        self.setLayout(row(*self.buttons.values()))
        self.choose(".epub")
        group.buttonToggled.connect(lambda _, is_chosen: self.changed.emit() if is_chosen else None)

    @property
    def suffix(self) -> str:
        """Empty for a folder."""
        return next(suffix for suffix, each in self.buttons.items() if each.isChecked())

    def choose(self, suffix: str) -> None:
        if suffix in self.buttons:
            self.buttons[suffix].setChecked(True)
