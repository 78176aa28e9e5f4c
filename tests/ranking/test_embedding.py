import numpy as np
import pytest

from curator.scoring.embedding import WIDTH, compact_embedding


@pytest.mark.parametrize("width", [64, 960, 4096])
def test_like_images_stay_closer_than_unlike_ones(width):
    first, second = np.random.default_rng(0).standard_normal((2, 16, width))
    original, near, far = map(compact_embedding, (first, first + 0.2 * second, second))
    assert (original.dtype, original.shape) == (np.float32, (WIDTH,))
    assert np.linalg.norm(original - near) < np.linalg.norm(original - far) / 3


def test_a_token_of_great_or_no_length_does_no_harm():
    tokens = np.random.default_rng(0).standard_normal((3, 960))
    loud = (tokens * [[1000], [1], [0]]).astype(np.float16)
    assert compact_embedding(loud) == pytest.approx(compact_embedding(tokens * [[1], [1], [0]]), abs=1e-3)
