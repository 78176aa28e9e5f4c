"""What Look likes, as pictures and in words."""

import json
from base64 import b64decode
from functools import cache
from typing import NamedTuple

import numpy as np

from curator.book.candidate import Candidate
from curator.book.locations import RESOURCES
from curator.project.snapshot import Snapshot, derived
from curator.ranking.features import Features, unit_rows
from curator.ranking.taste import Taste
from curator.storage import library, scores, vectors
from curator.storage.commits import Topic

WORDS_FILE = RESOURCES / "look_words.json"  # pairs of opposites, with the index's direction between them
_SAMPLED, _EXAMPLES, _WORDS = 400, 4, 3
_FEWEST_TO_NAME, _LEAST_CORRELATION = 8, 0.3


class Look(NamedTuple):
    most: list[Candidate]
    least: list[Candidate]
    words: list[tuple[str, str]]  # what it prefers, and to what; the plainest first


@cache
def _opposites() -> tuple[list[tuple[str, str]], np.ndarray]:
    saved = json.loads(WORDS_FILE.read_bytes())
    directions = vectors.stacked([b64decode(direction) for *_, direction in saved])
    return [(one, other) for one, other, _ in saved], unit_rows(directions)


@derived(lambda book: (book.stamp(Topic.IMAGES, 0), book.stamp(Topic.INDEX, 0), book.folders))
def _sample(book: Snapshot) -> tuple[list[Candidate], Features]:
    folders, home = book.folder_paths, book.db.home
    found = [
        Candidate(image, 0, content, name, folders.get(folder, home), name, True, width, height, b"")
        for image, content, folder, name, width, height in library.sample_of_images(book.db, _SAMPLED)
    ]
    _, pixels, embedding = scores.read_features(book.db, 0, [each.image for each in found], [])
    # While the index is at work, those that it has seen would take both ends.
    seen = embedding.any(axis=1)
    rows = np.flatnonzero(seen if seen.sum() >= 2 * _EXAMPLES else seen | True)
    nothing = np.empty((len(rows), 0))
    return [found[row] for row in rows], Features(nothing, nothing, pixels[rows], embedding[rows])


def look_of(book: Snapshot, taste: Taste) -> Look:
    """Among a sample of the book's images."""
    images, features = _sample(book)
    liking = taste.look(features)
    if not liking.any():
        return Look([], [], [])
    ordered, count = [images[row] for row in np.argsort(-liking)], min(_EXAMPLES, len(images) // 2)
    return Look(ordered[:count], ordered[::-1][:count], _in_words(liking, features.embedding))


def _in_words(liking: np.ndarray, embedding: np.ndarray) -> list[tuple[str, str]]:
    if len(liking) < _FEWEST_TO_NAME or not embedding.any(axis=1).all():
        return []
    pairs, directions = _opposites()
    with np.errstate(invalid="ignore"):  # the pictures may all be alike
        correlations = np.nan_to_num(np.corrcoef(liking, directions @ unit_rows(embedding).T)[0, 1:])
    plainest = (
        each
        for each in np.argsort(-abs(correlations))[:_WORDS]
        if abs(correlations[each]) >= _LEAST_CORRELATION
    )
    return [pairs[each] if correlations[each] > 0 else pairs[each][::-1] for each in plainest]
