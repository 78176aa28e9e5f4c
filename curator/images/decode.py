"""The one decode path, so that the user, the model and the exported book see the same picture."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from PIL import ExifTags, Image, PngImagePlugin, UnidentifiedImageError

from curator.book.errors import CuratorError
from curator.book.limits import MAX_IMAGE_PIXELS
from curator.images.colour import to_eight_bits, to_srgb
from curator.images.plain_png import ends_with_pixels, plain_png_pixels

FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "TIFF", "GIF", "BMP")
SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".avif", ".tif", ".tiff", ".gif", ".bmp")
_PNG_TAIL = 66_000  # enough for the last chunk of pixels, as most programs write them

# Pillow refuses, from the header, twice this many pixels, and only warns below that.
Image.MAX_IMAGE_PIXELS = MAX_IMAGE_PIXELS // 2
# Its other warnings are about odd metadata, which a user can do nothing about.
warnings.filterwarnings("ignore", module=r"PIL\.")
# A ComfyUI workflow can take many megabytes.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY

_UPRIGHTING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_QUARTER_TURNS = (5, 6, 7, 8)
INCOMPLETE = "the file is incomplete or damaged"


class UnreadableImage(CuratorError):
    """The message is a short reason, to be shown beside the file's name."""


def load_image(source: Path | str | bytes, longest_side: int | None = None) -> Image.Image:
    """The picture upright, in sRGB, on white where it is transparent, shrunk to fit `longest_side`."""
    with opened(source) as file:
        return decode(file, longest_side)[0]


@contextmanager
def opened(source: Path | str | bytes) -> Iterator[Image.Image]:
    """The file with only its header read. Any failure inside the block becomes `UnreadableImage`."""
    with _stream(source) as stream:
        try:
            yield Image.open(stream, formats=FORMATS)
        except UnidentifiedImageError as error:
            empty = stream.seek(0, io.SEEK_END) == 0
            reason = "the file is empty" if empty else "not a PNG, JPEG, WebP, AVIF, TIFF, GIF or BMP image"
            raise UnreadableImage(reason) from error
        except Image.DecompressionBombError as error:
            raise UnreadableImage(f"larger than {MAX_IMAGE_PIXELS // 1_000_000} megapixels") from error
        except MemoryError as error:
            raise UnreadableImage("not enough memory to decode it") from error
        except Exception as error:  # Pillow's decoders raise many kinds for bad bytes.
            raise UnreadableImage(INCOMPLETE) from error


def decode(file: Image.Image, longest_side: int | None) -> tuple[Image.Image, tuple[int, int]]:
    """Decode an `opened` file. Returns the picture and the upright size of the original."""
    width, height = file.size
    scale = min(1.0, longest_side / max(width, height)) if longest_side else 1.0
    size = max(1, round(width * scale)), max(1, round(height * scale))
    drafted = file.draft(None, size)
    image = to_eight_bits(_pixels(file))
    if image.size != size:
        # A JPEG decoded at reduced size ends in a part of a pixel, which the box leaves out.
        box = drafted[1] if drafted else None
        image = image.resize(size, Image.Resampling.HAMMING, box, reducing_gap=1.5)
    image = to_srgb(image, file.info.get("icc_profile"))

    orientation = _orientation(file)
    if orientation in _UPRIGHTING:
        image = image.transpose(_UPRIGHTING[orientation])
    if image is file:
        image = file.copy()
    image.info = {}  # or saving it would carry the old rotation and profile along
    return image, (height, width) if orientation in _QUARTER_TURNS else (width, height)


def read_exif(file: Image.Image) -> Image.Exif:
    """The EXIF that has been read so far; empty if it is damaged, as the picture is still good."""
    try:
        # The PNG plugin's own version would decode the pixels to look behind them.
        return Image.Image.getexif(file)
    except (SyntaxError, ValueError, TypeError, struct.error):
        return Image.Exif()


def read_trailing_chunks(file: Image.Image) -> None:
    """Add to an `opened` PNG's `info` the text and EXIF behind its pixels, without decoding them."""
    if not isinstance(file, PngImagePlugin.PngImageFile) or not (stream := file.fp):
        return
    stream.seek(max(0, stream.seek(0, io.SEEK_END) - _PNG_TAIL))
    if ends_with_pixels(stream.read()):
        return
    chunks = PngImagePlugin.PngStream(stream)
    with suppress(SyntaxError, ValueError, OSError, IndexError, struct.error):  # what was read still counts
        stream.seek(file.tile[0].offset - 8)
        while (chunk := chunks.read())[0] != b"IEND":
            kind, start, length = chunk
            if kind in (b"tEXt", b"zTXt", b"iTXt", b"eXIf"):
                chunks.call(*chunk)
            stream.seek(start + length + 4)
    file.info.update(chunks.im_info)


def read_bytes(path: Path | str) -> bytes:
    with _stream(path) as stream:
        return stream.read()


def _pixels(file: Image.Image) -> Image.Image:
    if (pixels := plain_png_pixels(file)) is not None:
        return Image.fromarray(pixels)
    file.load()
    return file


def _orientation(file: Image.Image) -> int:
    # Pillow turns a TIFF itself, and then drops the tag.
    return read_exif(file).get(ExifTags.Base.Orientation, 1)


@contextmanager
def _stream(source: Path | str | bytes) -> Iterator[BinaryIO]:
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as stream:
            yield stream
    except FileNotFoundError as error:
        raise UnreadableImage("the file is missing") from error
    except OSError as error:
        raise UnreadableImage(f"the file cannot be read ({error.strerror})") from error
