"""One book file, shared by threads and programs, which a sync program may replace at any moment.

There is no write-ahead log: it does not work on network drives, and would be replayed into a file that was
swapped in. Every commit goes into the one file.
"""

import os
import shutil
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from curator.book.errors import CuratorError, DamagedBook

Row = tuple[Any, ...]

_NEARLY_FULL_BYTES = 1_000_000
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, None)  # None: text that cannot be decoded


class FileReplaced(CuratorError):
    """Another file took the book's path during a transaction, which came to nothing."""


class Unavailable(CuratorError):
    """The file cannot be used just now: it is locked or read-only, or its disk is full."""


def address_of(path: Path, option: str = "mode=rw") -> str:
    # SQLite refuses a server's name where a URI usually has it.
    uri = path.as_uri().replace("file://", "file:////", 1) if path.drive.startswith("\\\\") else path.as_uri()
    return f"{uri}?{option}"


class Database:
    def __init__(self, path: Path, address: str = "", *, cannot_save: str = "") -> None:
        """`address` is where the data is read from, if that is not the file at `path`."""
        self.path = path
        self.home = path.parent  # other files are recorded relative to this folder
        self._address, self._cannot_save = address or address_of(path), cannot_save
        self._idle: list[tuple[sqlite3.Connection, Row]] = []  # each with the file's state at its last use
        self._local = threading.local()
        # A connection to a file that was just swapped in would play the old file's live journal into it.
        self._committing = threading.Lock()
        self.keep_alive: sqlite3.Connection | None = (
            None  # a database in memory ends with its last connection
        )

    @property
    def cannot_save(self) -> str:
        """The reason, or empty if the book can be changed."""
        writable = os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK)
        if writable or not self.path.exists():
            return self._cannot_save
        return f"{self.path} or its folder is read-only"

    def _file_state(self) -> Row:
        try:
            status = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            raise DamagedBook(f"There is no book at {self.path}.", self.path) from None
        return status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size

    def _take(self, state: Row) -> sqlite3.Connection:
        """A connection to the file that the path names now."""
        with suppress(IndexError):
            while True:
                connection, known = self._idle.pop()
                if known == state:
                    return connection
                connection.close()
        with self._committing:
            connection = sqlite3.connect(
                self._address, uri=True, timeout=30, isolation_level=None, check_same_thread=False
            )
        try:
            # Spilling a large transaction to the file early would shut out readers until its end.
            connection.executescript(
                "PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON; PRAGMA cache_spill = OFF;"
                "PRAGMA cell_size_check = ON"
            )
        except BaseException:
            connection.close()
            raise
        return connection

    @contextmanager
    def connection(self, begin: str = "") -> Iterator[sqlite3.Connection]:
        """This thread's connection for the block. A nested block joins the outer one."""
        if held := getattr(self._local, "connection", None):
            yield held
            return
        state = self._file_state()
        try:
            connection = self._local.connection = self._take(state)
            try:
                changes = connection.total_changes
                connection.execute(begin)
                yield connection
                if connection.total_changes != changes:
                    state = self._commit(connection, state)
                connection.commit()
            finally:
                self._local.connection = None
                connection.rollback()
                self._idle.append((connection, state))
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            self._require_same_file(state)
            raise self._explained(error) from error

    def _require_same_file(self, state: Row) -> Row:
        if (now := self._file_state())[:2] != state[:2]:
            raise FileReplaced(f"{self.path} is being replaced by another program. Try again.")
        return now

    def _commit(self, connection: sqlite3.Connection, state: Row) -> Row:
        with self._committing:
            self._require_same_file(state)
            try:
                connection.commit()
            except sqlite3.OperationalError as error:
                # All is written, but a program that still had a replaced file open removed the journal.
                if error.sqlite_errorcode != sqlite3.SQLITE_IOERR_DELETE_NOENT:
                    raise
        with suppress(CuratorError):
            return self._require_same_file(state)
        return state

    def _explained(self, error: sqlite3.DatabaseError) -> CuratorError:
        code = getattr(error, "sqlite_errorcode", None)
        code = code and code & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            return DamagedBook(f"{self.path} is not a Curator book.", self.path)
        if code in _DAMAGE_CODES:
            return self.damage(str(error))
        if code == sqlite3.SQLITE_FULL or (
            code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
            and shutil.disk_usage(self.path.parent).free < _NEARLY_FULL_BYTES
        ):
            return Unavailable(f"Nothing was saved: the disk that holds {self.path} is full.")
        return Unavailable(f"Could not use the book {self.path}: {error}.")

    def damage(self, cause: str) -> DamagedBook:
        return DamagedBook(f"{self.path} is damaged: {cause}.", self.path)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of the block is on disk when it ends, or none of it."""
        if reason := self.cannot_save:
            raise Unavailable(f"Nothing was saved: {reason}.")
        with self.connection("BEGIN IMMEDIATE") as connection:
            yield connection

    def run(self, statement: str, *values: object) -> int:
        """Write, within a transaction. Returns the id of the row last inserted."""
        return self._local.connection.execute(statement, values).lastrowid or 0

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        self._local.connection.executemany(statement, rows)

    def rows(self, query: str, *values: object) -> list[Row]:
        if not getattr(self._local, "connection", None):  # a lone read can simply be done again
            with suppress(FileReplaced), self.connection() as connection:
                return connection.execute(query, values).fetchall()
        with self.connection() as connection:
            return connection.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def rows_in_slices(self, table: str, step: int, query: str, *values: object) -> Iterator[Row]:
        """Run a query for each range ?1 to ?2 of a table's ids. One long read would hold up a click."""
        for first in range(1, (self.value(f"SELECT max(id) FROM {table}") or 0) + 1, step):
            yield from self.rows(query, first, first + step - 1, *values)

    def check_structure(self, *tables: str) -> None:
        """Read every page of these tables, or of the whole file."""
        if any(self.value(f"PRAGMA quick_check({table})") != "ok" for table in tables or ["1"]):
            raise self.damage("part of the file is malformed")

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[0].close()
        self.keep_alive = None
