"""Typst, which measures and draws. It is given JSON only, so nothing in a story is ever read as markup."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache, lru_cache
from typing import Any, cast

import typst

from curator.book.direction import direction_within
from curator.book.errors import CuratorError
from curator.book.locations import RESOURCES
from curator.formats.writers.pdf.design import PageDesign
from curator.formats.writers.pdf.galley import Text
from curator.formats.writers.pdf.page import Extent

_TEMPLATES = RESOURCES / "print"
_CACHE_LIFETIME = 10  # Typst keeps every result until it has gone unused for this many compilations


@cache
def fonts(installed: bool = True) -> typst.Fonts:
    """Looking through the installed ones holds the GIL, so it is best left to the books that need them."""
    return typst.Fonts(installed, include_embedded_fonts=False, font_paths=[RESOURCES / "fonts"])


def _compiler(template: str, design: PageDesign, **data: object) -> typst.Compiler:
    inputs = {"design": json.dumps(asdict(design)), "data": json.dumps(data, ensure_ascii=False)}
    return typst.Compiler(
        _TEMPLATES / template, _TEMPLATES, fonts(design.uses_installed_fonts), sys_inputs=inputs
    )


def release_memory() -> None:
    """Age Typst's cache until it is empty. It holds half a megabyte for each page."""
    for _ in range(_CACHE_LIFETIME + 1):
        typst.compile(b"", format="svg", font_paths=fonts(False))


def text_data(text: Text, design: PageDesign) -> dict[str, object]:
    direction = direction_within(design.direction, text.plain)
    return {"style": text.style, "level": text.level, "runs": text.runs, "dir": direction}


def measure(texts: Sequence[Text], design: PageDesign) -> list[Extent]:
    compiler = _compiler("measure.typ", design, texts=[text_data(text, design) for text in texts])
    ends, marks = json.loads(compiler.query("<extents>", field="value", one=True))
    lines: list[list[int]] = [[] for _ in texts]
    for index, line in marks:
        lines[index].append(line)
    return [Extent(height, tuple(found)) for height, found in zip(ends, lines, strict=True)]


def draw_pdf(design: PageDesign, data: Mapping[str, Any]) -> bytes:
    return cast(bytes, _draw(design, data, format="pdf"))


def draw_pngs(design: PageDesign, data: Mapping[str, Any], ppi: float) -> list[bytes]:
    drawn = _draw(design, data, format="png", ppi=ppi)
    return drawn if isinstance(drawn, list) else [drawn]


def _draw(design: PageDesign, data: Mapping[str, Any], **options: Any) -> Any:
    try:
        return _compiler("pages.typ", design, **data).compile(**options)
    except typst.TypstError as error:
        raise CuratorError(f"The pages could not be set: {error.message}.") from error


@lru_cache(4)
def missing_glyphs(signs: frozenset[str], installed: bool = True) -> frozenset[str]:
    """Those that none of the fonts can show."""
    inputs = {"signs": json.dumps(sorted(signs), ensure_ascii=False)}
    try:
        # An ordinary PDF would get empty boxes, but an archival one is refused, with each of them named.
        typst.compile(
            _TEMPLATES / "glyphs.typ", font_paths=fonts(installed), sys_inputs=inputs, pdf_standards="a-2b"
        )
    except typst.TypstError as error:
        named = "".join(re.findall(r'the text `"(.+?)"` could not be displayed', error.diagnostic))
        return frozenset(re.sub(r"\\u\{(\w+)\}", lambda code: chr(int(code[1], 16)), named)) & signs
    return frozenset()
