"""The book as a PDF, on the six by nine inch page of a trade paperback."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_CENTER, TA_JUSTIFY, TA_LEFT
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    Flowable,
    Frame,
    HRFlowable,
    PageBreak,
    PageTemplate,
    Paragraph,
    Spacer,
)

from curator.book.progress import Progress
from curator.book.story import Role
from curator.formats.writers.pages import DRAFT_NOTICE, Pages, Passage, Section
from curator.formats.writers.pdf_fonts import FACES, ITALIC, ROMAN, UNSPACED, Thickened, Typeface
from curator.formats.writers.pdf_pictures import Picture, fill_forms, reserve_forms

# In points.
_PAGE_WIDTH, _PAGE_HEIGHT = 432, 648
_LEADING = 15
_WIDTH, _HEIGHT = 324, 35 * _LEADING
_LEFT, _BOTTOM = (_PAGE_WIDTH - _WIDTH) / 2, 60
_GREY = HexColor("#666666")

# ReportLab sets all the rest of a paragraph again at each page, so one of many pages is cut at sentences.
_LONGEST_FLOWABLE = 12_000
_STRETCH = re.compile(r".{1,2000}\Z|.{1,2000}(?:[.!?] |[。\n])|.{1,2000}\s|.{1,2000}", re.S)

_OPENING = ParagraphStyle(
    "opening",
    fontName=ROMAN,
    fontSize=11,
    leading=_LEADING,
    alignment=TA_JUSTIFY,
    allowWidows=0,
    spaceShrinkage=0.2,
)
_BODY = ParagraphStyle("body", _OPENING, firstLineIndent=15)
_VERSE = ParagraphStyle("verse", _OPENING, alignment=TA_LEFT, leftIndent=30, spaceBefore=7.5, spaceAfter=7.5)
_CENTRED = ParagraphStyle("centred", _OPENING, alignment=TA_CENTER)
_TITLE = ParagraphStyle("title", _CENTRED, fontSize=30, leading=36)
_AUTHOR = ParagraphStyle("author", _CENTRED, fontName=ITALIC, fontSize=15, leading=20)
_HEADING = ParagraphStyle("heading", _CENTRED, fontSize=19, leading=24)
_ASIDE = ParagraphStyle("aside", _CENTRED, fontName=ITALIC, textColor=_GREY)
_STYLES = {
    Role.PART: ParagraphStyle("part", _CENTRED, fontSize=23, leading=28, spaceAfter=17),
    Role.CHAPTER: _HEADING,
    Role.SUBHEADING: ParagraphStyle(
        "subheading", _CENTRED, fontSize=13, spaceBefore=_LEADING, spaceAfter=_LEADING / 2, keepWithNext=True
    ),
    Role.BREAK: ParagraphStyle("break", _CENTRED, spaceBefore=_LEADING / 2, spaceAfter=_LEADING / 2),
    Role.FOOTNOTE: ParagraphStyle("footnote", _OPENING, fontSize=9, leading=12, spaceAfter=3),
}
_RUNNING_HEAD = ParagraphStyle("running head", _ASIDE, fontSize=9.5)
_ENTRY = ParagraphStyle(
    "entry", _OPENING, alignment=TA_LEFT, leftIndent=36, firstLineIndent=-18, rightIndent=50, spaceAfter=5
)


def _rule(below: float) -> Flowable:
    return HRFlowable(width=42, thickness=0.6, color=_GREY, spaceBefore=14, spaceAfter=below)


def _key(section: Section) -> str:
    return f"chapter{section.number}"


class _Opening(Spacer):
    """The white space above a section's first line, which tells the document that one starts here."""

    def __init__(self, section: Section) -> None:
        super().__init__(0, 5 * _LEADING)
        self.section = section


class _Entry(Paragraph):
    """A line of the contents. Its page number is a form, filled in once that page is reached."""

    key = ""

    def split(self, width: float, height: float) -> list[Flowable]:
        return []

    def draw(self) -> None:
        super().draw()
        self.canv.linkRect("", self.key, (0, 0, _WIDTH, self.height), relative=1, thickness=0)
        self.canv.translate(0, _LEADING - _ENTRY.fontSize)
        self.canv.doForm(self.key)


