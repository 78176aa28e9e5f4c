"""Scorers and their scores."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from curator.images import pixel_statistics
from curator.storage import vectors
from curator.storage.database import Database, Row
from curator.storage.files import SEEABLE
from curator.storage.schema import NOTE_SCORES

_SCORABLE = f"""FROM placements c JOIN files f ON f.id = c.file JOIN images i ON i.id = c.image
               WHERE c.active AND {SEEABLE}"""
_PIXELS = f"CASE i.pixels_version WHEN {pixel_statistics.VERSION} THEN i.pixels END"


class StoredScorer(NamedTuple):
    id: int
    key: str
    label: str
    spec: dict[str, Any] | None  # None for imported scores
    categories: tuple[str, ...]  # the columns of imported scores


@lru_cache(maxsize=256)
def question_key(question: str, passage: str) -> int:
    digest = hashlib.blake2b(json.dumps([question, passage]).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def imported_key(category: str, paragraph: int) -> int:
    """Nothing says whether an imported score read the passage, so it holds for one paragraph only."""
    return question_key(category.casefold(), str(paragraph))


def read_scorers(db: Database) -> list[StoredScorer]:
    return [
        StoredScorer(id_, key, label, json.loads(spec), tuple(json.loads(categories)))
        for id_, key, label, spec, categories in db.rows("SELECT * FROM scorers ORDER BY id")
    ]


def write_scorer(
    db: Database, key: str, label: str, spec: dict[str, Any] | None, categories: Sequence[str] = ()
) -> int:
    return db.value(
        """INSERT INTO scorers VALUES (NULL, ?, ?, ?, ?)
           ON CONFLICT (key) DO UPDATE SET label = excluded.label, spec = excluded.spec RETURNING id""",
        *(key, label, json.dumps(spec), json.dumps(list(categories))),
    )


def write_scores(db: Database, scorer: int, rows: Iterable[tuple[int, int, float | None]]) -> None:
    """Each row is an image, a question's key and the score."""
    rows = list(rows)
    db.run_many("INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?)", ((scorer, *row) for row in rows))
    db.run_many(NOTE_SCORES, {row[:1] for row in rows})


def set_aside(db: Database, scorer: int, image: int, reason: str) -> None:
    db.run("INSERT OR REPLACE INTO set_aside VALUES (?, ?, ?)", scorer, image, reason)


def read_set_aside(db: Database, scorer: int) -> list[tuple[str, str]]:
    """Each set-aside image's name, and why."""
    query = """SELECT min(name), reason FROM set_aside JOIN files USING (image)
               WHERE scorer = ? AND state = 'present' GROUP BY image"""
    return db.rows(query, scorer)


def count_unanswered(db: Database, scorer: int) -> int:
    return int(db.value("SELECT count(*) FROM scores WHERE scorer = ? AND value IS NULL", scorer))


def forget_failures(db: Database, scorer: int) -> None:
    db.run("DELETE FROM set_aside WHERE scorer = ?", scorer)
    unanswered = db.rows("DELETE FROM scores WHERE scorer = ? AND value IS NULL RETURNING image", scorer)
    db.run_many(NOTE_SCORES, set(unanswered))


def _read(
    db: Database, scorer: int, images: Sequence[int], questions: Sequence[int], others: str = "0, 0"
) -> tuple[np.ndarray, list[Row]]:
    """Scores, and rows whose second and third values are `others`. A copy gets its original's."""
    # The keys are bound, not written in, so that every paragraph uses the one prepared statement.
    score = ", (SELECT value FROM scores WHERE scorer = ?1 AND image = i.id AND question = ?{})"
    answers = "".join(score.format(3 + column) for column in range(len(questions)))
    rows = db.rows(
        f"""SELECT wanted.key, {others} {answers}
            FROM json_each(?2) wanted CROSS JOIN images shown ON shown.id = wanted.value
            CROSS JOIN images i ON i.id = coalesce(shown.original, shown.id)""",
        *(scorer, json.dumps(list(images)), *questions),
    )
    if len(rows) != len(images):
        raise db.damage("it has lost a picture")
    rows.sort()
    return np.array([row[3:] for row in rows], dtype=float).reshape(len(rows), len(questions)), rows


