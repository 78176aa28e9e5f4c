"""A picture for the PDF: every pixel of it, and none of its file's metadata."""

from contextlib import suppress

import imagecodecs
import numpy as np
from PIL import ExifTags

from curator.book.locations import cache_folder
from curator.formats.writers.illustration import Illustration
from curator.formats.writers.pdf.objects import PdfObject
from curator.images.decode import UnreadableImage, opened, read_bytes, read_exif
from curator.images.disk_cache import DiskCache
from curator.images.facts import content_id
from curator.images.plain_png import plain_png_pixels

_QUALITY = 92
_LONGEST_JPEG = 65_500
_CACHE_BYTES = 2_000_000_000
_FINE_PIXELS = 3_000_000  # with more, colour at half the resolution is still finer than a press
_START_OF_SCAN, _END_OF_IMAGE = 0xDA, b"\xff\xd9"
# Comments, and every application's segments but JFIF's and Adobe's, which describe the colours.
_METADATA_MARKERS = {0xFE, *range(0xE0, 0xF0)} - {0xE0, 0xEE}


def picture_cache() -> DiskCache:
    """Decoding a large PNG is most of an export's time, and a book is exported many times."""
    return DiskCache(cache_folder() / "print", _CACHE_BYTES)


def image_object(source: Illustration, colour_profile: int, cache: DiskCache) -> PdfObject:
    try:
        data = read_bytes(source.path)
        key = f"{source.path} {content_id(data)} {source.crop} {_QUALITY}"
        if not (jpeg := cache.get(key)):
            cache.put(key, jpeg := _jpeg_of(source, data))
        with opened(jpeg) as file:
            size = b"/Width %d/Height %d" % file.size
    except UnreadableImage as reason:
        raise source.unusable(str(reason)) from reason
    colours = b"/ColorSpace[/ICCBased %d 0 R]/BitsPerComponent 8" % colour_profile
    syntax = b"<</Type/XObject/Subtype/Image%b%b/Filter/DCTDecode/Length %d>>" % (size, colours, len(jpeg))
    return PdfObject(syntax, stream=jpeg)


def _jpeg_of(source: Illustration, data: bytes) -> bytes:
    """A picture that is shown just as it is stored goes the short way: a JPEG is not even encoded again."""
    pixels = None
    with suppress(UnreadableImage), opened(data) as file:
        is_upright = read_exif(file).get(ExifTags.Base.Orientation, 1) == 1
        if file.mode == "RGB" and is_upright and not source.crop and "icc_profile" not in file.info:
            if file.format == "JPEG":
                return _without_metadata(data)
            pixels = plain_png_pixels(file)
    if pixels is None:
        pixels = np.asarray(source.load(None))
    if max(pixels.shape) > _LONGEST_JPEG:
        raise UnreadableImage(f"a side is longer than {_LONGEST_JPEG:,} pixels")
    subsampling = "420" if pixels.size > 3 * _FINE_PIXELS else "444"
    # Unlike Pillow's encoder when it writes to memory, this one releases the GIL.
    return bytes(imagecodecs.jpeg8_encode(pixels, level=_QUALITY, subsampling=subsampling))


def _without_metadata(jpeg: bytes) -> bytes:
    kept, position = [jpeg[:2]], 2
    while (marker := jpeg[position + 1]) != _START_OF_SCAN:
        if jpeg[position] != 0xFF or marker == 0xFF:
            raise ValueError("padding between segments")  # so it goes the long way
        end = position + 2 + int.from_bytes(jpeg[position + 2 : position + 4])
        if marker not in _METADATA_MARKERS:
            kept.append(jpeg[position:end])
        position = end
    return b"".join([*kept, jpeg[position : jpeg.index(_END_OF_IMAGE, position) + 2]])
