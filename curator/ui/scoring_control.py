"""Starting, pausing and changing the scorer from the window, with any download that it needs first."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from curator.book.errors import CuratorError
from curator.book.log import explain
from curator.project import Phase, Project, ScoringService, ScoringStatus, commands, spec_of
from curator.scoring import catalog
from curator.scoring.jobs import ScorerSpec
from curator.ui.scheduler import Scheduler

GIVE_WAY_MS = 150


def needs_download(spec: ScorerSpec) -> catalog.Model | None:
    model = None if spec.servers else catalog.find_model(spec.model)
    return model if model and not catalog.installed_files(model.name) else None


class ScoringControl(QObject):
    changed = Signal()

    def __init__(self, project: Project, scheduler: Scheduler) -> None:
        super().__init__()
        self._project, self._scheduler = project, scheduler
        self._in_order = partial(scheduler.run, lane="scorer")  # stopping a model takes a moment
        self._service: ScoringService | None = None
        self._holding = QTimer(self, singleShot=True, interval=GIVE_WAY_MS)
        self._holding.timeout.connect(self._stop_holding)
        self._focus = 0
        self._generation = 0
        self.status = ScoringStatus()
        self.download: tuple[str, int, int] | None = None  # stage, done, total
        self.paused = project.book.settings.scoring_paused
        self._asked_for: ScorerSpec | None = None

    @property
    def spec(self) -> ScorerSpec:
        """The scorer in use, or else the one that the status bar offers."""
        return self._asked_for or spec_of(self._project.book.scorer) or ScorerSpec()

    def is_using(self, model: str) -> bool:
        return self.spec.model == model and self.status.phase not in (Phase.OFF, Phase.FAILED)

    @property
    def download_text(self) -> str:
        stage, done, total = self.download or ("", 0, 0)
        return f"{stage} · {done / 1e6:,.0f} of {total / 1e6:,.0f} MB" if total > 1e6 else f"{stage}…"

    def carry_on(self) -> None:
        """Resume only what is already here: no download, no server, no replacing imported scores."""
        scorer = self._project.book.scorer
        if not (scorer and scorer.spec is None) and not self.spec.servers and not needs_download(self.spec):
            self._start(self.spec)
        self.changed.emit()

    def use(self, spec: ScorerSpec) -> None:
        self._asked_for = spec
        self.set_paused(False)
        self.cancel_download()
        if model := needs_download(spec):
            self._show_download(f"Downloading {model.title}", 0, 0)
            self._scheduler.run(
                lambda: self._install(model.name),
                lambda _: self._start(spec),
                key="download",
                handlers={Exception: self._download_failed},
            )
        else:
            self._start(spec)

    def use_stored(self, scorer: int) -> None:
        """Go back to scores that the book already has."""
        self._asked_for = None
        self.stop()
        self._in_order(lambda: self._project.submit(commands.use_scorer(scorer)), lambda _: self.carry_on())

    def _install(self, name: str) -> None:
        from curator.scoring.download import install_model

        install_model(name, lambda *progress: self._scheduler.report(self._show_download, *progress))

    def _show_download(self, stage: str, done: int, total: int) -> None:
        self.download = stage, done, total
        self.changed.emit()

    def _download_failed(self, error: Exception) -> None:
        self.stop()
        self.download, self.status = None, ScoringStatus(Phase.FAILED, error=explain(error))
        self.changed.emit()

    def cancel_download(self) -> None:
        self._scheduler.cancel("download")
        if self.download:
            self.download, self._asked_for = None, self._service.spec if self._service else None
        self.changed.emit()

    def _start(self, spec: ScorerSpec) -> None:
        self.stop()
        generation = self._generation

        def report(status: ScoringStatus) -> None:
            self._scheduler.post(self._show_status, status, generation)

        service = self._service = ScoringService(self._project.writer, spec, report)
        service.focus, service.paused = self._focus, self.paused
        self.download = None
        self._show_status(service.status, generation)
        self._in_order(service.start)

    def _show_status(self, status: ScoringStatus, generation: int) -> None:
        if generation == self._generation:
            self.status = status
            if status.phase is Phase.OFF:
                self._asked_for = None
            self.changed.emit()

    def stop(self) -> None:
        self._generation += 1
        self._stop_holding()
        if self._service:
            self._in_order(self._service.stop)
        self._service, self.status = None, ScoringStatus()
        self.changed.emit()

    def remove(self, model: str) -> None:
        if self.spec.model == model:
            self.cancel_download()
            self.stop()
        self._in_order(lambda: catalog.remove_model(model), lambda _: self.changed.emit())

    def service(self) -> ScoringService:
        if self._service is None or self.status.phase in (Phase.OFF, Phase.FAILED):
            raise CuratorError("This needs a running model. Start one under Scoring ▸ Models and servers.")
        return self._service

    def give_way(self) -> None:
        """Hold the model for a moment. On two cores, even at low priority, it doubles the time of a click."""
        if self._service and self.status.phase is Phase.SCORING:
            if not self._holding.isActive():
                self._service.hold(True)
            self._holding.start()

    def _stop_holding(self) -> None:
        self._holding.stop()
        if self._service:
            self._service.hold(False)

    def set_focus(self, number: int) -> None:
        self._focus = number
        if self._service:
            self._service.focus = number

    def set_paused(self, paused: bool) -> None:
        if paused != self.paused:
            self._in_order(lambda: self._project.remember(commands.configure(scoring_paused=paused)))
        self.paused = paused
        if self._service:
            self._service.set_paused(paused)
        self.changed.emit()
