"""Keeping a book up to date while a generator fills its folders."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from curator.book.errors import Cancelled
from curator.book.progress import Progress
from curator.project.log import explain
from curator.project.reports import ScanReport
from curator.project.scanning import SETTLE_SECONDS, Scanner
from curator.project.state import OpenBook
from curator.storage import files

# Network drives announce nothing, and a missing drive cannot be watched.
RESCAN_SECONDS = 30.0
RETRY_OFFLINE_SECONDS = 3.0


class FolderWatcher:
    """Scans at once, then whenever something changes. The callbacks run on its own thread."""

    def __init__(
        self, book: OpenBook, scanner: Scanner, progress: Progress, scanned: Callable[[ScanReport], None]
    ) -> None:
        self._book, self._scanner = book, scanner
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
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join()

    def _report_progress(self, stage: str, done: int, total: int) -> None:
        if self._stopping:
            raise Cancelled
        self._progress(stage, done, total)

    def _run(self) -> None:
        while not self._stopping:
            self._wake.clear()
            stamp = time.monotonic()
            try:
                report = self._scanner.scan(self._report_progress, live=True)
            except Cancelled:
                return
            except Exception as error:
                report = ScanReport(failure=explain(error))
            self._scanned(report)
            if self._stopping:
                return
            # After a long import, files may have arrived that the scan's listing did not have.
            if report.unsettled or (report.placed and time.monotonic() - stamp > SETTLE_SECONDS):
                self._wake.wait(SETTLE_SECONDS)
            else:
                self._wait_for_change(report)

    def _wait_for_change(self, report: ScanReport) -> None:
        import watchfiles

        folders = [each.path for each in files.read_folders(self._book.db) if each.path not in report.offline]
        patience = RETRY_OFFLINE_SECONDS if report.offline else RESCAN_SECONDS
        book_name = self._book.db.path.name
        try:
            changes = watchfiles.watch(
                *folders,
                # The book may lie in an image folder, and every scan writes to it.
                watch_filter=lambda _, path: not Path(path).name.startswith(book_name),
                stop_event=self._wake,
                rust_timeout=int(patience * 1000),
                yield_on_timeout=True,
                ignore_permission_denied=True,
            )
            next(changes, None)
            changes.close()
        except (OSError, RuntimeError):
            self._wake.wait(patience)
