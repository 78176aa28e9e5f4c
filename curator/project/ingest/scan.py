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
from curator.images.embedded import read_embedded
from curator.images.facts import ImageFacts, holds, read_facts
from curator.images.scan import FoundFile, scan_folder
from curator.project.draft import CURATOR, Draft, command
from curator.project.edits.options import configure
from curator.project.ingest.arrivals import (
    Fresh,
    Overtaken,
    follow_moves,
    record_losses,
    store_files,
    store_prompts,
)
from curator.project.ingest.destinations import include_generated, overlooks_generated
from curator.project.ingest.earlier_picks import adopt
from curator.project.ingest.match import BookPlacer, Placer
from curator.project.ingest.report import ScanReport
from curator.project.ingest.versions import VersionFinder
from curator.project.snapshot import Snapshot
from curator.project.writer import Writer
from curator.storage import files, library
from curator.storage.files import Folder, KnownFile

SETTLE_SECONDS = 1.0
FIRST_BATCH, BATCH, PROMPT_BATCH = 12, 48, 500


def is_offline(folder: Path) -> bool:
    """An unplugged drive may leave its mount point behind, empty."""
    try:
        return not any(folder.iterdir())
    except OSError:
        return True


def _read(path: Path) -> ImageFacts | str | None:
    """The facts, or why the file is unreadable, or None if it has gone."""
    try:
        return read_facts(path)
    except UnreadableImage as error:
        return str(error) if os.path.exists(path) else None  # noqa: PTH110 - no error on a drive that has gone


def check_limit(count: int) -> None:
    if count > MAX_IMAGES:
        raise CuratorError(f"A book holds at most {MAX_IMAGES:,} images; its folders would have {count:,}.")


@command("")
def _note_whereabouts(draft: Draft, folders: list[Folder]) -> None:
    """Keep where each is now, in case the book is moved without it."""
    for folder in folders:
        location = folder.location._replace(absolute=str(folder.path))
        files.write_folder(draft.db, folder.id, location, folder.rule)


