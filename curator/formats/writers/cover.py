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
from curator.book.publication import CoverTitle
from curator.formats.writers.illustration import Illustration
from curator.formats.writers.pages import Cover, Pages

if TYPE_CHECKING:
    from PIL.Image import Image

Size = tuple[int, int]
EBOOK_SIZE = 1600, 2560  # what Kindle asks for
_PLAIN_GROUND = 31, 50, 71
_PALE = 150  # of 255; on a lighter ground the letters are dark
_NOT_PRINTED = re.compile("[\\x00-\\x1f\\ud800-\\udfff]")
_WIDEST = 3  # times the cover's longer side: a panorama that is cut to its shape is still sharp
_FACES = ["Gentium Book Plus", "Noto Naskh Arabic", "Noto Serif Hebrew", "Times New Roman"]


class CannotLetter(CuratorError):
    pass


@dataclass(frozen=True)
class CoverPicture(Illustration):
    title: CoverTitle = CoverTitle.NONE

    def unusable(self, reason: str) -> CuratorError:
        return CuratorError(f"Cannot use {self.path}, the cover: {reason}.")


def draw_cover(pages: Pages, picture: CoverPicture | None, size: Size) -> tuple["Image", float]:
    """With how much the picture was enlarged. One without a title keeps its shape, and is only shrunk."""
    from PIL import Image, ImageOps

    if picture is None:
        return _lettered(Image.new("RGB", size, _PLAIN_GROUND), pages, CoverTitle.NONE), 0
    image = picture.load(_WIDEST * max(size))
    scales = size[0] / image.width, size[1] / image.height
    scale = max(scales)  # at which it fills the cover
    if picture.title is CoverTitle.NONE:
        image.thumbnail((round(image.width * scale), round(image.height * scale)), Image.Resampling.LANCZOS)
        return image, min(scales)
    if picture.title is not CoverTitle.ABOVE:
        return _lettered(ImageOps.fit(image, size, Image.Resampling.LANCZOS), pages, picture.title), scale
    width, height = size
    ground = Image.new("RGB", size, _dark_tint(image))
    framed = ImageOps.contain(image, (width * 84 // 100, height * 54 // 100), Image.Resampling.LANCZOS)
    top = height * 55 // 100 - framed.height // 2
    ground.paste(framed, ((width - framed.width) // 2, top))
    edges = top / height, (top + framed.height) / height
    return _lettered(ground, pages, picture.title, edges), framed.width / image.width


def make_cover(pages: Pages, picture: CoverPicture | None, size: Size, file: Path) -> tuple[Cover, list[str]]:
    """Writes it to `file`, and says if its picture is too small for that size."""
    image, scale = draw_cover(pages, picture, size)
    image.save(file, "JPEG", quality=92, dpi=(300, 300))
    words = ", ".join(filter(None, (pages.title, pages.author)))
    alt = ". ".join(filter(None, (f"{pages.labels.cover}: {words}", picture.alt if picture else "")))
    notice = f"The cover’s picture is small: enlarge it {scale:.1f} times for {size[0]} × {size[1]} pixels."
    return Cover(file, *image.size, alt), [notice] if scale >= 1.15 else []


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
