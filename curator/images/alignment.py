"""Laying one picture over another, to see whether they have the same detail in the same places."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from curator.book.candidate import WHOLE, Crop

_SEARCH_SIDE = 40
_SCALES = 1.05 ** np.arange(-10, 11)  # of the later picture's frame, against the earlier one's
_LEAST_OF_LARGER, _LEAST_OF_SMALLER = 0.38, 0.75  # the share of each frame that the two have in common
_NOISE = 0.6  # in grey levels: fainter detail is the encoder's
_LEAST_CORRELATION = 0.75  # of a patch that is alike
_MOST_SMOOTHNESS = 0.65
# The share of patches that are alike.
_LEAST_AGREEMENT, _LEAST_IF_WARY, _CERTAIN, _SLIGHTLY_BETTER = 0.45, 0.7, 0.9, 0.05
_BORDER, _LEAST_IN_THE_MIDDLE = 0.18, 0.2
_LEAST_ROUGH_FIT = 0.4  # at the size of the search
_LEAST_DETAIL = 0.035
_A_LITTLE_LEFT_OUT = 0.62  # with less than this in common, more of it must agree
_SNAP = 0.006  # a frame that is this near to the whole is the whole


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
    overlay = _Overlay(earlier, later, level)
    as_it_lies = overlay.agreement(WHOLE)
    rough = WHOLE if as_it_lies >= _CERTAIN else _best_frame(earlier, later)
    agreement, frame = overlay.refined(rough) if rough else (0, WHOLE)
    if as_it_lies >= max(agreement - _SLIGHTLY_BETTER, _LEAST_IF_WARY if wary else _LEAST_AGREEMENT):
        return frame if as_it_lies >= _CERTAIN else WHOLE
    return frame if agreement >= max(level.least_agreement, _LEAST_IF_WARY if wary else 0) else None


@lru_cache(maxsize=256)
def _gaussian(length: int, sigma: float) -> np.ndarray:
    steps = np.arange(length, dtype=np.float32)
    weights = np.exp(np.maximum(-30, -0.5 * np.square((steps[:, None] - steps) / sigma)))
    return weights / weights.sum(axis=1, keepdims=True)


def _blurred(values: np.ndarray, sigma: float) -> np.ndarray:
    return _gaussian(len(values), sigma) @ values @ _gaussian(values.shape[1], sigma).T


def _detail(
    image: Image.Image, width: float, height: float, sigmas: tuple[float, float] = (0.6, 1.5)
) -> np.ndarray:
    """Edges at even contrast, so that neither a change of tone nor one bold stroke counts for much."""
    grey = np.asarray(image.resize((max(2, round(width)), max(2, round(height))), Image.Resampling.BILINEAR))
    edges = _blurred(grey, sigmas[0]) - _blurred(grey, sigmas[1])
    return edges / np.sqrt(_blurred(edges**2, 3) + _NOISE**2)


def _size(image: Image.Image, side: int) -> np.ndarray:
    return np.array(image.size) * side / max(image.size)


def _smoothness(image: Image.Image, side: int) -> float:
    """How well its edges correlate with themselves, two pixels along."""
    width, height = _size(image, side)
    edges = _detail(image, width, height, (1, 2))[3:-3, 3:-3]
    products = np.vdot(edges[2:], edges[:-2]) + np.vdot(edges[:, 2:], edges[:, :-2])
    return float(products / (np.vdot(edges[2:], edges[2:]) + np.vdot(edges[:, 2:], edges[:, 2:]) + 1e-6))


def _least_overlap(one: np.ndarray, other: np.ndarray) -> float:
    return max(_LEAST_OF_LARGER * max(one.size, other.size), _LEAST_OF_SMALLER * min(one.size, other.size))


def _best_frame(earlier: Image.Image, later: Image.Image) -> Crop | None:
    """By cross-correlation at every scale and shift. None if even the best is poor."""
    field = _detail(earlier, *_size(earlier, _SEARCH_SIDE))
    rows, columns = field.shape
    size = np.array(later.size) * np.sqrt(field.size / (later.width * later.height))
    padded = rows + int(size[1] * _SCALES[-1]) + 2, columns + int(size[0] * _SCALES[-1]) + 2
    spectrum, best, frame = np.fft.rfft2(field, padded), 0.0, WHOLE
    tops, lefts = (
        (np.arange(length) - inside) % length + inside - length
        for length, inside in zip(padded, field.shape, strict=True)
    )
    for scale in _SCALES:
        window = _detail(later, *size * scale)
        height, width = window.shape
        products = np.fft.irfft2(spectrum * np.fft.rfft2(window, padded).conj(), padded)
        overlap = np.outer(
            np.maximum(0, np.minimum(tops + height, rows) - np.maximum(tops, 0)),
            np.maximum(0, np.minimum(lefts + width, columns) - np.maximum(lefts, 0)),
        )
        enough = overlap >= _least_overlap(field, window)
        scores = enough * products / np.maximum(overlap, 1) ** 0.75  # a small overlap fits by luck more often
        if scores.max() > best:
            row, column = np.unravel_index(scores.argmax(), padded)
            best, top, left = scores.max(), tops[row], lefts[column]
            frame = left / columns, top / rows, (left + width) / columns, (top + height) / rows
    return frame if _Overlay(earlier, later, _LEVELS[-1]).fit(frame) >= _LEAST_ROUGH_FIT else None


def _sampling(length: int, start: float, stop: float, source: int) -> np.ndarray:
    """The matrix that spreads `source` values from `start` to `stop`, in fractions of `length` values."""
    places = ((np.arange(length) + 0.5) / length - start) / (stop - start) * source - 0.5
    return np.maximum(0, 1 - np.abs(places[:, None] - np.arange(source))).astype(np.float32)


class _Overlay:
    def __init__(self, earlier: Image.Image, later: Image.Image, level: _Level) -> None:
        self._field, self._later, self._patch = (
            _detail(earlier, *_size(earlier, level.side)),
            later,
            level.patch,
        )

    def _window(self, edges: np.ndarray) -> np.ndarray:
        width, height = (edges[2:] - edges[:2]) * self._field.shape[::-1]
        return _detail(self._later, width, height)

    def fit(self, frame: Crop) -> float:
        return self._fit(self._window(edges := np.array(frame)), edges)

    def agreement(self, frame: Crop) -> float:
        return self._agreement(self._window(edges := np.array(frame)), edges)

    def refined(self, frame: Crop) -> tuple[float, Crop]:
        """The agreement and the frame, after nudging each edge to where the detail fits best."""
        (rows, columns), edges = self._field.shape, np.array(frame)
        window = self._window(edges)
        moves = np.vstack([np.eye(4), [[1, 0, 1, 0], [0, 1, 0, 1]]]) / (columns, rows, columns, rows)
        best, step, moves = self._fit(window, edges), 1.0, np.vstack([moves, -moves])
        for _ in range(30):
            fits = [self._fit(window, trial) for trial in edges + step * moves]
            if max(fits) > best:
                best, edges = max(fits), edges + step * moves[np.argmax(fits)]
            elif (step := step / 2) < 0.2:
                break
        if np.abs(edges - WHOLE).max() < _SNAP:
            edges = np.array(WHOLE)
        return self._agreement(window, edges), tuple(edges.tolist())

    def _laid_over(self, window: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The part that both pictures have, from each."""
        down = _sampling(len(self._field), edges[1], edges[3], len(window))
        across = _sampling(self._field.shape[1], edges[0], edges[2], window.shape[1])
        rows, columns = down.sum(axis=1) > 0.5, across.sum(axis=1) > 0.5
        return self._field[rows][:, columns], down[rows] @ window @ across[columns].T

    def _fit(self, window: np.ndarray, edges: np.ndarray) -> float:
        one, other = self._laid_over(window, edges)
        return float(np.vdot(one, other) / np.sqrt(np.vdot(one, one) * np.vdot(other, other) + 1))

    def _agreement(self, window: np.ndarray, edges: np.ndarray) -> float:
        """The share of the detailed patches that are alike."""
        (one, other), side = self._laid_over(window, edges), self._patch
        if min(one.shape) < side or one.size < _least_overlap(self._field, window):
            return 0

        def by_patch(values: np.ndarray) -> np.ndarray:
            patches = np.lib.stride_tricks.sliding_window_view(values, (side, side))
            return patches[:: side // 2, :: side // 2].mean(axis=(2, 3))

        def telling(values: np.ndarray) -> np.ndarray:
            """Blank paper says nothing, and a straight line is like any other."""
            down, across = np.gradient(values)
            vertical, horizontal, both = by_patch(down**2), by_patch(across**2), by_patch(down * across)
            roundness = 4 * (vertical * horizontal - both**2) / ((vertical + horizontal) ** 2 + 1e-9)
            return np.minimum(by_patch(values**2), 0.5) * np.maximum(roundness, 0.05)

        alike = by_patch(one * other) > _LEAST_CORRELATION * np.sqrt(by_patch(one**2) * by_patch(other**2))
        weights = np.maximum(telling(one), telling(other))
        middle = tuple(slice(round(_BORDER * count), count - round(_BORDER * count)) for count in alike.shape)
        if (alike * weights)[middle].sum() < _LEAST_IN_THE_MIDDLE * (weights[middle].sum() - 1):
            return 0  # all of a book's pictures may have the same border
        if weights.mean() < _LEAST_DETAIL and (edges != WHOLE).any():
            return 0  # one plain shape is like another, once it may be moved and enlarged
        beyond_a_little = max(0, _A_LITTLE_LEFT_OUT - one.size / max(self._field.size, window.size))
        return float((alike * weights).sum() / (weights.sum() + 0.3)) - beyond_a_little
