"""The versions that are used in place of images, and what is kept to recognise the next one."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from curator.storage.database import Database


class LastFile(NamedTuple):
    name: str
    modified: int
    longest_side: int


def read_in_use(db: Database) -> dict[tuple[int, int], int]:
    """By paragraph and image."""
    rows = db.rows("SELECT paragraph, image, version FROM versions_in_use")
    return {(paragraph, image): version for paragraph, image, version in rows}


def read_used_everywhere(db: Database, image: int | None = None) -> dict[int, int]:
    """The version of each image, or of one, unless some paragraph still shows the image's own file."""
    query = f"""SELECT image, max(version) FROM versions_in_use u
                WHERE {"image = ?1" if image else "?1 IS NULL"} AND NOT EXISTS (
                    SELECT 1 FROM placements c JOIN files f ON f.id = c.file
                    LEFT JOIN versions_in_use other ON (other.paragraph, other.image) = (c.paragraph, c.image)
                    WHERE c.image = u.image AND active AND state = 'present' AND other.version IS NULL)
                GROUP BY image"""
    return dict(db.rows(query, image))


def read_also_candidates(db: Database) -> set[int]:
    """The versions in use that also stand for a paragraph in their own right."""
    query = """SELECT c.image FROM versions_in_use u JOIN placements c ON c.image = u.version
               WHERE active
               AND (c.paragraph, c.image) NOT IN (SELECT paragraph, version FROM versions_in_use)"""
    return {image for (image,) in db.rows(query)}


def read_last_files(db: Database) -> dict[int, LastFile]:
    """Of each image that has a version, or another picture in its place."""
    query = """SELECT image, name, modified, max(width, height) FROM files f JOIN images i ON i.id = image
               WHERE image IN (SELECT original FROM images UNION SELECT image FROM versions_in_use)
               ORDER BY f.id"""
    return {image: LastFile(*rest) for image, *rest in db.rows(query)}


def read_references(db: Database, images: Iterable[int]) -> dict[int, bytes | None]:
    query = "SELECT image, picture FROM json_each(?) JOIN reference_pictures ON image = value"
    return dict(db.rows(query, json.dumps(list(images))))


def read_referenced(db: Database) -> dict[int, bool]:
    """The images for which a reference was tried, and whether one could be made."""
    return dict(db.rows("SELECT image, length(picture) IS NOT NULL FROM reference_pictures"))


def write_reference(db: Database, image: int, picture: bytes | None) -> None:
    query = """INSERT INTO reference_pictures VALUES (?1, ?2)
               ON CONFLICT DO UPDATE SET picture = ?2 WHERE picture IS NULL AND ?2 IS NOT NULL"""
    db.run(query, image, picture)


def read_former_places(db: Database, images: Iterable[int]) -> list[tuple[int, int, str]]:
    """The image, folder and name of each file that has held one of them, and does no longer."""
    query = """SELECT image, folder, name FROM json_each(?1) JOIN former_names ON image = value UNION
               SELECT image, folder, name FROM json_each(?1) j JOIN files ON image = j.value
               WHERE state != 'present'"""
    return db.rows(query, json.dumps(list(images)))
