"""Laying one grey picture over another, to see whether they have the same detail in the same places.

A frame is the later picture's left, top, right and bottom, in fractions of the earlier one.
"""

from functools import lru_cache

import numpy as np
from PIL import Image

from curator.book.candidate import WHOLE, Crop

_NOISE = 0.6  # in grey levels: fainter detail is the encoder's
_LEAST_CORRELATION = 0.75  # of a patch that is alike
_LEAST_OF_LARGER, _LEAST_OF_SMALLER = 0.38, 0.75  # the share of each picture that the two have in common
_A_LITTLE_LEFT_OUT = 0.62  # with less than this in common, more of it must agree
_BORDER, _LEAST_IN_THE_MIDDLE = 0.18, 0.2  # a share of each side, and the agreement within it
_LEAST_DETAIL = 0.035  # a patch's mean weight; that of a busy picture is about ten times this
_SNAP = 0.006  # a frame that is this near to the whole is the whole


@lru_cache(maxsize=256)
def _gaussian(length: int, sigma: float) -> np.ndarray:
    steps = np.arange(length, dtype=np.float32)
    weights = np.exp(np.maximum(-30, -0.5 * np.square((steps[:, None] - steps) / sigma)))
    return weights / weights.sum(axis=1, keepdims=True)


def _blurred(values: np.ndarray, sigma: float) -> np.ndarray:
    return _gaussian(len(values), sigma) @ values @ _gaussian(values.shape[1], sigma).T


def detail(
    image: Image.Image, width: float, height: float, sigmas: tuple[float, float] = (0.6, 1.5)
) -> np.ndarray:
    """Edges at even contrast, so that neither a change of tone nor one bold stroke counts for much."""
    grey = np.asarray(image.resize((max(2, round(width)), max(2, round(height))), Image.Resampling.BILINEAR))
    edges = _blurred(grey, sigmas[0]) - _blurred(grey, sigmas[1])
    return edges / np.sqrt(_blurred(edges**2, 3) + _NOISE**2)


def fitted_size(image: Image.Image, side: int) -> np.ndarray:
    return np.array(image.size) * side / max(image.size)


def least_overlap(one: np.ndarray, other: np.ndarray) -> float:
    return max(_LEAST_OF_LARGER * max(one.size, other.size), _LEAST_OF_SMALLER * min(one.size, other.size))


def _sampling(length: int, start: float, stop: float, source: int) -> np.ndarray:
    """The matrix that spreads `source` values from `start` to `stop`, in fractions of `length` values."""
    places = ((np.arange(length) + 0.5) / length - start) / (stop - start) * source - 0.5
    return np.maximum(0, 1 - np.abs(places[:, None] - np.arange(source))).astype(np.float32)


class Overlay:
    def __init__(self, earlier: Image.Image, later: Image.Image, side: int, patch: int) -> None:
        """They are compared with the earlier one `side` pixels long, in squares of `patch` pixels."""
        self._field, self._later, self._patch = detail(earlier, *fitted_size(earlier, side)), later, patch

    def _window(self, edges: np.ndarray) -> np.ndarray:
        width, height = (edges[2:] - edges[:2]) * self._field.shape[::-1]
        return detail(self._later, width, height)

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
        if min(one.shape) < side or one.size < least_overlap(self._field, window):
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
