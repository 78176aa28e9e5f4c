"""A quick way to decode the plain PNGs that generators write: libdeflate inflates, and libspng unfilters.

These bindings release the GIL. One that held it would stall the window for each image.
"""

from contextlib import suppress
from typing import Any

import imagecodecs
import numpy as np
from PIL import Image, PngImagePlugin

Buffer = Any  # the bindings take any, though their annotations name only bytes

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
                return _decoded(png, file.height, file.width, len(file.mode))
    return None


def ends_with_pixels(png: bytes) -> bool:
    """A rotation or a prompt stored behind the pixels is found only if Pillow decodes them."""
    chunk = png.rfind(b"IDAT")
    next_chunk = chunk + int.from_bytes(png[chunk - 4 : chunk]) + 12
    return png.startswith(b"IEND", next_chunk)


def _decoded(png: bytes, height: int, width: int, channels: int) -> np.ndarray:
    # Fresh memory costs as much as inflating, so the pixels take the place of the filtered rows.
    buffer = np.empty(height * (1 + width * channels), np.uint8)
    rows = imagecodecs.deflate_decode(_compressed_rows(png), out=buffer.data)
    pixels = buffer[:-height].reshape(height, width, channels)
    return imagecodecs.spng_decode(_uncompressed_png(png[:_HEADER], rows), out=pixels)


def _compressed_rows(png: bytes) -> bytes:
    pieces, position = [], _HEADER
    while position < len(png) and not png.startswith(b"IEND", position + 4):
        end = position + 8 + int.from_bytes(png[position : position + 4])
        if png.startswith(b"IDAT", position + 4):
            pieces.append(memoryview(png)[position + 8 : end])
        position = end + 4
    return b"".join(pieces)


def _uncompressed_png(header: bytes, rows: Buffer) -> Buffer:
    """libspng takes only a whole PNG, and would inflate it with the slower zlib."""
    png: Buffer = np.empty(len(rows) + len(rows) // 1000 + 100, np.uint8).data  # with room for the framing
    start, ending = len(header) + 8, 4 + len(_LAST_CHUNK)
    end = start + len(imagecodecs.deflate_encode(rows, level=0, out=png[start:-ending]))
    png[:start] = header + (end - start).to_bytes(4) + b"IDAT"
    png[end : end + ending] = imagecodecs.deflate_crc32(png[start - 4 : end]).to_bytes(4) + _LAST_CHUNK
    return png[: end + ending]
