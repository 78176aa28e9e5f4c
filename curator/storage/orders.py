"""What this user has asked ComfyUI for, and which graphs they have agreed to run.

It is kept with the user's own data and never in a book, so a book from somebody else can bring no job, no
address and no approval.
"""

import os
import secrets
import time
import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum
from json import dumps
from pathlib import Path
from typing import NamedTuple

from curator.book.locations import data_folder
from curator.storage.database import Database

_KEPT_SECONDS = 24 * 3600  # after an order is closed, for any other program that is waiting on it
_TABLES = (
    "CREATE TABLE IF NOT EXISTS approvals (fingerprint TEXT PRIMARY KEY) WITHOUT ROWID",
    """CREATE TABLE IF NOT EXISTS orders (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        book TEXT NOT NULL,
        path TEXT NOT NULL,  -- of the book, as its copies share its id
        address TEXT NOT NULL,
        paragraph INTEGER NOT NULL,
        closed REAL,  -- when the user had seen how it ended
        graph TEXT NOT NULL
    )""",
    """CREATE TABLE IF NOT EXISTS jobs (
        id INTEGER PRIMARY KEY,
        parent INTEGER NOT NULL REFERENCES orders ON DELETE CASCADE,
        seed INTEGER NOT NULL,
        prompt_id TEXT NOT NULL,
        state TEXT NOT NULL,
        losses INTEGER NOT NULL DEFAULT 0,  -- how often ComfyUI went down while it was first in line
        pictures INTEGER NOT NULL DEFAULT 0,
        error TEXT NOT NULL DEFAULT ''
    )""",
    "CREATE INDEX IF NOT EXISTS jobs_by_order ON jobs (parent, state)",
)


class State(StrEnum):
    WAITING = "waiting"
    SENT = "sent"  # recorded before it is sent, so ComfyUI may not have it
    WITHDRAWN = "withdrawn"  # cancelled, but still to be taken out of ComfyUI's queue
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (State.WAITING, State.SENT, State.WITHDRAWN)


class Job(NamedTuple):
    id: int
    order: int
    paragraph: int
    seed: int
    prompt_id: str
    state: str
    losses: int
    error: str


class Tally(NamedTuple):
    states: Counter[str]
    pictures: int
    errors: list[str]


def _among(column: str) -> str:
    return f"{column} IN (SELECT value FROM json_each(?))"


def store_file() -> Path:
    return data_folder() / "generating" / "orders.sqlite"


