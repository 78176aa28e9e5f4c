"""What the window shows with no book open."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from curator.book.locations import RESOURCES
from curator.ui.preferences import recent_books
from curator.ui.theme import story_font
from curator.ui.widgets import STRETCH, button, column, framed, label, row, set_up


class StartScreen(QFrame):
    def __init__(
        self,
        new: Callable[[], object],
        browse: Callable[[], object],
        demo: Callable[[], object],
        open_book: Callable[[Path], object],
    ) -> None:
        super().__init__()
        logo, title = label(), label("Curator")
        logo.setPixmap(QIcon(str(RESOURCES / "icon.png")).pixmap(QSize(84, 84)))
        title.setFont(story_font(46))
        tagline = label(
            "Illustrate a book from thousands of candidates.\nPick a few, and Curator learns your taste.",
            "muted",
        )
        self.new_button, self.demo_button = button("New book…", new, "primary"), button("Try the demo", demo)
        open_button = button("Open…", browse)
        self.status = label(role="muted")
        self._recent_title = label("Recent books", "strong")
        self.recent = set_up(
            QListWidget(), accessibleName="Recent books", textElideMode=Qt.TextElideMode.ElideMiddle
        )
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(lambda item: open_book(Path(item.data(Qt.ItemDataRole.UserRole))))
        heading = row(logo, column(title, tagline, spacing=0), STRETCH, spacing=20)
        buttons = row(self.new_button, open_button, self.demo_button, spacing=10)
        for each in (self.new_button, open_button, self.demo_button):
            each.setAutoDefault(True)  # so that Enter presses the one in focus
        card = framed(column(heading, 18, buttons, self.status, self._recent_title, self.recent))
        card.setFixedWidth(480)
        self.setLayout(column(STRETCH, row(STRETCH, card, STRETCH), STRETCH))

    def refresh(self) -> None:
        self.status.clear()
        self.recent.clear()
        for path in map(Path, recent_books()):
            item = QListWidgetItem(f"{path.stem}\n{path.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
        count = self.recent.count()
        self.recent.setFixedHeight(min(count, 6) * max(0, self.recent.sizeHintForRow(0)) + 4)
        self.recent.setCurrentRow(0)
        for each in (self._recent_title, self.recent):
            each.setVisible(count > 0)
        (self.recent if count else self.new_button).setFocus()
