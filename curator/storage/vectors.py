"""What the index has made of the images and the paragraphs."""

import json
from collections.abc import Iterable, Sequence

import numpy as np

from curator.storage.database import Database
from curator.storage.files import SEEABLE

FIRST_GUESS = 0  # in the place of a paragraph's id

_UNSEEN = """NOT EXISTS (SELECT 1 FROM image_vectors WHERE image = i.id)"""


def packed(vector: np.ndarray) -> bytes:
    """Only its direction, in a byte a value: a quarter of the size, at a cosine of 0.999."""
    return np.round(vector * 127 / np.abs(vector).max()).astype(np.int8).tobytes()


def stacked(blobs: Sequence[bytes | None], dtype: str = "i1", missing: float = 0) -> np.ndarray:
    """Vectors as a matrix."""
    width = max(map(len, filter(None, blobs)), default=0) // np.dtype(dtype).itemsize
    blank = np.full(width, missing, dtype).tobytes()
    return np.frombuffer(b"".join(blob or blank for blob in blobs), dtype).reshape(len(blobs), width)


def stacked_pixels(blobs: Sequence[bytes | None]) -> np.ndarray:
    return stacked(blobs, "<f4", np.nan)


def write_image(db: Database, image: int, vector: bytes | None, trouble: str = "") -> None:
    db.run("INSERT OR REPLACE INTO image_vectors VALUES (?, ?, ?)", image, trouble, vector)


def write_text(db: Database, paragraph: int, crc: int, vector: np.ndarray) -> None:
    values = paragraph, crc, vector.astype("<f2").tobytes()
    db.run("INSERT OR REPLACE INTO text_vectors VALUES (?, ?, ?)", *values)


def read_texts(db: Database, paragraphs: Iterable[int]) -> dict[tuple[int, int], np.ndarray]:
    """By the paragraph and the CRC of the text that it had then."""
    query = "SELECT t.* FROM json_each(?) JOIN text_vectors t ON paragraph = value"
    rows = db.rows(query, json.dumps(list(paragraphs)))
    return {(paragraph, crc): np.frombuffer(blob, "<f2").astype(np.float32) for paragraph, crc, blob in rows}


def known_texts(db: Database) -> set[tuple[int, int]]:
    return set(db.rows("SELECT paragraph, crc FROM text_vectors"))


def read_backlog(db: Database) -> dict[int, bool]:
    """Every image that can be indexed, placed or not, and whether it still has to be."""
    query = f"""SELECT i.id, {_UNSEEN} FROM files f JOIN images i ON i.id = f.image
                WHERE f.id BETWEEN ?1 AND ?2 AND {SEEABLE}"""
    return dict(db.rows_in_slices("files", 1500, query))


def unseen_in(db: Database, paragraph: int) -> list[int]:
    query = f"""SELECT i.id FROM placements c JOIN files f ON f.id = c.file JOIN images i ON i.id = c.image
                WHERE c.paragraph = ? AND c.active AND {SEEABLE} AND {_UNSEEN}"""
    return [image for (image,) in db.rows(query, paragraph)]


def read_set_aside(db: Database) -> list[tuple[str, str]]:
    """Each image that could not be indexed, and why."""
    query = """SELECT min(name), trouble FROM image_vectors JOIN files USING (image)
               WHERE trouble != '' AND state = 'present' GROUP BY image"""
    return db.rows(query)


def forget_failures(db: Database) -> None:
    db.run("DELETE FROM image_vectors WHERE trouble != ''")
