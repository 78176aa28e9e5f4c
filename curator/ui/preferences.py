"""What the window remembers that belongs to no book."""

import json
from typing import TypeVar

from PySide6.QtCore import QSettings

from curator.book.locations import config_folder

T = TypeVar("T")
MOST_RECENT = 8


def _settings() -> QSettings:
    return QSettings(str(config_folder() / "window.ini"), QSettings.Format.IniFormat)


def preference(key: str, default: T) -> T:
    stored = _settings().value(key)  # as JSON, since an INI file gives every type back as text
    return json.loads(stored) if isinstance(stored, str) else default


def set_preference(key: str, value: object) -> None:
    _settings().setValue(key, json.dumps(value))


def recent_books() -> list[str]:
    return preference("recent", [])


def note_recent(path: str) -> None:
    set_preference("recent", [path, *(each for each in recent_books() if each != path)][:MOST_RECENT])
