"""A quick way to decode the plain PNGs that generators write: libdeflate inflates, and libspng unfilters.

These bindings release the GIL. One that held it would stall the window for each image.
"""

import zlib
from contextlib import suppress

import imagecodecs
import numpy as np
from PIL import Image, PngImagePlugin

_BIT_DEPTH = 24  # its place in the file
_HEADER = 33  # the length of the signature and the first chunk
_LAST_CHUNK = b"\0\0\0\0IEND\xaeB`\x82"


def plain_png_pixels(file: Image.Image) -> np.ndarray | None:
    """Of an `opened` file. None if it is of another kind, or has a fault that Pillow might pass over."""
    is_plain = file.mode in ("RGB", "RGBA") and file.info.keys().isdisjoint({"transparency", "interlace"})
    if is_plain and isinstance(file, PngImagePlugin.PngImageFile) and file.fp:
        file.fp.seek(0)
        png = file.fp.read()
        if png[_BIT_DEPTH] == 8 and ends_with_pixels(png):
            with suppress(RuntimeError):
                inflated_size = file.height * (1 + file.width * len(file.mode))
                return imagecodecs.spng_decode(_uncompressed(png, inflated_size))
    return None


def ends_with_pixels(png: bytes) -> bool:
    """A rotation or a prompt stored behind the pixels is found only if Pillow decodes them."""
    chunk = png.rfind(b"IDAT")
    next_chunk = chunk + int.from_bytes(png[chunk - 4 : chunk]) + 12
    return png.startswith(b"IEND", next_chunk)


def _uncompressed(png: bytes, inflated_size: int) -> bytes:
    """The same picture with its rows stored plainly. libspng would inflate them with the slower zlib."""
    pieces, position = [], _HEADER
    while position < len(png):
        end = position + 8 + int.from_bytes(png[position : position + 4])
        if png.startswith(b"IDAT", position + 4):
            pieces.append(memoryview(png)[position + 8 : end])
        position = end + 4
    rows = imagecodecs.deflate_decode(b"".join(pieces), out=inflated_size)
    rows = imagecodecs.deflate_encode(rows, level=0)
    checksum = imagecodecs.deflate_crc32(rows, zlib.crc32(b"IDAT")).to_bytes(4)
    return b"".join([png[:_HEADER], len(rows).to_bytes(4), b"IDAT", rows, checksum, _LAST_CHUNK])
