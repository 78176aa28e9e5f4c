"""Which images are the same picture, or nearly."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from curator.images.crop_search import CropSearch, Window
from curator.images.decode import UnreadableImage, load_image

# A signature is the picture's coarse cosine spectrum, weighted so that edges count as much as broad areas
# of tone (which pictures in one style share), then its mean colour and its shape.
_SIDE = 32
_FREQUENCIES = 12
_PATTERN_BYTES = _FREQUENCIES**2
SIGNATURE_BYTES = _PATTERN_BYTES + 4

_LEAST_CORRELATION = 0.93
_MOST_COLOUR_CHANGE = 12
_MOST_SHAPE_CHANGE = 2
_ROWS_AT_ONCE = 256

_SEARCH_SIDE = 256
_FINALISTS = 4
_LEAST_ROUGH_MATCH = 0.3
_LEAST_MATCH = 0.9
_CLEAR_LEAD = 1.5  # how many times the best mismatch the next one must be

_STEPS = np.arange(_FREQUENCIES)
_COSINES = np.cos(np.pi * np.outer(_STEPS, np.arange(_SIDE) + 0.5) / _SIDE)
_WEIGHTS = np.hypot(*np.meshgrid(_STEPS, _STEPS))


def signature(image: Image.Image) -> bytes:
    small = np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR, reducing_gap=4), dtype=float)
    grey = small.mean(axis=2)
    spectrum = (_COSINES @ grey @ _COSINES.T * _WEIGHTS).ravel()
    # The unused constant term stands for flatness, so that blank pictures match each other.
    spectrum[0] = _SIDE**2
    pattern = np.round(spectrum * 127 / np.abs(spectrum).max())
    shape = np.clip(32 * np.log2(image.width / image.height), -127, 127)
    return np.array([*pattern, *(small.mean(axis=(0, 1)) - 128), shape]).round().astype(np.int8).tobytes()


def patterns_of(signatures: Sequence[bytes], frequencies: int = _FREQUENCIES) -> np.ndarray:
    """Their lowest frequencies as unit rows, whose products are correlations. A blank picture's is 0."""
    spectra = np.array([np.frombuffer(each, np.int8, _PATTERN_BYTES) for each in signatures], np.float32)
    return _unit_patterns(spectra.reshape(-1, _FREQUENCIES, _FREQUENCIES)[:, :frequencies, :frequencies])


def reframed_patterns(image: Image.Image, margins: Sequence[float], frequencies: int) -> np.ndarray:
    """The patterns that a grey picture would have with each edge moved inwards by each of the margins."""
    small = np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR), np.float32)
    centres, cosines = (np.arange(_SIDE) + 0.5) / _SIDE, []
    for start, end in product(margins, repeat=2):
        places = np.clip((start + centres * (1 - start - end)) * _SIDE - 0.5, 0, _SIDE - 1)
        cosines.append(_COSINES[:frequencies] @ np.maximum(0, 1 - np.abs(places[:, None] - np.arange(_SIDE))))
    stacked = np.vstack(cosines)
    spectra = (stacked @ small @ stacked.T).reshape(len(cosines), frequencies, -1, frequencies).swapaxes(1, 2)
    return _unit_patterns(spectra * _WEIGHTS[:frequencies, :frequencies])


def _unit_patterns(spectra: np.ndarray) -> np.ndarray:
    rows = spectra.reshape(-1, spectra.shape[-1] ** 2)[:, 1:].astype(np.float32)
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-3)


def near_duplicate_groups(signatures: Sequence[bytes]) -> list[int]:
    """For each image, the position of the first image of its group. An empty signature stands alone.

    Each image is like that first one itself, so a series of small steps doesn't chain unlike pictures.
    """
    labels = list(range(len(signatures)))
    known = [index for index in labels if len(signatures[index]) == SIGNATURE_BYTES]
    table = np.frombuffer(b"".join(signatures[index] for index in known), np.int8).reshape(
        -1, SIGNATURE_BYTES
    )
    patterns = table[:, :_PATTERN_BYTES].astype(np.float32)
    patterns /= np.linalg.norm(patterns, axis=1, keepdims=True) + 1e-6
    traits = table[:, _PATTERN_BYTES:].astype(np.int16)
    tolerance = [*[_MOST_COLOUR_CHANGE] * 3, _MOST_SHAPE_CHANGE]

    leads = np.ones(len(known), dtype=bool)
    for start in range(0, len(known), _ROWS_AT_ONCE):
        stop = start + _ROWS_AT_ONCE
        alike = patterns[start:stop] @ patterns[:stop].T >= _LEAST_CORRELATION
        for row in start + np.flatnonzero(alike.argmax(axis=1) < np.arange(start, start + len(alike))):
            earlier = np.flatnonzero(alike[row - start, :row] & leads[:row])
            earlier = earlier[(np.abs(traits[earlier] - traits[row]) <= tolerance).all(axis=1)]
            if len(earlier):
                labels[known[row]] = known[earlier[0]]
                leads[row] = False
    return labels


def find_original(copy: Path, candidates: Sequence[Path]) -> int | None:
    """The position of the candidate that was re-saved, resized or cropped to make `copy`.

    None if there is none, or if several fit about equally.
    """
    wanted = _load_grey(copy)
    if wanted is None:
        return None
    search = CropSearch(wanted)
    finalists: list[tuple[Window, int, Image.Image]] = []
    for index, path in enumerate(candidates):
        image = _load_grey(path)
        if image is not None and (window := search.locate(image)).match > _LEAST_ROUGH_MATCH:
            finalists.append((window, index, image))
            finalists = sorted(finalists, key=lambda finalist: -finalist[0].match)[:_FINALISTS]
    mismatches = sorted((1 - search.refine(image, window), index) for window, index, image in finalists)
    if not mismatches or mismatches[0][0] > 1 - _LEAST_MATCH:
        return None
    if len(mismatches) > 1 and mismatches[1][0] <= _CLEAR_LEAD * mismatches[0][0]:
        return None
    return mismatches[0][1]


def _load_grey(path: Path) -> Image.Image | None:
    try:
        return load_image(path, _SEARCH_SIDE).convert("F")
    except UnreadableImage:
        return None
