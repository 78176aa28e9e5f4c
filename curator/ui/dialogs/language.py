"""Choosing the story's language."""

from PySide6.QtWidgets import QComboBox

from curator.book.languages import LANGUAGES, name_of
from curator.ui.widgets import fill_choices, set_up


class LanguageBox(QComboBox):
    def __init__(self, tag: str = "") -> None:
        super().__init__()
        set_up(
            self,
            accessibleName="Language",
            toolTip="It sets the quotation marks, and e-readers hyphenate and read aloud by it",
            maxVisibleItems=20,
        )
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.show_tag(tag)

    def show_tag(self, tag: str) -> None:
        known = sorted({*LANGUAGES, tag} - {""}, key=name_of)
        fill_choices(self, [("", "As the text looks"), *((each, name_of(each)) for each in known)], tag)

    @property
    def tag(self) -> str:
        return str(self.currentData())
