"""Scores made elsewhere, as CSV or JSON Lines."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from curator.book.errors import CuratorError
from curator.book.limits import MAX_CATEGORIES
from curator.book.story import Story
from curator.formats.cells import BadCell, file_name, is_missing, is_number, label, score, without_grouping
from curator.formats.csv_table import (
    PLACE_COLUMNS,
    CsvTable,
    column_key,
    paragraph_reader,
    row_error,
    table_text,
)

_NOT_CATEGORIES = {*PLACE_COLUMNS, "filename", "picked", "unnamed0"}  # the last is pandas’ index
_JSON_START = re.compile(r"\s*(\[\s*)?\{")
_MAYBE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")


class ScoreRow(NamedTuple):
    line: int
    paragraph: int
    filename: str
    values: tuple[float | None, ...]


class ScoreTable(NamedTuple):
    categories: tuple[str, ...]
    rows: list[ScoreRow]
    ignored: tuple[str, ...] = ()  # columns of words, such as remarks


class UnnamedScores(CuratorError):
    """The file lists scores without saying which category each is for."""

    def __init__(self, path: Path, count: int) -> None:
        super().__init__(
            f"{path.name} has {count} unnamed scores in each score_array. Name their categories, in order."
        )
        self.count = count


def read_scores(
    path: Path, story: Story, categories: Sequence[str] | None = None, longest: int = 0
) -> ScoreTable:
    """`categories` names the entries of a score_array; a file that names its own does not need it."""
    text = table_text(path)
    rows: Iterable[ScoreRow]
    ignored: list[str] = []
    paragraph_of = paragraph_reader(story, longest=longest)
    if _JSON_START.match(text) or path.suffix.lower() in {".json", ".jsonl", ".ndjson"}:
        names, rows = _from_json(path, text, paragraph_of, categories)
    else:
        names, rows, ignored = _from_csv(CsvTable(path, text, ("filename",)), paragraph_of)
    if not 1 <= len(names) <= MAX_CATEGORIES:
        raise CuratorError(f"{path.name} must score 1 to {MAX_CATEGORIES} categories; it has {len(names)}.")
    folded = [name.casefold() for name in names]
    if twice := [name for name in names if folded.count(name.casefold()) > 1]:
        raise CuratorError(f"Two categories of {path.name} are named “{twice[0]}”.")
    return ScoreTable(tuple(names), _once_each(path, rows), tuple(ignored))


def _once_each(path: Path, rows: Iterable[ScoreRow]) -> list[ScoreRow]:
    kept: dict[tuple[int, str], ScoreRow] = {}
    for row in rows:
        first = kept.setdefault((row.paragraph, row.filename), row)
        if first is not row and first.values != row.values:
            raise row_error(path, row.line, f"“{row.filename}” has other scores in row {first.line}")
    return list(kept.values())


class _ScoreCells:
    """Reads the scores of one file, which must keep to one decimal mark: 1.234 beside 7,5 is ambiguous."""

    def __init__(self, names: Sequence[str], *, commas_are_decimal: bool) -> None:
        self._names = names
        self._mark = ""
        self._commas_are_decimal = commas_are_decimal
        self.doubt: tuple[int, str] | None = None  # a 1,234 that no other number has explained

    def read(self, line: int, cells: Sequence[str]) -> tuple[float | None, ...]:
        joined = "\n".join(cells)
        values = _plain_numbers(joined, len(cells))
        if values is None:
            cells = list(map(without_grouping, cells))
            joined, values = "\n".join(cells), tuple(map(score, cells, self._names))
        for mark in ".,":
            if mark in joined and (mark != self._mark or self.doubt):
                self._note(mark, line, [cell.strip() for cell in cells if mark in cell])
        return values

    def _note(self, mark: str, line: int, marked: list[str]) -> None:
        if self._mark not in ("", mark):
            raise BadCell(f"“{marked[0]}” has another decimal mark than the numbers before it; use one only")
        if self._commas_are_decimal or not all(map(_MAYBE_THOUSANDS.fullmatch, marked)):
            self.doubt = None
        elif not self._mark:
            self.doubt = (
                line,
                f"“{marked[0]}” may be a decimal or thousands; write it with a point or no mark",
            )
        self._mark = mark


def _plain_numbers(joined: str, count: int) -> tuple[float | None, ...] | None:
    """The quick way, for the usual row in which every cell is just a number."""
    try:
        values = tuple(map(float, joined.replace(",", ".").split("\n")))
    except ValueError:
        return None
    return values if len(values) == count and math.isfinite(sum(values)) and "_" not in joined else None


def _remark_columns(table: CsvTable, columns: list[int]) -> list[int]:
    """Those that hold words and never a number, in a table where others hold numbers."""
    numberless, worded = set(columns), set()
    for _, cells in table.rows():
        if not (numberless := {column for column in numberless if not is_number(cells[column])}):
            break
        worded |= {column for column in numberless if not is_missing(cells[column])}
    return sorted(numberless & worded) if len(numberless) < len(columns) else []


def _from_csv(
    table: CsvTable, paragraph_of: Callable[..., int]
) -> tuple[list[str], Iterator[ScoreRow], list[str]]:
    keys = table.keys
    if "broadappeal" in keys[-2:] and "learned" in keys:  # a ranking, whose figures follow its scores
        keys = keys[: len(keys) - 1 - keys[::-1].index("learned")]
    columns = [i for i, key in enumerate(keys) if table.titles[i] and key not in _NOT_CATEGORIES]
    remarks = _remark_columns(table, columns)
    columns = [i for i in columns if i not in remarks]
    names = [table.titles[i] for i in columns]
    place, filename = itemgetter(*map(table.column, PLACE_COLUMNS)), table.column("filename")
    scores = _ScoreCells(names, commas_are_decimal=table.separator == ";")

    def rows() -> Iterator[ScoreRow]:
        for line, cells in table.rows(complete=True):
            try:
                values = scores.read(line, [cells[i] for i in columns])
                yield ScoreRow(line, paragraph_of(*place(cells)), file_name(cells[filename]), values)
            except BadCell as cause:
                raise row_error(table.path, line, str(cause)) from None
        if scores.doubt:
            raise row_error(table.path, *scores.doubt)

    return names, rows(), [table.titles[i] for i in remarks]


def _records(path: Path, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a JSON Lines file, or of one JSON list, with their keys in standard form."""
    is_list = text.lstrip().startswith("[")
    # Not splitlines: it also splits at characters that JSON allows inside a string.
    pieces = [text] if is_list else text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for line, piece in enumerate(pieces, 1):
        if not piece.strip():
            continue
        try:
            parsed = json.loads(piece)
        except (ValueError, RecursionError) as error:
            cause = f"it is not valid JSON ({getattr(error, 'msg', 'too large or too deep')})"
            raise row_error(path, line + getattr(error, "lineno", 1) - 1, cause) from None
        for number, record in enumerate(parsed, 1) if is_list else [(line, parsed)]:
            if not isinstance(record, dict):
                raise row_error(path, number, "it is not a JSON object")
            yield number, {column_key(key): value for key, value in record.items()}


