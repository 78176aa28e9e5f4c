"""Image folders, the files found in them, and the images that those hold."""

import json
import os
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from curator.images import pixel_statistics
from curator.images.facts import ImageFacts, holds
from curator.storage.database import Database

_MOVED = """state != 'present' AND EXISTS (
    SELECT 1 FROM files other WHERE other.image = files.image AND other.state = 'present')"""
# An image `i` with the file `f` that a model can look at: in that file or, failing that, in a version's.
SEEABLE = """i.original IS NULL AND (f.state = 'present' OR EXISTS (
    SELECT 1 FROM images copy JOIN files its ON its.image = copy.id
    WHERE copy.original = i.id AND its.state = 'present'))"""
_SAMPLED_TO_RECOGNISE = 20
_FILES_A_SLICE = 1000


class Location(NamedTuple):
    """Both are kept, since a file may move with the book or stay behind."""

    relative: str
    absolute: str


class Folder(NamedTuple):
    id: int
    path: Path
    location: Location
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


class ManifestEntry(NamedTuple):
    filename: str
    paragraph: int
    picked: bool


def location_of(db: Database, path: Path) -> Location:
    path = path.resolve()
    same_drive = path.anchor == db.home.anchor
    return Location(Path(os.path.relpath(path, db.home) if same_drive else path).as_posix(), str(path))


def beside_book(db: Database, relative: str) -> Path:
    return Path(os.path.normpath(db.home / relative))


def locate(db: Database, location: Location, is_it: Callable[[Path], bool] = os.path.exists) -> Path:
    beside, absolute = beside_book(db, location.relative), Path(location.absolute)
    if beside == absolute:
        return beside
    return next(chain(filter(is_it, (beside, absolute)), filter(os.path.exists, (beside, absolute))), beside)


def read_folders(db: Database) -> tuple[Folder, ...]:
    found = []
    for id_, *location, rule in db.rows("SELECT * FROM folders ORDER BY id"):
        path = locate(db, Location(*location), partial(is_folder_at, db, id_))
        found.append(Folder(id_, path, Location(*location), json.loads(rule)))
    return tuple(found)


def is_folder_at(db: Database, folder: int, path: Path) -> bool:
    """By content: another run of a generator has the same names."""
    query = """SELECT name, content_id FROM files JOIN images ON images.id = image
               WHERE files.id BETWEEN ?1 AND ?2 AND folder = ?3 AND state != 'replaced'"""
    known = db.rows_in_slices("files", _FILES_A_SLICE, query, folder) if os.path.isdir(path) else ()  # noqa: PTH112
    there = ((path / name, content_id) for name, content_id in known if (path / name).is_file())
    return any(holds(*each) for each in islice(there, _SAMPLED_TO_RECOGNISE))


def write_folder(db: Database, folder: int | None, location: Location, rule: dict[str, Any]) -> int:
    return db.value(
        """INSERT INTO folders VALUES (?1, ?2, ?3, ?4)
           ON CONFLICT (id) DO UPDATE SET relative = ?2, absolute = ?3, rule = ?4 RETURNING id""",
        *(folder, *location, json.dumps(rule)),
    )


def read_manifest(db: Database, folder: int) -> list[ManifestEntry]:
    rows = db.rows("SELECT filename, paragraph, picked FROM manifest WHERE folder = ?", folder)
    return [ManifestEntry(*row) for row in rows]


def write_manifest(db: Database, folder: int, listings: Iterable[ManifestEntry]) -> None:
    db.run("DELETE FROM manifest WHERE folder = ?", folder)
    db.run_many("INSERT INTO manifest VALUES (?, ?, ?, ?)", [(folder, *listing) for listing in listings])


def read_files(db: Database, folder: int) -> dict[str, KnownFile]:
    query = """SELECT files.id, name, size, modified, image, state = 'present', content_id,
                      pixels_version != ?3, note
               FROM files LEFT JOIN images ON images.id = image
               WHERE files.id BETWEEN ?1 AND ?2 AND folder = ?4 AND state != 'replaced'"""
    rows = db.rows_in_slices("files", _FILES_A_SLICE, query, pixel_statistics.VERSION, folder)
    return {row[1]: KnownFile(*row) for row in rows}


