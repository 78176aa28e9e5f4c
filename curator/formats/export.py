"""The finished book: EPUB, HTML, PDF, or a folder of the winners."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from curator.book.errors import CuratorError
from curator.book.outputs import output_file
from curator.book.progress import Progress, no_progress
from curator.book.publication import Publication
from curator.book.story import Story
from curator.formats.csv_out import Rows
from curator.formats.files import AlreadyThere
from curator.formats.writers.illustration import Illustration

__all__ = ["BOOK_SUFFIXES", "Illustration", "export_book"]

BOOK_SUFFIXES = (".epub", ".html", ".htm", ".pdf")
# Nobody who types one of these wants a folder of that name.
_OTHER_FILES = (".azw3", ".csv", ".curator", ".doc", ".docx", ".json", ".md", ".mobi", ".odt", ".txt", ".zip")


def export_book(
    story: Story,
    illustrations: Sequence[Illustration],
    out: Path,
    *,
    publication: Publication | None = None,
    tables: Mapping[str, tuple[Sequence[str], Rows]] | None = None,
    replace: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Write `out` whole or not at all. Its suffix chooses the format; only a folder gets the `tables`."""
    illustrations = sorted(illustrations, key=lambda illustration: illustration.paragraph)
    try:
        if out.suffix.lower() in BOOK_SUFFIXES:
            _export_file(story, publication or Publication(), illustrations, out, replace, progress)
        elif out.suffix.lower() in _OTHER_FILES and not out.is_dir():
            raise CuratorError(f"Curator cannot export {out.suffix}. Choose .epub, .html, .pdf or a folder.")
        else:
            from curator.formats.writers.folder import write_folder

            write_folder(story, illustrations, out, tables or {}, replace, progress)
    except OSError as error:
        raise CuratorError(f"Cannot write {out}: {error.strerror or error}.") from error


def _export_file(
    story: Story,
    publication: Publication,
    illustrations: list[Illustration],
    out: Path,
    replace: bool,
    progress: Progress,
) -> None:
    from curator.formats.writers.pages import compose
    from curator.formats.writers.plates import make_plates

    if out.is_dir():
        raise CuratorError(f"{out} is a folder. Choose another name for the book.")
    if out.exists() and not replace:
        raise AlreadyThere(out)
    match out.suffix.lower():
        case ".pdf":
            from curator.book.printing import PrintSettings
            from curator.formats.writers.pdf import write_pdf
            from curator.formats.writers.plates import measure_plates

            with output_file(out) as draft:
                pages = compose(story, publication, measure_plates(illustrations))
                write_pdf(pages, draft, progress, PrintSettings())
            return
        case ".epub":
            from curator.formats.writers.web import write_epub as write
        case _:
            from curator.formats.writers.web import write_html as write
    # The pictures wait beside the book and not in the system's scratch folder, which may be memory.
    with output_file(out) as draft, tempfile.TemporaryDirectory(dir=draft.parent) as scratch:
        plates = make_plates(illustrations, Path(scratch), progress)
        isbn = {".pdf": publication.print_isbn, ".epub": publication.ebook_isbn}.get(out.suffix.lower(), "")
        write(compose(story, publication, plates, isbn=isbn), draft, progress)
