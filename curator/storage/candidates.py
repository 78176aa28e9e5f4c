"""Which images stand for which paragraphs."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from curator.book.candidate import Candidate
from curator.storage import files
from curator.storage.database import Database

Field = Literal["active", "shortlisted", "alt", "crop"]

# An image that was overwritten on disk leaves the grid, unless someone had chosen it.
IN_GRID = """c.active AND (f.state != 'replaced' OR EXISTS (
    SELECT 1 FROM ballots b JOIN votes v ON v.ballot = b.position
    WHERE b.paragraph = c.paragraph AND b.kind = 'pick' AND v.image = c.image AND v.value))"""
_UNASSIGNED = """f.state = 'present' AND f.image IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM candidates c JOIN paragraphs p ON p.id = c.paragraph
    WHERE c.image = f.image AND c.active AND p.number)"""


def _folder_paths(db: Database) -> dict[int, Path]:
    return {id_: files.beside_book(db, path) for id_, path in db.rows("SELECT id, path FROM folders")}


def read(db: Database, paragraph: int, scorer: int = 0, *, also_former: bool = False) -> list[Candidate]:
    """A paragraph's candidates in the order found, with the reason where `scorer` set one aside."""
    return _read(db, scorer, "c.paragraph = ?", paragraph, also_former=also_former)


def read_chosen(db: Database, images: Mapping[int, list[int]]) -> list[Candidate]:
    """The given images of each paragraph."""
    pairs = json.dumps([(paragraph, image) for paragraph, chosen in images.items() for image in chosen])
    chosen = "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)"
    return _read(db, 0, f"(c.paragraph, c.image) IN ({chosen})", pairs, also_former=True)


def _read(db: Database, scorer: int, where: str, value: object, *, also_former: bool) -> list[Candidate]:
    rows = db.rows(
        f"""SELECT c.image, c.paragraph, content_id, f.folder, f.name, f.state, width, height, signature,
                   shortlisted, alt, crop, coalesce(reason, ''), {IN_GRID}
            FROM candidates c JOIN files f ON f.id = c.file JOIN images i ON i.id = c.image
            LEFT JOIN set_aside s ON s.scorer = ? AND s.image = c.image
            WHERE {where} ORDER BY c.paragraph, c.image""",
        *(scorer, value),
    )
    folders = _folder_paths(db)
    # Two folders can hold the same name; tables need one name for one image.
    holder = {(row[1], row[4]): row[0] for row in reversed(rows) if row[5] != "replaced"}
    found = []
    for image, paragraph, content_id, folder, name, state, *facts, listed, alt, crop, reason, shown in rows:
        if shown or also_former:
            filename = name if holder.get((paragraph, name)) == image else f"{name}#{content_id[:8]}"
            place = (folders[folder], name, state == "present")
            marks = (bool(listed), alt, None if crop == "null" else tuple(json.loads(crop)), reason)
            found.append(Candidate._make((image, paragraph, content_id, filename, *place, *facts, *marks)))
    return found


def read_unassigned(db: Database) -> list[Candidate]:
    rows = db.rows(
        f"""SELECT image, content_id, folder, name, width, height, signature, note, min(f.id)
            FROM files f JOIN images i ON i.id = f.image WHERE {_UNASSIGNED} GROUP BY image"""
    )
    folders = _folder_paths(db)
    return [
        Candidate(
            *(image, 0, content_id, name, folders[folder], name, True, width, height, signature),
            note=note or "taken out of its paragraph",
        )
        for image, content_id, folder, name, width, height, signature, note, _ in rows
    ]


def count_unassigned(db: Database) -> int:
    return int(db.value(f"SELECT count(DISTINCT image) FROM files f WHERE {_UNASSIGNED}"))


def counts(db: Database) -> dict[int, int]:
    """The number of candidates of each paragraph that has any."""
    query = f"""SELECT c.paragraph, count(*) FROM candidates c JOIN files f ON f.id = c.file
                WHERE {IN_GRID} GROUP BY c.paragraph"""
    return dict(db.rows(query))


def paragraphs_of(db: Database, image: int) -> list[int]:
    rows = db.rows("SELECT paragraph FROM candidates WHERE image = ? AND active", image)
    return [paragraph for (paragraph,) in rows]


def paragraphs_with_files(db: Database, file_ids: list[int]) -> list[int]:
    query = "SELECT DISTINCT paragraph FROM candidates WHERE file IN (SELECT value FROM json_each(?))"
    return [paragraph for (paragraph,) in db.rows(query, json.dumps(file_ids))]


def is_active(db: Database, paragraph: int, image: int) -> bool:
    return bool(db.value("SELECT active FROM candidates WHERE paragraph = ? AND image = ?", paragraph, image))


def add(db: Database, paragraph: int, image: int, file: int) -> None:
    db.run(
        """INSERT INTO candidates (paragraph, image, file, active) VALUES (?, ?, ?, 1)
           ON CONFLICT DO UPDATE SET active = 1""",
        *(paragraph, image, file),
    )


def read_by_image(db: Database) -> dict[int, dict[int, bool]]:
    """For each image that has ever had a paragraph, whether it still stands for each."""
    found: dict[int, dict[int, bool]] = {}
    for image, paragraph, active in db.rows("SELECT image, paragraph, active FROM candidates"):
        found.setdefault(image, {})[paragraph] = bool(active)
    return found


def retract(db: Database, paragraph: int, image: int) -> bool:
    """Undo a placement as if it had never been made, unless someone has voted on it or marked it."""
    query = """DELETE FROM candidates
               WHERE paragraph = ?1 AND image = ?2 AND NOT shortlisted AND alt = '' AND crop = 'null'
               AND NOT EXISTS (SELECT 1 FROM ballots CROSS JOIN votes ON ballot = position
                               WHERE ballots.paragraph = ?1 AND votes.image = ?2) RETURNING 1"""
    return bool(db.rows(query, paragraph, image))


def swap_field(db: Database, paragraph: int, image: int, field: Field, value: object) -> object:
    """Set a field, and return what it held. An image new to the paragraph starts out inactive."""
    db.run(
        """INSERT OR IGNORE INTO candidates (paragraph, image, file, active)
           SELECT ?, image, id, 0 FROM files WHERE image = ? ORDER BY state != 'present', id LIMIT 1""",
        *(paragraph, image),
    )
    where = "WHERE paragraph = ? AND image = ?"
    before = db.value(f"SELECT {field} FROM candidates {where}", paragraph, image)
    db.run(f"UPDATE candidates SET {field} = ? {where}", value, paragraph, image)
    return before


def names_of_copies(db: Database, paragraph: int) -> dict[str, int]:
    query = """SELECT name, image FROM candidates JOIN files USING (image)
               WHERE paragraph = ? AND files.id != file AND state = 'present'"""
    return dict(db.rows(query, paragraph))
