import numpy as np
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def picture():
    """Makes pictures in one style, with detail at every scale; each seed gives a different one."""

    def paint(seed, size=(384, 256)):
        random = np.random.default_rng(seed)
        total = np.linspace(70, 180, size[1])[:, None, None] + np.zeros((1, size[0], 3))
        for cells in (4, 12, 36, 96):
            noise = Image.fromarray(random.integers(0, 256, (cells, cells, 3), dtype=np.uint8))
            total += (np.asarray(noise.resize(size, Image.Resampling.BICUBIC)) - 128.0) * 0.25
        return Image.fromarray(total.clip(0, 255).astype(np.uint8))

    return paint