class Scanner:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self._one_at_a_time = threading.Lock()
        self._has_scanned = False
        self.focus = 0  # the number of the paragraph whose images are read first

    def scan(self, progress: Progress = no_progress, *, live: bool = False) -> ScanReport:
        """With `live`, leave a core for the window, and leave files that are being written for later."""
        threads = max(1, min(8, (os.cpu_count() or 1) - live))
        with self._one_at_a_time, ThreadPoolExecutor(threads, "curator-import") as pool:
            report, finder = ScanReport(), VersionFinder(self.writer, pool)
            try:
                while True:
                    earlier, report = report, ScanReport()
                    report.add(earlier)  # what was stored before the scan had to start again
                    with suppress(Overtaken):
                        self._scan(self._located(), report, pool, finder, progress, live)
                        break
            finally:  # also if it is cancelled, as the next scan would not read those files again
                report.retouches = finder.keep_winners()
            db = self.writer.book.db
            report.missing, report.unreadable = files.count_missing(db), files.unreadable(db)
            return report

    def _located(self) -> Snapshot:
        book = self.writer.refresh()
        moved = [
            folder
            for folder in files.read_folders(book.db)
            if (folder not in book.folders or str(folder.path) != folder.location.absolute)
            and not is_offline(folder.path)
        ]
        if moved and not book.db.cannot_save:
            self.writer.submit(_note_whereabouts(moved), CURATOR)
        if overlooks_generated(book) and not book.db.cannot_save:
            self.writer.submit(include_generated(), CURATOR)
        return self.writer.book

    def _scan(
        self,
        book: Snapshot,
        report: ScanReport,
        pool: ThreadPoolExecutor,
        finder: VersionFinder,
        progress: Progress,
        live: bool,
    ) -> None:
        def advance(stage: str, done: int, total: int) -> None:
            if self.writer.book.layout != book.layout:
                raise Overtaken
            progress(stage, done, total)

        writer, db = self.writer, book.db
        # Note every loss before reading anything, so that a new name is known for a rename.
        surveys = [(folder, *self._survey(book, folder, report, live)) for folder in book.folders]
        self._has_scanned = True
        done, total = 0, sum(len(fresh) for *_, fresh in surveys)
        check_limit(files.count_present(db) + sum(not known for *_, new in surveys for _, known in new))
        finder.prepare(total, advance)
        placers = {}
        if total or (book.settings.import_unfinished and not db.cannot_save):
            # A file that has only been moved no longer shows what its old number stands for.
            arriving = {found[1:] for *_, fresh in surveys for found, _ in fresh}
            for folder, names, fresh in surveys:
                placer = Placer.of(book, folder, names)
                report.unmatched += placer.unmatched
                numbered = (each for each in files.read_numbered(db, folder.id) if each[2:] not in arriving)
                placers[folder.id] = BookPlacer(book, placer, numbered)
                for batch in self._batches(book, fresh, placer):
                    advance("Reading images", done, total)
                    facts = list(pool.map(_read, [folder.path / found.name for found, _ in batch]))
                    read = [(*item, fact) for item, fact in zip(batch, facts, strict=True) if fact]
                    kinships = finder.find([(folder.path / found.name, fact) for found, _, fact in read])
                    storing = store_files(book, folder, placers[folder.id], read, kinships)
                    report.add(writer.submit(storing, CURATOR))
                    report.vanished += len(batch) - len(read)
                    done += len(batch)
                if report.vanished and is_offline(folder.path) and folder.path not in report.offline:
                    report.offline.append(folder.path)
        if placers:
            advance("Reading images", done, total)
            report.notices += adopt(writer, placers, advance)
            writer.submit(configure(import_unfinished=False), CURATOR)
            finder.prepare(0, advance)  # for the picks that were adopted
        if files.any_moved(db):
            report.offline = writer.submit(follow_moves(report.offline), CURATOR)
        self.read_prompts(advance)

    def read_prompts(self, progress: Progress = no_progress) -> None:
        """Of the images that came in before books kept them."""
        book = self.writer.refresh()
        unread = [] if book.db.cannot_save else library.read_unread(book.db)
        for start in range(0, len(unread), PROMPT_BATCH):
            progress("Reading prompts", start, len(unread))
            batch = unread[start : start + PROMPT_BATCH]
            paths = ((image, book.folder_paths[folder] / name) for image, folder, name in batch)
            read = [(image, read_embedded(path)) for image, path in paths if os.access(path, os.R_OK)]
            self.writer.submit(store_prompts(book, read), CURATOR)

    def _survey(
        self, book: Snapshot, folder: Folder, report: ScanReport, live: bool
    ) -> tuple[list[str], list[Fresh]]:
        """Record which files have gone, come back or changed; return all names, and the files to read."""
        known = files.read_files(book.db, folder.id)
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
                    confirmed.append((file.size, file.mtime_ns, record.id))
            elif live and abs(now - file.mtime_ns / 1e9) < SETTLE_SECONDS:
                report.unsettled += 1
            elif record and record.image and holds(folder.path / file.name, record.content_id):
                if record.outdated:
                    fresh.append((file, record))
                elif not book.db.cannot_save:
                    confirmed.append((file.size, file.mtime_ns, record.id))
            elif record and not os.path.exists(folder.path / file.name):  # noqa: PTH110
                known[file.name] = record
            else:
                fresh.append((file, None))
                replaced += [record.id] if record else []
        gone = [record.id for record in known.values() if record.present]
        if gone or replaced or confirmed:
            self.writer.submit(record_losses(book, gone, replaced, confirmed), CURATOR)
        return [*dict.fromkeys([*(file.name for file in found), *known])], fresh

    def _has_recovered(self, folder: Folder, record: KnownFile) -> bool:
        """A lock or a permission may have made a file unreadable, so the first scan tries it again."""
        if record.image or self._has_scanned:
            return False
        return isinstance(_read(folder.path / record.name), ImageFacts)

    def _batches(self, book: Snapshot, fresh: list[Fresh], placer: Placer) -> Iterator[list[Fresh]]:
        """The files in story order, except that the paragraph being looked at jumps the queue."""
        waiting: defaultdict[int, list[Fresh]] = defaultdict(list)
        for item in fresh:
            numbers = placer.place(item[0].name).paragraphs
            waiting[min(numbers, default=len(book.paragraphs) + 1)].append(item)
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
