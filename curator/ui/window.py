"""The main window: the start screen, or one open book."""

import gc
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from curator.book.errors import DamagedBook
from curator.project import Offer, Project, demo_book, find_backup, findings
from curator.ui.dialogs.base import Dialog, wait_for_abandoned_work
from curator.ui.dialogs.files import BOOKS, ask_for_file
from curator.ui.dialogs.new_book import NewBookDialog
from curator.ui.dialogs.text import NoticeDialog
from curator.ui.friend_actions import may_hold_answers
from curator.ui.help_sheet import KeysDialog
from curator.ui.menus import Menus
from curator.ui.preferences import note_recent, preference, recent_books, set_preference
from curator.ui.scheduler import Scheduler
from curator.ui.start_screen import StartScreen
from curator.ui.theme import apply_theme
from curator.ui.widgets import ask, tell
from curator.ui.workspace import Workspace


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.theme = preference("theme", "system")
        apply_theme(self.theme)
        self.workspace: Workspace | None = None
        self.opener = Scheduler("opener", self._could_not_open)
        self._opening = False
        self.start_screen = StartScreen(self.new_book, self.ask_for_book, self.open_demo, self.open_book)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_screen)
        self.setCentralWidget(self._pages)
        self.menus = Menus(self, self.menuBar())
        self.menus.paint_icons()
        self.setAcceptDrops(True)
        self.setMinimumSize(920, 480)
        if not self.restoreGeometry(QByteArray.fromBase64(preference("geometry", "").encode())):
            room = self.screen().availableGeometry()
            self.resize(
                max(min(1280, room.width()), int(room.width() * 0.9)),
                max(min(720, room.height() - 40), int(room.height() * 0.9)),
            )
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._repaint_theme)
        self.close_book()

    def set_theme(self, theme: str) -> None:
        self.theme = theme
        set_preference("theme", theme)
        self._repaint_theme()

    def _repaint_theme(self) -> None:
        apply_theme(self.theme)
        self.menus.paint_icons()

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange:
            self._follow_full_screen()
        super().changeEvent(event)

    def _follow_full_screen(self) -> None:
        self.menuBar().setVisible(not (self.isFullScreen() and self.workspace))
        if self.workspace:
            self.workspace.show_pictures_alone(self.isFullScreen())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would take the text out of the friend's mail
        event.setAccepted(may_hold_answers(event.mimeData()))

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if self.workspace:
            self.workspace.friends.receive(event.mimeData())
        else:
            self.start_screen.status.setText("Open the book first, then drop your friend's answer on it.")

    def new_book(self) -> None:
        dialog = NewBookDialog(self)
        dialog.created.connect(self.open_book)
        dialog.open()

    def ask_for_book(self) -> None:
        start = Path(recent_books()[0]).parent if recent_books() else Path.home()
        if path := ask_for_file(self, "Open a book", start, BOOKS):
            self.open_book(path)

    def open_book(self, path: Path) -> None:
        self._open(f"Opening {path.name}…", lambda: path)

    def open_demo(self) -> None:
        self._open("Opening the demo…", demo_book)

    def _open(self, message: str, find: Callable[[], Path]) -> None:
        if not self._opening:
            self._opening = True
            self.start_screen.status.setText(message)
            self.opener.run(
                lambda: Project.open(find()), self.show_project, handlers={DamagedBook: self.offer_backup}
            )

    def offer_backup(self, damage: DamagedBook) -> None:
        def restore(offer: Offer) -> None:
            self.close_book()
            self.opener.run(offer.restore, lambda _: self.open_book(offer.book))

        def show(offer: Offer | None) -> None:
            self._opening = False
            self.start_screen.status.clear()
            if offer:
                ask(self, f"{damage}\n\n{offer.text}", "Restore the backup", lambda: restore(offer))
            else:
                tell(self, f"{damage}\n\nThere is no backup of it on this computer.")

        self.opener.run(lambda: find_backup(damage.path), show)

    def _could_not_open(self, error: str) -> None:
        self._opening = False
        self.start_screen.status.clear()
        tell(self, error)

    def show_project(self, project: Project) -> None:
        self._opening = False
        self._shut_book()
        self.workspace = Workspace(project, self.width())
        self._pages.addWidget(self.workspace)
        self._pages.setCurrentWidget(self.workspace)
        self.menus.attach(self.workspace)
        self.workspace.backup_wanted.connect(self.offer_backup)
        self._follow_full_screen()
        self.workspace.grid.setFocus()
        self.menus.refresh()
        self.setWindowTitle(
            f"{project.book.title_page['title'] or project.path.stem} – Curator".replace("[*]", "[*][*]")
        )
        note_recent(str(project.path))

    def _shut_book(self) -> None:
        for dialog in self.findChildren(Dialog):
            dialog.reject()
        if self.workspace:
            workspace, self.workspace = self.workspace, None
            self._pages.removeWidget(workspace)
            workspace.deleteLater()
            workspace.shut_down()
            QTimer.singleShot(0, self, gc.collect)  # see `prepare` in app.py
        wait_for_abandoned_work(2.0)

    def close_book(self) -> None:
        self._shut_book()
        self._follow_full_screen()
        self.setWindowTitle("Curator")
        self.start_screen.refresh()
        self.menus.refresh()

    def show_keys(self) -> None:
        KeysDialog(self).open()

    def show_about(self) -> None:
        self.opener.run(
            findings,
            lambda found: NoticeDialog(self, "About Curator", [f"{k}: {v}" for k, v in found.items()]).open(),
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)
        set_preference("geometry", bytes(self.saveGeometry().toBase64().data()).decode())
        self.hide()
        self._shut_book()
        self.opener.close(0)
        super().closeEvent(event)
