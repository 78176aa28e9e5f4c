"""Adding llama.cpp behind the window. It takes minutes, so it outlasts the book that is open."""

from functools import cache

from PySide6.QtCore import QObject, Signal

from curator.scoring import llama
from curator.ui.scheduler import Scheduler

CLOSING_PATIENCE_SECONDS = 10  # for pip to be stopped, and what it left to be removed


class LlamaSetup(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._scheduler: Scheduler | None = None
        self.progress: tuple[str, int, int] | None = None  # stage, done, total
        self.error = ""

    @property
    def is_ready(self) -> bool:
        return self.progress is None and llama.is_installed()

    @property
    def text(self) -> str:
        stage, done, total = self.progress or ("", 0, 0)
        share = f" · {done / total:.0%}" if total else "…"
        return f"{stage}, which runs the scoring model{share}"

    def start(self) -> None:
        if self.progress or self.is_ready:
            return
        scheduler = self._scheduler = self._scheduler or Scheduler("llama", self._end)

        def install() -> None:
            from curator.scoring.llama_setup.install import install_llama

            install_llama(lambda *progress: scheduler.report(self._show, progress))

        self.error = ""
        self._show((f"Adding {llama.NAME}", 0, 0))
        scheduler.run(install, lambda _: self._end(), key="install")

    def cancel(self) -> None:
        if self._scheduler:
            self._scheduler.cancel("install")
        self._end()

    def close(self) -> None:
        if self._scheduler:
            self._scheduler.close(CLOSING_PATIENCE_SECONDS)
        self._scheduler, self.progress, self.error = None, None, ""

    def _show(self, progress: tuple[str, int, int]) -> None:
        if progress != self.progress:
            self.progress = progress
            self.changed.emit()

    def _end(self, error: str = "") -> None:
        self.progress, self.error = None, error
        self.changed.emit()


@cache
def shared_llama_setup() -> LlamaSetup:
    return LlamaSetup()
