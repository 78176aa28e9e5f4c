"""EPUB 3 and self-contained HTML, from the templates in resources/export."""

import base64
import uuid
import zipfile
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from jinja2 import Environment

from curator.book.direction import direction_within
from curator.book.progress import Progress
from curator.book.story import Run
from curator.formats.writers.accessibility import accessibility_of
from curator.formats.writers.pages import DRAFT_NOTICE, STAND_IN_NOTICE, Cover, Entry, Pages
from curator.formats.writers.plates import Plate
from curator.formats.writers.templates import templates_for

_STAGE = "Writing the book"


def _front_matter(pages: Pages) -> list[str]:
    parts = {
        "cover": pages.cover,
        "title": True,
        "copyright": pages.copyright,
        "dedication": pages.dedication,
    }
    return [name for name, content in parts.items() if content]


def _templates(pages: Pages, file_of: Callable[[int], str], **values: object) -> Environment:
    """`file_of` names the file that holds a section."""
    first_marks: dict[int, tuple[str, Run]] = {}  # to which each footnote leads back
    for section in pages.sections:
        for run in (run for passage in (*section.passages, *section.notes) for run in passage.runs):
            for note in run.notes:
                first_marks.setdefault(note, (file_of(section.number), run))
    return templates_for(
        pages,
        language=pages.language or "und",
        direction_of=partial(direction_within, pages.direction),
        front=_front_matter(pages),
        draft_notice=DRAFT_NOTICE,
        stand_in_notice=STAND_IN_NOTICE,
        file_of=file_of,
        note_files={note.number: file_of(each.number) for each in pages.sections for note in each.notes},
        first_marks=first_marks,
        **values,
    )


def write_html(pages: Pages, out: Path, progress: Progress) -> None:
    positions = {plate.file: position for position, plate in enumerate(pages.plates, 1)}

    def inlined(picture: Plate | Cover) -> str:
        progress(_STAGE, positions.get(picture.file, 0), len(positions))
        return "data:image/jpeg;base64," + base64.b64encode(picture.file.read_bytes()).decode()

    page = _templates(pages, lambda _: "", source_of=inlined, is_epub=False).get_template("book.html")
    with out.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(page.generate())


def _identifier(pages: Pages) -> str:
    """The same for every export of one book, so that a reader's library updates its copy."""
    if pages.isbn:
        return f"urn:isbn:{pages.isbn.replace('-', '')}"
    story = pages.story
    return uuid.uuid5(uuid.NAMESPACE_URL, ascii((story.title, story.author, story.paragraphs[0].text))).urn


def write_epub(pages: Pages, out: Path, progress: Progress) -> None:
    first = pages.sections[0]
    opening = (
        [] if first.passages[0].level else [Entry(pages.title, first.number, f"chapter-{first.number}", [])]
    )
    templates = _templates(
        pages,
        "chapter-{}.xhtml".format,
        source_of=lambda picture: f"images/{picture.file.name}",
        is_epub=True,
        identifier=_identifier(pages),
        modified=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        accessibility=accessibility_of(pages),
        entries=[*opening, *pages.contents],
    )
    pictures = [each.file for each in (pages.cover, *pages.plates) if each]
    steps = len(pages.sections) + len(pictures)
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as book:

        def add(name: str, template: str, /, **values: object) -> None:
            book.writestr(name, templates.get_template(template).render(values))

        # The format requires this first and unpacked.
        book.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        add("META-INF/container.xml", "container.xml")
        for name in ("package.opf", "book.css", "nav.xhtml", "toc.ncx"):
            add(f"EPUB/{name}", name)
        for name in _front_matter(pages):
            add(f"EPUB/{name}.xhtml", "front.xhtml", name=name)
        for done, section in enumerate(pages.sections, 1):
            add(f"EPUB/chapter-{section.number}.xhtml", "chapter.xhtml", section=section)
            progress(_STAGE, done, steps)
        for done, file in enumerate(pictures, len(pages.sections) + 1):
            book.write(file, f"EPUB/images/{file.name}", zipfile.ZIP_STORED)
            progress(_STAGE, done, steps)
