"""Making a book's file, and opening one only if it is whole and of a format that we know."""

import secrets
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from curator.book.atomic import unused_name, written_atomically
from curator.book.errors import CuratorError, DamagedBook
from curator.storage import commits, migration, schema, work
from curator.storage.database import Database, address_of

# Reading every page of a file this large takes a hundredth of a second.
_CHECKED_WHOLE_BYTES = 4_000_000


class OlderFormat(CuratorError):
    pass


def _journals(path: Path) -> list[Path]:
    return [Path(f"{path}-{ending}") for ending in ("wal", "shm", "journal")]


def discard_journals(path: Path) -> None:
    """Call before another book takes `path`: SQLite would play the last one's journal into it."""
    for leftover in _journals(path):
        leftover.unlink(missing_ok=True)


def create(path: Path, to_be: Path) -> Database:
    """A new, empty book at `path`, which the caller will close and then rename `to_be`."""
    path.touch()
    db = Database(path)
    db.home = to_be.parent
    with db.transaction():
        db.run(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        for statement in schema.tables():
            db.run(statement)
        _seal(db)
    return db


def _seal(db: Database) -> None:
    commits.append(db, work.checksum(db), "")
    for statement in (*schema.triggers(), f"PRAGMA user_version = {schema.FORMAT}"):
        db.run(statement)


def format_of(db: Database) -> int:
    ((application, version),) = db.rows("SELECT * FROM pragma_application_id, pragma_user_version")
    if application != schema.APPLICATION_ID or version < 1:
        raise DamagedBook(f"{db.path} is not a Curator book.", db.path)
    if version > schema.FORMAT:
        raise CuratorError(
            f"{db.path.name} was saved by a newer Curator (format {version}; this one reads up to "
            f"{schema.FORMAT}). Update Curator to open it."
        )
    return int(version)


def require_format(db: Database) -> None:
    if format_of(db) < schema.FORMAT:
        raise OlderFormat(f"{db.path} was replaced by a version in an older format. Open it again.")


def open_book(path: Path) -> Database:
    """An older book is upgraded: in its file or, where that cannot be written, in memory."""
    if not path.is_file():
        raise DamagedBook(f"There is no book at {path}.", path)
    # Format 1 has a write-ahead log, and to read it the usual way makes two files beside the book.
    quiet = "" if _has_log(path) else address_of(path, "immutable=1")
    with closing(Database(path, quiet)) as old:
        if _is_older(old):
            old.check_structure()
            try:
                upgrade(path)
            except (CuratorError, OSError) as error:
                return _upgraded_in_memory(old, str(error))
    return Database(path)


def _has_log(path: Path) -> bool:
    """An empty one, as a full disk leaves, holds nothing."""
    with suppress(FileNotFoundError):
        return Path(f"{path}-wal").stat().st_size > 0
    return Path(f"{path}-journal").exists()


def _is_older(unlocked: Database) -> bool:
    with suppress(DamagedBook):  # another program may be in mid-commit; a read that takes the lock will tell
        return format_of(unlocked) < schema.FORMAT
    return False


def upgrade(path: Path) -> None:
    with closing(Database(path)) as db:
        if reason := db.cannot_save:
            raise CuratorError(reason)
        db.check_structure()
        backup = unused_name(Path(f"{path}.format-{format_of(db)}.backup"))
        with written_atomically(backup) as draft:
            copy(db, draft)
        try:
            db.rows("PRAGMA journal_mode = DELETE")
            _migrate(db)
        except (CuratorError, OSError):
            backup.unlink()  # the book is as it was, and each attempt would leave one more copy
            raise


def _migrate(db: Database) -> None:
    with db.connection() as connection:
        connection.executescript("PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE")
        if (version := format_of(db)) < schema.FORMAT:  # another program may have been quicker
            migration.migrate(db, version)
            _seal(db)
    db.close()


def _upgraded_in_memory(old: Database, cause: str) -> Database:
    address = f"file:/{secrets.token_hex(8)}?vfs=memdb"
    cause = cause.removeprefix("Nothing was saved: ").removesuffix(".")
    reason = f"it is of an older format and could not be upgraded ({cause})"
    db, scratch = Database(old.path, address, cannot_save=reason), Database(old.path, address)
    db.keep_alive = sqlite3.connect(address, uri=True, check_same_thread=False)
    old.rows("VACUUM INTO ?", address)
    _migrate(scratch)
    return db


def copy(db: Database, target: Path) -> None:
    with db.connection() as source, closing(sqlite3.connect(target)) as duplicate:
        source.backup(duplicate)


def check(db: Database, *, whole: bool = False) -> None:
    """Raise DamagedBook unless the user's work is as it was saved, with all the pictures that it marks."""
    require_format(db)
    is_quick = db.path.stat().st_size < _CHECKED_WHOLE_BYTES
    db.check_structure(*() if whole or is_quick else ("folders", "scorers", "changes"))
    if work.checksum(db) != commits.head(db).checksum:
        raise db.damage("its story, votes or marks are not as they were saved")
    marked = """SELECT paragraph, CAST(m.key AS INTEGER) AS image FROM ballots, json_each(marked) m
                UNION ALL SELECT paragraph, image FROM marks"""
    found = """SELECT 1 FROM candidates c JOIN files f ON f.id = c.file JOIN images i ON i.id = f.image
               WHERE c.paragraph = wanted.paragraph AND c.image = wanted.image"""
    if db.value(f"SELECT 1 FROM ({marked}) wanted WHERE NOT EXISTS ({found}) LIMIT 1"):
        raise db.damage("it has lost a picture that was voted on or marked")
