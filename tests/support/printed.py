"""A PDF as a reader sees it: lines and pictures, in points from the top left of the trimmed page."""

import re
import subprocess
from typing import NamedTuple

from pypdf import PdfReader

from curator.book.printing import Trim


class Line(NamedTuple):
    text: str
    x: float
    y: float  # of its baseline


class Picture(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    pixels: tuple


class PrintedPage(NamedTuple):
    lines: list
    pictures: list

    @property
    def text(self):
        return " ".join(line.text for line in self.lines)


def printed_pages(path):
    return [_printed(page) for page in PdfReader(path, strict=True).pages]


def _printed(page):
    left, top = float(page.trimbox.left), float(page.trimbox.top)
    pieces, pictures = {}, []

    def note_text(text, outer, inner, *_):
        x = inner[4] * outer[0] + outer[4] - left
        y = top - (inner[5] * outer[3] + outer[5])
        if text.strip():
            pieces.setdefault(round(y, 1), []).append((x, text.strip("\n")))

    def note_picture(operator, operands, outer, _):
        if operator == b"Do":
            image = page["/Resources"]["/XObject"][operands[0]]
            width, _, _, height, x, y = outer
            pixels = image["/Width"], image["/Height"]
            pictures.append(Picture(x - left, top - y - height, width, height, pixels))

    page.extract_text(visitor_text=note_text, visitor_operand_before=note_picture)
    lines = [
        Line(" ".join("".join(text for _, text in found).split()), min(x for x, _ in found), y)
        for y, found in sorted(pieces.items())
    ]
    return PrintedPage(lines, pictures)


def distances_from_trim(path, trim):
    """Of each word in a book without bleed, as Poppler finds them."""
    words = subprocess.run(["pdftotext", "-bbox", path, "-"], capture_output=True, check=True).stdout
    boxes = (
        map(float, box) for box in re.findall(rb'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)"', words)
    )
    width, height = (72 * side for side in Trim.parse(trim))
    return [min(left, top, width - right, height - bottom) for left, top, right, bottom in boxes]


def tagged(path):
    """The structure's elements in reading order."""

    def walk(node):
        children = node.get("/K", [])
        for child in children if isinstance(children, list) else [children]:
            child = child.get_object()
            if isinstance(child, dict) and "/S" in child:
                yield child
                yield from walk(child)

    return list(walk(PdfReader(path).root_object["/StructTreeRoot"]))


def where(pages, text):
    return next(
        (index, line.y) for index, page in enumerate(pages) for line in page.lines if text in line.text
    )


def body(page):
    """Of a 6 x 9 page, without its head and folio."""
    return [line for line in page.lines if 64 < line.y < 584]
