"""A picture built from back to front, with one light and air between the layers.

Places are fractions of the width and height from the top left; sizes are fractions of the shorter side.
"""

import numpy as np
from palettes import Palette, ramp
from pen import OVERSAMPLING, Pen
from PIL import Image
from scipy import ndimage


def smoothstep(low: float, high: float, value: np.ndarray) -> np.ndarray:
    t = np.clip((value - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def resized(field: np.ndarray, size: tuple[int, int], box: tuple | None = None) -> np.ndarray:
    return np.asarray(Image.fromarray(field.astype(np.float32)).resize(size, Image.Resampling.BICUBIC, box))


def blurred(field: np.ndarray, radius: float) -> np.ndarray:
    step = max(1, int(radius / 3))
    height, width = field.shape
    small = ndimage.gaussian_filter(resized(field, (width // step, height // step)), radius / step)
    return resized(small, (width, height))


class Canvas:
    def __init__(self, size: tuple[int, int], palette: Palette, seed: int) -> None:
        self.size = self.width, self.height = size
        self.unit = min(size)
        self.palette = palette
        self.random = np.random.default_rng(seed)
        self.x = np.linspace(0, 1, self.width, dtype=np.float32)[None, :]
        self.y = np.linspace(0, 1, self.height, dtype=np.float32)[:, None]
        self.rgb = np.zeros((self.height, self.width, 3), np.float32)
        self.open_sky = np.ones((self.height, self.width), np.float32)
        self.sun = (0.5, 0.4)
        self.ripples = np.zeros_like(self.open_sky)
        self._brushwork = self.noise(14, 40, roughness=0.8, octaves=4)

    def between(self, low: float, high: float) -> float:
        return self.random.uniform(low, high)

    def across(self, length: float) -> float:
        """A size as a fraction of the width."""
        return length * self.unit / self.width

    def down(self, length: float) -> float:
        return length * self.unit / self.height

    def distance(self, x: float, y: float) -> np.ndarray:
        return np.hypot((self.x - x) * self.width, (self.y - y) * self.height) / self.unit

    def noise(self, columns: float, rows: float, roughness: float = 0.55, octaves: int = 6) -> np.ndarray:
        """Fractal noise with a standard deviation of 1."""
        total = np.zeros_like(self.open_sky)
        for octave in range(octaves):
            cells = [
                int(count * 2**octave / part(1)) + 2
                for count, part in ((rows, self.down), (columns, self.across))
            ]
            total += resized(self.random.standard_normal(cells), self.size) * roughness**octave
        return (total - total.mean()) / total.std()

    def skyline(self, peaks: float, roughness: float = 0.5, sharp: bool = False) -> np.ndarray:
        """Heights from 0 to 1, one for each column."""
        total = np.zeros_like(self.x)
        for octave in range(7):
            count = int(peaks * 2**octave / self.across(1)) + 3
            wave = resized(self.random.uniform(-1, 1, (1, count)), (self.width, 1))
            total += (-np.abs(wave) if sharp else wave) * roughness**octave
        return (total - total.min()) / np.ptp(total)

    def below(self, line: np.ndarray | float) -> np.ndarray:
        return np.broadcast_to(np.clip((self.y - line) * self.height + 0.5, 0, 1), self.open_sky.shape)

    def warped(self, field: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The field, read at other places."""
        places = np.broadcast_arrays(y * (self.height - 1), x * (self.width - 1))
        return ndimage.map_coordinates(field, places, order=1, mode="mirror")

    def cover(self, colour: np.ndarray, amount: np.ndarray) -> None:
        self.rgb += (colour - self.rgb) * amount[..., None]

    def shine(self, colour: np.ndarray, amount: np.ndarray) -> None:
        self.rgb += (1 - self.rgb) * (1 - np.exp(-colour * amount[..., None]))

    def layer(self, mask: np.ndarray, depth: np.ndarray | float, rim: float = 0.5) -> None:
        """Lay down solid ground, from depth 0 (near) to 1 (horizon), with its edge lit."""
        glare = np.exp(-self.distance(*self.sun) * 2.6)
        tone = depth + (0.1 + depth) * (0.22 * glare - 0.05) + 0.009 * self._brushwork
        self.cover(ramp(self.palette.land, tone), mask)
        self.shine(self.palette.sky[-1], self.lit_edge(mask, 1.6) * rim * (0.25 + 1.5 * glare))
        self.open_sky *= 1 - mask

    def lit_edge(self, mask: np.ndarray, pixels: float) -> np.ndarray:
        reach = pixels / self.unit / (self.distance(*self.sun) + 0.02)
        toward = self.warped(
            mask, self.x + (self.sun[0] - self.x) * reach, self.y + (self.sun[1] - self.y) * reach
        )
        return np.clip(mask - toward, 0, 1)

    def pen(self) -> Pen:
        """A pen on a blank sheet, to be put in place with `place` and then handed to `paint`."""
        sheet = Image.new("RGB", (self.width * OVERSAMPLING, self.height * OVERSAMPLING))
        return Pen(sheet, np.diag([OVERSAMPLING, -OVERSAMPLING, 1.0]), self.random)

    def place(self, pen: Pen, x: float, y: float, size: float, facing: int = 1, turn: float = 0) -> Pen:
        """A pen with its origin here and y upward, for which 100 is `size` long."""
        return pen.at(x * self.width, -y * self.height, size * self.unit / 100, facing, turn)

    def paint(
        self, pen: Pen, depth: np.ndarray | float, rim: float = 0.6, waterline: float | None = None
    ) -> None:
        inks = np.moveaxis(np.asarray(pen.sheet.reduce(OVERSAMPLING), np.float32) / 255, 2, 0)
        if waterline is not None:
            water = self.below(waterline)
            inks = inks * (1 - water)
            fading = water * 0.8 * np.exp(-np.abs(self.y - waterline) * 2.5)
            inks = np.array([ink + self.mirrored(ink, waterline) * fading for ink in inks])
        body, cloth, fire = inks
        self.layer(np.clip(body + cloth, 0, 1), depth, rim)
        if cloth.any():
            folds = 0.6 + 0.14 * self.noise(9, 5, octaves=2) + 0.5 * self.lit_edge(blurred(cloth, 3), 9)
            self.cover(
                self.palette.cloth * folds[..., None], cloth * np.clip(1 - 1.1 * np.asarray(depth), 0, 1)
            )
        if fire.any():
            self.burn(fire, self.palette.fire)

    def mirrored(self, field: np.ndarray, waterline: float) -> np.ndarray:
        return self.warped(
            field, self.x + self.ripples * 0.008, np.maximum(2 * waterline - self.y + self.ripples * 0.008, 0)
        )

    def burn(self, mask: np.ndarray, colour: np.ndarray) -> None:
        """Something that gives its own light."""
        halo = 1.6 * blurred(mask, 4) + 2.2 * blurred(mask, 16)
        self.shine(colour, halo + 3 * blurred(mask, 55))
        # Light added to a pale sky would not show, so the halo tints it too.
        self.cover(colour**2, np.clip(halo * 0.55, 0, 0.8))
        self.cover(colour, mask)
        self.shine(np.ones(3), 1.6 * blurred(mask, 1.5) ** 3)

    def finish(self, rays: float) -> Image.Image:
        """Add shafts of light, a vignette and grain."""
        source = self.open_sky * np.exp(-self.distance(*self.sun) * 3.2) * self.rgb.mean(axis=2)
        x, y = self.sun[0] * self.width, self.sun[1] * self.height
        for shrink in (0.68, 0.825, 0.908, 0.953, 0.976, 0.988, 0.994):
            box = (
                x * (1 - shrink),
                y * (1 - shrink),
                x + (self.width - x) * shrink,
                y + (self.height - y) * shrink,
            )
            source = (source + resized(source, self.size, box)) / 2
        self.shine(self.palette.sky[-1], np.clip(source, 0, 1) * rays)
        self.rgb *= (1 - 0.5 * ((self.x - 0.5) ** 2 + (self.y - 0.45) ** 2))[..., None]
        self.rgb += self.random.normal(0, 0.007, (self.height, self.width, 1))
        return Image.fromarray((self.rgb.clip(0, 1) * 255).round().astype(np.uint8))
