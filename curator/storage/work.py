"""The user's work, changed a row at a time. Every edit can be reversed, and a checksum covers all rows."""

import json
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from curator.storage.database import Database, Row

KEY_COLUMNS = {
    "settings": ("key",),
    "chapters": ("number",),
    "paragraphs": ("id",),
    "blocks": ("id",),
    "chosen_roles": ("position",),
    "paragraph_marks": ("paragraph",),
    "marks": ("paragraph", "image"),
    "plates": ("paragraph", "image"),
    "versions_in_use": ("paragraph", "image"),
    "ballots": ("paragraph", "reviewer", "name"),
    "castings": ("reviewer", "name"),
    "answers": ("paragraph", "reviewer"),
}


class Edit(NamedTuple):
    """The values after the key, before and after. None is no row."""

    table: str
    key: Row
    before: Row | None
    after: Row | None


def _where(table: str) -> str:
    return " AND ".join(f"{column} = ?" for column in KEY_COLUMNS[table])


def read(db: Database, table: str, key: Row) -> Row | None:
    rows = db.rows(f"SELECT * FROM {table} WHERE {_where(table)}", *key)
    return rows[0][len(key) :] if rows else None


def write(db: Database, table: str, key: Row, values: Row | None) -> Edit:
    before = read(db, table, key)
    if values == before:
        return Edit(table, key, before, before)
    if values is None:
        db.run(f"DELETE FROM {table} WHERE {_where(table)}", *key)
    else:
        db.run(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(key + values))})", *key, *values)
    return Edit(table, key, before, read(db, table, key))


def _digest(row: Row) -> int:
    return zlib.crc32(json.dumps(row).encode())


def checksum(db: Database) -> int:
    """A sum over the rows, so that an edit can update it without reading the rest."""
    try:
        return sum(_digest(row) for table in KEY_COLUMNS for row in db.rows(f"SELECT * FROM {table}"))
    except TypeError:  # damage has made bytes of some value
        return -1


def checksum_change(edits: Iterable[Edit]) -> int:
    return sum(
        sign * _digest(edit.key + values)
        for edit in edits
        for sign, values in ((-1, edit.before), (1, edit.after))
        if values is not None
    )
