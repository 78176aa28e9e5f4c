"""Keeping a book up to date while a generator fills its folders."""

import os
import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from pathlib import Path

from curator.book.errors import Cancelled
from curator.book.log import explain
from curator.book.progress import Progress
from curator.project.ingest.report import ScanReport
from curator.project.ingest.scan import SETTLE_SECONDS, Scanner

# Network drives announce nothing, and a missing drive cannot be watched.
RESCAN_SECONDS = 30.0
RETRY_OFFLINE_SECONDS = 3.0
TICK_MS, GATHER_MS = 50, 500
# On Linux, watchfiles would walk every file itself while holding the interpreter, and stall the window.
SYSTEM_RECURSES = sys.platform != "linux"


class FolderWatcher:
    """Scans at once, then whenever something changes. The callbacks run on its own thread."""

    def __init__(self, scanner: Scanner, progress: Progress, scanned: Callable[[ScanReport], None]) -> None:
        self._scanner = scanner
        self._progress, self._scanned = progress, scanned
        self._stopping = False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, name="curator-folders", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def rescan(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        self._stopping = True
        if self._thread.is_alive():
            self._thread.join()

    def _report_progress(self, stage: str, done: int, total: int) -> None:
        if self._stopping:
            raise Cancelled
        self._progress(stage, done, total)

    def _run(self) -> None:
        report = ScanReport()
        while not self._stopping:
            watched, due = self._folders(report), 0.0
            # The watch starts before the scan and outlasts it, so that no file slips in between.
            with closing(self._ticks(watched)) as ticks:
                for changed in ticks:
                    if self._stopping:
                        return
                    if changed or self._wake.is_set() or time.monotonic() >= due:
                        started, report = time.monotonic(), self._scan()
                        due = time.monotonic() + _patience(report, time.monotonic() - started)
                        if self._folders(report) != watched:
                            break

    def _folders(self, report: ScanReport) -> list[str]:
        roots = [
            str(each.path) for each in self._scanner.writer.book.folders if each.path not in report.offline
        ]
        return roots if SYSTEM_RECURSES else [folder for root in roots for folder, _, _ in os.walk(root)]

    def _scan(self) -> ScanReport:
        self._wake.clear()
        try:
            report = self._scanner.scan(self._report_progress, live=True)
        except Cancelled:
            return ScanReport()
        except Exception as error:
            report = ScanReport(failure=explain(error))
        self._scanned(report)
        return report

    def _ticks(self, folders: list[str]) -> Generator[bool, None, None]:
        """Whether anything has changed in the folders, several times a second."""
        import watchfiles

        book_name = self._scanner.writer.book.db.path.name
        with suppress(OSError, RuntimeError):  # the timed scans then do the work alone
            for changes in watchfiles.watch(
                *folders,
                watch_filter=None,
                recursive=SYSTEM_RECURSES,
                debounce=GATHER_MS,
                rust_timeout=TICK_MS,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                # The book may lie in an image folder, and a scan writes to it.
                yield any(not Path(path).name.startswith(book_name) for _, path in changes)
        while True:
            time.sleep(TICK_MS / 1000)
            yield False


def _patience(report: ScanReport, took: float) -> float:
    if report.unsettled or report.offline:
        return SETTLE_SECONDS if report.unsettled else RETRY_OFFLINE_SECONDS
    # A large book is looked over less often, so that looking takes about a hundredth of the time.
    return min(max(RESCAN_SECONDS, 100 * took), 10 * RESCAN_SECONDS)
