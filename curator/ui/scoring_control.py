"""Starting, pausing and changing the models from the window, with any download that they need first."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from curator.book.errors import CuratorError
from curator.book.log import explain
from curator.project import IndexingService, Phase, Project, ScoringService, ScoringStatus, commands, spec_of
from curator.scoring import catalog
from curator.scoring.jobs import Scorer, ScorerSpec
from curator.scoring.scorers import open_scorer, scorer_key
from curator.ui.llama_setup import shared_llama_setup
from curator.ui.scheduler import Scheduler

S = TypeVar("S", IndexingService, ScoringService)
GIVE_WAY_MS = 150


def needs_download(spec: ScorerSpec) -> catalog.Model | None:
    model = None if spec.servers else catalog.find_model(spec.model)
    return model if model and not catalog.installed_files(model.name) else None


class _Background(Generic[S]):
    """One model's service, and its latest status."""

    def __init__(self, scheduler: Scheduler, changed: Callable[[], object]) -> None:
        self._scheduler, self._changed = scheduler, changed
        self.service: S | None = None
        self.status = ScoringStatus()

    def start(self, make: Callable[[Callable[[ScoringStatus], None]], S]) -> None:
        def report(status: ScoringStatus) -> None:
            self._scheduler.post(self._reported, service, status)

        self.stop()
        service: S = make(report)
        self.service = service
        self.show(service.status)
        self._scheduler.run(service.start, lane="scorer")

    def _reported(self, service: S, status: ScoringStatus) -> None:
        if service is self.service:
            self.show(status)

    def show(self, status: ScoringStatus) -> None:
        self.status = status
        self._changed()

    def stop(self) -> None:
        if self.service:
            self.service.hold(False)
            self._scheduler.run(self.service.stop, lane="scorer")  # it takes a moment
        self.service = None
        self.show(ScoringStatus())


