"""An open book's three columns, wired together."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from curator.book.errors import DamagedBook
from curator.book.wording import counted
from curator.project import Project, ScanReport
from curator.ui.banner import Banner
from curator.ui.book_actions import BookActions
from curator.ui.file_actions import FileActions
from curator.ui.friend_actions import FriendActions
from curator.ui.generating_actions import GeneratingActions
from curator.ui.grid.geometry import DEFAULT_TILE_SIZE
from curator.ui.image_actions import ImageActions
from curator.ui.image_pane import ImagePane
from curator.ui.panels.side_panel import SidePanel
from curator.ui.pictures import Pictures
from curator.ui.placing_actions import PlacingActions
from curator.ui.preferences import preference, set_preference
from curator.ui.print_actions import PrintActions
from curator.ui.session import Session, View
from curator.ui.status_bar import StatusBar
from curator.ui.story_pane import StoryPane
from curator.ui.version_actions import VersionActions
from curator.ui.viewer.viewer import ZOOM_STEP
from curator.ui.widgets import column, tell

TILE_SIZES = (110, 140, 180, DEFAULT_TILE_SIZE, 300, 390, 520, 700, 960)


class Workspace(QWidget):
    backup_wanted = Signal(object)  # a DamagedBook

    def __init__(self, project: Project, width: int) -> None:
        super().__init__()
        self.session = session = Session(project)
        self.pictures = Pictures()
        self.story = StoryPane(session, self.pictures)
        self.image_pane = ImagePane(session, self.pictures)
        self.grid = self.image_pane.grid
        self.grid.set_tile_size(preference("tile_size", DEFAULT_TILE_SIZE))
        self.panel = SidePanel(session, self.grid, self.pictures)
        self._wants_panel, self._is_crowded, self._is_alone = True, False, False
        self.image_actions = ImageActions(session, self.image_pane, self.pictures)
        self.placing = PlacingActions(session, self.image_pane, self.image_actions, self.panel.suggestions)
        self.files = FileActions(self, session, self.image_actions.selected)
        self.versions = VersionActions(session, self.image_pane, self.image_actions)
        self.book_actions = BookActions(self, session, self.grid, self.pictures)
        self.printing = PrintActions(self, session, self.image_actions.winner)
        self.friends = FriendActions(self, session)
        self.generating = GeneratingActions(session, self.image_pane, self.image_actions)
        self.status = StatusBar(session, self.book_actions.choose_model)
        self.trouble = Banner("Find a backup…", lambda: self.backup_wanted.emit(session.upkeep.trouble))
        self.offline = Banner("Locate folder…", self.book_actions.locate_folder)
        self.unplaced = Banner("Place…", self.book_actions.place_picks)
        self.guest = Banner("Switch reviewer…", self.book_actions.manage_reviewers)
        self.scoring_failure = Banner("Models…", self.book_actions.choose_model)
        self.unassigned = Banner("Open the tray", lambda: session.show_library(show="unassigned"))
        self._scan_failure = Banner("Try again", session.watcher.rescan)
        self.first_steps = Banner("", lambda: None)
        self._is_beginner = not preference("has_picked", False)
        for banner in (
            self.trouble,
            self.offline,
            self.unplaced,
            self.guest,
            self.scoring_failure,
            self.unassigned,
            self._scan_failure,
            *self.generating.banners,
            self.first_steps,
        ):
            self.image_pane.footer.addWidget(banner)

        self._splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for position, pane in enumerate((self.story, self.image_pane, self.panel)):
            self._splitter.addWidget(pane)
            self._splitter.setStretchFactor(position, int(pane is self.image_pane))
        story_width, panel_width = max(280, min(520, width // 5)), max(330, min(420, width // 4))
        self._splitter.setSizes(
            preference("columns", [story_width, width - story_width - panel_width, panel_width])
        )
        self._splitter.splitterMoved.connect(lambda: set_preference("columns", self._splitter.sizes()))
        layout = column(self._splitter, self.status, spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)

        self.story.story.dropped.connect(self.placing.dropped_on)
        self.image_pane.crowded.connect(self._make_room)
        self.story.finished.connect(self.image_pane.setFocus)
        self.image_pane.empty.add_images_requested.connect(self.book_actions.add_images)
        self.status.problems.clicked.connect(self.book_actions.show_problems)
        session.failed.connect(lambda message: tell(self.window(), message))
        session.scanned.connect(self._scanned)
        for signal in (
            session.overview_changed,
            session.setup_changed,
            session.scoring.changed,
            session.upkeep.troubled,
            session.moved,
            self.image_pane.crowded,
            self.image_actions.ranking.toggled,
        ):
            signal.connect(self._show_banners)
        session.start()

    def _scanned(self, report: ScanReport) -> None:
        self.pictures.forget_failures()
        self.grid.viewport().update()
        lost = (
            f"The image folder {report.offline[0]} is missing. Picks and scores are safe."
            if report.offline
            else ""
        )
        self.offline.show_text(lost)
        self._scan_failure.show_text(report.failure)
        if (count := report.unplaced.total()) and self.session.view is not View.LIBRARY:
            self.unassigned.show_text(f"{counted(count, 'new image')} matched no paragraph.")
        if report.notices:
            self.status.say(" ".join(report.notices))

    def _show_banners(self) -> None:
        session, trouble = self.session, self.session.upkeep.trouble
        count, in_library = len(session.overview.unplaced), session.view is View.LIBRARY
        kept = f"Kept {counted(count, 'pick')} whose paragraph has left the story."
        guest = f"Voting as {session.reviewer}, a guest. The owner's picks are hidden, and stay as they are."
        for banner, text, applies in (
            (self.trouble, str(trouble), trouble),
            (self.unplaced, kept, count),
            (self.guest, guest, session.is_guest),
            (self.scoring_failure, session.scoring.error, True),
            (self.first_steps, self._first_steps(), True),
        ):
            banner.show_text(text if applies else "")
        self.trouble.action.setVisible(isinstance(trouble, DamagedBook))
        if in_library:
            self.unassigned.show_text("")

    def _first_steps(self) -> str:
        """For somebody who has never picked, until they leave the paragraph of their first pick."""
        session = self.session
        if not self._is_beginner or self.image_pane.viewer or self.image_actions.ranking.isVisible():
            return ""
        if session.book.winners(session.paragraph.id, session.reviewer):
            return (
                "Picked and saved. Enter goes on to the next paragraph; a second click would clear the pick."
            )
        if session.book.picks:
            self._is_beginner = False
            set_preference("has_picked", True)
        has_pictures = session.view is View.ANYWHERE or session.paragraph.id in session.overview.counts
        hint = "Click a picture to pick it for this paragraph. Double-click to look closer."
        return hint if self._is_beginner and has_pictures and session.view.is_of_a_paragraph else ""

    def escape(self) -> None:
        """First bring the keyboard back to the pictures; from there, leave the present view."""
        if self.window().isFullScreen() and self.image_pane.hasFocus():
            self.window().setWindowState(self.window().windowState() ^ Qt.WindowState.WindowFullScreen)
        elif self.image_pane.hasFocus():
            self.image_actions.escape()
        self.story.back_to_story()

    def zoom(self, direction: int) -> None:
        """Of the large picture if there is one, or else of the tiles."""
        if self.image_pane.viewer:
            self.image_pane.viewer.panes.zoom_by(ZOOM_STEP**direction)
            return
        sizes = [size for size in TILE_SIZES[::direction] if (size - self.grid.tile_size) * direction > 0]
        columns = self.grid.cells.columns
        for size in sizes:  # until the change can be seen
            self.grid.set_tile_size(size)
            if self.grid.cells.columns != columns:
                break
        self.grid.select(self.grid.selection)
        set_preference("tile_size", self.grid.tile_size)

    def toggle_actual_size(self) -> None:
        if not self.image_pane.viewer:
            self.image_actions.toggle_loupe()
        if self.image_pane.viewer:
            self.image_pane.viewer.panes.toggle_actual_size()

    def toggle_view(self, view: View) -> None:
        self.session.show_view(View.PARAGRAPH if self.session.view is view else view)

    @property
    def is_in_tray(self) -> bool:
        return self.session.view is View.LIBRARY and self.session.library.options.show == "unassigned"

    def toggle_tray(self) -> None:
        session = self.session
        if session.library.options.show == "unassigned":  # as it was left
            self.toggle_view(View.LIBRARY)
        else:
            session.show_library(show="unassigned")

    def toggle_library(self) -> None:
        if self.session.library.options.show == "unassigned":
            self.session.show_library(show="all")
        else:
            self.toggle_view(View.LIBRARY)

    def show_pictures_alone(self, alone: bool) -> None:
        self._is_alone = alone
        self.story.setVisible(not alone)
        self.status.say("Esc or F11 leaves full screen." if alone else "")
        self._make_room(self._is_crowded)
        self.image_pane.setFocus()

    def toggle_panel(self) -> None:
        self._wants_panel = not self.panel.isVisible()
        self.panel.setVisible(self._wants_panel)

    def _make_room(self, crowded: bool) -> None:
        self._is_crowded = crowded
        self.image_pane.bar.setVisible(not (self._is_alone and self.image_pane.viewer))
        self.panel.setVisible(self._wants_panel and not (crowded or self._is_alone))

    def shut_down(self) -> None:
        self.printing.close()
        self.pictures.close()
        self.session.close()
