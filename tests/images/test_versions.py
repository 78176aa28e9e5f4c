from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from curator.book.candidate import WHOLE
from curator.book.locations import RESOURCES
from curator.images.decode import load_image
from curator.images.likeness import signature
from curator.images.versions import Fingerprint, recognise, reference_of
from tests.support import retouches

SHIPS = [load_image(path, 256) for path in sorted((RESOURCES / "demo/images/03").iterdir())]
margins = st.floats(-0.12, 0.12)


def fingerprint(image):
    return Fingerprint(signature(image), reference_of(image))


@given(st.sampled_from(SHIPS), margins, margins, margins, margins)
def test_the_frame_of_a_crop_or_an_extension_is_found(image, left, top, right, bottom):
    frame = left, top, 1 - right, 1 - bottom
    box = [round(edge * side) for edge, side in zip(frame, image.size * 2, strict=True)]
    found = recognise(fingerprint(image), fingerprint(image.crop(box)))
    assert found == pytest.approx(frame, abs=0.02)


@pytest.mark.parametrize("border", [0, 30])
def test_seeds_of_one_prompt_are_no_versions_even_in_the_same_border(border):
    def framed(image):
        for colour in ("white", "black", "white"):
            image = ImageOps.expand(image, border // 2, colour)
        return fingerprint(image)

    pictures = [framed(each.resize((200, 200))) for each in SHIPS[:8]]
    assert not any(recognise(*pair) for pair in combinations(pictures, 2))


def test_a_plain_shape_elsewhere_is_no_version():
    one, other = (Image.new("RGB", (128, 128), "white") for _ in range(2))
    ImageDraw.Draw(one).ellipse((40, 40, 75, 75), "black")
    ImageDraw.Draw(other).ellipse((50, 45, 95, 90), "black")
    assert recognise(fingerprint(one), fingerprint(other)) is None
    assert recognise(fingerprint(one), fingerprint(one.resize((300, 300)))) == WHOLE


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 300), (200, 200)])
def test_a_blank_is_no_version_of_anything(size):
    blank, ship = fingerprint(Image.new("RGB", size, "grey")), fingerprint(SHIPS[0])
    assert [recognise(*pair) for pair in ((blank, ship), (ship, blank), (blank, blank))] == [None] * 3


def test_the_signature_alone_knows_an_upscale():
    lost, upscaled = (
        Fingerprint(signature(SHIPS[0]), None),
        retouches.upscaled(SHIPS[0], np.random.default_rng(0)),
    )
    assert recognise(lost, fingerprint(upscaled)) == WHOLE
    assert not any(recognise(lost, fingerprint(each)) for each in SHIPS[1:])


def test_half_a_picture_is_not_enough_for_the_wary():
    half = SHIPS[0].copy()
    half.paste(SHIPS[2].resize(half.size).crop((0, 0, half.width * 0.35, half.height)))
    pair = fingerprint(SHIPS[0]), fingerprint(half)
    assert recognise(*pair) == WHOLE and recognise(*pair, wary=True) is None