class ScoringControl(QObject):
    changed = Signal()

    def __init__(self, project: Project, scheduler: Scheduler) -> None:
        super().__init__()
        self._project, self._scheduler = project, scheduler
        self._in_order = partial(scheduler.run, lane="scorer")
        self._index = _Background[IndexingService](scheduler, self._steer)
        self._scorer = _Background[ScoringService](scheduler, self._steer)
        self._holding = QTimer(self, singleShot=True, interval=GIVE_WAY_MS)
        self._holding.timeout.connect(lambda: self._hold(False))
        self._focus = 0
        self._has_index = False
        self.download: tuple[str, int, int] | None = None  # stage, done, total
        self._downloading: catalog.Model | None = None
        self.paused = project.book.settings.scoring_paused
        self._asked_for: ScorerSpec | None = None
        self._can_score = False  # otherwise its service only finds out whether anything is left to score
        self._is_waiting_for_llama = False
        self.llama = shared_llama_setup()
        self.llama.changed.connect(self._llama_changed)

    @property
    def status(self) -> ScoringStatus:
        status = self._scorer.status
        return ScoringStatus() if status.is_working and not self._can_score else status

    @property
    def index_status(self) -> ScoringStatus:
        return self._index.status

    @property
    def is_indexing(self) -> bool:
        return self._has_index and self.index_status.is_working

    @property
    def is_loaded(self) -> bool:
        return self.status.is_loaded and not self.spec.servers

    @property
    def lacks_index(self) -> bool:
        """There is work for the index, and it is not installed."""
        is_done = self.index_status.phase is Phase.DONE and self._project.book.is_indexed
        return not (self._has_index or is_done)

    @property
    def error(self) -> str:
        return self.status.error or self.index_status.error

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

    def _services(self) -> list[IndexingService | ScoringService]:
        return [each for each in (self._index.service, self._scorer.service) if each]

    def _steer(self) -> None:
        """The index goes first: it is the quicker by far, and tells a local scorer where to look."""
        if self._scorer.service and self._scorer.status.phase is Phase.OFF:  # other scores were chosen
            self._asked_for = None
        for service in self._services():
            if isinstance(service, ScoringService):
                waits = not self._can_score or (self.is_indexing and not self.spec.servers)
            else:
                waits = not self._has_index
            service.steer(self._focus, self.paused or waits, frees_memory=self.paused)
        self.changed.emit()

    def carry_on(self) -> None:
        """Resume only what is already here: no download, no server, no replacing imported scores."""
        if self._index.service is None:
            self._start_index()
        scorer = self._project.book.scorer
        if not (scorer and scorer.spec is None) and not self.spec.servers:
            self._start(self.spec)

    def _llama_changed(self) -> None:
        if self._is_waiting_for_llama and self.llama.is_ready:
            self._start(self.spec)
        self.changed.emit()

    def use_index(self) -> None:
        is_installed = catalog.installed_files(catalog.INDEX.name)
        self._start_after(None if is_installed else catalog.INDEX, self._start_index)

    def use(self, spec: ScorerSpec) -> None:
        self._is_waiting_for_llama = False
        if not spec.servers:
            self.llama.start()
        self._start_after(needs_download(spec), lambda: self._start(spec))
        self._asked_for = spec
        self._steer()

    def use_stored(self, scorer: int) -> None:
        """Go back to scores that the book already has."""
        self._asked_for, self._is_waiting_for_llama = None, False
        self._scorer.stop()
        self._in_order(lambda: self._project.submit(commands.use_scorer(scorer)), lambda _: self.carry_on())

    def _start_index(self) -> None:
        self._has_index = bool(catalog.installed_files(catalog.INDEX.name))
        self._index.start(partial(IndexingService, self._project.writer))

    def _start(self, spec: ScorerSpec) -> None:
        has_model = not needs_download(spec)
        self._can_score = bool(spec.servers) or (has_model and self.llama.is_ready)
        self._is_waiting_for_llama = has_model and not self._can_score
        if self._can_score or self._has_scores_by(spec):
            self._scorer.start(partial(ScoringService, self._project.writer, spec))
        else:
            self._scorer.stop()

    def _has_scores_by(self, spec: ScorerSpec) -> bool:
        """Only for a catalog model, whose key is known without reading its files."""
        scorer = self._project.book.scorer
        return bool(
            scorer and catalog.find_model(spec.model) and not spec.mmproj and scorer.key == scorer_key(spec)
        )

    def _start_after(self, download: catalog.Model | None, start: Callable[[], None]) -> None:
        self.set_paused(False)
        if download is None:
            start()
            return

        def install() -> None:
            from curator.scoring.download import install_model

            install_model(
                download.name, lambda *progress: self._scheduler.report(self._show_download, *progress)
            )

        def installed(_: None) -> None:
            self.download = None
            start()

        def failed(error: Exception) -> None:
            background = self._index if download is catalog.INDEX else self._scorer
            self.download = None
            background.stop()
            background.show(ScoringStatus(Phase.FAILED, error=explain(error)))

        self.cancel_download()
        self._downloading = download
        self._show_download(f"Downloading {download.title}", 0, 0)
        self._scheduler.run(install, installed, key="download", handlers={Exception: failed})

    def _show_download(self, stage: str, done: int, total: int) -> None:
        self.download = stage, done, total
        self.changed.emit()

    def cancel_download(self) -> None:
        self._scheduler.cancel("download")
        if self.download:
            self.download, self._asked_for = None, self._scorer.service.spec if self._scorer.service else None
        self.changed.emit()

    def stop(self) -> None:
        self._holding.stop()
        self._is_waiting_for_llama = False
        self._scorer.stop()
        self._index.stop()

    def remove(self, model: catalog.Model) -> None:
        if self._downloading is model:
            self.cancel_download()
        if model is catalog.INDEX:
            self._index.stop()
        elif self.spec.model == model.name:
            self._scorer.stop()
        then = self._start_index if model is catalog.INDEX else self.changed.emit
        self._in_order(lambda: catalog.remove_model(model.name), lambda _: then())

    def service(self) -> ScoringService:
        if self._scorer.service is None or self.status.phase in (Phase.OFF, Phase.FAILED):
            raise CuratorError("This needs a running model. Start one under Scoring ▸ Models and servers.")
        return self._scorer.service

    def lender(self, cancelled: threading.Event) -> Callable[[], AbstractContextManager[Scorer]]:
        """For long work: the model that is running, or else an installed one, which scores nothing."""
        if self._scorer.service and self._can_score and self.status.phase not in (Phase.OFF, Phase.FAILED):
            return self._scorer.service.interrupted
        spec = self.spec
        if spec.servers or needs_download(spec) or not self.llama.is_ready:
            raise CuratorError("This needs a model. Download one, or name a server, under Models.")
        return lambda: closing(open_scorer(spec, cancelled))

    def give_way(self) -> None:
        """Hold the models for a moment. On two cores, even at low priority, one doubles a click's time."""
        if Phase.SCORING in (self.status.phase, self.index_status.phase):
            if not self._holding.isActive():
                self._hold(True)
            self._holding.start()

    def _hold(self, held: bool) -> None:
        for service in self._services():
            service.hold(held)

    def set_focus(self, number: int) -> None:
        self._focus = number
        self._steer()

    def set_paused(self, paused: bool) -> None:
        if paused != self.paused:
            self._in_order(lambda: self._project.remember(commands.configure(scoring_paused=paused)))
        self.paused = paused
        self._steer()
