"""The grid of all images, and of the best for a paragraph from anywhere."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from curator.book.wording import counted, opening
from curator.project.library.catalogue import Catalogue, Places, catalogue_of, places_of
from curator.project.library.embeddings import image_vectors_of
from curator.project.library.encoder import Encoder
from curator.project.library.search import NAMED, Example, look_scores, paragraph_scores, search_scores
from curator.project.snapshot import Snapshot, derived
from curator.project.views.illustrations import everything_but_scores
from curator.project.views.tiles import Arrangement, Tile
from curator.ranking.evaluation import carry_on
from curator.ranking.taste import Taste
from curator.storage.commits import Topic

LIBRARY_FILTERS = {
    "all": "All images",
    "unassigned": "Unassigned",
    "new": "New since last visit",
    "picked": "Picked",
    "shortlisted": "Shortlisted",
    "rejected": "Rejected",
}
BEST_MATCH = "match"
LIBRARY_SORTS = {
    BEST_MATCH: "Best match",
    "date": "Newest first",
    "name": "By name",
    "taste": "By your taste",
}
_FEWEST_FOUND, _FEWEST_ALIKE, _MOST_FOUND = 12, 48, 1000  # by their looks alone
_FROM_ANYWHERE = 120


@dataclass(frozen=True)
class LibraryOptions:
    text: str = ""
    like: Example | None = None
    show: str = "all"
    sort: str = "date"
    by_prompt: bool = False
    seen_before: int = 0  # the newest image at the last visit

    @property
    def is_search(self) -> bool:
        return bool(self.text or self.like)


@derived(lambda book, catalogue, seen_before: None)
def _tiles_made(book: Snapshot, catalogue: Catalogue, seen_before: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row its last tile, and what that was made for. Making 50,000 anew would be too slow."""
    return np.empty(len(catalogue), object), np.full((len(catalogue), 3), -1)


def _tiles(
    book: Snapshot, catalogue: Catalogue, rows: np.ndarray, homes: np.ndarray, seen_before: int
) -> list[Tile]:
    """`homes` has, for each image, the paragraph whose marks it shows."""
    listed, numbers = places_of(book, catalogue)[1], np.zeros(max(book.by_id) + 1, int)
    numbers[list(book.by_id)] = [each.number for each in book.by_id.values()]
    is_listed = np.zeros(len(catalogue), bool)
    is_listed[listed.rows[homes[listed.rows] == listed.paragraphs]] = True
    wanted = np.column_stack([homes, numbers[homes], is_listed])
    tiles, made_for = _tiles_made(book, catalogue, seen_before)
    outdated = rows[(made_for[rows] != wanted[rows]).any(axis=1)]
    for row, (paragraph, number, starred) in zip(outdated.tolist(), wanted[outdated].tolist(), strict=True):
        each = catalogue.candidates[row]
        if paragraph:
            each = each._replace(paragraph=paragraph, shortlisted=bool(starred), note="")
        tiles[row] = Tile(
            each, each.filename, f"¶ {number}" if number else "", is_new=each.image > seen_before > 0
        )
    made_for[outdated] = wanted[outdated]
    return tiles[rows].tolist()


@derived(lambda book, reviewer: book.stamp(Topic.VOTES))
def verdicts_of(book: Snapshot, reviewer: str) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
    """All the reviewer's winners and rejects, each as a paragraph and an image."""
    winners, rejects = (
        {(paragraph, image) for paragraph in book.votes for image in find(paragraph, reviewer)}
        for find in (book.winners, book.rejects)
    )
    return winners, rejects


@derived(lambda book, catalogue, reviewer: everything_but_scores(book))
def _marked(book: Snapshot, catalogue: Catalogue, reviewer: str) -> dict[str, Places]:
    """The later a mark is here, the sooner it is shown on an image that is in several paragraphs."""
    placed, listed = places_of(book, catalogue)
    pairs = placed.rows * 2**32 + placed.paragraphs

    def still_there(verdicts: set[tuple[int, int]]) -> Places:
        paragraphs, images = np.array(sorted(verdicts), int).reshape(-1, 2).T
        rows = catalogue.rows_of(images)
        kept = np.isin(rows * 2**32 + paragraphs, pairs)
        return Places(rows[kept], paragraphs[kept])

    picked, rejected = map(still_there, verdicts_of(book, reviewer))
    return {"placed": placed, "rejected": rejected, "shortlisted": listed, "picked": picked}


def _homes(catalogue: Catalogue, *layers: Places) -> np.ndarray:
    return Places(*map(np.concatenate, zip(*layers, strict=True))).by_row(len(catalogue))


def _index_stamps(book: Snapshot) -> object:
    return book.stamp(Topic.INDEX, 0), book.stamp(Topic.TEXTS)


@derived(lambda book, catalogue, text, like: _index_stamps(book))
def _scores(
    book: Snapshot,
    catalogue: Catalogue,
    text: str,
    like: Example | None,
    *,
    encoder: Encoder,
    checkpoint: Callable[[], None],
) -> np.ndarray:
    return search_scores(book, catalogue, encoder, text, like, checkpoint)


