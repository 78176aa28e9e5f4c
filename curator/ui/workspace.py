"""An open book's three columns, wired together."""

from PySide6.QtWidgets import QSplitter, QWidget

from curator.project import Project
from curator.project.reports import ScanReport, counted
from curator.project.scoring_service import Phase
from curator.ui.banner import Banner
from curator.ui.culling import Culling
from curator.ui.errands import Errands
from curator.ui.grid.geometry import DEFAULT_TILE_SIZE
from curator.ui.panels.side_panel import SidePanel
from curator.ui.pictures import Pictures
from curator.ui.preferences import preference, set_preference
from curator.ui.session import Session, View
from curator.ui.stage import Stage
from curator.ui.status_bar import StatusBar
from curator.ui.story_pane import StoryPane
from curator.ui.viewer.viewer import ZOOM_STEP
from curator.ui.widgets import column, tell

TILE_SIZES = (110, 140, 180, DEFAULT_TILE_SIZE, 300, 390, 520, 700, 960)


class Workspace(QWidget):
    def __init__(self, project: Project, width: int) -> None:
        super().__init__()
        self.session = session = Session(project)
        self.pictures = Pictures()
        self.story = StoryPane(session, self.pictures)
        self.stage = Stage(session, self.pictures)
        self.grid = self.stage.grid
        self.grid.set_tile_size(preference("tile_size", DEFAULT_TILE_SIZE))
        self.panel = SidePanel(session, self.grid)
        self._wants_panel = True
        self.culling = Culling(session, self.stage, self.pictures)
        self.errands = Errands(self, session, self.grid, self.pictures)
        self.status = StatusBar(session, self.errands.choose_model)
        self.offline = Banner("Locate folder…", self.errands.locate_folder)
        self.unplaced = Banner("Place…", self.errands.place_picks)
        self.guest = Banner("Switch reviewer…", self.errands.manage_reviewers)
        self.scoring_failure = Banner("Models…", self.errands.choose_model)
        self.unassigned = Banner("Open the tray", lambda: session.show_view(View.TRAY))
        self._scan_failure = Banner("Try again", session.watcher.rescan)
        self._tray_hint = Banner("Move to…", lambda: self.culling.send(copy=False))
        for banner in (
            self.offline,
            self.unplaced,
            self.guest,
            self.scoring_failure,
            self.unassigned,
            self._scan_failure,
            self._tray_hint,
        ):
            self.stage.footer.addWidget(banner)

        self._splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for position, pane in enumerate((self.story, self.stage, self.panel)):
            self._splitter.addWidget(pane)
            self._splitter.setStretchFactor(position, int(pane is self.stage))
        story_width, panel_width = max(280, min(520, width // 5)), max(330, min(420, width // 4))
        self._splitter.setSizes(
            preference("columns", [story_width, width - story_width - panel_width, panel_width])
        )
        self._splitter.splitterMoved.connect(lambda: set_preference("columns", self._splitter.sizes()))
        layout = column(self._splitter, self.status, spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)

        self.story.story.dropped.connect(self.culling.dropped_on)
        self.stage.crowded.connect(self._make_room)
        self.story.finished.connect(self.stage.setFocus)
        self.stage.add_images_requested.connect(self.errands.add_images)
        self.status.problems.clicked.connect(self.errands.show_problems)
        session.failed.connect(lambda message: tell(self.window(), message))
        session.scanned.connect(self._scanned)
        for signal in (
            session.overview_changed,
            session.setup_changed,
            session.scoring.changed,
            session.moved,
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
        if count := report.unplaced.total():
            self.unassigned.show_text(f"{counted(count, 'new image')} matched no paragraph.")
        if report.notices:
            self.status.say(" ".join(report.notices))

    def _show_banners(self) -> None:
        session, voting, status = self.session, self.session.project.voting, self.session.scoring.status
        count = session.overview.unplaced
        self.unplaced.show_text(
            f"Kept {counted(count, 'pick')} whose paragraph has left the story." * bool(count)
        )
        is_guest = voting.owner not in (None, voting.reviewer)
        self.guest.show_text(
            f"Voting as {voting.reviewer}, a guest. The book's pictures are {voting.owner}'s picks."
            * is_guest
        )
        self.scoring_failure.show_text(status.error * (status.phase is Phase.FAILED))
        in_tray = session.view is View.TRAY
        self._tray_hint.show_text(
            "Drag images onto a paragraph in the story. Ctrl+click selects several."
            * (in_tray and bool(session.overview.unassigned))
        )
        if in_tray:
            self.unassigned.show_text("")

    def escape(self) -> None:
        """First bring the keyboard back to the pictures; from there, leave the present view."""
        if self.stage.hasFocus():
            self.culling.escape()
        self.story.back_to_story()

    def zoom(self, direction: int) -> None:
        """Of the large picture if there is one, or else of the tiles."""
        if self.stage.viewer:
            self.stage.viewer.panes.zoom_by(ZOOM_STEP**direction)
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
        if not self.stage.viewer:
            self.culling.toggle_loupe()
        if self.stage.viewer:
            self.stage.viewer.panes.toggle_actual_size()

    def toggle_view(self, view: View) -> None:
        self.session.show_view(View.PARAGRAPH if self.session.view is view else view)

    def toggle_panel(self) -> None:
        self._wants_panel = not self.panel.isVisible()
        self.panel.setVisible(self._wants_panel)

    def _make_room(self, crowded: bool) -> None:
        self.panel.setVisible(self._wants_panel and not crowded)

    def shut_down(self) -> None:
        self.pictures.close()
        self.session.close()
