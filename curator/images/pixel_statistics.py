"""How a picture looks, in numbers that need no model: texture at each scale, tone, colour and layout.

Texture has the most numbers, because it is what best tells a crisp, worked picture from a smeared one.
"""

import numpy as np
from PIL import Image

ANALYSIS_SIDE = 512
VERSION = 3  # raise it with any change here: stored statistics are then measured again
# The statistics that people have words for, by position: what more of one is called, and what less.
NAMED = {
    1: ("fine detail", "smooth shapes"),
    20: ("bright tones", "dark tones"),
    21: ("strong contrast", "soft contrast"),
    26: ("warm colours", "cool colours"),
    27: ("vivid colours", "muted colours"),
}

_SHORTEST_SIDE = 64  # enough for the coarsest scale
_LAYOUT_CELLS = 32
_FLOOR = 0.03  # of a grey level; keeps the logarithms and ratios of a flat picture finite
_GRAIN = 1.0  # detail fainter than one grey level cannot be seen


def pixel_statistics(image: Image.Image) -> np.ndarray:
    """Describe an RGB picture as a float32 vector of fixed length."""
    # Every picture is judged at one size, as the grid shows it: a small one is a soft one.
    width, height = (
        max(round(side * ANALYSIS_SIDE / max(image.size)), _SHORTEST_SIDE) for side in image.size
    )
    if image.size != (width, height):
        image = image.resize((width, height), Image.Resampling.BICUBIC)
    grey = _halvings(image.convert("L"), 4)
    detail = [_detail(level) for level in grey]
    red, green, blue = (_halvings(band, 3) for band in image.reduce(4).split())
    warm = [r - b for r, b in zip(red, blue, strict=True)]
    leafy = [g - (r + b) / 2 for r, g, b in zip(red, green, blue, strict=True)]
    values = [
        *_texture(grey, detail),
        *(slope for colour in (warm, leafy) for slope in _slopes([_detail(level) for level in colour])),
        *_tone(grey[2]),
        *_colour(red[1], green[1], blue[1]),
        *_layout(grey[3], detail[2]),
    ]
    return np.array(values, np.float32)


def _halvings(band: Image.Image, count: int) -> list[np.ndarray]:
    """The band at full size, half size and so on."""
    levels = [np.asarray(band, np.float32)]
    while len(levels) < count:
        a, b, c, d = _corners(levels[-1])
        levels.append((a + b + c + d) / 4)
    return levels


def _corners(level: np.ndarray) -> list[np.ndarray]:
    """The top left, top right, bottom left and bottom right of each 2 by 2 block."""
    height, width = (side - side % 2 for side in level.shape)
    return [level[row:height:2, column:width:2] for row in (0, 1) for column in (0, 1)]


def _local_mean(level: np.ndarray) -> np.ndarray:
    """The mean of each 3 by 3 patch, which leaves out the border."""
    # In place: at this size, allocating an array costs more than adding to it.
    rows = level[:-2] + level[1:-1]
    rows += level[2:]
    patches = rows[:, :-2] + rows[:, 1:-1]
    patches += rows[:, 2:]
    patches /= 9
    return patches


def _detail(level: np.ndarray) -> np.ndarray:
    """How far each pixel stands out from its neighbours."""
    patches = _local_mean(level)
    patches -= level[1:-1, 1:-1]
    return np.abs(patches, out=patches)


def _log_mean(values: np.ndarray) -> float:
    return float(np.log(values.mean() + _FLOOR))


def _slopes(detail: list[np.ndarray]) -> np.ndarray:
    """How much more detail each scale has than the next coarser: the slope of the spectrum."""
    return -np.diff([_log_mean(level) for level in detail])


def _texture(grey: list[np.ndarray], detail: list[np.ndarray]) -> list[float]:
    values = [_log_mean(detail[0]), _log_mean(detail[1]), _log_mean(detail[3]), *_slopes(detail)]
    for strength in detail[0][::4], detail[1][::2], detail[2]:
        # Whether detail sits in a few edges or fills the picture, and how much of the picture shows any.
        values.append(np.log(np.sqrt(np.square(strength).mean()) + _FLOOR) - _log_mean(strength))
        values.append((strength / (strength + _GRAIN)).mean())
    return [*values, *_grain(grey[0]), *_grain(grey[1])]


def _grain(level: np.ndarray) -> tuple[float, float]:
    """The share of diagonal detail, and how far neighbouring edges run the same way: noise or clean lines."""
    a, b, c, d = _corners(level)
    falling, rising = a - d, c - b
    across, down = falling + rising, falling - rising
    diagonal = _log_mean(np.abs(a + d - b - c)) - _log_mean(np.abs(across) + np.abs(down))
    # The structure tensor's two eigenvalues, as their difference over their sum.
    across_squared, down_squared = across**2, down**2
    aligned = np.sqrt(_local_mean(across_squared - down_squared) ** 2 + 4 * _local_mean(across * down) ** 2)
    return diagonal, float(aligned.mean() / (across_squared.mean() + down_squared.mean() + _FLOOR))


def _tone(grey: np.ndarray) -> list[float]:
    """Brightness, contrast, how many tones are used, and how much is lost in black and in white."""
    shares = np.bincount(grey.astype(np.uint8).ravel() // 4, minlength=64) / grey.size
    return [grey.mean(), grey.std(), _entropy(shares), np.sqrt(shares[:2].sum()), np.sqrt(shares[-2:].sum())]


def _colour(red: np.ndarray, green: np.ndarray, blue: np.ndarray) -> list[float]:
    """The cast on two opponent axes, how vivid and how unevenly so, and how many hues are used."""
    red_green, yellow_blue = red - green, (red + green) / 2 - blue
    chroma = np.hypot(red_green, yellow_blue)
    hues = (np.arctan2(yellow_blue, red_green) * (6 / np.pi) + 12.5).astype(np.intp) % 12
    # A nearly grey picture's hues are noise: the floor spreads them evenly.
    amounts = np.bincount(hues.ravel(), chroma.ravel(), 12) + _FLOOR * chroma.size
    return [
        red_green.mean(),
        yellow_blue.mean(),
        chroma.mean(),
        chroma.std(),
        _entropy(amounts / amounts.sum()),
    ]


def _entropy(shares: np.ndarray) -> float:
    return float(-shares @ np.log(shares, out=np.zeros_like(shares), where=shares > 0))


def _layout(grey: np.ndarray, detail: np.ndarray) -> list[float]:
    """Whether light and detail are central and mirror from left to right, and whether light is above."""
    light, busy = (
        np.asarray(Image.fromarray(values).resize((_LAYOUT_CELLS, _LAYOUT_CELLS), Image.Resampling.BILINEAR))
        for values in (grey, detail)
    )
    busy = np.log(busy + _GRAIN)
    rows, columns = np.indices(light.shape) - (_LAYOUT_CELLS - 1) / 2
    inward = -np.hypot(rows, columns)
    return [
        *(_correlation(cells, pattern) for cells in (light, busy) for pattern in (inward, cells[:, ::-1])),
        _correlation(light, -rows),
    ]


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float((first * second).mean() / np.sqrt(first.var() * second.var() + _FLOOR**4))