def _found(scores: np.ndarray, rows: np.ndarray, fewest: int) -> np.ndarray:
    """Best first: those that are named, and those that look nearer to the best than to the average one."""
    rows = rows[np.isfinite(scores[rows])]
    if not len(rows):
        return rows
    is_named = scores[rows] > NAMED / 2
    looks = scores[rows] - NAMED * is_named
    bar = max((looks.max() + np.median(looks)) / 2, looks.mean() + 2 * looks.std() * is_named.any())
    alike = np.clip(((looks >= bar) & ~is_named).sum(), 0 if is_named.any() else fewest, _MOST_FOUND)
    return rows[np.argsort(-scores[rows])[: is_named.sum() + alike]]


def _by_prompt(
    catalogue: Catalogue, rows: np.ndarray, tiles: list[Tile], unfolded: frozenset[int]
) -> list[Tile]:
    groups: dict[int, list[Tile]] = {}
    for prompt, tile in zip(catalogue.prompt_ids[rows].tolist(), tiles, strict=True):
        groups.setdefault(prompt or -tile.candidate.image, []).append(tile)
    grouped: list[Tile] = []
    for prompt, (top, *rest) in groups.items():
        if prompt < 0 or (unfolded and any(each.candidate.image in unfolded for each in (top, *rest))):
            grouped += [top, *rest]
        else:
            label = opening(catalogue.prompts.texts[prompt], 80)
            grouped.append(top._replace(label=label, beneath=tuple(each.candidate for each in rest)))
    return grouped


def _library_inputs(
    book: Snapshot, reviewer: str, options: LibraryOptions, unfolded: object, taste: object
) -> object:
    return everything_but_scores(book), (options.is_search or taste) and _index_stamps(book)


@derived(_library_inputs)
def arrange_library(
    book: Snapshot,
    reviewer: str,
    options: LibraryOptions,
    unfolded: frozenset[int],
    taste: Taste | None,
    *,
    encoder: Encoder,
    checkpoint: Callable[[], None] = carry_on,
) -> Arrangement:
    """`taste` is needed only to sort by it."""
    catalogue = catalogue_of(book)
    marked = _marked(book, catalogue, reviewer)
    homes = _homes(catalogue, *marked.values(), marked.get(options.show, marked["picked"]))
    if options.show in marked:
        shown = marked[options.show].by_row(len(catalogue)) > 0
    else:
        is_new = catalogue.images > options.seen_before
        shown = {"unassigned": homes == 0, "new": is_new}.get(options.show, homes >= 0)
    rows = np.flatnonzero(shown)[::-1]
    summary = counted(len(rows), "image")
    if options.is_search:
        scores = _scores(book, catalogue, options.text, options.like, encoder=encoder, checkpoint=checkpoint)
        rows = _found(scores, rows, _FEWEST_ALIKE if options.like else _FEWEST_FOUND)
        unseen = (shown & ~image_vectors_of(book, catalogue).has(catalogue.images)).sum()
        summary = f"{len(rows):,} of {summary}" + (f" · {unseen:,} not indexed yet" if unseen else "")
    if options.sort == "name":
        rows = catalogue.by_name[np.isin(catalogue.by_name, rows, kind="table")]
    elif taste:
        rows = rows[np.argsort(-look_scores(book, catalogue, taste)[rows], kind="stable")]
    elif options.sort != BEST_MATCH:
        rows = np.sort(rows)[::-1]
    tiles = _tiles(book, catalogue, rows, homes, options.seen_before)
    if options.by_prompt:
        tiles = _by_prompt(catalogue, rows, tiles, unfolded)
        summary += f" · {counted(len({*catalogue.prompt_ids[rows].tolist()} - {0}), 'prompt')}"
    return Arrangement(tiles, summary, len(catalogue))


@derived(lambda book, *_: (everything_but_scores(book), _index_stamps(book)))
def arrange_anywhere(
    book: Snapshot,
    paragraph: int,
    reviewer: str,
    taste: Taste,
    seen_before: int,
    held: tuple[int, ...],
    *,
    encoder: Encoder,
) -> Arrangement:
    catalogue = catalogue_of(book)
    marked, scores = (
        _marked(book, catalogue, reviewer),
        paragraph_scores(book, catalogue, encoder, paragraph, taste),
    )
    homes, placed = _homes(catalogue, *marked.values()), marked["placed"]
    homes[placed.rows[placed.paragraphs == paragraph]] = paragraph
    for images, score in (
        (book.winners(paragraph, reviewer), np.inf),
        (book.rejects(paragraph, reviewer), -np.inf),
    ):
        scores[np.isin(catalogue.images, list(images))] = score
    rows = np.argsort(-scores, kind="stable")[: min(_FROM_ANYWHERE, (~np.isnan(scores)).sum())]
    if held:
        rows = np.array([row for row in catalogue.rows_of(held) if row >= 0], int)
    used = {row: each for row, each in np.column_stack(marked["picked"]).tolist() if each != paragraph}
    tiles = [
        tile._replace(
            label=f"#{place}",
            figure="Added" if homes[row] == paragraph else tile.figure,
            warning=f"Picked for ¶ {book.by_id[used[row]].number}" if row in used else "",
        )
        for place, (row, tile) in enumerate(
            zip(rows, _tiles(book, catalogue, rows, homes, seen_before), strict=True), 1
        )
    ]
    return Arrangement(tiles, "From anywhere · H adds one", len(catalogue))


def prepare_library(book: Snapshot, encoder: Encoder) -> None:
    """Do ahead of the first key what a search would have to wait for."""
    catalogue = catalogue_of(book)
    if book.is_indexed and encoder.is_installed:
        encoder.start()
    image_vectors_of(book, catalogue)
    _ = catalogue.searchable_names
