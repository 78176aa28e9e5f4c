"""A ballot's pictures: small enough to mail, and within a paragraph alike in all but what they show."""

import io
import math
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps

from curator.book.errors import CuratorError
from curator.images.decode import UnreadableImage, load_image

_LONGEST_SIDE, _SHORTEST_SIDE = 1280, 16
_QUALITY, _EFFORT = 68, 2  # WebP's default effort takes twice as long, and saves little
_USUAL_BYTES_A_PIXEL = 0.06
_WEBP_TO_JPEG = 0.8  # in bytes; JPEG is ten times as quick, so it makes the first guess
_SIDE_FOR_BYTES = 0.6  # an exponent; above a half, as a smaller picture has more detail in each pixel
_MARGIN = 0.97  # so that the next try seldom misses
_BOLDEST_STEP = 0.7  # but grain averages out, so that its bytes can fall suddenly


class Offer(NamedTuple):
    tag: bytes
    path: Path
    width: int  # the shape in which it is shown, whatever the file holds
    height: int


class Picture(NamedTuple):
    tag: bytes
    webp: bytes  # with no metadata
    width: int
    height: int


def fit_pictures(offers: Sequence[Offer], bytes_each: int) -> list[Picture]:
    """All get the same long side and quality, so that an upscaled winner does not stand out."""
    shape = statistics.mean(min(each.width, each.height) / max(each.width, each.height) for each in offers)
    usual = statistics.median_low(max(each.width, each.height) for each in offers)
    side = min(_LONGEST_SIDE, usual, round(math.sqrt(bytes_each / _USUAL_BYTES_A_PIXEL / shape)))
    images = [_loaded(each, side) for each in offers]
    expected = _WEBP_TO_JPEG * statistics.mean(len(_saved(each, "JPEG")) for each in images)
    while True:
        if expected > bytes_each:
            step = _MARGIN * (bytes_each / expected) ** _SIDE_FOR_BYTES
            side = max(_SHORTEST_SIDE, int(side * max(_BOLDEST_STEP, step)))
        pictures = [_encoded(offer, image, side) for offer, image in zip(offers, images, strict=True)]
        expected = statistics.mean(len(each.webp) for each in pictures)
        if expected <= bytes_each or side <= _SHORTEST_SIDE:
            return pictures


def _loaded(offer: Offer, side: int) -> Image.Image:
    try:
        return load_image(offer.path, side)
    except UnreadableImage as reason:
        raise CuratorError(f"Cannot put {offer.path} on the ballot: {reason}.") from reason


def _encoded(offer: Offer, image: Image.Image, side: int) -> Picture:
    scale = side / max(offer.width, offer.height)
    size = max(1, round(offer.width * scale)), max(1, round(offer.height * scale))
    fitted = image if image.size == size else ImageOps.fit(image, size)
    return Picture(offer.tag, _saved(fitted, "WEBP"), *size)


def _saved(image: Image.Image, file_format: str) -> bytes:
    image.save(stream := io.BytesIO(), file_format, quality=_QUALITY, method=_EFFORT)
    return stream.getvalue()
