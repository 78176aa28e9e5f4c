"""Rolling copies of a book, kept away from its own disk and its sync program, and the way back from one."""

import hashlib
import shutil
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from curator.book.atomic import unused_name, written_atomically
from curator.book.errors import CuratorError
from curator.book.locations import data_folder
from curator.book.wording import counted
from curator.project.snapshot import Snapshot
from curator.storage import book_file, commits, salvage
from curator.storage.database import Database, address_of

T = TypeVar("T")
KEPT = 3


def _place_of(path: Path) -> str:
    return hashlib.sha256(bytes(path)).hexdigest()[:12]


def _backups(book_id: str, place: str) -> list[Path]:
    """Newest first. Either may be "*"."""
    return sorted((data_folder() / "backups").glob(f"*-{book_id}-{place}-*.curator"), reverse=True)


def back_up(book: Snapshot) -> None:
    """Copy the book, unless the copy turns out damaged: then so is the book, and DamagedBook says so."""
    folder, earlier = data_folder() / "backups", _backups(book.settings.book_id, _place_of(book.db.path))
    folder.mkdir(parents=True, exist_ok=True)
    name = f"{time.time_ns():020}-{book.settings.book_id}-{_place_of(book.db.path)}"
    version = next((each.token for each in reversed(commits.actions(book.db))), "new")
    with written_atomically(folder / f"{name}-{version}.curator") as draft:
        book_file.copy(book.db, draft)
        with closing(Database(book.db.path, address_of(draft))) as copy:
            book_file.check(copy, whole=True)
    # One with the same work in it is no second chance, and must not push out an older one.
    other_versions = [path for path in earlier if not path.stem.endswith(version)]
    for path in set(earlier).difference(other_versions[: KEPT - 1]):
        path.unlink(missing_ok=True)


@dataclass(frozen=True)
class Offer:
    """The newest good backup of a damaged book."""

    book: Path
    backup: Path
    lacks: str

    @property
    def text(self) -> str:
        made = datetime.fromtimestamp(int(self.backup.name.partition("-")[0]) / 1e9)
        return f"The newest good backup is from {made:%Y-%m-%d %H:%M}. {self.lacks}"

    def restore(self) -> list[str]:
        notices = [f"Restored {self.book} from its backup."]
        with written_atomically(self.book) as draft:
            _rebuild(self.book, self.backup, draft)
            if self.book.exists():
                kept = self.book.rename(unused_name(Path(f"{self.book}.damaged")))
                notices.append(f"The damaged file is kept as {kept.name}.")
            book_file.discard_journals(self.book)
        return notices


def find_backup(path: Path) -> Offer | None:
    book_id = _whatever_is_left(path, salvage.book_id) or "*"
    # A book that has moved has its backups under its old place.
    elsewhere = _backups(book_id, "*") if book_id != "*" else []
    for backup in _backups(book_id, _place_of(path)) + elsewhere:
        trial = backup.with_suffix(".trial")
        try:
            with suppress(CuratorError):
                return Offer(path, backup, _rebuild(path, backup, trial))
        finally:
            trial.unlink(missing_ok=True)
    return None


def _whatever_is_left(path: Path, read: Callable[[Database], T]) -> T | None:
    with suppress(CuratorError), closing(Database(path)) as damaged:
        return read(damaged)
    return None


def _rebuild(path: Path, backup: Path, target: Path) -> str:
    """Copy the backup, with whatever is still whole in the damaged book. Returns what it lacks."""
    shutil.copyfile(backup, target)
    with closing(book_file.open_book(target)) as rebuilt:
        book_file.check(rebuilt, whole=True)
        known = {each.token for each in commits.actions(rebuilt)}
        carried = _whatever_is_left(path, lambda damaged: salvage.carry_over(damaged, rebuilt))
    if carried:
        return "Restoring it loses no vote or mark."
    if (actions := _whatever_is_left(path, salvage.actions)) is None:
        return "It lacks whatever was done after that; the book is too damaged to tell what."
    later = Counter(each.label.lower() for each in actions if each.token not in known)
    if not later:
        return "It lacks no change that the book's log shows."
    kinds = ", ".join(f"{label} ({count:,})" for label, count in later.most_common())
    return f"It lacks {counted(later.total(), 'later change')}: {kinds}."


def check_book(path: Path) -> None:
    """Read all of a book, and raise DamagedBook unless it is whole."""
    with closing(book_file.open_book(path)) as db, db.connection("BEGIN"):
        book_file.check(db, whole=True)
