"""A font for every character of the PDF: the book face first, then those that are installed."""

import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.textobject import PDFTextObject
from reportlab.platypus import Paragraph

from curator.book.errors import CuratorError
from curator.book.locations import RESOURCES

ROMAN, ITALIC = "GentiumBookPlus-Regular", "GentiumBookPlus-Italic"
FACES = {  # by whether they are italic and bold
    (False, False): ROMAN,
    (True, False): ITALIC,
    (False, True): f"{ROMAN}-thickened",
    (True, True): f"{ITALIC}-thickened",
}

_FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    os.path.expandvars("%WINDIR%/Fonts"),
)
_WIDE_COVERAGE = re.compile(
    r"dejavu|noto|droid|symbol|seguisym|unicode|song|simsun|mincho|msyh|batang|malgun", re.I
)
# Scripts that run from right to left, or whose letters join or change places; the typesetter does neither.
_NEEDS_SHAPING = re.compile("[\u0590-\u109f\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]")
_NO_INK = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
UNSPACED = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")


@cache
def _book_coverage() -> frozenset[str]:
    fonts = [
        TTFont(name, RESOURCES / "fonts" / f"{name.removesuffix('-thickened')}.ttf")
        for name in FACES.values()
    ]
    for font in fonts:
        pdfmetrics.registerFont(font)
    return frozenset(map(chr, set.intersection(*(set(font.face.charToGlyph) for font in fonts))))


def _installed_fonts() -> Iterator[TTFont]:
    files = [file for folder in _FONT_FOLDERS for file in Path(folder).expanduser().rglob("*.[tT][tT][fFcC]")]
    # Likely ones first and plain before bold; there can be thousands, so the search ends somewhere.
    for file in sorted(files, key=lambda file: (not _WIDE_COVERAGE.search(file.name), len(file.name), file))[
        :150
    ]:
        try:
            yield TTFont(f"installed-{file.stem}", file)
        except Exception:  # no TrueType outlines, embedding forbidden, or damaged in one of many ways
            continue


def _other_fonts(characters: set[str]) -> dict[str, str]:
    """The name of a registered font for each of the characters that any font has."""
    found: dict[str, str] = {}
    for font in _installed_fonts() if characters else ():
        if covered := {sign for sign in characters - found.keys() if font.face.charToGlyph.get(ord(sign))}:
            pdfmetrics.registerFont(font)
            found |= dict.fromkeys(covered, font.fontName)
        if len(found) == len(characters):
            break
    return found


class _Text(PDFTextObject):
    def setFont(self, name: str, *size: float) -> None:
        super().setFont(name, *size)
        self.setTextRenderMode(2 if name.endswith("-thickened") else 0)

    def _setFont(self, name: str, size: float) -> None:
        super()._setFont(name, size)
        self.setTextRenderMode(2 if name.endswith("-thickened") else 0)


class Thickened(Paragraph):
    """The book face comes with no bold, so bold letters are drawn with an outline."""

    def beginText(self, x: float, y: float) -> PDFTextObject:
        self.canv.setLineWidth(0.3)
        return _Text(self.canv, x, y)


class Typeface:
    """Turns text into ReportLab's markup. `texts` is all that will be set, each with where it stands."""

    def __init__(self, texts: list[tuple[str, str]]) -> None:
        used = set().union(*(_NO_INK.sub("", text) for _, text in texts))
        rare = {sign for sign in used - _book_coverage() if not sign.isspace()}
        self._fonts = _other_fonts({sign for sign in rare if not _NEEDS_SHAPING.match(sign)})
        # A symbol can be given by its name, but words that cannot be set make the book useless.
        if letters := {sign for sign in rare - self._fonts.keys() if sign.isalpha()}:
            where, text = next(item for item in texts if not letters.isdisjoint(item[1]))
            sample = "".join(sign for sign in text if sign in letters)[:12]
            raise CuratorError(f"A PDF cannot show “{sample}” in {where}. Export as EPUB or HTML, which can.")
        self._rare = re.compile(f"[{re.escape(''.join(rare))}]+") if rare else None

    def markup(self, text: str) -> str:
        text = escape(_NO_INK.sub("", text)).replace("\n", "<br/>")
        return self._rare.sub(self._in_other_fonts, text) if self._rare else text

    def _in_other_fonts(self, match: re.Match[str]) -> str:
        return "".join(
            f'<font name="{font}">{"".join(signs)}</font>' if font else "".join(map(_named, signs))
            for font, signs in groupby(match[0], key=self._fonts.get)
        )


def _named(symbol: str) -> str:
    return f"[{unicodedata.name(symbol, '').lower() or f'U+{ord(symbol):04X}'}]"
