"""The book as a Word file whose every look is a style, for those who finish it in another program."""

import copy
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path

from docx.oxml.shape import CT_Inline
from docx.shared import Emu, Inches

from curator.book.direction import direction_within, stretches
from curator.book.printing import Trim
from curator.book.progress import Progress
from curator.book.story import Role, Run
from curator.formats.writers.pages import DRAFT_NOTICE, STAND_IN_NOTICE, Cover, Entry, Pages, Passage, Section
from curator.formats.writers.plates import Plate
from curator.formats.writers.templates import fit_for_xml, templates_for
from curator.formats.writers.word_package import (
    Element,
    add,
    add_run,
    attach_picture,
    begin_field,
    end_field,
    new_document,
    save_document,
)

_MARGIN, _ROOM_FOR_WORDS = Inches(0.75), Inches(1.6)
_LEAST_PPI = 96  # a small picture is not blown up to the page's width
_EMPHASES = {(True, False): "Emphasis", (False, True): "Strong", (True, True): "IntenseEmphasis"}
# Word keeps a language for each of three families of scripts.
_EAST_ASIAN, _COMPLEX = ("ja", "ko", "zh"), ("bn", "hi", "ta", "th")


def write_docx(pages: Pages, out: Path, progress: Progress, trim: Trim) -> None:
    book = _Book(pages, progress, trim)
    book.add_front_matter()
    for done, section in enumerate(pages.sections):
        progress("Setting the text", done, len(pages.sections))
        book.add_section(section)
    book.save(out)


def _flattened(entries: Sequence[Entry], level: int = 1) -> Iterator[tuple[int, Entry]]:
    for entry in entries:
        yield level, entry
        yield from _flattened(entry.children, level + 1)


def _whole_notes(pages: Pages) -> dict[int, list[Passage]]:
    """By number. Only the first paragraph of a footnote has that."""
    notes: dict[int, list[Passage]] = {}
    for section in pages.sections:
        number = 0
        for note in section.notes:
            notes.setdefault(number := note.number or number, []).append(note)
    return notes


def _bookmark(anchor: str) -> str:
    """Word hides those that are named so."""
    return f"_Toc{anchor.rpartition('-')[2]}"


