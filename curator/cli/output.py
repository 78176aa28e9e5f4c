"""Reports on standard output; progress and notices on standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from curator.book.errors import CuratorError, Unconfirmed
from curator.book.progress import Progress
from curator.formats.files import AlreadyThere
from curator.formats.tables import csv_text

T = TypeVar("T")
LOG_EVERY_SECONDS = 5.0
WIDEST_TEXT = 80
# A story or a file's name must not be able to steer the terminal.
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


Book = Annotated[Path, typer.Argument(metavar="BOOK", help="The book's .curator file.")]
FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")
]


def notify(*notices: str) -> None:
    for line in "\n".join(notices).splitlines():
        print(line.translate(_CONTROLS), file=sys.stderr)


@contextmanager
def advising_replace(out: Path) -> Iterator[None]:
    try:
        yield
    except AlreadyThere as error:
        raise CuratorError(f"{out} already exists. Choose another name, or add --replace.") from error


def confirming(attempt: Callable[[bool], T], yes: bool) -> T:
    """`attempt` is told whether the user has confirmed it. Only a terminal is asked."""
    try:
        return attempt(yes)
    except Unconfirmed as question:
        if not (sys.stdin and sys.stdin.isatty()):
            raise CuratorError(f"{question} If so, add --yes.") from question
        if not typer.confirm(str(question).translate(_CONTROLS), err=True):
            raise CuratorError("Nothing was changed.") from question
    return attempt(True)


def print_rows(columns: Sequence[str], rows: Sequence[dict[str, Any]], format_: Format) -> None:
    if format_ is Format.JSON:
        print(json.dumps(rows, ensure_ascii=False, allow_nan=False))
    elif format_ is Format.CSV:
        sys.stdout.flush()
        sys.stdout.buffer.write(csv_text(columns, rows).encode())
    else:
        print(_table(columns, rows))


def _cell(column: str, value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = "-" if value is None else str(value).translate(_CONTROLS)
    return f"{text[: WIDEST_TEXT - 1]}…" if column == "text" and len(text) > WIDEST_TEXT else text


def _table(columns: Sequence[str], rows: Sequence[dict[str, Any]]) -> str:
    """Padded by hand: rich takes minutes over a large book's rows."""
    padded = []
    for column in columns:
        cells = [column.translate(_CONTROLS), *(_cell(column, row[column]) for row in rows)]
        width = max(map(len, cells))
        is_text = any(isinstance(row[column], str | bool) for row in rows)
        padded.append([cell.ljust(width) if is_text else cell.rjust(width) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))


@contextmanager
def progress_shown() -> Iterator[Progress]:
    """A bar on a terminal; elsewhere a line every few seconds."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(stage: str, done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last > LOG_EVERY_SECONDS:
                last = time.monotonic()
                notify(f"{stage}: {done / total:.0%}" if total else stage)

        yield log
        return
    from rich import progress
    from rich.console import Console

    text = progress.TextColumn("{task.description}", markup=False)
    columns = (text, progress.BarColumn(), progress.TaskProgressColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total or None
        )
