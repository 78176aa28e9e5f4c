"""A book's settings: small JSON values by name."""

import json
from typing import Any

from curator.storage.database import Database


def read_all(db: Database) -> dict[str, Any]:
    """Everything but the bulky values, whose names start with "fit"."""
    rows = db.rows("SELECT key, value FROM settings WHERE key NOT LIKE 'fit%'")
    return {key: json.loads(value) for key, value in rows}


def read(db: Database, key: str) -> Any:
    return json.loads(db.value("SELECT value FROM settings WHERE key = ?", key) or "null")


def remove(db: Database, key: str) -> None:
    db.run("DELETE FROM settings WHERE key = ?", key)


def write(db: Database, key: str, value: object) -> None:
    db.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))
