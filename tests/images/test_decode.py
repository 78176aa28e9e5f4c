import io
import random
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from curator.images.decode import FORMATS, UnreadableImage, load_image, opened
from curator.images.facts import content_id_of, read_facts
from curator.images.plain_png import plain_png_pixels

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")


def saved(image, file_format, **options):
    stream = io.BytesIO()
    image.save(stream, file_format, **options)
    return stream.getvalue()


def difference(first, second):
    assert first.size == second.size
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


@pytest.mark.parametrize("file_format", FORMATS)
def test_every_format_is_known_by_its_content(picture, tmp_path, file_format):
    path = tmp_path / "épée 剣.JPG"
    path.write_bytes(saved(picture(1), file_format))
    image = load_image(path)
    assert image.mode == "RGB"
    assert difference(image, picture(1)) < 9


@pytest.mark.parametrize("file_format", ["PNG", "JPEG"])
def test_shrinks_to_fit_and_never_enlarges(picture, file_format):
    original = picture(1, (1001, 667))
    data = saved(original, file_format)
    assert difference(load_image(data, 120), original.resize((120, 80), Image.Resampling.LANCZOS)) < 5
    assert load_image(data, 5000).size == (1001, 667)
    assert load_image(saved(Image.new("RGB", (900, 1)), file_format), 30).size == (30, 1)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
def test_exif_rotation_is_applied_once(picture, tmp_path, file_format, orientation):
    stored = picture(2, (96, 64))
    stored.getexif()[ExifTags.Base.Orientation] = orientation
    upright = ImageOps.exif_transpose(stored)
    path = tmp_path / "turned"
    options = {} if file_format == "TIFF" else {"quality": 95}
    path.write_bytes(saved(stored, file_format, exif=stored.getexif().tobytes(), **options))

    assert difference(load_image(path).convert("L"), upright.convert("L")) < 3
    assert load_image(path, 48).size == (upright.width // 2, upright.height // 2)
    assert load_image(saved(load_image(path), "PNG")).size == upright.size
    facts = read_facts(path)
    assert (facts.width, facts.height) == upright.size


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize(
    "exif", [b"Exif\0\0nonsense", b"Exif\0\0II*\0\xff", b"Exif\0\0MM\0*\0\0\0\x08\xff\xff"]
)
def test_damaged_exif_does_not_cost_the_picture(picture, tmp_path, file_format, exif):
    (tmp_path / "a").write_bytes(saved(picture(1), file_format, exif=exif))
    assert read_facts(tmp_path / "a").width == 384


def palette_image():
    image = Image.new("P", (8, 8), 1)
    image.putpalette([9, 9, 9, 200, 0, 0])
    return image


@pytest.mark.parametrize(
    ("image", "file_format", "options", "colour"),
    [
        (Image.new("RGBA", (8, 8), (255, 0, 0, 0)), "PNG", {}, (255, 255, 255)),
        (Image.new("RGBA", (8, 8), (0, 0, 0, 128)), "TIFF", {}, (127, 127, 127)),
        (Image.new("LA", (8, 8), (0, 128)), "PNG", {}, (127, 127, 127)),
        (palette_image(), "PNG", {}, (200, 0, 0)),
        (palette_image(), "PNG", {"transparency": 1}, (255, 255, 255)),
        (palette_image(), "PNG", {"transparency": b"\xff\x80"}, (227, 127, 127)),
        (palette_image(), "GIF", {"transparency": 1}, (255, 255, 255)),
        (Image.new("RGB", (8, 8), (1, 2, 3)), "PNG", {"transparency": (1, 2, 3)}, (255, 255, 255)),
        (Image.new("1", (8, 8), 0), "PNG", {}, (0, 0, 0)),
        (Image.new("I;16", (8, 8), 100 * 257), "PNG", {}, (100, 100, 100)),
        (Image.new("I;16", (8, 8), 900), "PNG", {"transparency": 900}, (255, 255, 255)),
        (Image.new("I;16B", (8, 8), 100 * 257), "TIFF", {}, (100, 100, 100)),
        (Image.new("F", (8, 8), 0.2), "TIFF", {}, (51, 51, 51)),
        (Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG", {"quality": 100}, (255, 0, 0)),
        (Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "TIFF", {}, (255, 0, 0)),
        (Image.new("LAB", (8, 8), (128, 128, 128)), "TIFF", {}, (119, 119, 119)),
        (Image.new("RGB", (8, 8), (9, 99, 199)), "PNG", {"icc_profile": b"broken"}, (9, 99, 199)),
    ],
)
@pytest.mark.parametrize("side", [None, 2])
def test_pixel_formats(image, file_format, options, colour, side):
    decoded = load_image(saved(image, file_format, **options), side)
    assert decoded.mode == "RGB"
    assert decoded.getpixel((0, 0)) == pytest.approx(colour, abs=1)


def test_a_colour_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"tXYZ").replace(b"bXYZ", b"rXYZ").replace(b"tXYZ", b"bXYZ")
    orange = Image.new("RGBA", (8, 8), (200, 100, 20, 255))
    assert load_image(saved(orange, "PNG", icc_profile=srgb)).getpixel((0, 0)) == (200, 100, 20)
    decoded = load_image(saved(orange, "PNG", icc_profile=swapped))
    assert decoded.getpixel((0, 0)) == pytest.approx((20, 100, 200), abs=1)
    assert "icc_profile" not in decoded.info


@pytest.mark.parametrize("zipped", [False, True])
def test_a_png_may_hold_megabytes_of_text(picture, zipped):
    text = PngImagePlugin.PngInfo()
    text.add_text("workflow", "x" * 8_000_000, zip=zipped)
    assert load_image(saved(picture(1), "PNG", pnginfo=text)).size == (384, 256)


def test_a_rotation_stored_behind_the_pixels_of_a_png(picture):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    data = saved(picture(1), "PNG", exif=exif)
    start, pixels = data.index(b"eXIf") - 4, data.index(b"IDAT") - 4
    moved = data[:start] + data[pixels:-12] + data[start:pixels] + data[-12:]
    assert load_image(moved) == picture(1).transpose(Image.Transpose.ROTATE_270)


def test_a_png_may_hold_thousands_of_chunks(picture):
    text = PngImagePlugin.PngInfo()
    for number in range(1500):
        text.add_text(f"note {number}", "x")
    assert load_image(saved(picture(1), "PNG", pnginfo=text)) == picture(1)


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
@pytest.mark.parametrize("size", [(1, 1), (1, 900), (900, 1), (601, 400)])
def test_a_plain_png_is_decoded_exactly_the_quick_way(mode, size):
    noise = Image.frombytes(mode, size, random.Random(0).randbytes(size[0] * size[1] * len(mode)))
    data = saved(noise, "PNG", dpi=(300, 300))
    with opened(data) as file:
        assert plain_png_pixels(file).tobytes() == noise.tobytes()


def test_a_png_with_too_few_rows_never_shows_stale_memory():
    data = saved(Image.new("RGB", (8, 8)), "PNG")
    header = b"IHDR" + struct.pack(">II", 8, 9) + data[24:29]
    with opened(data[:12] + header + zlib.crc32(header).to_bytes(4) + data[33:]) as file:
        pixels = plain_png_pixels(file)
    assert pixels is None


def png_claiming(width, height):
    data = saved(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not a PNG, JPEG"),
        (saved(Image.new("RGB", (4, 4)), "PPM"), "not a PNG, JPEG"),
        (png_claiming(10_001, 10_000), "larger than 100 megapixels"),
        (png_claiming(10_000, 10_000), "incomplete"),
    ],
    ids=range(5),
)
def test_reasons(data, reason):
    with pytest.raises(UnreadableImage, match=reason):
        load_image(data)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(UnreadableImage, match="missing"):
        load_image(tmp_path / "gone.png")
    with pytest.raises(UnreadableImage, match="cannot be read"):
        load_image(tmp_path)