class _Book:
    def __init__(self, pages: Pages, progress: Progress, trim: Trim) -> None:
        self._pages, self._progress, self._ids = pages, progress, count(1)
        width, height = Inches(trim.width), Inches(trim.height)
        self._room = Emu(width - 2 * _MARGIN), Emu(height - 2 * _MARGIN)
        language = pages.language.partition("-")[0]
        is_complex = pages.direction == "rtl" or language in _COMPLEX
        passages = [passage for section in pages.sections for passage in section.passages]
        templates = templates_for(
            pages,
            script="bidi" if is_complex else "eastAsia" if language in _EAST_ASIAN else "val",
            chapter_level=max((p.level for p in passages if p.role in (Role.PART, Role.CHAPTER)), default=0),
            text_height=self._room[1].twips,
            text_width=self._room[0].twips,
        )
        self._document, self._footnotes = new_document(templates)
        self._body = self._document.element.body
        page = self._document.sections[0]
        page.page_width, page.page_height = width, height
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
        page.header_distance = page.footer_distance = Inches(0.4)
        self._page = self._body.sectPr  # goes back last, so that paragraphs can simply be appended
        self._body.remove(self._page)
        self._pictures: list[Path] = []
        self._notes = _whole_notes(pages)
        marked = {note for passage in passages for run in passage.runs for note in run.notes}
        self._in_footnotes = {id(passage) for number in marked for passage in self._notes[number]}
        self._note_ids = count(1)
        self._direction = pages.direction  # of the paragraph that is being filled

    def _paragraph(self, parent: Element, style: str, text: str = "") -> Element:
        """`text` only tells its direction."""
        paragraph = add(parent, "p")
        properties = add(paragraph, "pPr")
        add(properties, "pStyle", val=style)
        direction = self._direction = direction_within(self._pages.direction, text)
        if "rtl" in (direction, self._pages.direction):
            add(properties, "bidi", val=int(direction == "rtl"))
        return paragraph

    def _text(self, parent: Element, text: str, style: str = "") -> None:
        for piece, direction in stretches(self._direction, fit_for_xml(text)):
            add_run(parent, piece, style, is_rtl=direction == "rtl")

    def _line(self, style: str, text: str) -> Element:
        paragraph = self._paragraph(self._body, style, text)
        self._text(paragraph, text)
        return paragraph

    def _runs(self, paragraph: Element, runs: Sequence[Run], *, in_note: bool = False) -> None:
        for run in runs:
            self._text(paragraph, run.text, _EMPHASES.get((run.italic, run.bold), ""))
            for position, note in enumerate(run.notes):
                if position:
                    add_run(paragraph, ",", "FootnoteReference")
                mark = add_run(paragraph, str(note) if in_note else "", "FootnoteReference")
                if not in_note:  # Word has no footnote to a footnote
                    add(mark, "footnoteReference", id=self._footnote(note))

    def _footnote(self, number: int) -> int:
        outside = self._direction
        note = add(self._footnotes, "footnote", id=(identity := next(self._note_ids)))
        for passage in self._notes[number]:
            paragraph = self._paragraph(note, "FootnoteText", passage.text)
            if passage.number:
                add(add_run(paragraph, "", "FootnoteReference"), "footnoteRef")
                self._text(paragraph, " ")
            self._runs(paragraph, passage.runs, in_note=True)
        self._direction = outside
        return identity

    def _picture(self, style: str, picture: Plate | Cover, tallest: int) -> Element:
        scale = min(self._room[0] / picture.width, tallest / picture.height, Inches(1) / _LEAST_PPI)
        self._pictures.append(picture.file)
        link = attach_picture(self._document, picture.file, partial(self._saving, len(self._pictures)))
        size = (Emu(max(round(side * scale), 1)) for side in (picture.width, picture.height))
        inline = CT_Inline.new_pic_inline(next(self._ids), link, picture.file.name, *size)
        inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
        inline.docPr.set("descr", fit_for_xml(picture.alt))
        paragraph = self._paragraph(self._body, style)
        add(add(paragraph, "r"), "drawing").append(inline)
        return paragraph

    def _saving(self, done: int) -> None:
        self._progress("Writing the book", done, len(self._pictures))

    def _end_front_page(self, last: Element) -> None:
        """Each is a section, with no page number."""
        last.pPr.append(copy.deepcopy(self._page))

    def add_front_matter(self) -> None:
        pages = self._pages
        if pages.direction == "rtl":
            self._page.find("{*}cols").addnext(add(self._page, "bidi"))
        if pages.cover:
            self._end_front_page(self._picture("Cover", pages.cover, self._room[1] - Inches(0.1)))
        lines = [("Title", pages.title), ("Author", pages.author), ("Illustrator", pages.credit)]
        lines += [("Publisher", pages.publisher), ("Publisher", DRAFT_NOTICE if pages.is_draft else "")]
        self._end_front_page(
            [self._line(style, text) for style, text in lines if text or style == "Title"][-1]
        )
        if pages.copyright:
            self._end_front_page([self._line("CopyrightPage", line) for line in pages.copyright][-1])
        if pages.dedication:
            self._end_front_page([self._line("DedicationPage", line) for line in pages.dedication][-1])
        if pages.has_contents:
            self._add_contents()

    def _add_contents(self) -> None:
        block = add(self._body, "sdt")
        add(add(add(block, "sdtPr"), "docPartObj"), "docPartGallery", val="Table of Contents")
        content, heading = add(block, "sdtContent"), self._pages.labels.contents
        self._text(self._paragraph(content, "TocHeading", heading), heading)
        for position, (level, entry) in enumerate(_flattened(self._pages.contents)):
            line = self._paragraph(content, f"Toc{level}")
            if not position:
                begin_field(line, r'TOC \o "1-3" \h \z')
            self._text(add(line, "hyperlink", anchor=_bookmark(entry.anchor)), entry.title)
        end_field(line)

    def add_section(self, section: Section) -> None:
        style = "FirstParagraph"
        for passage in section.passages:
            own = {Role.BREAK: "SceneBreak", Role.PARAGRAPH: "Verse" if "\n" in passage.text else style}
            used = own.get(passage.role, f"Heading{passage.level}")
            paragraph = self._paragraph(self._body, used, passage.text)
            if passage is section.passages[0] and passage.role not in (Role.PART, Role.CHAPTER):
                paragraph.pPr.pageBreakBefore_val = self._pages.has_contents or None
            if passage.stays_with_picture:
                paragraph.pPr.keepNext_val = True
            if passage.anchor:
                add(paragraph, "bookmarkStart", id=(mark := next(self._ids)), name=_bookmark(passage.anchor))
            self._runs(paragraph, passage.runs)
            if passage.anchor:
                add(paragraph, "bookmarkEnd", id=mark)
            for plate in passage.plates:
                self._add_plate(plate)
            style = (
                "BodyText"
                if used in ("FirstParagraph", "BodyText") and not passage.plates
                else "FirstParagraph"
            )
        self._add_loose_notes(section)

    def _add_plate(self, plate: Plate) -> None:
        paragraph = self._picture("Picture", plate, self._room[1] - _ROOM_FOR_WORDS)
        for caption in filter(None, (plate.caption, STAND_IN_NOTICE if plate.stand_in else "")):
            paragraph.pPr.keepNext_val = True
            paragraph = self._line("Caption", caption)

    def _add_loose_notes(self, section: Section) -> None:
        """Those to which the text does not refer cannot be Word's footnotes, and close their chapter."""
        for note in section.notes:
            if id(note) not in self._in_footnotes:
                paragraph = self._paragraph(self._body, "FootnoteText", note.text)
                self._text(paragraph, f"{note.number}. " if note.number else "")
                self._runs(paragraph, note.runs, in_note=True)

    def save(self, out: Path) -> None:
        self._body.append(self._page)
        folio = self._document.sections[-1].footer
        folio.is_linked_to_previous = False
        begin_field(folio.paragraphs[0]._p, "PAGE")
        end_field(folio.paragraphs[0]._p)
        about, pages = self._document.core_properties, self._pages
        # python-docx allows a property 255 characters.
        about.title, about.author = (fit_for_xml(text)[:255] for text in (pages.title, pages.author))
        about.language, about.comments, about.last_modified_by = pages.language, "", ""
        about.created = about.modified = datetime.now(UTC)
        save_document(self._document, out)