def read_scores(db: Database, scorer: int, images: Sequence[int], questions: Sequence[int]) -> np.ndarray:
    return _read(db, scorer, images, questions)[0]


def read_features(
    db: Database, scorer: int, images: Sequence[int], questions: Sequence[int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scores, pixel statistics and the index's vectors, a row for each image."""
    others = f"{_PIXELS}, (SELECT vector FROM image_vectors WHERE image = i.id)"
    scores, rows = _read(db, scorer, images, questions, others)
    return scores, vectors.stacked_pixels([row[1] for row in rows]), vectors.stacked([row[2] for row in rows])


def first_pixel_statistics(db: Database, count: int) -> np.ndarray:
    query = f"SELECT {_PIXELS} FROM images i WHERE original IS NULL ORDER BY id LIMIT ?"
    return vectors.stacked_pixels([pixels for (pixels,) in db.rows(query, count)])


def first_scored(db: Database, scorer: int, count: int) -> dict[int, list[int]]:
    """The first images that have a score, each under one of its paragraphs."""
    query = """SELECT min(paragraph), image FROM (SELECT DISTINCT image FROM scores WHERE scorer = ?
               ORDER BY image LIMIT ?) JOIN candidates USING (image) GROUP BY image"""
    found: dict[int, list[int]] = {}
    for paragraph, image in db.rows(query, scorer, count):
        found.setdefault(paragraph, []).append(image)
    return found


def read_backlog(db: Database, scorer: int, paragraph: int, questions: Sequence[int]) -> dict[int, bool]:
    """The paragraph's images that can be scored, each with whether it lacks an answer to any question."""
    keys = set(questions)
    query = f"""SELECT c.image, NOT EXISTS (SELECT 1 FROM set_aside WHERE scorer = ?1 AND image = c.image)
                       AND (SELECT count(*) FROM scores WHERE scorer = ?1 AND image = c.image
                            AND +question IN ({", ".join(str(int(key)) for key in keys)})) < ?3
                {_SCORABLE} AND c.paragraph = ?2"""
    return dict(db.rows(query, scorer, paragraph, len(keys)))


def has_any(db: Database, scorer: int) -> bool:
    return bool(db.value("SELECT 1 FROM scores WHERE scorer = ? AND value IS NOT NULL LIMIT 1", scorer))


def answered(db: Database, scorer: int, image: int) -> set[int]:
    return {
        row[0] for row in db.rows("SELECT question FROM scores WHERE scorer = ? AND image = ?", scorer, image)
    }


def count_scorable(db: Database) -> int:
    query = f"SELECT c.image {_SCORABLE} AND c.paragraph BETWEEN ?1 AND ?2"
    return len(set(db.rows_in_slices("paragraphs", 40, query)))


def count_scored(db: Database, scorer: int, images: Iterable[int]) -> int:
    query = """SELECT count(*) FROM json_each(?) each WHERE EXISTS (
               SELECT 1 FROM scores WHERE scorer = ? AND image = each.value AND scores.value IS NOT NULL)"""
    return int(db.value(query, json.dumps(list(images)), scorer))


def source_of(db: Database, image: int) -> tuple[str, int, str] | None:
    """The content id, folder and name of a file that holds an image or, if none does, a version of it."""
    query = """SELECT content_id, folder, name FROM files JOIN images ON images.id = image
               WHERE (images.id = ?1 OR original = ?1) AND state = 'present' ORDER BY image != ?1 LIMIT 1"""
    return next(iter(db.rows(query, image)), None)


def read_fit(db: Database, basis: str) -> tuple[str, str] | None:
    """The inputs and the taste of the cached fit, if it has this basis."""
    return next(iter(db.rows("SELECT inputs, taste FROM cached_fit WHERE basis = ?", basis)), None)


def write_fit(db: Database, basis: str, inputs: str, taste: str) -> None:
    db.run("DELETE FROM cached_fit")
    db.run("INSERT INTO cached_fit VALUES (?, ?, ?)", basis, inputs, taste)
