"""Image folders, the files found in them, and the images that those hold."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from curator.images import pixel_statistics
from curator.images.facts import ImageFacts
from curator.storage.database import Database

_MOVED = """state != 'present' AND EXISTS (
    SELECT 1 FROM files other WHERE other.image = files.image AND other.state = 'present')"""


class Folder(NamedTuple):
    id: int
    path: Path
    rule: dict[str, Any]


class KnownFile(NamedTuple):
    id: int
    name: str
    size: int
    modified: int
    image: int | None
    present: bool
    content_id: str | None
    outdated: bool  # its pixel statistics are from another version
    note: str


class Listing(NamedTuple):
    """A manifest's row."""

    filename: str
    paragraph: int
    picked: bool


def relative_to_book(db: Database, path: Path) -> str:
    path = path.resolve()
    same_drive = path.anchor == db.home.anchor
    return Path(os.path.relpath(path, db.home) if same_drive else path).as_posix()


def beside_book(db: Database, relative: str) -> Path:
    return Path(os.path.normpath(db.home / relative))


def read_folders(db: Database) -> list[Folder]:
    rows = db.rows("SELECT id, path, rule FROM folders ORDER BY id")
    return [Folder(id_, beside_book(db, path), json.loads(rule)) for id_, path, rule in rows]


def write_folder(db: Database, folder: int | None, relative: str, rule: dict[str, Any]) -> int:
    return db.value(
        """INSERT INTO folders VALUES (?, ?, ?)
           ON CONFLICT (id) DO UPDATE SET path = excluded.path, rule = excluded.rule RETURNING id""",
        *(folder, relative, json.dumps(rule)),
    )


def read_manifest(db: Database, folder: int) -> list[Listing]:
    rows = db.rows("SELECT filename, paragraph, picked FROM manifest WHERE folder = ?", folder)
    return [Listing(*row) for row in rows]


def write_manifest(db: Database, folder: int, listings: Iterable[Listing]) -> None:
    db.run("DELETE FROM manifest WHERE folder = ?", folder)
    db.run_many("INSERT INTO manifest VALUES (?, ?, ?, ?)", [(folder, *listing) for listing in listings])


def read_files(db: Database, folder: int) -> dict[str, KnownFile]:
    rows = db.rows(
        """SELECT files.id, name, size, modified, image, state = 'present', content_id, pixels_version != ?,
                  note
           FROM files LEFT JOIN images ON images.id = image WHERE folder = ? AND state != 'replaced'""",
        *(pixel_statistics.VERSION, folder),
    )
    return {row[1]: KnownFile(*row) for row in rows}


def set_state(db: Database, files: Iterable[int], state: str) -> None:
    db.run(
        "UPDATE files SET state = ? WHERE id IN (SELECT value FROM json_each(?))",
        *(state, json.dumps(list(files))),
    )
    db.run("DELETE FROM files WHERE image IS NULL AND state != 'present'")


def write_image(db: Database, facts: ImageFacts) -> int:
    return db.value(
        """INSERT INTO images VALUES (NULL, ?, ?, ?, NULL, ?, ?, ?)
           ON CONFLICT (content_id) DO UPDATE SET pixels_version = excluded.pixels_version,
               signature = excluded.signature, pixels = excluded.pixels RETURNING id""",
        *(facts.content_id, facts.width, facts.height, pixel_statistics.VERSION),
        *(facts.signature, facts.pixels.astype("<f4").tobytes()),
    )


def add_file(
    db: Database, folder: int, name: str, stamp: tuple[int, int], image: int | None, note: str
) -> int:
    return db.run(
        "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, 'present', ?)", folder, name, *stamp, image, note
    )


def is_recorded(db: Database, folder: int, name: str, image: int | None) -> bool:
    query = "SELECT 1 FROM files WHERE image IS ? AND folder = ? AND name = ? AND state = 'present'"
    return bool(db.value(query, image, folder, name))


def set_note(db: Database, file: int, note: str) -> None:
    db.run("UPDATE files SET note = ? WHERE id = ?", note, file)


def confirm(db: Database, stamps: Iterable[tuple[int, int, int]]) -> None:
    """Record that files still hold their images. Each is a size, a time and the file's id."""
    db.run_many("UPDATE files SET size = ?, modified = ?, state = 'present' WHERE id = ?", stamps)


def lost_names(db: Database, image: int) -> list[str]:
    """The names that this image has lost while it was some paragraph's candidate."""
    rows = db.rows(
        """SELECT name FROM files WHERE image = ?1 AND state != 'present'
           AND EXISTS (SELECT 1 FROM candidates WHERE image = ?1)""",
        image,
    )
    return [name for (name,) in rows]


def any_moved(db: Database) -> bool:
    return bool(db.value(f"SELECT 1 FROM files WHERE {_MOVED} LIMIT 1"))


def follow_moves(db: Database) -> None:
    """Point candidates whose file has gone at another with the same content."""
    db.run(
        f"""UPDATE candidates
            SET file = (SELECT max(id) FROM files WHERE image = candidates.image AND state = 'present')
            WHERE file IN (SELECT id FROM files WHERE {_MOVED})"""
    )
    db.run(f"DELETE FROM files WHERE {_MOVED}")


def forget_if_empty(db: Database, folder: int) -> bool:
    unused = "id = ?1 AND NOT EXISTS (SELECT 1 FROM files WHERE folder = ?1)"
    return bool(db.rows(f"DELETE FROM folders WHERE {unused} RETURNING id", folder))


def set_original(db: Database, copy: int, original: int) -> None:
    db.run("UPDATE images SET original = ? WHERE id = ?", original, copy)


def originals(db: Database, among: Iterable[int] | None = None) -> dict[int, int]:
    """For each re-saved or cropped copy, the image that it was made from."""
    query = "SELECT id, original FROM images WHERE original IS NOT NULL"
    if among is None:
        return dict(db.rows(query))
    return dict(db.rows(f"{query} AND id IN (SELECT value FROM json_each(?))", json.dumps(list(among))))


def count_present(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM files WHERE state = 'present'"))


def count_missing(db: Database) -> int:
    """Only those that some paragraph is waiting for."""
    wanted = "EXISTS (SELECT 1 FROM candidates WHERE file = files.id AND active)"
    return int(db.value(f"SELECT count(*) FROM files WHERE state = 'missing' AND {wanted}"))


def unreadable(db: Database) -> list[tuple[str, str]]:
    """Each unreadable file's name, and why."""
    return db.rows("SELECT name, note FROM files WHERE image IS NULL ORDER BY name")
