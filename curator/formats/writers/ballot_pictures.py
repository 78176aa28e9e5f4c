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
_QUALITY, _EFFORT = 68, 2  # WebP's default effort takes three times as long
_USUAL_BYTES_A_PIXEL = 0.075
_MARGIN = 0.96  # so that the next try seldom misses
_BOLDEST_STEP = 0.75  # grain averages out as a picture shrinks, so its bytes fall faster than its area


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
    while True:
        pictures = [_encoded(offer, image, side) for offer, image in zip(offers, images, strict=True)]
        excess = statistics.mean(len(each.webp) for each in pictures) / bytes_each
        if excess <= 1 or side <= _SHORTEST_SIDE:
            return pictures
        side = max(_SHORTEST_SIDE, int(side * max(_BOLDEST_STEP, _MARGIN / math.sqrt(excess))))


def _loaded(offer: Offer, side: int) -> Image.Image:
    try:
        return load_image(offer.path, side)
    except UnreadableImage as reason:
        raise CuratorError(f"Cannot put {offer.path} on the ballot: {reason}.") from reason


def _encoded(offer: Offer, image: Image.Image, side: int) -> Picture:
    scale = side / max(offer.width, offer.height)
    size = max(1, round(offer.width * scale)), max(1, round(offer.height * scale))
    stream = io.BytesIO()
    fitted = image if image.size == size else ImageOps.fit(image, size, Image.Resampling.LANCZOS)
    fitted.save(stream, "WEBP", quality=_QUALITY, method=_EFFORT)
    return Picture(offer.tag, stream.getvalue(), *size)
