import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageEnhance, ImageFilter

from curator.images.pixel_statistics import ANALYSIS_SIDE, pixel_statistics
from curator.ranking.features import Features
from curator.ranking.taste import TasteOptions, fit_taste
from tests.support.choices import pick

sides = st.sampled_from([1, 2, 3, 65, 301, ANALYSIS_SIDE])
CHANGES = {
    "sharp": lambda image, amount: image.filter(ImageFilter.GaussianBlur(2 - 2 * amount)),
    "dark": lambda image, amount: ImageEnhance.Brightness(image).enhance(1.2 - 0.7 * amount),
    "vivid": lambda image, amount: ImageEnhance.Color(image).enhance(0.2 + amount),
}


def picture(random):
    """Blotches of colour under grain."""
    blotches, grain = (Image.fromarray(random.integers(0, 256, (n, n, 3), np.uint8)) for n in (6, 128))
    return Image.blend(blotches.resize(grain.size), grain, random.uniform(0.1, 0.3))


@given(sides, sides, st.sampled_from(["black", "white", "red", None]))
def test_any_picture_gives_the_same_number_of_finite_values(width, height, colour):
    size = width, height
    image = Image.new("RGB", size, colour) if colour else picture(np.random.default_rng(0)).resize(size)
    values = pixel_statistics(image)
    assert (values.dtype, values.shape) == (np.float32, (35,))
    assert np.isfinite(values).all()


def test_a_mirror_image_looks_the_same():
    image = picture(np.random.default_rng(0))
    mirrored = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    assert pixel_statistics(mirrored) == pytest.approx(pixel_statistics(image), abs=1e-3)


@pytest.mark.parametrize("liking", CHANGES)
def test_eight_picks_teach_a_plain_liking(liking):
    random = np.random.default_rng(0)
    paragraphs = []
    for _ in range(14):
        images = [CHANGES[liking](picture(random), amount) for amount in (1, 0.6, 0.3, 0)]
        pixels = np.array([pixel_statistics(image) for image in images])
        paragraphs.append(Features(np.full((4, 1), np.nan), pixels[:, :0], pixels, pixels[:, :0]))
    taste = fit_taste([pick(paragraphs[number], 0, number) for number in range(8)], ["A"], TasteOptions())
    utilities = np.array([taste.utility(features) for features in paragraphs[8:]])
    assert (utilities[:, :1] > utilities[:, 1:]).mean() > 0.8
