"""Looking after an open book: other programs' changes, the bookmark, the cached fit and the backups."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal

from curator.book.errors import CuratorError, DamagedBook
from curator.project import Bookmark, Project, Snapshot, back_up, commands
from curator.ranking.taste import Taste
from curator.ui.scheduler import Scheduler

LOOK_MS = 2000
FIRST_BACKUP_MS, BACKUP_MS = 10_000, 120_000


class Upkeep(QObject):
    troubled = Signal()  # `trouble` has changed

    def __init__(
        self,
        project: Project,
        scheduler: Scheduler,
        bookmark: Callable[[], Bookmark | None],
        fitted: Callable[[], tuple[Snapshot, Taste] | None],
    ) -> None:
        super().__init__()
        self._project, self._scheduler, self._bookmark, self._fitted = project, scheduler, bookmark, fitted
        self._troubles: dict[str, CuratorError | None] = {}
        self._timer, self._backup_timer = QTimer(self, interval=LOOK_MS), QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.look)
        self._backup_timer.timeout.connect(self.back_up)

    @property
    def trouble(self) -> CuratorError | None:
        """What is wrong with the book's file."""
        return next(filter(None, self._troubles.values()), None)

    def start(self) -> None:
        self._timer.start()
        self._backup_timer.start(FIRST_BACKUP_MS)  # which also checks all of a large book

    def stop(self) -> None:
        self._timer.stop()
        self._backup_timer.stop()
        self._scheduler.run(self._remembering(), lane="actions", handlers={CuratorError: lambda _: None})

    def note_action(self) -> None:
        if not self._backup_timer.isActive():
            self._backup_timer.start(BACKUP_MS)

    def _remembering(self) -> Callable[[], None]:
        project, place, fitted = self._project, self._bookmark(), self._fitted()

        def work() -> None:
            if place not in (None, project.refresh().settings.left_at):
                project.remember(commands.configure(left_at=place))
            if fitted:
                project.store_taste(fitted)

        return work

    def look(self) -> None:
        if not self._scheduler.is_busy("look"):
            self._attempt("look", self._remembering(), CuratorError)

    def back_up(self) -> None:
        def work() -> None:
            with suppress(OSError):  # no room for a backup is no reason to interrupt
                back_up(self._project.book)

        self._attempt("backup", work, DamagedBook)

    def _attempt(self, key: str, work: Callable[[], None], worth_telling: type[CuratorError]) -> None:
        def note(error: CuratorError | None) -> None:
            self._troubles[key] = error if isinstance(error, worth_telling) else None
            self.troubled.emit()

        self._scheduler.run(work, note, key=key, handlers={CuratorError: note})
