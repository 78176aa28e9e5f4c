"""Whether one picture is a version of another, and where it lies within that one."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from curator.book.candidate import WHOLE, Crop
from curator.images.overlay import Overlay, detail, fitted_size, least_overlap

_SEARCH_SIDE = 40
_SCALES = 1.05 ** np.arange(-10, 11)  # of the later picture's frame, against the earlier one's
_LEAST_ROUGH_FIT = 0.4  # a correlation, at the size of the search
_MOST_SMOOTHNESS = 0.65
# Shares of the patches that are alike.
_LEAST_AGREEMENT, _LEAST_IF_WARY, _CERTAIN, _SLIGHTLY_BETTER = 0.45, 0.7, 0.9, 0.05


class _Level(NamedTuple):
    side: int
    patch: int
    least_agreement: float


# A soft picture is compared at a size at which it has detail. With fewer patches, a search is luckier.
_LEVELS = _Level(96, 8, _LEAST_AGREEMENT), _Level(64, 10, 0.55), _Level(40, 12, 0.6)


def find_frame(earlier: Image.Image, later: Image.Image, *, wary: bool = False) -> Crop | None:
    """The later picture's edges in fractions of the earlier one, or None if it is another picture.

    Edges outside 0 to 1 mean that it was extended. `wary` asks for more of the two to be alike.
    """
    earlier, later = earlier.convert("F"), later.convert("F")
    level = next(
        (each for each in _LEVELS if _smoothness(earlier, each.side) < _MOST_SMOOTHNESS), _LEVELS[-1]
    )
    overlay = Overlay(earlier, later, level.side, level.patch)
    as_it_lies = overlay.agreement(WHOLE)
    rough = WHOLE if as_it_lies >= _CERTAIN else _best_frame(earlier, later)
    agreement, frame = overlay.refined(rough) if rough else (0, WHOLE)
    if as_it_lies >= max(agreement - _SLIGHTLY_BETTER, _LEAST_IF_WARY if wary else _LEAST_AGREEMENT):
        return frame if as_it_lies >= _CERTAIN else WHOLE
    return frame if agreement >= max(level.least_agreement, _LEAST_IF_WARY if wary else 0) else None


def _smoothness(image: Image.Image, side: int) -> float:
    """How well its edges correlate with themselves, two pixels along."""
    width, height = fitted_size(image, side)
    edges = detail(image, width, height, (1, 2))[3:-3, 3:-3]
    products = np.vdot(edges[2:], edges[:-2]) + np.vdot(edges[:, 2:], edges[:, :-2])
    return float(products / (np.vdot(edges[2:], edges[2:]) + np.vdot(edges[:, 2:], edges[:, 2:]) + 1e-6))


def _best_frame(earlier: Image.Image, later: Image.Image) -> Crop | None:
    """By cross-correlation at every scale and shift. None if even the best is poor."""
    field = detail(earlier, *fitted_size(earlier, _SEARCH_SIDE))
    rows, columns = field.shape
    size = np.array(later.size) * np.sqrt(field.size / (later.width * later.height))
    padded = rows + int(size[1] * _SCALES[-1]) + 2, columns + int(size[0] * _SCALES[-1]) + 2
    spectrum, best, frame = np.fft.rfft2(field, padded), 0.0, WHOLE
    tops, lefts = (
        (np.arange(length) - inside) % length + inside - length
        for length, inside in zip(padded, field.shape, strict=True)
    )
    for scale in _SCALES:
        window = detail(later, *size * scale)
        height, width = window.shape
        products = np.fft.irfft2(spectrum * np.fft.rfft2(window, padded).conj(), padded)
        overlap = np.outer(
            np.maximum(0, np.minimum(tops + height, rows) - np.maximum(tops, 0)),
            np.maximum(0, np.minimum(lefts + width, columns) - np.maximum(lefts, 0)),
        )
        enough = overlap >= least_overlap(field, window)
        scores = enough * products / np.maximum(overlap, 1) ** 0.75  # a small overlap fits by luck more often
        if scores.max() > best:
            row, column = np.unravel_index(scores.argmax(), padded)
            best, top, left = scores.max(), tops[row], lefts[column]
            frame = left / columns, top / rows, (left + width) / columns, (top + height) / rows
    return (
        frame
        if Overlay(earlier, later, _SEARCH_SIDE, _LEVELS[-1].patch).fit(frame) >= _LEAST_ROUGH_FIT
        else None
    )
