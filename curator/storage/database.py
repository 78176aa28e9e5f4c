"""One open book file, shared by threads: writers take turns, readers never wait."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from curator.book.errors import CuratorError
from curator.storage import schema

Row = tuple[Any, ...]


def _log_of(path: Path) -> Path:
    return Path(f"{path}-wal")


def discard_log(path: Path) -> None:
    """Call before a new book takes `path`: SQLite would replay into it the log of a book that was deleted."""
    for leftover in (_log_of(path), Path(f"{path}-shm")):
        leftover.unlink(missing_ok=True)


class Database:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise CuratorError(f"There is no book at {path}.")
        self.path = path
        self.home = path.parent  # other files are recorded relative to this folder
        self._read_only = not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))
        self._turn = threading.RLock()
        self._writing_thread: int | None = None
        self._idle_readers: list[sqlite3.Connection] = []
        with self._explained():
            self._writer = self._connect()
            try:
                self._check_and_migrate()
                self._writer.executescript(
                    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"
                )
            except BaseException:
                self._writer.close()
                raise

    @classmethod
    def create(cls, path: Path, to_be: Path) -> "Database":
        """A new, empty book at `path`, which the caller will close and then rename `to_be`."""
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(
                f"BEGIN; PRAGMA application_id = {schema.APPLICATION_ID};"
                f"PRAGMA user_version = {schema.format_version()}; {schema.SCHEMA} COMMIT;"
            )
        db = cls(path)
        db.home = to_be.parent
        return db

    def _connect(self) -> sqlite3.Connection:
        # Reading as usual makes two files beside the book. A read-only folder cannot take them, and those of
        # a read-only book would be left behind, read-only too, and keep it so.
        frozen = self._read_only and not _log_of(self.path).exists()
        address = f"{self.path.absolute().as_uri()}?{'immutable=1' if frozen else 'mode=rw'}"
        return sqlite3.connect(address, uri=True, timeout=30, isolation_level=None, check_same_thread=False)

    def _pragma(self, name: str) -> int:
        return int(self._writer.execute(f"PRAGMA {name}").fetchone()[0])

    def _check_and_migrate(self) -> None:
        version, newest = self._pragma("user_version"), schema.format_version()
        if self._pragma("application_id") != schema.APPLICATION_ID or version < 1:
            raise CuratorError(f"{self.path} is not a Curator book.")
        if version > newest:
            raise CuratorError(
                f"{self.path.name} was saved by a newer Curator (format {version}; this one reads up to "
                f"{newest}). Update Curator to open it."
            )
        if version < newest:
            with closing(sqlite3.connect(f"{self.path}.format-{version}.backup")) as backup:
                self._writer.backup(backup)
            with self.transaction():
                # Another program may have migrated it since we looked.
                for step in schema.MIGRATIONS[self._pragma("user_version") - 1 :]:
                    for statement in step:
                        self.run(statement)
                self.run(f"PRAGMA user_version = {newest}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # our fault, not the file's
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
                raise CuratorError(f"{self.path} is not a Curator book.") from error
            raise CuratorError(f"Could not use the book {self.path}: {error}.") from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block is on disk when it ends, or none of it. A nested block joins the outer one."""
        if self._writing_thread == threading.get_ident():
            yield
            return
        if self._read_only:
            raise CuratorError(f"Nothing was saved: {self.path} or its folder is read-only.")
        with self._turn, self._explained():
            self._writer.execute("BEGIN IMMEDIATE")
            self._writing_thread = threading.get_ident()
            try:
                yield
                self._writer.commit()
            finally:
                self._writing_thread = None
                self._writer.rollback()

    def run(self, statement: str, *values: object) -> int:
        """Write; returns the id of the row last inserted."""
        with self.transaction():
            return self._writer.execute(statement, values).lastrowid or 0

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._writer.executemany(statement, rows)

    def rows(self, query: str, *values: object) -> list[Row]:
        if self._writing_thread == threading.get_ident():
            return self._writer.execute(query, values).fetchall()
        with self._reader() as reader:
            return reader.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def _reader(self) -> Iterator[sqlite3.Connection]:
        with self._explained():
            try:
                reader = self._idle_readers.pop()
            except IndexError:
                reader = self._connect()
            try:
                yield reader
            finally:
                self._idle_readers.append(reader)

    def consolidate(self) -> None:
        """Move the write-ahead log into the book, so that a copy of that one file has everything."""
        # On a full disk it stays in the log, where it is just as safe.
        with suppress(CuratorError), self._reader() as connection:
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def close(self) -> None:
        with self._turn:
            while self._idle_readers:
                self._idle_readers.pop().close()
            self._writer.close()
