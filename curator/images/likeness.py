"""Which images are the same picture, or nearly."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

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
