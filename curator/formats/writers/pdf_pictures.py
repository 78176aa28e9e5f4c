"""Pictures in the PDF, without holding them in memory.

ReportLab keeps a whole document in memory until it is saved. So each picture is laid out as an empty form,
and an incremental update (ISO 32000-1, 7.5.6) then replaces each form with its JPEG, one file at a time.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from reportlab.lib.colors import HexColor, white
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from curator.book.progress import Progress
from curator.formats.writers.pages import STAND_IN_NOTICE, Plate
from curator.formats.writers.pdf_fonts import ITALIC

_NOTICE_HEIGHT = 17
_NOTICE_COLOUR = HexColor("#9a3412")
_MOST_POINTS_A_PIXEL = 1.0  # a small picture is not blown up past 72 dots an inch
_SMALLEST_SHARE = 0.62  # of its full size, to which a picture shrinks to stay on its paragraph's page


def _form_name(plate: Plate) -> str:
    return plate.file.stem.replace("-", "")


class Picture(Flowable):
    spaceBefore = spaceAfter = 12

    def __init__(self, plate: Plate, page_height: float) -> None:
        super().__init__()
        self._plate = plate
        self._page_height = page_height
        self._below = _NOTICE_HEIGHT if plate.stand_in else 0
        self.hAlign = "CENTER"

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        plate = self._plate
        scale = min(
            width / plate.width, (self._page_height - self._below) / plate.height, _MOST_POINTS_A_PIXEL
        )
        fitting = (height - self._below) / plate.height
        if _SMALLEST_SHARE * scale <= fitting < scale:
            scale = fitting
        self._size = plate.width * scale, plate.height * scale
        self.width, self.height = width, self._size[1] + self._below
        return self.width, self.height

    def draw(self) -> None:
        canvas, (width, height) = self.canv, self._size
        canvas.saveState()
        canvas.transform(width, 0, 0, height, (self.width - width) / 2, self._below)
        canvas.doForm(_form_name(self._plate))
        canvas.restoreState()
        if self._plate.stand_in:
            band = max(width, canvas.stringWidth(STAND_IN_NOTICE, ITALIC, 9.5) + 12)
            canvas.setFillColor(_NOTICE_COLOUR)
            canvas.rect((self.width - band) / 2, 0, band, _NOTICE_HEIGHT, stroke=0, fill=1)
            canvas.setFillColor(white)
            canvas.setFont(ITALIC, 9.5)
            canvas.drawCentredString(self.width / 2, 5.5, STAND_IN_NOTICE)


def reserve_forms(canvas: Canvas, plates: Sequence[Plate]) -> None:
    for plate in plates:
        canvas.beginForm(_form_name(plate))
        canvas.endForm()


def fill_forms(pdf: Path, plates: Sequence[Plate], progress: Progress) -> None:
    if not plates:
        return
    document = pdf.read_bytes()
    numbers = {
        name.decode(): int(number)
        for name, number in re.findall(rb"/FormXob\.(\w+)\s+(\d+)\s+0\s+R", document)
    }
    trailer, _, ending = document[document.rindex(b"trailer") :].partition(b"startxref")
    offsets = {}
    with pdf.open("ab") as file:
        for done, plate in enumerate(plates, 1):
            number, jpeg = numbers[_form_name(plate)], plate.file.read_bytes()
            offsets[number] = file.tell()
            file.write(
                b"%d 0 obj\n<< /Type /XObject /Subtype /Image /Width %d /Height %d /ColorSpace /DeviceRGB "
                b"/BitsPerComponent 8 /Filter /DCTDecode /Length %d >>\nstream\n%b\nendstream\nendobj\n"
                % (number, plate.width, plate.height, len(jpeg), jpeg)
            )
            progress("Writing the book", done, len(plates))
        table = file.tell()
        file.write(b"xref\n0 1\n0000000000 65535 f \n")
        file.writelines(b"%d 1\n%010d 00000 n \n" % entry for entry in sorted(offsets.items()))
        file.write(trailer.rstrip().removesuffix(b">>") + b"/Prev %b\n>>\n" % ending.split()[0])
        file.write(b"startxref\n%d\n%%%%EOF\n" % table)
