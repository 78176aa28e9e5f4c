"""A table as a person or a spreadsheet saves it: any separator, any header case, title and blank rows."""

import csv
import io
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from curator.book.errors import CuratorError
from curator.book.story import Story
from curator.formats.cells import BadCell, label, whole_number
from curator.formats.files import decode, read_bytes
from curator.formats.numbering import Numbering

PLACE_COLUMNS = ("paragraph", "chapter", "paragraph_in_chapter")

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
_PICKLE_SUFFIXES = {".pt", ".pth", ".pkl", ".pickle", ".joblib"}
_PICKLE_STARTS = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SPELLINGS = {"paragraphnumber": "paragraph", "paragraphinchapter": "paragraph_in_chapter"}


def row_error(path: Path, line: int, cause: str) -> CuratorError:
    return CuratorError(f"{path.name}, row {line}: {cause.removesuffix('.')}.")


def table_text(path: Path) -> str:
    data = read_bytes(path)
    if path.suffix.lower() in _PICKLE_SUFFIXES or data.startswith(_PICKLE_STARTS):
        raise CuratorError(
            f"{path.name} is a pickle, which can run any code when opened, so Curator never reads one. "
            "Convert it to JSON Lines or CSV, as docs/inputs-and-outputs.md shows."
        )
    if data.startswith(_WORKBOOK_STARTS):
        raise CuratorError(f"{path.name} is a workbook or an archive. Save the table as CSV.")
    text = decode(data, path.name)
    if not text or text.isspace():
        raise CuratorError(f"{path.name} is empty.")
    return text


@cache
def column_key(title: str) -> str:
    """One key for `File name`, `FILENAME` and `file_name`."""
    key = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", title).casefold()))
    return _SPELLINGS.get(key, key)


def paragraph_reader(story: Story, offset: int = 0, longest: int = 0) -> Callable[[str, str, str], int]:
    """A function from the cells of PLACE_COLUMNS to the story-wide number.

    `longest` is the most paragraphs that the story has had, as an older table may still count them.
    """
    numbering = Numbering(story)

    @cache
    def read(paragraph: str, chapter: str, in_chapter: str) -> int:
        if paragraph.strip() or not in_chapter.strip():
            number = whole_number(paragraph, "paragraph") + offset
            if not 1 <= number <= (numbering.count if chapter.strip() else max(numbering.count, longest)):
                raise BadCell(f"there is no paragraph {number}; the story has 1 to {numbering.count}")
            # The likeliest slip: counting from each chapter's start under the story-wide heading.
            if chapter.strip().isdecimal() and numbering.chapter_of(number) != int(chapter):
                raise BadCell(
                    f"paragraph {number} is in chapter {numbering.chapter_of(number)}, not {int(chapter)}. "
                    "If the numbers start again in each chapter, name the column paragraph_in_chapter"
                )
            return number
        position = whole_number(chapter, "chapter"), whole_number(in_chapter, "paragraph_in_chapter") + offset
        found = numbering.in_chapter(*position)
        if found is None:
            raise BadCell("chapter {} has no paragraph {}".format(*position))
        return found

    return read


class CsvTable:
    """A CSV file's header and rows. Every row has one cell more than the header, an empty one."""

    def __init__(self, path: Path, text: str, required: tuple[str, ...]) -> None:
        self.path = path
        self._text = text
        self.separator, self._header_row, self._header = self._find_header({*required, *PLACE_COLUMNS})
        self.titles = [label(cell) for cell in self._header]
        self.keys = [column_key(title) for title in self.titles]
        missing = [name for name in required if name not in self.keys]
        if "paragraph" not in self.keys and not {"chapter", "paragraph_in_chapter"} <= set(self.keys):
            missing.insert(0, "paragraph")
        if missing:
            found = ", ".join(filter(None, self.titles))[:200]
            raise self.header_error(f"the column “{missing[0]}” is missing; the columns are: {found}")

    def header_error(self, cause: str) -> CuratorError:
        return row_error(self.path, self._header_row, cause)

    def column(self, key: str) -> int:
        """Where the column is in each row; the empty last cell stands in for one that is absent."""
        if self.keys.count(key) > 1:
            raise self.header_error(f"two columns are named “{key}”")
        return self.keys.index(key) if key in self.keys else -1

    def rows(self, *, complete: bool = False) -> Iterator[tuple[int, list[str]]]:
        """Each row that holds data, with its number. With `complete`, one that ends early is refused."""
        width = len(self._header)
        named = max(index for index, title in enumerate(self.titles) if title) + 1
        line = 0
        try:
            for line, cells in enumerate(self._records(self.separator, strict=True), 1):
                if line <= self._header_row or cells == self._header or _is_filler(cells):
                    continue
                if len(cells) != named:
                    if "".join(cells[width:]).strip() or (complete and len(cells) < named):
                        cause = f"it has {len(cells)} cells, but the header has {named}"
                        raise row_error(self.path, line, cause)
                    cells = cells[:width] + [""] * (width - len(cells))
                cells.append("")
                yield line, cells
        except csv.Error as error:
            raise row_error(self.path, line + 1, f"a quotation mark is out of place ({error})") from error

    def _records(self, separator: str, *, strict: bool) -> Iterator[list[str]]:
        lines = io.StringIO(self._text, newline="") if strict else self._text[:30_000].splitlines(True)
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)

    def _find_header(self, wanted: set[str]) -> tuple[str, int, list[str]]:
        """The separator and the early row under which most of the wanted columns appear."""
        options = [
            (separator, line, cells)
            for separator in _SEPARATORS
            for line, cells in enumerate(
                islice(self._records(separator, strict=False), _HEADER_WITHIN_ROWS), 1
            )
        ]
        best = max(options, key=lambda option: len(wanted.intersection(map(column_key, option[2]))))
        if wanted.isdisjoint(map(column_key, best[2])):
            raise CuratorError(
                f"{self.path.name} has no header row. It needs the columns paragraph, "
                f"{', '.join(sorted(wanted.difference(PLACE_COLUMNS)))}."
            )
        return best


def _is_filler(cells: list[str]) -> bool:
    """A blank row, a rule of dashes, a code fence or a comment."""
    if cells and cells[0][:1].isalnum():
        return False
    is_comment = bool(cells) and cells[0].startswith("#") and not "".join(cells[1:]).strip()
    return is_comment or not "".join(cells).strip(" \t\xa0-=`\x1a")
