import numpy as np
import pytest
from PIL import Image

from curator.formats.writers.illustration import Illustration

PIXELS = np.arange(4 * 8 * 3, dtype=np.uint8).reshape(4, 8, 3)


@pytest.mark.parametrize(
    ("crop", "expected"),
    [
        ((0.25, 0, 0.75, 0.5), PIXELS[:2, 2:6]),
        ((1, 0, 0, 1), PIXELS[:, ::-1]),
        ((0.5, 0.5, 0.125, 1), PIXELS[2:, 3:0:-1]),
    ],
)
def test_a_crop_runs_from_its_left_to_its_right(tmp_path, crop, expected):
    Image.fromarray(PIXELS).save(tmp_path / "a.png")
    assert np.array_equal(Illustration(1, tmp_path / "a.png", crop=crop).load(None), expected)
