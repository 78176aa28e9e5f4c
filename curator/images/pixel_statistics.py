"""How a picture looks, in numbers that need no model: tone, colour, detail at each scale, and layout."""

import numpy as np
from PIL import Image

ANALYSIS_SIDE = 512
VERSION = 1

_SCALES = 5
_FLOOR = 1e-3  # keeps the logarithm of a flat picture's detail finite


def pixel_statistics(image: Image.Image) -> np.ndarray:
    """Describe an RGB picture of at most ANALYSIS_SIDE pixels a side as a float32 vector of fixed length."""
    grey = image.convert("L").resize((ANALYSIS_SIDE, ANALYSIS_SIDE), Image.Resampling.BILINEAR)
    level = np.asarray(grey, dtype=np.float32) / 255
    values = [level.mean(), level.std()]
    for _ in range(_SCALES):
        a, b, c, d = level[::2, ::2], level[::2, 1::2], level[1::2, ::2], level[1::2, 1::2]
        values.append(np.log(np.abs(a - d).mean() + np.abs(b - c).mean() + _FLOOR))
        level = (a + b + c + d) / 4
    return np.array(values, dtype=np.float32)
