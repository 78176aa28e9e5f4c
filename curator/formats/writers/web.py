"""EPUB 3 and self-contained HTML, from the templates in resources/export."""

import base64
import re
import unicodedata
import uuid
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from curator.book.languages import tag_of
from curator.book.locations import RESOURCES
from curator.book.progress import Progress
from curator.formats.writers.pages import DRAFT_NOTICE, STAND_IN_NOTICE, Pages, Plate

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _fit_for_xml(value: object) -> object:
    return _NOT_XML.sub("\ufffd", value) if type(value) is str else value


def _templates(pages: Pages) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(RESOURCES / "export"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_fit_for_xml,
    )
    story = pages.story
    sample = [
        unicodedata.bidirectional(sign)
        for paragraph in story.paragraphs[:20]
        for sign in paragraph.text[:200]
    ]
    environment.globals.update(
        pages=pages,
        story=story,
        language=tag_of(story.language) or "und",
        direction="rtl" if sample.count("R") + sample.count("AL") > sample.count("L") else "ltr",
        draft_notice=DRAFT_NOTICE,
        stand_in_notice=STAND_IN_NOTICE,
    )
    return environment


def write_html(pages: Pages, out: Path, progress: Progress) -> None:
    positions = {plate.file: position for position, plate in enumerate(pages.plates, 1)}

    def inlined(plate: Plate) -> str:
        progress("Writing the book", positions[plate.file], len(positions))
        return "data:image/jpeg;base64," + base64.b64encode(plate.file.read_bytes()).decode()

    with out.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(
            _templates(pages)
            .get_template("book.html")
            .generate(source_of=inlined, is_epub=False, page_of=lambda note: "")
        )


def write_epub(pages: Pages, out: Path, progress: Progress) -> None:
    templates = _templates(pages)
    templates.globals.update(
        # The same for every export of one book, so that a reader's library updates its copy.
        identifier=uuid.uuid5(
            uuid.NAMESPACE_URL, ascii((pages.story.title, pages.story.author, pages.story.paragraphs[0].text))
        ),
        modified=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        cover=next((plate for plate in pages.plates if not plate.stand_in), None),
        source_of=lambda plate: f"images/{plate.file.name}",
        is_epub=True,
        page_of={
            note.number: f"chapter-{section.number}.xhtml"
            for section in pages.sections
            for note in section.notes
        }.get,
    )
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as book:
        # The format requires this first and unpacked.
        book.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        book.writestr("META-INF/container.xml", templates.get_template("container.xml").render())
        for name in ("package.opf", "book.css", "title.xhtml", "nav.xhtml"):
            book.writestr(f"EPUB/{name}", templates.get_template(name).render())
        chapter = templates.get_template("chapter.xhtml")
        for section in pages.sections:
            book.writestr(f"EPUB/chapter-{section.number}.xhtml", chapter.render(section=section))
        for done, plate in enumerate(pages.plates, 1):
            book.write(plate.file, f"EPUB/images/{plate.file.name}", zipfile.ZIP_STORED)
            progress("Writing the book", done, len(pages.plates))
