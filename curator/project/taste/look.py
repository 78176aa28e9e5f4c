"""What Look likes, as pictures and in words."""

import json
from base64 import b64decode
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from curator.book.candidate import Candidate
from curator.book.locations import RESOURCES
from curator.images.pixel_statistics import NAMED
from curator.project.snapshot import Snapshot, derived
from curator.ranking.features import Features, centre, unit_rows
from curator.ranking.taste import Taste
from curator.storage import library, scores, vectors
from curator.storage.commits import Topic

T = TypeVar("T")
Opposites = tuple[str, str]
WORDS_FILE = RESOURCES / "look_words.json"  # pairs of opposites, with the index's direction between them
_PARAGRAPHS, _EACH = 24, 16  # in the sample
_EXAMPLES, _WORDS = 4, 3
_FEWEST_TO_NAME, _LEAST_CORRELATION = 8, 0.3


class Look(NamedTuple):
    most: list[Candidate]
    least: list[Candidate]
    words: list[Opposites]  # what it prefers, and to what; the plainest first


@cache
def _opposites() -> tuple[list[Opposites], np.ndarray]:
    saved = json.loads(WORDS_FILE.read_bytes())
    directions = vectors.stacked([b64decode(direction) for *_, direction in saved])
    return [(one, other) for one, other, _ in saved], unit_rows(directions)


def _spread(items: Sequence[T], most: int) -> Sequence[T]:
    return items[:: len(items) // most + 1]


def _groups(book: Snapshot) -> list[Sequence[int]]:
    """Some paragraphs' images, as Look chooses among those: else it would seem to like their subjects."""
    paragraphs = _spread(library.paragraphs_with_images(book.db), _PARAGRAPHS)
    placed = ([image for image, _ in library.read_placed(book.db, each)] for each in paragraphs)
    groups = [_spread(images, _EACH) for images in placed if len(images) > 1]
    if sum(map(len, groups)) >= 2 * _EXAMPLES:
        return groups
    return [_spread(range(1, library.newest_image(book.db) + 1), _PARAGRAPHS * _EACH)]


@derived(lambda book: (book.stamp(Topic.IMAGES), book.stamp(Topic.INDEX, 0), book.folders))
def _sample(book: Snapshot) -> list[tuple[list[Candidate], Features]]:
    folders, home, sample = book.folder_paths, book.db.home, []
    for group in _groups(book):
        found = [
            Candidate(image, 0, content, name, folders.get(folder, home), name, True, width, height, b"")
            for image, content, folder, name, width, height in library.read_some_images(book.db, group)
        ]
        _, pixels, embedding = scores.read_features(book.db, 0, [each.image for each in found], [])
        nothing = np.empty((len(found), 0))
        sample += [(found, Features(nothing, nothing, pixels, embedding))] if found else []
    return sample


def look_of(book: Snapshot, taste: Taste) -> Look:
    sample = _sample(book)
    liking = np.concatenate([[], *(taste.look(features) for _, features in sample)])
    if not liking.any():
        return Look([], [], [])
    images = [each for found, _ in sample for each in found]
    ordered = list(dict.fromkeys(images[row] for row in np.argsort(-liking)))
    count, (pairs, directions) = min(_EXAMPLES, len(ordered) // 2), _opposites()
    seen = np.concatenate([features.embedding_along(directions.T) for _, features in sample])
    measured = np.concatenate([_named_statistics(features.pixels) for _, features in sample])
    found = _correlations(liking, seen, pairs) | _correlations(liking, measured, list(NAMED.values()))
    plainest = sorted(
        (each for each in found if found[each] >= _LEAST_CORRELATION), key=lambda each: -found[each]
    )
    return Look(ordered[:count], ordered[::-1][:count], plainest[:_WORDS])


def _named_statistics(pixels: np.ndarray) -> np.ndarray:
    return centre(pixels[:, list(NAMED)]) if pixels.size else np.zeros((len(pixels), len(NAMED)))


def _correlations(liking: np.ndarray, traits: np.ndarray, pairs: list[Opposites]) -> dict[Opposites, float]:
    """Of the liking with each trait, with its two names in the order that makes that positive."""
    known = traits.any(axis=1)
    if np.count_nonzero(known) < _FEWEST_TO_NAME:
        return {}
    with np.errstate(invalid="ignore"):  # the pictures may all be alike
        found = np.nan_to_num(np.corrcoef(liking[known], traits[known].T)[0, 1:])
    return {(pair if each > 0 else pair[::-1]): abs(each) for pair, each in zip(pairs, found, strict=True)}
