"""All that a book records about an image file, from one read and one decode."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from curator.images.decode import INCOMPLETE, UnreadableImage, decode, opened, read_bytes
from curator.images.embedded import embedded_in
from curator.images.likeness import signature
from curator.images.pixel_statistics import ANALYSIS_SIDE, pixel_statistics

_PNG_END = b"IEND\xaeB`\x82"
_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"


@dataclass(frozen=True, slots=True, eq=False)
class ImageFacts:
    content_id: str
    width: int  # upright
    height: int
    pixels: np.ndarray
    signature: bytes
    prompt: str
    seed: str


def content_id(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def content_id_of(path: Path) -> str:
    """The id alone, to learn without decoding whether a touched file has changed."""
    return content_id(read_bytes(path))


def holds(path: Path, image: str | None) -> bool:
    """Whether the file is there, and is still the image with that content id."""
    try:
        return content_id_of(path) == image
    except (OSError, UnreadableImage):
        return False


def read_facts(path: Path) -> ImageFacts:
    """Raises `UnreadableImage`, also for a file that is still being written."""
    with opened(path):  # so that a large file of another kind is never read whole
        data = read_bytes(path)
    with opened(data) as file:
        image, (width, height) = decode(file, ANALYSIS_SIDE)
        embedded = embedded_in(file, path.name)
    if not _has_its_ending(data, file.format):
        raise UnreadableImage(INCOMPLETE)
    return ImageFacts(
        content_id(data),
        width,
        height,
        pixel_statistics(image),
        signature(image),
        embedded.prompt,
        embedded.seed,
    )


def _has_its_ending(data: bytes, file_format: str | None) -> bool:
    """Decoders stop at the last pixel; a file taken in before its last bytes would change its id later."""
    if file_format == "PNG":
        return data.rfind(_PNG_END) > 0
    if file_format == "JPEG":
        return data.find(_JPEG_END, data.find(_JPEG_SCAN)) > 0
    return True