@pytest.mark.parametrize("file_format", ["PNG", "JPEG", "WEBP", "AVIF", "TIFF"])
def test_a_file_is_taken_in_only_once_its_last_byte_is_written(picture, tmp_path, file_format):
    data = saved(picture(1), file_format)
    path = tmp_path / "growing"
    for length in (20, len(data) // 2, *range(len(data) - 13, len(data))):
        path.write_bytes(data[:length])
        with pytest.raises(UnreadableImage):
            read_facts(path)


@pytest.mark.parametrize("file_format", ["PNG", "JPEG"])
def test_space_reserved_for_a_copy_is_not_yet_an_image(picture, tmp_path, file_format):
    data = saved(picture(1), file_format)
    (tmp_path / "a").write_bytes(data[: len(data) // 2].ljust(len(data) * 4, b"\0"))
    with pytest.raises(UnreadableImage, match="incomplete"):
        read_facts(tmp_path / "a")


def test_the_id_follows_the_bytes_and_not_the_name(picture, tmp_path):
    for name, seed in (("a.png", 1), ("b.png", 1), ("c.png", 2)):
        picture(seed).save(tmp_path / name)
    a, b, c = (read_facts(path).content_id for path in sorted(tmp_path.iterdir()))
    assert content_id_of(tmp_path / "a.png") == a == b != c


@pytest.mark.parametrize("file_format", FORMATS)
@given(changes=st.dictionaries(st.integers(0, 199), st.integers(0, 255), max_size=4))
def test_damage_gives_a_picture_or_a_reason(picture, file_format, changes):
    data = bytearray(saved(picture(1, (24, 24)), file_format))
    for position, value in changes.items():
        data[position] = value
    try:
        image = load_image(bytes(data), 16)
    except UnreadableImage as error:
        assert str(error)
    else:
        assert image.mode == "RGB"
        assert max(image.size) <= 16
