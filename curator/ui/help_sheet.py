"""The help sheet, made from the table of actions."""

from PySide6.QtWidgets import QLayout, QSizePolicy, QWidget

from curator.ui.actions import GESTURES, MENUS
from curator.ui.dialogs.base import Dialog
from curator.ui.menus import key_text
from curator.ui.theme import scaled
from curator.ui.widgets import STRETCH, column, label, row, scrolling, set_up

COLUMNS = (
    ("Mouse and arrows", "Image"),
    ("Paragraph", "View"),
    ("Library", "File", "Edit", "Scoring", "Taste", "Help"),
)


def key_groups() -> dict[str, dict[str, str]]:
    groups = {"Mouse and arrows": GESTURES}
    for title, entries in MENUS.items():
        keyed = (entry for entry in entries if entry and entry.keys)
        groups[title.replace("&", "")] = {entry.text.rstrip("…"): key_text(entry.keys[0]) for entry in keyed}
    return groups


def _named(text: str) -> QWidget:
    return set_up(
        label(text, "muted", wrap=True),
        sizePolicy=QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred),
    )


def _group(title: str, keys: dict[str, str]) -> QLayout:
    lines = (row(_named(text), label(key)) for text, key in keys.items())
    return column(label(title, "heading"), *lines, spacing=4)


class KeysDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Keys")
        groups = key_groups()
        columns = [
            column(*(_group(title, groups[title]) for title in titles), STRETCH, spacing=16)
            for titles in COLUMNS
        ]
        area = scrolling(row(*columns, spacing=36, margins=(6, 0)), "Keys")
        self.lay_out(area, dismiss="Close", grows=0)
        self.resize(scaled(1160), scaled(680))