def _as_cell(value: object) -> str:
    return "" if value is None else str(value)


def _from_json(
    path: Path, text: str, paragraph_of: Callable[..., int], categories: Sequence[str] | None
) -> tuple[list[str], list[ScoreRow]]:
    names: list[str] = []
    rows = []
    for line, record in _records(path, text):
        try:
            given = record.get("scorearray", record.get("scores"))
            if isinstance(given, dict):
                named = {label(key): value for key, value in given.items()}
                names += [name for name in named if name not in names][: MAX_CATEGORIES + 1 - len(names)]
                given = [named.get(name) for name in names]
            elif not isinstance(given, list) or not given:
                raise BadCell("it needs a score_array, a list of numbers")
            elif categories is None:
                raise UnnamedScores(path, len(given))
            elif len(given) != len(categories):
                raise BadCell(f"its score_array has {len(given)} scores for {len(categories)} categories")
            else:
                names = names or list(categories)
            paragraph = paragraph_of(*[_as_cell(record.get(key)) for key in PLACE_COLUMNS])
            filename = file_name(_as_cell(record.get("filename")))
            rows.append(ScoreRow(line, paragraph, filename, _json_scores(given, names)))
        except BadCell as cause:
            raise row_error(path, line, str(cause)) from None
    width = len(names)
    return names, [
        row if len(row.values) == width else row._replace(values=(*row.values, *[None] * width)[:width])
        for row in rows
    ]


def _json_scores(given: list[Any], names: list[str]) -> tuple[float | None, ...]:
    if {*map(type, given)} <= {int, float} and all(-1e300 < value < 1e300 for value in given):
        return tuple(map(float, given))
    return tuple(map(score, map(_as_cell, given), names))
