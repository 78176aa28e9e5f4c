"""Scores from a table. The file goes in whole or not at all."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from curator.book.errors import CuratorError
from curator.book.rubric import Category, Rubric
from curator.book.wording import counted, listed
from curator.formats.tables import read_scores, row_error
from curator.project.draft import Draft, command
from curator.project.ingest.tables import TableReader, UnknownImage
from curator.storage import scores


@command("Import scores", undoable=False)
def import_scores(
    draft: Draft, path: Path, categories: Sequence[str] | None = None, confirmed: bool = False
) -> list[str]:
    """Import a table as the book's active scorer. Tables with the same columns add to one another."""
    book, reader = draft.book, TableReader(draft.book)
    table = read_scores(path, book.story, categories, reader.longest_story)
    spelling = {category.name.casefold(): category.name for category in book.settings.rubric.categories}
    names = [spelling.get(name.casefold(), name) for name in table.categories]
    Rubric(path.name, tuple(Category(name, name) for name in names))  # the same rules hold for columns
    ids = reader.numbering(path, ((row.paragraph, row.filename) for row in table.rows), (), confirmed)
    written = defaultdict(set)
    for row in table.rows:
        written[row.paragraph].add(row.filename)
    keys = cache(lambda number: [scores.imported_key(name, ids[number]) for name in names])
    values, unknown = [], []
    for row in table.rows:
        try:
            image = reader.image(ids[row.paragraph], row.paragraph, row.filename, written[row.paragraph])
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
    scorer = scores.write_scorer(draft.db, key, f"Scores from {path.name}", None, names)
    scores.write_scores(draft.db, scorer, values)
    draft.configure(scorer=scorer)
    imported = counted(len({image for image, _, _ in values}), "image")
    notices = [f"Imported scores for {imported} in {counted(len(names), 'category', 'categories')}."]
    if table.ignored:
        notices.append(f"Left out columns that hold no numbers: {', '.join(table.ignored)}.")
    if unknown:
        notices.append(f"Left out {counted(len(unknown), 'row')}:")
        notices += listed([(f"row {line}", cause) for line, cause in unknown])
    return notices + reader.notices
