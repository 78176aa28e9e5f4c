"""Bringing the book up to date with its image folders."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from curator.book.errors import CuratorError
from curator.book.limits import MAX_IMAGES
from curator.book.progress import Progress, no_progress
from curator.images.decode import UnreadableImage
from curator.images.facts import ImageFacts, content_id_of, read_facts
from curator.images.scan import FoundFile, scan_folder
from curator.project.earlier_work import EarlierWork
from curator.project.placing import Place, Placer, placer_of
from curator.project.reports import ScanReport
from curator.project.state import Level, OpenBook, Topic
from curator.storage import candidates, files, settings
from curator.storage.files import Folder, KnownFile

SETTLE_SECONDS = 1.0
FIRST_BATCH, BATCH = 12, 48

Fresh = tuple[FoundFile, KnownFile | None]  # a file to read, and its record if it is only to be refreshed


def holds(path: Path, content_id: str | None) -> bool:
    """Whether the file is there, and is still that image."""
    try:
        return content_id_of(path) == content_id
    except (OSError, UnreadableImage):
        return False


def is_offline(folder: Path) -> bool:
    """An unplugged drive may leave its mount point behind, empty."""
    try:
        return not any(folder.iterdir())
    except OSError:
        return True


def _read(path: Path) -> ImageFacts | str:
    try:
        return read_facts(path)
    except UnreadableImage as error:
        return str(error)


def check_limit(count: int) -> None:
    if count > MAX_IMAGES:
        raise CuratorError(f"A book holds at most {MAX_IMAGES:,} images; its folders would have {count:,}.")


class _Overtaken(Exception):
    """The story or a folder's rule changed during the scan."""


