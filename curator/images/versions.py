"""Telling a retouched version of a picture from another picture, also when the first one's file is gone."""

import io
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from curator.book.candidate import WHOLE, Crop
from curator.images.alignment import find_frame
from curator.images.decode import UnreadableImage, load_image, read_bytes
from curator.images.facts import content_id
from curator.images.likeness import patterns_of, reframed_patterns
from curator.images.thumbnails import ThumbnailStore

_SIDE, _QUALITY = 128, 85
_LEAST_BY_SIGNATURE = 0.9
_MARGINS, _FREQUENCIES = (-0.1, 0, 0.1), 10


class Fingerprint(NamedTuple):
    signature: bytes
    reference: bytes | None  # a small grey JPEG; None if the file was lost before one was made


def reference_of(image: Image.Image) -> bytes:
    width, height = (max(1, round(side * _SIDE / max(_SIDE, *image.size))) for side in image.size)
    encoded = io.BytesIO()
    image.convert("L").resize((width, height), reducing_gap=2).save(encoded, "JPEG", quality=_QUALITY)
    return encoded.getvalue()


def read_reference(path: Path, image: str) -> bytes | None:
    """Of the image with this content id. A thumbnail outlasts a file that has been overwritten."""
    if thumbnail := ThumbnailStore().cached(image):
        return reference_of(thumbnail)
    try:
        data = read_bytes(path)
        return reference_of(load_image(data, 2 * _SIDE)) if content_id(data) == image else None
    except UnreadableImage:
        return None


def recognise(earlier: Fingerprint, later: Fingerprint, *, wary: bool = False) -> Crop | None:
    """The later picture's frame within the earlier one, or None if it is not a version of that."""
    if earlier.reference and later.reference:
        return find_frame(load_image(earlier.reference), load_image(later.reference), wary=wary)
    one, other = patterns_of([earlier.signature, later.signature])
    return WHOLE if one @ other >= _LEAST_BY_SIGNATURE else None


@lru_cache(maxsize=1024)
def _patterns(picture: Fingerprint) -> np.ndarray:
    if picture.reference:
        return reframed_patterns(load_image(picture.reference).convert("F"), _MARGINS, _FREQUENCIES)
    return patterns_of([picture.signature], _FREQUENCIES).repeat(len(_MARGINS) ** 4, axis=0)


class Screen:
    """A quick first look, since `recognise` cannot be run on every pair of pictures."""

    def __init__(self, pictures: Sequence[Fingerprint], *, tries_crops: bool) -> None:
        self._count = len(pictures)
        if tries_crops:
            self._patterns = np.vstack([_patterns(each) for each in pictures])
        else:
            self._patterns = patterns_of([each.signature for each in pictures], _FREQUENCIES)

    def resemblance(self, signatures: Sequence[bytes]) -> np.ndarray:
        """A correlation for each signature (row) and picture (column), under the crop that fits best."""
        products = patterns_of(signatures, _FREQUENCIES) @ self._patterns.T
        return products.reshape(len(signatures), self._count, -1).max(axis=2)