class Orders:
    """One book's. A job changes state only from the state that was read, as two programs may be at work."""

    def __init__(self, book_id: str, path: Path) -> None:
        store_file().parent.mkdir(parents=True, exist_ok=True)
        if not store_file().exists():
            store_file().touch(0o600)
        self._db, self._book = Database(store_file().absolute()), (book_id, str(path))
        with self._db.transaction():
            for statement in _TABLES:
                self._db.run(statement)
            self._db.run("DELETE FROM orders WHERE closed < ?", time.time() - _KEPT_SECONDS)
            for (known,) in self._db.rows("SELECT DISTINCT path FROM orders WHERE book = ?", book_id):
                if not os.path.lexists(known):  # the book was renamed or moved
                    self._db.run(
                        "UPDATE orders SET path = ?2 WHERE book = ?1 AND path = ?3", *self._book, known
                    )

    def close(self) -> None:
        self._db.close()

    def _change(self, statement: str, *values: object) -> bool:
        with self._db.transaction():
            return bool(self._db.rows(f"{statement} RETURNING 1", *values))

    def is_approved(self, fingerprint: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM approvals WHERE fingerprint = ?", fingerprint))

    def approve(self, fingerprints: Iterable[str]) -> None:
        with self._db.transaction():
            self._db.run_many("INSERT OR IGNORE INTO approvals VALUES (?)", zip(fingerprints))

    def add(self, address: str, graphs: Iterable[tuple[int, str]], count: int, seed_range: int) -> list[int]:
        """An order of `count` jobs for each paragraph's graph."""
        added = []
        with self._db.transaction():
            for paragraph, graph in graphs:
                values = *self._book, address, paragraph, graph
                added.append(self._db.run("INSERT INTO orders VALUES (NULL, ?, ?, ?, ?, NULL, ?)", *values))
                seeds = secrets.SystemRandom().sample(range(seed_range), count)
                self._db.run_many(
                    "INSERT INTO jobs (parent, seed, prompt_id, state) VALUES (?, ?, ?, ?)",
                    [(added[-1], seed, str(uuid.uuid4()), State.WAITING) for seed in seeds],
                )
        return added

    def open_orders(self) -> list[int]:
        query = "SELECT id FROM orders WHERE book = ? AND path = ? AND closed IS NULL"
        return [order for (order,) in self._db.rows(query, *self._book)]

    def unfinished_like(self, address: str, paragraph: int, graph: str, count: int) -> int | None:
        query = f"""SELECT id FROM orders
            WHERE (book, path, address, paragraph, graph) = (?, ?, ?, ?, ?)
            AND (SELECT count(*) = ? AND max({_among("state")}) FROM jobs WHERE parent = orders.id)"""
        return self._db.value(query, *self._book, address, paragraph, graph, count, dumps(UNFINISHED[:2]))

    def by_address(self, orders: Sequence[int]) -> dict[str, list[int]]:
        """Those that have unfinished jobs."""
        query = f"""SELECT address, id FROM orders WHERE {_among("id")}
                    AND EXISTS (SELECT 1 FROM jobs WHERE parent = orders.id AND {_among("state")})"""
        found: dict[str, list[int]] = {}
        for address, order in self._db.rows(query, dumps(orders), dumps(UNFINISHED)):
            found.setdefault(address, []).append(order)
        return found

    def graph(self, order: int) -> str:
        return self._db.value("SELECT graph FROM orders WHERE id = ?", order)

    def jobs(self, orders: Sequence[int], state: State, limit: int = -1) -> list[Job]:
        """In the order in which they are sent."""
        query = f"""SELECT jobs.id, parent, paragraph, seed, prompt_id, state, losses, error
                    FROM jobs JOIN orders ON orders.id = parent
                    WHERE {_among("parent")} AND state = ? ORDER BY parent, jobs.id LIMIT ?"""
        return [Job(*row) for row in self._db.rows(query, dumps(orders), state, limit)]

    def move(self, job: Job, state: State, **columns: object) -> bool:
        """Returns whether the job was still in the state that was read."""
        changes = ", ".join(f"{name} = ?" for name in ("state", *columns))
        statement = f"UPDATE jobs SET {changes} WHERE id = ? AND state = ?"
        return self._change(statement, state, *columns.values(), job.id, job.state)

    def note_accepted(self, job: Job, prompt_id: str, error: str) -> None:
        self._change("UPDATE jobs SET prompt_id = ?, error = ? WHERE id = ?", prompt_id, error, job.id)

    def refuse(self, order: int, error: str) -> None:
        """All of its waiting jobs, as their graph is the same."""
        statement = "UPDATE jobs SET state = ?, error = ? WHERE parent = ? AND state = ?"
        self._change(statement, State.FAILED, error, order, State.WAITING)

    def cancel(self, orders: Sequence[int]) -> None:
        statement = f"UPDATE jobs SET state = ? WHERE state = ? AND {_among('parent')}"
        with self._db.transaction():
            self._db.run(statement, State.CANCELLED, State.WAITING, dumps(orders))
            self._db.run(statement, State.WITHDRAWN, State.SENT, dumps(orders))

    def retry(self, orders: Sequence[int]) -> None:
        """Under new ids, as ComfyUI remembers how the old ones ended."""
        with self._db.transaction():
            for job in self.jobs(orders, State.FAILED):
                self.move(job, State.WAITING, prompt_id=str(uuid.uuid4()), losses=0, error="")

    def tally(self, orders: Sequence[int]) -> Tally:
        query = f"""SELECT state, error, count(*), sum(pictures) FROM jobs WHERE {_among("parent")}
                    GROUP BY state, error ORDER BY min(id)"""
        rows, states = self._db.rows(query, dumps(orders)), Counter[str]()
        for state, _, count, _ in rows:
            states[state] += count
        errors = dict.fromkeys(error for _, error, *_ in rows if error)
        return Tally(states, sum(pictures for *_, pictures in rows), list(errors))

    def close_finished(self, orders: Sequence[int]) -> None:
        statement = f"""UPDATE orders SET closed = ?, graph = '' WHERE {_among("id")}
                        AND NOT EXISTS (SELECT 1 FROM jobs WHERE parent = orders.id AND {_among("state")})"""
        self._change(statement, time.time(), dumps(orders), dumps(UNFINISHED))
