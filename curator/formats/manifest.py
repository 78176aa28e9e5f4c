"""The manifest: which image is a candidate for which paragraph."""

from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from curator.book.story import Story
from curator.formats.cells import BadCell, file_name, is_missing, yes_or_no
from curator.formats.csv_table import PLACE_COLUMNS, CsvTable, paragraph_reader, row_error, table_text


class ManifestRow(NamedTuple):
    line: int
    paragraph: int
    filename: str
    picked: bool


@cache
def _picked(cell: str) -> bool:
    return not is_missing(cell) and yes_or_no(cell, "picked")


def read_manifest(path: Path, story: Story, offset: int = 0) -> list[ManifestRow]:
    """`offset` is added to each paragraph's number, for a manifest that counts from 0."""
    table = CsvTable(path, table_text(path), ("filename",))
    paragraph_of = paragraph_reader(story, offset)
    place = itemgetter(*map(table.column, PLACE_COLUMNS))
    filename, picked = table.column("filename"), table.column("picked")
    rows = []
    for line, cells in table.rows():
        try:
            paragraph = paragraph_of(*place(cells))
            rows.append(ManifestRow(line, paragraph, file_name(cells[filename]), _picked(cells[picked])))
        except BadCell as cause:
            raise row_error(path, line, str(cause)) from None
    return rows