class _Book(BaseDocTemplate):
    def __init__(self, pages: Pages, out: Path, progress: Progress) -> None:
        story = pages.story
        frame = Frame(_LEFT, _BOTTOM, _WIDTH, _HEIGHT, 0, 0, 0, 0)
        super().__init__(
            str(out),
            pagesize=(_PAGE_WIDTH, _PAGE_HEIGHT),
            pageTemplates=[PageTemplate(frames=[frame], onPageEnd=self._finish_page)],
            title=story.title,
            author=story.author,
            subject="",
            creator="Curator",
            lang=story.language or None,
            initialFontName=ROMAN,
            displayDocTitle=True,
        )
        self._pages = pages
        self._progress = progress
        self._face = Typeface(
            [("the title", f"{story.title} {story.author}")]
            + [
                (
                    f"paragraph {each.number}"
                    if each.role is Role.PARAGRAPH
                    else f"chapter {section.number}",
                    each.text,
                )
                for section in pages.sections
                for each in (*section.passages, *section.notes)
            ]
            + [(f"the heading of chapter {section.number}", section.title) for section in pages.sections]
        )
        self._section: Section | None = None
        self._opened_on: dict[str, int] = {}

    def typeset(self) -> None:
        # ReportLab takes flowables off the front of a list, which is topped up as it empties.
        self._coming = self._flowables()
        self._queue = [next(self._coming)]
        self._doSave = False  # ReportLab's switch for adding to the canvas after the last page
        self.build(self._queue)
        self._fill_in(self.canv)
        self.canv.save()

    def filterFlowables(self, flowables: list[Flowable]) -> None:
        if flowables is self._queue and len(flowables) < 3:
            flowables.extend(islice(self._coming, 20))

    def _text(self, text: str, style: ParagraphStyle) -> Paragraph:
        return Paragraph(self._face.markup(text), style)

    def _flowables(self) -> Iterator[Flowable]:
        story = self._pages.story
        yield from (
            Spacer(0, 130),
            self._text(story.title, _TITLE),
            _rule(16),
            self._text(story.author, _AUTHOR),
        )
        if self._pages.is_draft:
            yield from (Spacer(0, 60), self._text(DRAFT_NOTICE, _ASIDE))
        if self._pages.has_contents:
            yield from (PageBreak(), Spacer(0, 5 * _LEADING), Paragraph("Contents", _HEADING), _rule(22))
            for section in self._pages.sections:
                if section.title:
                    entry = _Entry(self._face.markup(section.title), _ENTRY)
                    entry.key = _key(section)
                    yield entry
        for section in self._pages.sections:
            yield from (PageBreak(), _Opening(section))
            style = _OPENING
            for passage in section.passages:
                is_text = passage.role is Role.PARAGRAPH
                if is_text:
                    self._progress("Setting the text", passage.number, len(story.paragraphs))
                    style = _VERSE if "\n" in passage.text else style
                yield from self._passage(passage, _STYLES.get(passage.role, style))
                yield from [_rule(20.4)] if passage.role is Role.CHAPTER else ()
                yield from (Picture(plate, _HEIGHT) for plate in passage.plates)
                style = _BODY if is_text and not passage.plates else _OPENING
            yield from [_rule(10)] if section.notes else ()
            for note in section.notes:
                yield from self._passage(note, _STYLES[note.role], f"{note.number}. " if note.number else "")

    def _passage(self, passage: Passage, style: ParagraphStyle, markup: str = "") -> Iterator[Paragraph]:
        if (
            style.alignment != TA_CENTER
            and len(UNSPACED.findall(passage.text)) > passage.text.count(" ") + 10
        ):
            style = ParagraphStyle("unspaced", style, wordWrap="CJK", alignment=TA_LEFT)
        length = 0
        for run in passage.runs:
            face = FACES[run.italic, run.bold]
            for text in _STRETCH.findall(run.text):
                if length > _LONGEST_FLOWABLE:
                    yield Thickened(markup, style)
                    markup, length, style = "", 0, ParagraphStyle("continued", style, firstLineIndent=0)
                escaped = self._face.markup(text)
                markup += escaped if face == ROMAN else f'<font name="{face}">{escaped}</font>'
                length += len(text)
            markup += f"<super>{','.join(map(str, run.notes))}</super>" if run.notes else ""
        yield Thickened(markup, style)

    def afterFlowable(self, flowable: Flowable) -> None:
        if isinstance(flowable, _Opening):
            section = self._section = flowable.section
            self._opened_on[_key(section)] = self.page
            self.canv.bookmarkPage(_key(section))
            if section.title:
                self.canv.addOutlineEntry(section.title, _key(section))

    def _finish_page(self, canvas: Canvas, _: BaseDocTemplate) -> None:
        if self._section is None:
            return
        canvas.setFillColor(_GREY)
        canvas.setFont(ROMAN, 9.5)
        canvas.drawCentredString(_PAGE_WIDTH / 2, _BOTTOM - 27, str(self.page))
        if self._opened_on[_key(self._section)] != self.page:
            title = (self.page % 2 and self._section.title) or self._pages.story.title
            head = self._text(title if len(title) <= 64 else title[:63].rstrip() + "…", _RUNNING_HEAD)
            head.wrap(_WIDTH, _LEADING)
            head.drawOn(canvas, _LEFT, _BOTTOM + _HEIGHT + 14)

    def _fill_in(self, canvas: Canvas) -> None:
        reserve_forms(canvas, self._pages.plates)
        for key, page in self._opened_on.items():
            canvas.beginForm(key, lowery=-_LEADING)
            canvas.setFont(ROMAN, _ENTRY.fontSize)
            canvas.drawRightString(_WIDTH - 18, 0, str(page))
            canvas.endForm()


def write_pdf(pages: Pages, out: Path, progress: Progress) -> None:
    _Book(pages, out, progress).typeset()
    fill_forms(out, pages.plates, progress)
