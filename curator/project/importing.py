"""Scores and votes from tables. A file goes in whole or not at all."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from curator.book.ballot import Ballot
from curator.book.errors import CuratorError
from curator.book.rubric import Category, Rubric
from curator.formats.tables import BallotRows, read_scores, read_votes, row_error
from curator.project.filenames import NameIndex
from curator.project.history import Edit, FirstVote, History, SetBallot
from curator.project.reports import counted, listed, new_owner_notice
from curator.project.state import OpenBook, Topic, imported_key
from curator.project.voting import DEFAULT_REVIEWER
from curator.storage import ballots, candidates, scores, settings


class UnknownImage(CuratorError):
    pass


class ImageFinder:
    """Turns a row's paragraph and file name into an image."""

    def __init__(self, book: OpenBook) -> None:
        self._book = book
        self._index = cache(self._read)

    def _read(self, number: int) -> tuple[NameIndex, dict[str, int]]:
        paragraph = self._book.numbered(number).id
        found = candidates.read(self._book.db, paragraph, also_former=True)
        # An image also answers to the names of its exact copies.
        images = candidates.names_of_copies(self._book.db, paragraph)
        images |= {candidate.filename: candidate.image for candidate in found}
        return NameIndex(images), images

    def image(self, number: int, filename: str) -> int:
        index, images = self._index(number)
        names = index.find(filename)
        if not names:
            raise UnknownImage(f"unknown image: “{filename}” is not a candidate for paragraph {number}")
        if len({images[name] for name in names}) > 1:
            raise UnknownImage(f"“{filename}” could be {' or '.join(names[:3])}; give its path")
        return images[names[0]]


def import_scores(book: OpenBook, path: Path, categories: Sequence[str] | None = None) -> list[str]:
    """Import a table as the book's active scorer. Tables with the same columns add to one another."""
    table = read_scores(path, book.story, categories)
    spelling = {category.name.casefold(): category.name for category in book.rubric.categories}
    names = [spelling.get(name.casefold(), name) for name in table.categories]
    Rubric(path.name, tuple(Category(name, name) for name in names))  # the same rules hold for columns
    finder, values, unknown = ImageFinder(book), [], []
    keys = cache(lambda number: [imported_key(name, book.numbered(number).id) for name in names])
    for row in table.rows:
        try:
            image = finder.image(row.paragraph, row.filename)
        except UnknownImage as error:
            unknown.append((row.line, str(error)))
            continue
        pairs = zip(keys(row.paragraph), row.values, strict=True)
        values += [(image, key, value) for key, value in pairs if value is not None]
    if unknown and len(unknown) == len(table.rows):
        raise row_error(path, *unknown[0])
    if not values:
        raise CuratorError(f"{path.name} holds no scores.")
    key = "import:" + "\n".join(sorted(name.casefold() for name in names))
    with book.writing():
        scorer = scores.write_scorer(book.db, key, f"Scores from {path.name}", None, names)
        scores.write_scores(book.db, scorer, values)
        settings.write(book.db, "scorer", scorer)
    book.changed(Topic.EVERYTHING)
    imported = counted(len(table.rows) - len(unknown), "image")
    notices = [f"Imported scores for {imported} in {counted(len(names), 'category', 'categories')}."]
    if table.ignored:
        notices.append(f"Left out columns that hold no numbers: {', '.join(table.ignored)}.")
    if unknown:
        notices.append(f"Left out {counted(len(unknown), 'row')}:")
        notices += listed([(f"row {line}", cause) for line, cause in unknown])
    return notices


def _ballot(book: OpenBook, path: Path, rows: BallotRows, reviewer: str, finder: ImageFinder) -> Ballot:
    values: dict[int, int] = {}
    for vote in rows.votes:
        try:
            image = finder.image(rows.paragraph, vote.filename)
        except UnknownImage as error:
            raise row_error(path, vote.line, str(error)) from None
        if image in values and len(rows.votes) == 2:
            raise row_error(
                path, vote.line, f"“{vote.filename}” is the same picture as the ballot's other one"
            )
        values[image] = values.get(image) or vote.value  # exact copies are one image
    images, marks = zip(*sorted(values.items()), strict=True)
    return Ballot(
        reviewer, rows.name, rows.kind, book.numbered(rows.paragraph).id, images, marks, rows.category
    )


def import_votes(book: OpenBook, history: History, path: Path) -> list[str]:
    """Add the file's ballots. One that the book has, or once had and changed, is not counted again."""
    table, finder = read_votes(path, book.story), ImageFinder(book)
    with history.acting():
        held = {(ballot.reviewer, ballot.name): ballot for ballot in book.ballots}
        owner = book.settings.get("owner")
        spelling = {name.casefold(): name for name in filter(None, [*(name for name, _ in held), owner])}
        withdrawn = ballots.withdrawn_digests(book.db)
        fresh, updated = [], 0
        for rows in table:
            reviewer = spelling.setdefault(rows.reviewer.casefold(), rows.reviewer)
            ballot = _ballot(book, path, rows, reviewer, finder)
            namesake = held.get((reviewer, ballot.name))
            if ballot == namesake or (withdrawn and ballots.digest(ballot) in withdrawn):
                continue
            if namesake and (namesake.paragraph, namesake.kind) != (ballot.paragraph, ballot.kind):
                cause = f"the book has another ballot “{ballot.name}” by {reviewer}; give this one a new name"
                raise row_error(path, rows.votes[0].line, cause)
            # Everybody's own book calls them this, so the file may well be a guest's.
            if namesake and reviewer == owner == DEFAULT_REVIEWER:
                cause = (
                    f"it would replace the owner's own {ballot.kind} for paragraph {rows.paragraph}. "
                    f"If these votes are someone else's, put their name in place of “{reviewer}”"
                )
                raise row_error(path, rows.votes[0].line, cause)
            fresh.append(ballot)
            updated += namesake is not None
        edits: list[Edit] = [SetBallot.to(ballot, withdraws=False) for ballot in fresh]
        notices = [f"Imported {counted(len(fresh), 'ballot')}."]
        if updated:
            notices.append(f"{updated:,} of them replaced an earlier ballot of the same name.")
        if len(table) > len(fresh):
            notices.append(f"{counted(len(table) - len(fresh), 'ballot')} had been counted before.")
        if owned := sum(ballot.reviewer == owner for ballot in fresh):
            notices.append(f"{counted(owned, 'ballot')} came under the name of the book's owner, {owner}.")
        if fresh and owner is None:
            edits.insert(0, FirstVote(fresh[0].paragraph, fresh[0].reviewer))
            notices.append(new_owner_notice(fresh[0].reviewer))
        history.do("Import votes", edits)
    return notices
