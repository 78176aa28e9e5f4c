"""What one cell of a table means, and how text is kept from becoming a formula."""

import math
import re
import unicodedata
from contextlib import suppress

_FORMULA_STARTS = frozenset("=+-@＝＋－＠")
_MISSING = frozenset({"", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})
_TRUTH = dict.fromkeys(("1", "true", "yes", "y", "x"), True) | dict.fromkeys(("0", "false", "no", "n"), False)
_WHOLE = re.compile(r"\+?(\d{1,9})(?:[.,](?:0{1,2}|0{4,}))?")
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?e\+?0?\d")
# "1.000" is left out: it may be one or a thousand.
_GROUPED = re.compile(r"([1-9]\d{0,2})(?:[ '’]|[.,](?!000))(\d{3})")
_GROUPED_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}([.,'’ ])\d{3}(?:\1\d{3})*((?!\1)[.,]\d+)?")
_DECIMAL = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?")


class BadCell(Exception):
    """The cause alone; whoever reads the table adds the file and the row."""


def _needs_guard(text: str) -> bool:
    core = text.lstrip("'")
    return core[:1] in _FORMULA_STARTS or core != core.strip()


def guarded(text: str) -> str:
    """Text as a cell that no spreadsheet evaluates, and that `unguarded` gives back exactly."""
    return "'" + text if _needs_guard(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _needs_guard(cell[1:]) else cell.strip()


def label(cell: str) -> str:
    """A name that must equal itself however its accents were typed."""
    return unicodedata.normalize("NFC", unguarded(cell))


def file_name(cell: str) -> str:
    name = unguarded(cell).replace("\\", "/").removeprefix("./")
    if not name:
        raise BadCell("the filename is empty")
    return name


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().replace("−", "-").lower()


def whole_number(cell: str, column: str) -> int:
    plain = _plain(cell)
    if not plain:
        raise BadCell(f"the {column} is empty")
    if match := _WHOLE.fullmatch(plain) or _GROUPED.fullmatch(plain):
        return int("".join(match.groups()))
    if _EXPONENT.fullmatch(plain) and (number := float(plain.replace(",", "."))).is_integer():
        return int(number)
    raise BadCell(f"the {column} must be a plain whole number, not “{cell.strip()}”")


def yes_or_no(cell: str, column: str) -> bool:
    plain = _plain(cell)
    with suppress(BadCell):
        plain = str(whole_number(plain, column))
    truth = _TRUTH.get(plain)
    if truth is None:
        raise BadCell(f"{column} must be 1 or 0, not “{cell.strip()}”")
    return truth


def is_missing(cell: str) -> bool:
    return _plain(cell) in _MISSING


def is_number(cell: str) -> bool:
    return bool(_DECIMAL.fullmatch(_plain(without_grouping(cell))))


def without_grouping(cell: str) -> str:
    """1,234.5 and 1 234,5 as plain numbers. 1,234 stays as it is, since its comma may be decimal."""
    match = _GROUPED_DECIMAL.fullmatch(_plain(cell))
    return match[0].replace(match[1], "") if match and (match[2] or match[1] not in ".,") else cell


def score(cell: str, category: str) -> float | None:
    """A number with a decimal point or comma; None for an empty cell or a spreadsheet's word for one."""
    plain = _plain(cell)
    if plain in _MISSING:
        return None
    if _DECIMAL.fullmatch(plain) and math.isfinite(number := float(plain.replace(",", "."))):
        return number
    raise BadCell(f"the score for “{category}” must be a plain number, not “{cell.strip()}”")
