"""The finished book: EPUB, PDF, DOCX, HTML, or a folder of the winners."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from curator.book.atomic import unused_name
from curator.book.errors import CuratorError
from curator.book.outputs import cannot_write, output_file
from curator.book.printing import BLEED, PRINT_PPI, PrintSettings, Trim
from curator.book.progress import Progress, no_progress
from curator.book.publication import Publication
from curator.book.story import Story
from curator.formats.csv_out import Rows
from curator.formats.files import AlreadyThere
from curator.formats.writers.cover import (
    EBOOK_SIZE,
    CannotLetter,
    CoverPicture,
    Size,
    make_cover,
    size_notice,
)
from curator.formats.writers.illustration import Illustration
from curator.formats.writers.pages import Pages, compose
from curator.formats.writers.plates import make_plates, measure_plates

__all__ = ["BOOK_SUFFIXES", "CoverPicture", "Illustration", "cover_size", "export_book"]

BOOK_SUFFIXES = (".epub", ".pdf", ".docx", ".html", ".htm")
_SOLD = (".epub", ".pdf")  # each has an ISBN of its own, and a size that its cover must have
# Nobody who types one of these wants a folder of that name.
_OTHER_FILES = (".azw3", ".csv", ".curator", ".doc", ".json", ".md", ".mobi", ".odt", ".rtf", ".txt", ".zip")


def cover_size(suffix: str, printing: PrintSettings) -> Size:
    """In print, the front of the jacket: it bleeds on all sides but the spine's."""
    if suffix != ".pdf":
        return EBOOK_SIZE
    trim = Trim.parse(printing.trim)
    return round((trim.width + BLEED) * PRINT_PPI), round((trim.height + 2 * BLEED) * PRINT_PPI)


def export_book(
    story: Story,
    illustrations: Sequence[Illustration],
    out: Path,
    *,
    publication: Publication | None = None,
    cover: CoverPicture | None = None,
    printing: PrintSettings | None = None,
    tables: Mapping[str, tuple[Sequence[str], Rows]] | None = None,
    replace: bool = False,
    progress: Progress = no_progress,
) -> list[str]:
    """Write `out` whole or not at all, and return notices. Its suffix chooses the format."""
    in_order = sorted(illustrations, key=lambda illustration: illustration.paragraph)
    job = _Export(story, in_order, publication or Publication(), cover, printing or PrintSettings(), progress)
    try:
        if out.suffix.lower() in BOOK_SUFFIXES:
            job.write_file(out, replace)
        elif out.suffix.lower() in _OTHER_FILES and not out.is_dir():
            raise CuratorError(
                f"Curator cannot export {out.suffix}. Choose .epub, .pdf, .docx, .html or a folder."
            )
        else:
            job.write_folder(out, tables or {}, replace)
    except OSError as error:
        raise cannot_write(out, error) from error
    return job.notices


@dataclass
class _Export:
    story: Story
    illustrations: list[Illustration]
    publication: Publication
    cover: CoverPicture | None
    printing: PrintSettings
    progress: Progress
    notices: list[str] = field(default_factory=list)

    def write_folder(
        self, out: Path, tables: Mapping[str, tuple[Sequence[str], Rows]], replace: bool
    ) -> None:
        from curator.formats.writers.folder import write_folder

        def add_cover(folder: Path) -> None:
            self._with_cover(compose(self.story, self.publication, [], chapters=()), "", folder)

        write_folder(self.story, self.illustrations, out, tables, replace, self.progress, add_cover)

    def write_file(self, out: Path, replace: bool) -> None:
        if out.is_dir():
            raise CuratorError(f"{out} is a folder. Choose another name for the book.")
        if out.exists() and not replace:
            raise AlreadyThere(out)
        suffix = out.suffix.lower()
        # The pictures wait beside the book and not in the system's scratch folder, which may be memory.
        with output_file(out) as draft, tempfile.TemporaryDirectory(dir=draft.parent) as scratch:
            pages = self._pages(suffix, Path(scratch))
            self._write(suffix, pages, draft)
            self.progress("Finishing", 1, 1)  # the last moment to cancel
            if suffix == ".pdf" and pages.cover:
                wanted = out.with_name(f"{out.stem} cover.jpg")
                beside = wanted if replace else unused_name(wanted)
                with output_file(beside) as copy:
                    shutil.copyfile(pages.cover.file, copy)
                self.notices.append(f"A printer takes the cover by itself: it is in {beside.name}.")

    def _pages(self, suffix: str, scratch: Path) -> Pages:
        printed, ebook = self.publication.isbns()
        plates = (
            measure_plates(self.illustrations)
            if suffix == ".pdf"
            else make_plates(self.illustrations, scratch, self.progress)
        )
        pages = compose(self.story, self.publication, plates, isbn=ebook if suffix == ".epub" else printed)
        if ebook and suffix not in _SOLD:  # neither edition, so it names both
            pages.copyright.append(f"ISBN {ebook} (EPUB)")
        if not pages.language:
            self.notices.append(
                "The story is too short to tell its language. Set it, for hyphens and quotes."
            )
        return self._with_cover(pages, suffix, scratch)

    def _with_cover(self, pages: Pages, suffix: str, folder: Path) -> Pages:
        """Shops and readers' shelves need one for an EPUB, so that gets a plain one if none is chosen."""
        if not (self.cover or suffix == ".epub" or (suffix == ".pdf" and self.printing.cover_page)):
            return pages
        self.progress("Making the cover", 0, 0)
        size = cover_size(suffix, self.printing)
        try:
            cover = make_cover(pages, self.cover, size, folder / "cover.jpg")
        except CannotLetter as error:
            if self.cover:
                raise
            self.notices.append(f"It has no cover. {error}")  # nobody asked for one
            return pages
        if not self.cover:
            self.notices.append("No cover is chosen, so it has a plain one with the title.")
        elif suffix in _SOLD and (notice := size_notice(self.cover, size)):
            self.notices.append(notice)
        return pages._replace(cover=cover)

    def _write(self, suffix: str, pages: Pages, draft: Path) -> None:
        if suffix == ".pdf":
            from curator.formats.writers.pdf import write_pdf

            self.notices += write_pdf(pages, draft, self.progress, self.printing)
        elif suffix == ".docx":
            from curator.formats.writers.word import write_docx

            write_docx(pages, draft, self.progress, Trim.parse(self.printing.trim))
        else:
            from curator.formats.writers.web import write_epub, write_html

            (write_epub if suffix == ".epub" else write_html)(pages, draft, self.progress)
