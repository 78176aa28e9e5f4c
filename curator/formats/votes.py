"""The votes table: one row for each image shown on each ballot."""

from collections.abc import Callable
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from curator.book.ballot import OWN_NAME, Kind
from curator.book.story import Story
from curator.formats.cells import BadCell, file_name, label, whole_number, yes_or_no
from curator.formats.csv_table import PLACE_COLUMNS, CsvTable, paragraph_reader, row_error, table_text

VOTE_COLUMNS = ("reviewer", "ballot", "kind", "paragraph", "filename", "value", "category")


class VoteRow(NamedTuple):
    line: int
    filename: str
    value: int


class BallotRows(NamedTuple):
    reviewer: str
    name: str
    kind: Kind
    paragraph: int
    category: str
    votes: tuple[VoteRow, ...]
    time: int = 0  # when Curator recorded its casting, in milliseconds

    @property
    def is_cleared(self) -> bool:
        return self.time > 0 and not any(vote.value for vote in self.votes)


def timed_name(name: str, time: int) -> str:
    """A ballot's name as a table gives it, so that its newer form is told from its older one."""
    return f"{name}@{time}" if time else name


def read_votes(path: Path, story: Story, longest: int = 0) -> list[BallotRows]:
    """Every ballot, in the order of its first row. The first fault raises, naming its row."""
    table = CsvTable(path, table_text(path), ("reviewer", "ballot", "kind", "filename", "value"))
    paragraph_of = paragraph_reader(story, longest=longest)
    shared = itemgetter(*map(table.column, ("reviewer", "ballot", "kind", "category", *PLACE_COLUMNS)))
    filename, value = table.column("filename"), table.column("value")
    ballots: dict[tuple[str, str], tuple[BallotRows, list[VoteRow]]] = {}
    spellings: dict[str, str] = {}  # Bo and BO are one reviewer
    previous = None
    for line, cells in table.rows():
        try:
            if (current := shared(cells)) != previous:
                previous, heading = current, _heading(current, paragraph_of)
                heading = heading._replace(
                    reviewer=spellings.setdefault(heading.reviewer.casefold(), heading.reviewer)
                )
                first, votes = ballots.setdefault((heading.reviewer, heading.name), (heading, []))
                if heading != first:
                    raise BadCell(_disagreement(first, heading, votes[0].line))
            votes.append(VoteRow(line, file_name(cells[filename]), _value(cells[value], heading.kind)))
        except BadCell as cause:
            raise row_error(path, line, str(cause)) from None
    complete = [heading._replace(votes=tuple(votes)) for heading, votes in ballots.values()]
    for ballot in complete:
        if fault := _fault(ballot):
            raise row_error(path, *fault)
    return complete


def _heading(cells: tuple[str, ...], paragraph_of: Callable[[str, str, str], int]) -> BallotRows:
    """What all the rows of one ballot have in common."""
    reviewer, name, kind_name, category = map(label, cells[:4])
    if not reviewer or not name:
        raise BadCell(f"the {'ballot' if reviewer else 'reviewer'} is empty")
    if name.removesuffix(".0").isdecimal():  # a column of numbers that went through pandas
        name = name.removesuffix(".0")
    try:
        kind = Kind(kind_name.lower())
    except ValueError:
        raise BadCell(f"the kind must be pick, duel, tie, ranking or reject, not “{kind_name}”") from None
    if category and kind is not Kind.RANKING:
        raise BadCell(f"only a ranking can be for a category, but this {kind} names “{category}”")
    stem, _, time = name.rpartition("@")
    if not (OWN_NAME.fullmatch(stem) and time.isdecimal() and len(time) < 16):
        stem, time = name, "0"
    return BallotRows(reviewer, stem, kind, paragraph_of(*cells[4:]), category, (), int(time))


@cache
def _value(cell: str, kind: Kind) -> int:
    if kind is Kind.RANKING:
        return whole_number(cell, "value")
    return int(yes_or_no(cell, f"the value of a {kind}"))


def _title(ballot: BallotRows) -> str:
    return f"{ballot.reviewer}’s ballot “{ballot.name}”"


def _disagreement(first: BallotRows, other: BallotRows, first_line: int) -> str:
    field, was, now = next(
        item for item in zip(first._fields, first, other, strict=True) if item[1] != item[2]
    )
    return f"{_title(first)} has the {field} “{now}” here but “{was}” in row {first_line}"


def _first_repeat(votes: list[VoteRow] | tuple[VoteRow, ...], field: str) -> VoteRow | None:
    seen = set()
    for vote in votes:
        if (key := getattr(vote, field)) in seen:
            return vote
        seen.add(key)
    return None


def _fault(ballot: BallotRows) -> tuple[int, str] | None:
    """The row and the cause, if the ballot's rows contradict one another."""
    votes = ballot.votes
    if twice := _first_repeat(votes, "filename"):
        return twice.line, f"“{twice.filename}” is on {_title(ballot)} twice"
    if ballot.kind in (Kind.DUEL, Kind.TIE) and len(votes) != 2:
        count = f"{_title(ballot)} has {len(votes)}"
        return votes[:3][-1].line, f"a {ballot.kind} is between two images, but {count}"
    if ballot.kind is Kind.DUEL and votes[0].value == votes[1].value:
        winners = "two winners" if votes[0].value else "no winner"
        return votes[1].line, f"{_title(ballot)} is a duel with {winners}"
    if ballot.kind is Kind.TIE and not (votes[0].value and votes[1].value):
        return votes[1].line, f"{_title(ballot)} is a tie, so both of its values must be 1"
    if ballot.kind is Kind.RANKING:
        if tied := _first_repeat([vote for vote in votes if vote.value], "value"):
            return tied.line, f"{_title(ballot)} gives place {tied.value} twice"
        last = max(votes, key=lambda vote: vote.value)
        if last.value > len(votes):
            return last.line, f"{_title(ballot)} gives place {last.value} but shows only {len(votes)}"
    return None
