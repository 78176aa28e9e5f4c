"""All of a book's images at once, wherever they stand, and the prompts that they were made from."""

import json
from collections.abc import Iterable, Iterator

from curator.images.embedded import Embedded
from curator.storage.database import Database, Row

_ROWS_A_SLICE = 1500


def write_prompt(db: Database, image: int, found: Embedded) -> None:
    if found.prompt:
        db.run("INSERT OR IGNORE INTO prompts VALUES (NULL, ?)", found.prompt)
    query = "INSERT OR IGNORE INTO image_prompts VALUES (?, (SELECT id FROM prompts WHERE text = ?), ?)"
    db.run(query, image, found.prompt, found.seed)


def read_prompt(db: Database, image: int) -> Embedded:
    query = (
        "SELECT coalesce(text, ''), seed FROM image_prompts LEFT JOIN prompts ON id = prompt WHERE image = ?"
    )
    return next((Embedded(*row) for row in db.rows(query, image)), Embedded())


def read_made_like(db: Database, image: int, at_most: int) -> list[tuple[int, str]]:
    """The folder and name of its file, then of the originals with its prompt that came in nearest."""
    query = """SELECT folder, name FROM image_prompts p JOIN images i ON i.id = p.image
               JOIN files f ON f.image = p.image WHERE state = 'present' AND original IS NULL
               AND (p.image = ?1 OR prompt = (SELECT prompt FROM image_prompts WHERE image = ?1))
               ORDER BY abs(p.image - ?1) LIMIT ?2"""
    return db.rows(query, image, at_most)


def read_prompts(db: Database, after: int) -> Iterator[tuple[int, str]]:
    """The id and text of those that came after one."""
    query = "SELECT * FROM prompts WHERE id BETWEEN max(?1, ?3 + 1) AND ?2"
    return db.rows_in_slices("prompts", _ROWS_A_SLICE, query, after)


def read_unread(db: Database) -> list[tuple[int, int, str]]:
    """The image, folder and name of each file that came in before books kept prompts."""
    if db.value("SELECT (SELECT count(*) FROM image_prompts) = (SELECT coalesce(max(id), 0) FROM images)"):
        return []
    query = """SELECT image, folder, name FROM files WHERE id BETWEEN ?1 AND ?2 AND state = 'present'
               AND image NOT IN (SELECT image FROM image_prompts) AND image IS NOT NULL"""
    return list(db.rows_in_slices("files", _ROWS_A_SLICE, query))


def read_files(db: Database) -> Iterator[Row]:
    """For each file that is there: its image, folder, name, time, note, and the image's facts and prompt.

    A version has its original's prompt, since editors drop that and upscalers write their own.
    """
    query = """SELECT f.image, folder, name, modified, note, content_id, width, height, pixels,
                      coalesce(prompt, 0)
               FROM files f JOIN images i ON i.id = f.image
               LEFT JOIN image_prompts p ON p.image = coalesce(i.original, i.id)
               WHERE f.id BETWEEN ?1 AND ?2 AND state = 'present'"""
    return db.rows_in_slices("files", _ROWS_A_SLICE, query)


def read_vectors(db: Database, images: Iterable[int]) -> list[tuple[int, bytes]]:
    """A copy or version has its original's."""
    query = """SELECT i.id, vector FROM json_each(?) j JOIN images i ON i.id = j.value
               JOIN image_vectors ON image = coalesce(original, i.id) WHERE vector IS NOT NULL"""
    return db.rows(query, json.dumps(list(images)))


def read_placed(db: Database, paragraph: int) -> list[tuple[int, int]]:
    """Each of its candidates, and whether it is shortlisted."""
    return db.rows("SELECT image, shortlisted IS 1 FROM placements WHERE paragraph = ? AND active", paragraph)


def paragraphs_with_images(db: Database) -> list[int]:
    query = (
        "SELECT id FROM paragraphs WHERE number AND EXISTS (SELECT 1 FROM candidates WHERE paragraph = id)"
    )
    return [paragraph for (paragraph,) in db.rows(query)]


def newest_image(db: Database) -> int:
    return db.value("SELECT coalesce(max(id), 0) FROM images")


def read_some_images(db: Database, images: Iterable[int]) -> list[tuple[int, str, int, str, int, int]]:
    """The id, content id, folder, name, width and height of each that is there, and is no copy."""
    query = """SELECT i.id, content_id, folder, name, width, height FROM json_each(?) j
               JOIN images i ON i.id = j.value JOIN files f ON f.image = i.id
               WHERE state = 'present' AND original IS NULL GROUP BY i.id"""
    return db.rows(query, json.dumps(list(images)))


def read_taken_out(db: Database) -> list[tuple[int, int]]:
    """Each image and paragraph that the user has parted."""
    return db.rows("SELECT image, paragraph FROM marks WHERE placed = 0")
