"""Find where in a picture a crop of unknown size was taken. Pictures here are grey, in mode F."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

_COARSE_SIDE = 48
_SMALLEST_SCALE = 0.3  # of the largest window with the copy's shape
_SCALE_STEP = 1.06
_COMPARED_SIDE = 64
_LEAST_DETAIL = 0.25  # in grey levels; a blank picture could have come from anywhere


@dataclass(frozen=True, slots=True)
class Window:
    """A part of a candidate, in its pixels, with the shape of the copy."""

    match: float
    left: float
    top: float
    width: float


def _detail(
    image: Image.Image, size: tuple[int, int], box: tuple[float, float, float, float] | None = None
) -> np.ndarray:
    """Each pixel less its neighbours' mean, two smaller each way. Broad tones match too easily by chance."""
    grey = np.asarray(image.resize(size, Image.Resampling.BILINEAR, box))
    return grey[1:-1, 1:-1] - (grey[:-2, 1:-1] + grey[2:, 1:-1] + grey[1:-1, :-2] + grey[1:-1, 2:]) / 4


def _fitted(image: Image.Image, side: int) -> tuple[int, int]:
    scale = side / max(image.size)
    return max(4, round(image.width * scale)), max(4, round(image.height * scale))


class CropSearch:
    def __init__(self, wanted: Image.Image) -> None:
        self._wanted = wanted
        self._shape = wanted.height / wanted.width
        self._size = _fitted(wanted, _COMPARED_SIDE)
        self._detail = _detail(wanted, self._size)
        self._spectra: dict[tuple[int, int], tuple[np.ndarray, np.ndarray]] = {}

    def locate(self, image: Image.Image) -> Window:
        """The best window, roughly, by normalised cross-correlation at every position and scale."""
        columns, rows = _fitted(image, _COARSE_SIDE)
        if (columns, rows) not in self._spectra:
            self._spectra[columns, rows] = self._templates(columns, rows)
        sizes, spectra = self._spectra[columns, rows]
        field = _detail(image, (columns, rows))
        products = np.fft.irfft2(np.fft.rfft2(field) * spectra, field.shape)
        sums = np.pad(np.square(field, dtype=float).cumsum(0).cumsum(1), ((1, 0), (1, 0)))
        best = Window(-1, 0, 0, 0)
        for (width, height), product in zip(sizes - 2, products, strict=True):
            energy = (
                sums[height:, width:]
                - sums[:-height, width:]
                - sums[height:, :-width]
                + sums[:-height, :-width]
            )
            match = product[: len(energy), : energy.shape[1]] / np.sqrt(
                energy + width * height * _LEAST_DETAIL**2
            )
            top, left = divmod(int(match.argmax()), match.shape[1])
            # A small window has more chances to match by luck.
            score = match[top, left] - 1.5 / np.sqrt(width * height)
            if score > best.match:
                across, down = image.width / columns, image.height / rows
                best = Window(score, left * across, top * down, (width + 2) * across)
        return best

    def _templates(self, columns: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
        widths = min(columns, rows / self._shape) / _SCALE_STEP ** np.arange(
            1 - np.log(_SMALLEST_SCALE) / np.log(_SCALE_STEP)
        )
        sizes = np.unique(np.maximum(4, np.round(np.outer(widths, [1, self._shape]))).astype(int), axis=0)
        templates = [_detail(self._wanted, (width, height)) for width, height in sizes]
        spectra = [np.fft.rfft2(t / (np.linalg.norm(t) + 1e-6), (rows - 2, columns - 2)) for t in templates]
        return sizes, np.conj(spectra)

    def refine(self, image: Image.Image, window: Window) -> float:
        """The correlation of fine detail, after nudging the window to where that is highest."""
        moves = np.array(
            [[1, 0, 0], [0, 1, 0], [-0.5, -0.5 * self._shape, 1], [0, 0, 1], [-1, -self._shape, 1]]
        )
        place = np.array([window.left, window.top, window.width])
        best = self._match(image, place)
        step = max(image.size) / _COARSE_SIDE / 2
        while step > 0.05:
            trials = place + step * np.vstack([moves, -moves])
            matches = [self._match(image, trial) for trial in trials]
            if max(matches) > best + 1e-4:
                best, place = max(matches), trials[np.argmax(matches)]
            else:
                step /= 2
        return best

    def _match(self, image: Image.Image, place: np.ndarray) -> float:
        left, top, width = place
        box = (
            max(0, left),
            max(0, top),
            min(image.width, left + width),
            min(image.height, top + width * self._shape),
        )
        if box[0] >= box[2] or box[1] >= box[3]:
            return -1
        found = _detail(image, self._size, box)
        floor = found.size * _LEAST_DETAIL**2 / 16
        return float(
            np.vdot(found, self._detail)
            / np.sqrt((np.vdot(found, found) + floor) * (np.vdot(self._detail, self._detail) + floor))
        )
