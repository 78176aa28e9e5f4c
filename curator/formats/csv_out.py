"""Writing tables that are safe in a spreadsheet and read back the same."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from curator.book.outputs import output_file
from curator.formats.cells import guarded

Rows = Iterable[Mapping[str, object]]


_guarded = lru_cache(maxsize=4096)(guarded)  # names repeat down a column


def _cell(value: object) -> object:
    if isinstance(value, str):
        return _guarded(value)
    if type(value) is bool:
        return int(value)
    return None if value != value else value  # NaN is a missing number


def csv_text(columns: Sequence[str], rows: Rows) -> str:
    text = io.StringIO()
    # With both characters as its terminator, the writer quotes a cell that holds either.
    writer = csv.writer(_LineFeeds(text), lineterminator="\r\n")
    writer.writerow(map(guarded, columns))
    writer.writerows(
        # Most cells are figures, which need no call.
        [cell if type(cell) is float and cell == cell else _cell(cell) for cell in map(row.get, columns)]
        for row in rows
    )
    return text.getvalue()


class _LineFeeds:
    """Ends each row with a line feed alone, so that printing it on Windows adds no second return."""

    def __init__(self, text: io.StringIO) -> None:
        self._text = text

    def write(self, row: str) -> None:
        self._text.write(row[:-2] + "\n")


def csv_bytes(columns: Sequence[str], rows: Rows) -> bytes:
    text = csv_text(columns, rows)
    # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="backslashreplace")


def write_csv(path: Path, columns: Sequence[str], rows: Rows) -> None:
    with output_file(path) as draft:
        draft.write_bytes(csv_bytes(columns, rows))
