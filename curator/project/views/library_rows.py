"""Search results and suggestions as rows of plain values."""

from collections import defaultdict

import numpy as np

from curator.book.errors import CuratorError
from curator.book.progress import Progress, no_progress
from curator.book.wording import counted
from curator.project.ingest.filenames import NameIndex
from curator.project.library.catalogue import Catalogue, catalogue_of, places_of
from curator.project.library.embeddings import story_vectors_of
from curator.project.library.encoder import Encoder
from curator.project.library.search import Example, search_scores
from curator.project.library.suggestions import all_suggestions
from curator.project.snapshot import Snapshot
from curator.project.views.overview import count_unassigned
from curator.project.views.rows import Row
from curator.storage import candidates, vectors

SEARCH_COLUMNS = ("filename", "paragraphs", "score")
SUGGEST_COLUMNS = ("filename", "paragraph", "confidence")
DEFAULT_LIMIT = 20


def _filenames(book: Snapshot, catalogue: Catalogue) -> list[str]:
    """Only in a book of several folders can two be alike."""
    found = catalogue.candidates
    return [
        each.filename
        for each in (candidates.named(list(found), book.folder_paths) if book.folders[1:] else found)
    ]


def example_named(book: Snapshot, catalogue: Catalogue, filename: str) -> Example:
    files = {(each.folder, each.name): each for each in catalogue.candidates}
    found = NameIndex(files, book.db.home, book.folder_paths.values()).find(filename)
    if not found:
        raise CuratorError(f"The book has no image named “{filename}”.")
    if len(found) > 1:
        raise CuratorError(
            f"Several images are named “{filename}”. Give its folder too: {found[0][0] / found[0][1]}"
        )
    return Example(files[found[0]])


def search_rows(book: Snapshot, encoder: Encoder, text: str, like: str | None, limit: int) -> list[Row]:
    if not (text.strip() or like):
        raise CuratorError("Give some words to search for, or an image to find more like.")
    if limit < 1:
        raise CuratorError(f"The limit must be at least 1, not {limit}.")
    catalogue = catalogue_of(book)
    scores = search_scores(
        book, catalogue, encoder, text.strip(), example_named(book, catalogue, like) if like else None
    )
    best = np.argsort(-scores, kind="stable")[: min(limit, np.isfinite(scores).sum())].tolist()
    numbers, names = defaultdict(list), _filenames(book, catalogue)
    for row, paragraph in np.column_stack(places_of(book, catalogue)[0]).tolist():
        numbers[row].append(book.by_id[paragraph].number)
    found = ((names[row], sorted(numbers[row]), round(float(scores[row]), 4)) for row in best)
    return [dict(zip(SEARCH_COLUMNS, values, strict=True)) for values in found]


def suggestion_rows(book: Snapshot, progress: Progress = no_progress) -> list[Row]:
    catalogue, found = catalogue_of(book), all_suggestions(book, progress)
    names = _filenames(book, catalogue)
    return [
        dict(zip(SUGGEST_COLUMNS, (names[row], each.paragraph.number, each.confidence), strict=True))
        for row in catalogue.by_name.tolist()
        for each in found.get(catalogue.candidates[row].image, ())
    ]


def unindexed_notice(book: Snapshot, needed: Encoder | None = None, paragraphs: int = 0) -> str:
    """Without the index, only prompts and names count."""
    if needed and not needed.is_installed:
        return "Only prompts and names were searched, as the index is missing. Run `curator score --quick`."
    images = sum(vectors.read_backlog(book.db).values())
    left = [counted(count, noun) for count, noun in ((images, "image"), (paragraphs, "paragraph")) if count]
    advice = "so results may be missing. Run `curator score --quick` first."
    return f"The index has not seen {' or '.join(left)} yet, {advice}" if left else ""


def suggesting_notice(book: Snapshot) -> str:
    if not count_unassigned(book):
        return "Every image has a paragraph."
    return unindexed_notice(book, paragraphs=int((~story_vectors_of(book).is_read).sum()))