class Scanner:
    def __init__(self, book: OpenBook, earlier_work: EarlierWork) -> None:
        self._book, self._db = book, book.db
        self._earlier_work = earlier_work
        self._one_at_a_time = threading.Lock()
        self._layout = book.layout
        self._has_scanned = False
        self.focus = 0  # the number of the paragraph whose images are read first

    def scan(self, progress: Progress = no_progress, *, live: bool = False) -> ScanReport:
        """With `live`, leave a core for the window, and leave files that are being written for later."""
        threads = max(1, min(8, (os.cpu_count() or 1) - live))
        with self._one_at_a_time, ThreadPoolExecutor(threads, "curator-import") as pool:
            while True:
                self._book.notice_outside_changes(Level.LAYOUT)
                self._layout = self._book.layout
                with suppress(_Overtaken):
                    return self._scan(pool, progress, live)

    def _check_layout(self) -> None:
        if self._book.count(Level.LAYOUT) != self._layout:
            raise _Overtaken

    def _scan(self, pool: ThreadPoolExecutor, progress: Progress, live: bool) -> ScanReport:
        def advance(stage: str, done: int, total: int) -> None:
            self._check_layout()
            progress(stage, done, total)

        report = ScanReport()
        # Note every loss before reading anything, so that a new name is known for a rename.
        surveys = [(folder, *self._survey(folder, report, live)) for folder in files.read_folders(self._db)]
        self._has_scanned = True
        done, total = 0, sum(len(fresh) for *_, fresh in surveys)
        check_limit(files.count_present(self._db) + sum(not known for *_, new in surveys for _, known in new))
        placers = {}
        if total or settings.read(self._db, "import_unfinished"):
            settings.write(self._db, "import_unfinished", True)
            placers = {folder.id: placer_of(self._book, folder, names) for folder, names, _ in surveys}
            for folder, _, fresh in surveys:
                report.unmatched += placers[folder.id].unmatched
                for batch in self._batches(fresh, placers[folder.id]):
                    advance("Reading images", done, total)
                    facts = list(pool.map(_read, [folder.path / found.name for found, _ in batch]))
                    self._store(folder, placers[folder.id], batch, facts, report)
                    done += len(batch)
        self._follow_moves(report)
        if placers:
            self._check_layout()
            report.notices += self._earlier_work.adopt(placers, advance)
            with self._db.transaction():
                self._check_layout()
                settings.write(self._db, "import_unfinished", False)
        report.missing, report.unreadable = files.count_missing(self._db), files.unreadable(self._db)
        return report

    def _survey(self, folder: Folder, report: ScanReport, live: bool) -> tuple[list[str], list[Fresh]]:
        """Record which files have gone, come back or changed; return all names, and the files to read."""
        known = files.read_files(self._db, folder.id)
        found: list[FoundFile] = []
        exists = os.path.isdir(folder.path)  # noqa: PTH112 - false, not an error, on a drive that has gone
        if exists:
            listing = scan_folder(folder.path)
            found = listing.files
            report.skipped.update(listing.skipped)
        if not found and (known or not exists):
            report.offline.append(folder.path)
        fresh: list[Fresh] = []
        confirmed, replaced, now = [], [], time.time()
        for file in found:
            record = known.pop(file.name, None)
            same_stamp = record and (record.size, record.modified) == (file.size, file.mtime_ns)
            if record and same_stamp and not self._has_recovered(folder, record):
                if record.outdated:
                    fresh.append((file, record))
                elif not record.present:
                    confirmed.append((file, record))
            elif live and abs(now - file.mtime_ns / 1e9) < SETTLE_SECONDS:
                report.unsettled += 1
            elif record and record.image and holds(folder.path / file.name, record.content_id):
                (fresh if record.outdated else confirmed).append((file, record))
            else:
                fresh.append((file, None))
                replaced += [record.id] if record else []
        gone = [record.id for record in known.values() if record.present]
        if gone or replaced or confirmed:
            with self._book.writing(Level.REVISION):
                files.set_state(self._db, gone, "missing")
                files.set_state(self._db, replaced, "replaced")
                files.confirm(self._db, [(file.size, file.mtime_ns, record.id) for file, record in confirmed])
                changed = [*gone, *replaced, *(record.id for _, record in confirmed)]
                touched = candidates.paragraphs_with_files(self._db, changed)
            self._book.changed(Topic.IMAGES, touched)
        return [file.name for file in found] + list(known), fresh

    def _has_recovered(self, folder: Folder, record: KnownFile) -> bool:
        """A file may have been unreadable only for a lock or a permission, so it gets one try a sitting."""
        if record.image or self._has_scanned:
            return False
        return isinstance(_read(folder.path / record.name), ImageFacts)

    def _batches(self, fresh: list[Fresh], placer: Placer) -> Iterator[list[Fresh]]:
        """The files in story order, except that the paragraph being looked at jumps the queue."""
        last = len(self._book.paragraphs) + 1
        waiting: defaultdict[int, list[Fresh]] = defaultdict(list)
        for item in fresh:
            waiting[min(placer.place(item[0].name).paragraphs, default=last)].append(item)
        order = sorted(waiting, reverse=True)
        size = FIRST_BATCH
        while order:
            batch: list[Fresh] = []
            while order and len(batch) < size:
                queue = waiting.get(self.focus) or waiting[order[-1]]
                room = size - len(batch)
                batch += queue[:room]
                del queue[:room]
                while order and not waiting[order[-1]]:
                    order.pop()
            yield batch
            size = BATCH

    def _store(
        self,
        folder: Folder,
        placer: Placer,
        batch: list[Fresh],
        facts: list[ImageFacts | str],
        report: ScanReport,
    ) -> None:
        touched: set[int] = set()
        prompts = [fact.prompt if isinstance(fact, ImageFacts) else "" for fact in facts]
        places = [placer.place(found.name, prompt) for (found, _), prompt in zip(batch, prompts, strict=True)]
        with self._book.writing(Level.REVISION):
            self._check_layout()
            for (found, record), fact, place in zip(batch, facts, places, strict=True):
                stamp = (found.size, found.mtime_ns)
                image = None if isinstance(fact, str) else files.write_image(self._db, fact)
                if record and image:
                    files.confirm(self._db, [(*stamp, record.id)])
                    touched.update(candidates.paragraphs_of(self._db, image))
                # Another program may be importing the same folder.
                elif not record and not files.is_recorded(self._db, folder.id, found.name, image):
                    note = fact if isinstance(fact, str) else "" if place.paragraphs else place.how
                    file = files.add_file(self._db, folder.id, found.name, stamp, image, note)
                    touched.update(self._assign(image, file, place, placer, report) if image else ())
        self._book.changed(Topic.IMAGES, touched)

    def _assign(self, image: int, file: int, place: Place, placer: Placer, report: ScanReport) -> list[int]:
        left: list[int] = []
        if lost := files.lost_names(self._db, image):
            report.moved += 1
            # A rename keeps its paragraph. Only a new folder, manifest row or winner's name says more.
            says_more = place.how in ("folder", "manifest") or place.past_winner
            before = [placer.place(name).paragraphs for name in lost]
            if not (says_more and place.paragraphs) or place.paragraphs in before:
                return []
            if place.how == "folder":  # someone has filed it under another paragraph
                left = [self._book.numbered(number).id for numbers in before for number in numbers]
                for paragraph in left:
                    candidates.retract(self._db, paragraph, image)
        ids = [self._book.numbered(number).id for number in place.paragraphs]
        new = [paragraph for paragraph in ids if not candidates.is_active(self._db, paragraph, image)]
        for paragraph in new:
            candidates.add(self._db, paragraph, image, file)
        if new:
            report.placed[place.how] += 1
        elif not lost and candidates.paragraphs_of(self._db, image):
            report.repeated += 1
        elif not lost:
            report.unplaced[place.how] += 1
        return new + left

    def _follow_moves(self, report: ScanReport) -> None:
        if not files.any_moved(self._db):
            return
        with self._book.writing(Level.REVISION):
            files.follow_moves(self._db)
            for folder in files.read_folders(self._db):
                if folder.path in report.offline and files.forget_if_empty(self._db, folder.id):
                    report.offline.remove(folder.path)
        self._book.changed(Topic.IMAGES)
