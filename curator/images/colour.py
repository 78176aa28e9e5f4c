"""From any of Pillow's pixel formats and any colour profile to opaque 8-bit sRGB."""

import io
import itertools
from functools import lru_cache

from PIL import Image, ImageChops, ImageCms

PAPER = (255, 255, 255)


def to_eight_bits(image: Image.Image) -> Image.Image:
    """The same picture in a mode that resizes smoothly: L, LA, RGB, RGBA or CMYK."""
    if image.mode.startswith("I"):
        return _sixteen_bit_grey(image)
    if image.mode == "F":
        return image.point(lambda level: level * 255 + 0.5).convert("L")
    if image.mode == "CMYK":
        return image
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return image if image.mode == mode else image.convert(mode)


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply the profile to the result of `to_eight_bits`, and lay it on paper."""
    alpha = image.getchannel("A") if image.mode.endswith("A") else None
    if alpha is not None:
        image = image.convert(image.mode[:-1])
    if profile and (transform := _transform(profile, image.mode)):
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    return image if alpha is None else Image.composite(image, Image.new("RGB", image.size, PAPER), alpha)


def _sixteen_bit_grey(image: Image.Image) -> Image.Image:
    # Pillow's own conversion clips at 255, which turns nearly everything white.
    levels = image.convert("I")
    grey = levels.point(lambda level: level / 257 + 0.5).convert("L")
    if (clear := image.info.get("transparency")) is not None:
        grey.putalpha(levels.point([0 if level == clear else 255 for level in range(65536)], "L"))
    return grey


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that changes nothing, and for a broken one, which browsers ignore too."""
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            ImageCms.Flags.BLACKPOINTCOMPENSATION,
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    colours = bytes(itertools.chain.from_iterable(itertools.product(range(0, 256, 51), repeat=3)))
    chart = Image.frombytes("RGB", (len(colours) // 3, 1), colours)
    return max(ImageChops.difference(chart, transform.apply(chart)).tobytes()) <= 1