def read_overwritten(db: Database, folder: int) -> list[tuple[str, int]]:
    """The name and image of each file that holds another picture now."""
    query = "SELECT name, image FROM files WHERE state != 'present' AND state = 'replaced' AND folder = ?"
    return db.rows(query, folder)


def read_numbered(db: Database, folder: int) -> Iterable[tuple[str, int, int, int]]:
    """The name, paragraph, size and time of each file whose number was taken for a paragraph."""
    query = """SELECT name, paragraph, size, modified FROM files
               WHERE id BETWEEN ?1 AND ?2 AND folder = ?3 AND paragraph"""
    return db.rows_in_slices("files", _FILES_A_SLICE, query, folder)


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
    db: Database,
    folder: int,
    name: str,
    stamp: tuple[int, int],
    image: int | None,
    paragraph: int | None,
    note: str,
) -> int:
    return db.run(
        "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, 'present', ?, ?)",
        folder,
        name,
        *stamp,
        image,
        note,
        paragraph,
    )


def is_recorded(db: Database, folder: int, name: str, image: int | None) -> bool:
    query = "SELECT 1 FROM files WHERE image IS ? AND folder = ? AND name = ? AND state = 'present'"
    return bool(db.value(query, image, folder, name))


def set_match(db: Database, file: int, paragraph: int | None, note: str) -> None:
    query = "UPDATE files SET paragraph = ?, note = ? WHERE id = ? AND (paragraph, note) IS NOT (?1, ?2)"
    db.run(query, paragraph, note, file)


def confirm(db: Database, stamps: Iterable[tuple[int, int, int]]) -> None:
    """Record that files still hold their images. Each is a size, a time and the file's id."""
    db.run_many("UPDATE files SET size = ?, modified = ?, state = 'present' WHERE id = ?", stamps)


def lost_names(db: Database, image: int) -> dict[str, int | None]:
    """The names that this image has lost while it was a candidate, each with its number's paragraph."""
    query = """SELECT name, paragraph FROM files WHERE image = ?1 AND state != 'present'
               AND EXISTS (SELECT 1 FROM candidates WHERE image = ?1)"""
    return dict(db.rows(query, image))


def any_moved(db: Database) -> bool:
    return bool(db.value(f"SELECT 1 FROM files WHERE {_MOVED} LIMIT 1"))


def follow_moves(db: Database) -> None:
    """Point candidates whose file has gone at another with the same content."""
    db.run(
        f"""UPDATE candidates
            SET file = (SELECT max(id) FROM files WHERE image = candidates.image AND state = 'present')
            WHERE file IN (SELECT id FROM files WHERE {_MOVED})"""
    )
    db.run(f"INSERT OR IGNORE INTO former_names SELECT image, folder, name FROM files WHERE {_MOVED}")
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


def content_ids(db: Database, images: Iterable[int]) -> dict[int, str]:
    query = "SELECT id, content_id FROM images WHERE id IN (SELECT value FROM json_each(?))"
    return dict(db.rows(query, json.dumps(list(images))))


def images_by_content(db: Database, wanted: Iterable[str]) -> dict[str, int]:
    query = "SELECT content_id, id FROM images WHERE content_id IN (SELECT value FROM json_each(?))"
    return dict(db.rows(query, json.dumps(list(wanted))))


def is_present(db: Database, image: int) -> bool:
    return bool(db.value("SELECT 1 FROM files WHERE image = ? AND state = 'present'", image))


def count_present(db: Database) -> int:
    absent = "SELECT count(*) FROM files WHERE state != 'present'"
    return int(db.value(f"SELECT (SELECT count(*) FROM files) - ({absent})"))


def count_missing(db: Database) -> int:
    """Only those that some paragraph is waiting for."""
    wanted = """EXISTS (SELECT 1 FROM placements LEFT JOIN versions_in_use USING (paragraph, image)
                        WHERE file = files.id AND active AND version IS NULL)"""
    return int(
        db.value(f"SELECT count(*) FROM files WHERE state != 'present' AND state = 'missing' AND {wanted}")
    )


def unreadable(db: Database) -> list[tuple[str, str]]:
    """Each unreadable file's name, and why."""
    return db.rows("SELECT name, note FROM files WHERE image IS NULL ORDER BY name")
