"""The cover: the chosen picture, with the title set on it if that is wanted, or else the title alone."""

import colorsys
import io
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from curator.book.errors import CuratorError
from curator.book.locations import RESOURCES
from curator.book.printing import PRINT_PPI
from curator.book.publication import CoverTitle
from curator.formats.writers.illustration import Illustration, shrunk
from curator.formats.writers.pages import Cover, Pages

if TYPE_CHECKING:
    from PIL.Image import Image

Size = tuple[int, int]
EBOOK_SIZE = 1600, 2560  # what Kindle asks for
_PLAIN_GROUND = 31, 50, 71
_PALE = 150  # of 255; on a lighter ground the letters are dark
_NOT_PRINTED = re.compile("[\\x00-\\x1f\\ud800-\\udfff]")
_FRAME = 0.84, 0.54  # the share of the cover's width and height for a picture below the title
_SOFT = 1.15  # enlarged this much, a picture looks it
_WIDEST = 3  # times the cover's longer side: a panorama that is cut to its shape is still sharp
_FACES = ["Gentium Book Plus", "Noto Naskh Arabic", "Noto Serif Hebrew", "Times New Roman"]


class CannotLetter(CuratorError):
    pass


@dataclass(frozen=True)
class CoverPicture(Illustration):
    title: CoverTitle = CoverTitle.NONE

    def unusable(self, reason: str) -> CuratorError:
        return CuratorError(f"Cannot use {self.path}, the cover: {reason}.")


def draw_cover(pages: Pages, picture: CoverPicture | None, size: Size) -> "Image":
    """A picture without a title keeps its shape, and is only shrunk."""
    from PIL import Image, ImageOps

    if picture is None:
        return _lettered(Image.new("RGB", size, _PLAIN_GROUND), pages, CoverTitle.NONE)
    image = picture.load(_WIDEST * max(size))
    width, height = size
    if picture.title is CoverTitle.NONE:
        return shrunk(image, max(width / image.width, height / image.height))
    if picture.title is not CoverTitle.ABOVE:
        return _lettered(ImageOps.fit(image, size, Image.Resampling.LANCZOS), pages, picture.title)
    ground = Image.new("RGB", size, _dark_tint(image))
    scale = _enlargement(picture.title, image.size, size)
    framed_width, framed_height = (max(1, round(side * scale)) for side in image.size)
    left, top = (width - framed_width) // 2, height * 55 // 100 - framed_height // 2
    ground.paste(image.resize((framed_width, framed_height), Image.Resampling.LANCZOS), (left, top))
    return _lettered(ground, pages, picture.title, (top / height, (top + framed_height) / height))


def make_cover(pages: Pages, picture: CoverPicture | None, size: Size, file: Path) -> Cover:
    image = draw_cover(pages, picture, size)
    image.save(file, "JPEG", quality=92, dpi=(PRINT_PPI, PRINT_PPI))
    words = ", ".join(filter(None, (pages.title, pages.author)))
    alt = ". ".join(filter(None, (f"{pages.labels.cover}: {words}", picture.alt if picture else "")))
    return Cover(file, *image.size, alt)


def size_notice(picture: CoverPicture, size: Size) -> str:
    """Empty if the picture is large enough for a cover of that size."""
    scale = _enlargement(picture.title, picture.cropped_size(), size)
    notice = f"The cover’s picture is small: enlarge it {scale:.1f} times for {size[0]} × {size[1]} pixels."
    return notice if scale >= _SOFT else ""


def _enlargement(place: CoverTitle, picture: Size, cover: Size) -> float:
    """At which the picture has its size on the cover."""
    shares = _FRAME if place is CoverTitle.ABOVE else (1, 1)
    scales = [share * room / side for share, room, side in zip(shares, cover, picture, strict=True)]
    return max(scales) if place in (CoverTitle.TOP, CoverTitle.BOTTOM) else min(scales)


def _dark_tint(image: "Image") -> tuple[int, int, int]:
    """The picture's own hue, dark enough for pale letters."""
    from PIL import ImageStat

    hue, _, saturation = colorsys.rgb_to_hls(*(mean / 255 for mean in ImageStat.Stat(image).mean))
    red, green, blue = (
        round(255 * each) for each in colorsys.hls_to_rgb(hue, 0.17, min(2 * saturation, 0.4))
    )
    return red, green, blue


def _lettered(ground: "Image", pages: Pages, place: CoverTitle, edges: tuple[float, ...] = ()) -> "Image":
    import typst
    from PIL import Image

    from curator.formats.writers.pdf.engine import fonts, missing_glyphs

    given = {"title": pages.title, "author": pages.author, "credit": pages.credit}
    lines = {name: _NOT_PRINTED.sub("", text) for name, text in given.items()}
    missing = missing_glyphs(
        frozenset(sign for sign in "".join(lines.values()) if not sign.isascii() and sign.isprintable())
    )
    if letters := "".join(sorted(filter(str.isalpha, missing))):
        raise CannotLetter(
            f"No font on this computer has “{letters[:12]}”, for the cover. Install one, such as Noto, and "
            "start Curator again."
        )
    thirds = ground.convert("L").resize((1, 3), Image.Resampling.BOX).tobytes()
    data = {
        **{name: "".join(sign for sign in text if sign not in missing) for name, text in lines.items()},
        "language": pages.language.partition("-")[0] or "en",
        "rtl": pages.direction == "rtl",
        "fonts": _FACES,
        "height": 100 * ground.height / ground.width,
        "place": place,
        "pale": [thirds[0] > _PALE, thirds[2] > _PALE],
        "picture": edges,
    }
    template = (RESOURCES / "export" / "cover.typ").read_bytes()
    compiler = typst.Compiler(template, font_paths=fonts(), sys_inputs={"cover": json.dumps(data)})
    drawn = compiler.compile(format="png", ppi=72 * ground.width / 100)
    assert isinstance(drawn, bytes)
    lettering = Image.open(io.BytesIO(drawn)).convert("RGBA").resize(ground.size)
    ground.paste(lettering, mask=lettering)
    return ground
