"""A picture for the PDF: every pixel of it, and none of its file's metadata."""

from contextlib import suppress

import imagecodecs
import numpy as np
from PIL import ExifTags

from curator.formats.writers.illustration import Illustration
from curator.formats.writers.pdf.objects import PdfObject
from curator.images.decode import UnreadableImage, opened, read_bytes, read_exif

_QUALITY = 92
_FINE_PIXELS = 3_000_000  # with more, colour at half the resolution is still finer than a press
_START_OF_SCAN, _END_OF_IMAGE = 0xDA, b"\xff\xd9"
_METADATA_MARKERS = {
    *range(0xE1, 0xEE),
    0xEF,
    0xFE,
}  # not JFIF's or Adobe's, which describe the colours


def image_object(source: Illustration, colour_profile: int) -> PdfObject:
    jpeg, (width, height) = _untouched_jpeg(source) or _encoded(source)
    syntax = b"<</Type/XObject/Subtype/Image/Width %d/Height %d/ColorSpace[/ICCBased %d 0 R]" % (
        width,
        height,
        colour_profile,
    )
    return PdfObject(syntax + b"/BitsPerComponent 8/Filter/DCTDecode/Length %d>>" % len(jpeg), stream=jpeg)


def _encoded(source: Illustration) -> tuple[bytes, tuple[int, int]]:
    image = source.load(None)
    subsampling = "420" if image.width * image.height > _FINE_PIXELS else "444"
    # Unlike Pillow's encoder when it writes to memory, this one releases the GIL.
    jpeg = imagecodecs.jpeg8_encode(np.asarray(image), level=_QUALITY, subsampling=subsampling)
    return bytes(jpeg), image.size


def _untouched_jpeg(source: Illustration) -> tuple[bytes, tuple[int, int]] | None:
    """A JPEG that is shown just as it is stored need not lose anything to a second encoding."""
    with suppress(UnreadableImage), opened(source.path) as file:
        is_plain = file.format == "JPEG" and file.mode == "RGB" and "icc_profile" not in file.info
        if is_plain and not source.crop and read_exif(file).get(ExifTags.Base.Orientation, 1) == 1:
            return _without_metadata(read_bytes(source.path)), file.size
    return None


def _without_metadata(jpeg: bytes) -> bytes:
    kept, position = [jpeg[:2]], 2
    while (marker := jpeg[position + 1]) != _START_OF_SCAN:
        if jpeg[position] != 0xFF or marker == 0xFF:
            raise ValueError("padding between segments")  # `opened` reports it as unreadable
        end = position + 2 + int.from_bytes(jpeg[position + 2 : position + 4])
        if marker not in _METADATA_MARKERS:
            kept.append(jpeg[position:end])
        position = end
    return b"".join([*kept, jpeg[position : jpeg.index(_END_OF_IMAGE, position) + 2]])
