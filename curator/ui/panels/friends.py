"""Who chose the selected picture, and all that friends wrote about its paragraph."""

from PySide6.QtCore import Qt

from curator.project import Snapshot, Tile, choosers_in, favourites_in
from curator.ui.panels.section import Section
from curator.ui.widgets import column, label

FOR_A_GUEST = (
    "Click the picture that you like best. The owner's picks, and what others chose and said, "
    "are hidden while you vote."
)


class FriendsSection(Section):
    def __init__(self) -> None:
        self.choosers, self.comments = label(role="small", wrap=True), label(wrap=True)
        self.comments.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for each in (self.choosers, self.comments):
            each.setMinimumWidth(1)  # a long word must not widen the panel
        super().__init__("Friends", column(self.choosers, self.comments, spacing=6))

    def show_paragraph(self, book: Snapshot, paragraph: int, tile: Tile | None) -> bool:
        """Returns whether there is anything to show."""
        voters = len(favourites_in(book, paragraph))
        names = choosers_in(book, paragraph).get(tile.candidate.image, []) if tile else []
        chosen = f"Chosen by {len(names)} of {voters}" + (f": {', '.join(names)}" if names else "")
        self.choosers.setText(FOR_A_GUEST if book.guest else chosen if voters and tile else "")
        self.comments.setText(
            "\n\n".join(f"{name}: {text}" for name, text in book.comments.get(paragraph, ()))
        )
        for each in (self.choosers, self.comments):
            each.setVisible(bool(each.text()))
        return bool(self.choosers.text() or self.comments.text())
