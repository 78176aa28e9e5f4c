"""The book as a PDF for print.

`galley` styles the text, `measuring` has Typst measure it, `pagination` and `layout` plan the pages,
`drawing` has Typst draw them, and `binder` joins them with the pictures.
"""

from collections.abc import Iterator
from pathlib import Path

from PIL import ImageCms

from curator.book.printing import PrintSettings
from curator.book.progress import Progress
from curator.formats.writers.illustration import Illustration
from curator.formats.writers.pages import Pages
from curator.formats.writers.pdf import check, engine
from curator.formats.writers.pdf.binder import Binder
from curator.formats.writers.pdf.drawing import draw_pdf
from curator.formats.writers.pdf.layout import PrintLayout, lay_out, printed_plates
from curator.formats.writers.pdf.objects import ObjectWriter
from curator.formats.writers.pdf.pictures import image_object, picture_cache
from curator.formats.writers.plates import picture_pool

_BATCH_PAGES = 60


def write_pdf(pages: Pages, out: Path, progress: Progress, settings: PrintSettings) -> list[str]:
    """Returns notices. The pictures are written by other threads while the text is set."""
    with out.open("wb") as file:
        writer, cache = ObjectWriter(file), picture_cache()
        srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
        profile = writer.add(b"<</N 3/Length %d>>" % len(srgb), srgb)

        def write_picture(source: Illustration) -> None:
            writer.write(objects[source.path, source.crop], image_object(source, profile, cache))

        plates = printed_plates(pages, settings)
        sources = {(plate.source.path, plate.source.crop): plate.source for plate in plates}
        objects = {key: writer.reserve() for key in sources}
        numbers = {plate: objects[plate.source.path, plate.source.crop] for plate in plates}
        with picture_pool() as pool:
            pictures = pool.map(write_picture, sources.values())
            layout = lay_out(pages, settings, progress)
            binder = Binder(writer, layout)
            for batch in _batches(layout):
                progress("Setting the pages", batch.start, len(layout.pages))
                binder.add(draw_pdf(layout, batch, numbers))
                engine.release_memory()
            for done, _ in enumerate(pictures, 1):
                progress("Adding the pictures", done, len(sources))
        binder.finish()
    return [check.summary(layout, settings), *check.notices(layout)]


def _batches(layout: PrintLayout) -> Iterator[range]:
    start = 0
    for index, page in enumerate(layout.pages):
        if index - start >= _BATCH_PAGES and not page.interrupts:
            yield range(start, index)
            start = index
    yield range(start, len(layout.pages))
