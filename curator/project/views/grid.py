"""The grid's tiles: which images show, in what order, with what written under them."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from curator.book.candidate import Candidate
from curator.book.story import BookParagraph
from curator.book.wording import counted
from curator.images.likeness import near_duplicate_groups
from curator.project.snapshot import Snapshot, derived
from curator.project.taste.ranked import Ranked, ranked_paragraph, roster_features
from curator.project.views.illustrations import everything_but_scores, illustrations_of
from curator.ranking.taste import Taste
from curator.storage import candidates
from curator.storage.commits import Topic

SORTS = {
    "composite": "composite",
    "learned": "learned score",
    "story_match": "Story match",
    "broad_appeal": "broad appeal",
    "polarization": "polarization",
    "uncertainty": "uncertainty",
}
FILTERS = {
    "all": "All images",
    "kept": "Not rejected",
    "shortlisted": "Shortlisted",
    "rejected": "Rejected",
    "unscored": "Not scored",
}
CATEGORY_SORT = "category:"


@dataclass(frozen=True)
class GridOptions:
    sort: str = "composite"  # one of SORTS, or CATEGORY_SORT and a category's name
    show: str = "all"
    fold: bool = True  # near-duplicates into stacks
    neighbours: bool = False
    unfolded: frozenset[int] = frozenset()  # images whose stacks are open


class Tile(NamedTuple):
    candidate: Candidate
    label: str  # its rank, or where it is from
    figure: str = ""
    ranked: Ranked | None = None
    row: int = 0
    lift: int = 0  # places gained or lost through the boosts
    beneath: tuple[Candidate, ...] = ()  # the rest of its stack
    warning: str = ""

    @property
    def key(self) -> tuple[int, int]:
        return self.candidate.paragraph, self.candidate.image


class Arrangement(NamedTuple):
    tiles: list[Tile]
    summary: str
    candidates: int  # before any filter


def _sort_values(ranked: Ranked, sort: str) -> tuple[np.ndarray, str]:
    """The values to sort by, and the format that they are shown in."""
    category = sort.removeprefix(CATEGORY_SORT)
    if category != sort and category in ranked.taste.categories:
        return ranked.scores[:, ranked.taste.categories.index(category)], "{:.1f}"
    if sort == "learned":
        return ranked.learned, "{:+.2f}"
    if sort == "story_match":
        return ranked.features.story_match[:, 0], "{:+.2f}"
    if sort in ("polarization", "uncertainty"):
        return getattr(ranked.standings, sort), "{:.2f}"
    return ranked.standings.broad_appeal if sort == "broad_appeal" else ranked.standings.composite, "{:.0%}"


def _lifts(ranked: Ranked) -> list[int]:
    unboosted, boosted = ranked.best_first(ranked.standings.posterior_mean), ranked.best_first()
    return (np.argsort(unboosted) - np.argsort(boosted)).tolist()


def _tiles(book: Snapshot, reviewer: str, ranked: Ranked, options: GridOptions) -> list[Tile]:
    found = ranked.candidates
    winners, rejects = set(book.winners(ranked.paragraph, reviewer)), book.rejects(ranked.paragraph, reviewer)
    values, template = _sort_values(ranked, options.sort)
    best_first = ranked.best_first(values)
    rank = {row: place for place, row in enumerate(best_first, 1)}
    unscored = np.isnan(ranked.scores).all(axis=1)
    passes = {
        "kept": lambda row: found[row].image not in rejects,
        "shortlisted": lambda row: found[row].shortlisted or found[row].image in winners,
        "rejected": lambda row: found[row].image in rejects,
        "unscored": lambda row: unscored[row],
    }.get(options.show)
    rows = sorted(
        filter(passes, best_first) if passes else best_first,
        key=lambda row: (found[row].image not in winners, found[row].image in rejects),
    )

    stacks: dict[object, list[int]] = {}
    labels = ranked.roster.stacks if options.fold else range(len(found))
    opened = {labels[row] for row in rows if found[row].image in options.unfolded}
    for row in rows:
        image = found[row].image
        alone = image in winners or found[row].shortlisted or labels[row] in opened
        stacks.setdefault(row if alone else (labels[row], image in rejects), []).append(row)

    # With nothing known, every image would read the same 20%.
    unknown = np.isnan(values) | (
        np.isnan(ranked.learned) & (ranked.standings.shown == 0) & ("%" in template)
    )
    figures = np.where(unknown, math.nan, values).tolist()
    lifts = _lifts(ranked) if options.sort == "composite" else [0] * len(found)
    return [
        Tile(
            found[top],
            str(rank[top]),
            "–" if math.isnan(figures[top]) else template.format(figures[top]),
            ranked,
            top,
            lifts[top],
            tuple(found[row] for row in rest),
            "File missing" if not found[top].present else "Set aside" if found[top].note else "",
        )
        for top, *rest in stacks.values()
    ]


def _neighbours(book: Snapshot, paragraph: int, options: GridOptions) -> list[BookParagraph]:
    number = book.by_id[paragraph].number
    around = book.paragraphs[max(0, number - 2) : number + 1] if options.neighbours else []
    return [each for each in around if each.id != paragraph]


def _grid_inputs(book: Snapshot, paragraph: int, reviewer: str, options: GridOptions, taste: Taste) -> object:
    shown = [paragraph, *(each.id for each in _neighbours(book, paragraph, options))]
    stamps = book.stamp(Topic.VOTES), book.stamp(Topic.STORY)
    return [roster_features(book, each) for each in shown], stamps, book.settings.blend


@derived(_grid_inputs, keep=3)  # the one in view, and the two that are likely to come next
def arrange_paragraph(
    book: Snapshot, paragraph: int, reviewer: str, options: GridOptions, taste: Taste
) -> Arrangement:
    ranked = ranked_paragraph(book, paragraph, taste)
    tiles, total = _tiles(book, reviewer, ranked, options), len(ranked.candidates)
    scored = int((~np.isnan(ranked.scores).all(axis=1)).sum())
    summary = counted(total, "candidate") + (f" · {scored:,} scored" if scored < total else "")
    shown = set(ranked.roster.images.tolist())
    for neighbour in _neighbours(book, paragraph, options):
        for tile in _tiles(book, reviewer, ranked_paragraph(book, neighbour.id, taste), options):
            if tile.candidate.image not in shown:
                shown.add(tile.candidate.image)
                tiles.append(tile._replace(label=f"From ¶ {neighbour.number}"))
    return Arrangement(tiles, summary, total)


@derived(everything_but_scores)
def arrange_tray(book: Snapshot) -> Arrangement:
    tiles = [Tile(each, each.filename) for each in candidates.read_unassigned(book.db, book.folder_paths)]
    return Arrangement(tiles, counted(len(tiles), "image"), len(tiles))


@derived(everything_but_scores)
def arrange_storyboard(book: Snapshot) -> Arrangement:
    """All winners in order, with a warning on a picture that is used more than once."""
    winners = illustrations_of(book)
    groups = near_duplicate_groups([each.candidate.signature for each in winners])
    uses, tiles = Counter(groups), []
    for winner, group in zip(winners, groups, strict=True):
        warning = "" if winner.candidate.present else "File missing"
        if uses[group] > 1:
            twin = next(w for w, g in zip(winners, groups, strict=True) if g == group and w is not winner)
            same = twin.candidate.image == winner.candidate.image
            warning = f"{'Also used' if same else 'Like the one'} in ¶ {twin.paragraph.number}"
        chapter = f"Chapter {winner.paragraph.chapter}" if winner.paragraph.chapter else ""
        tiles.append(Tile(winner.candidate, f"¶ {winner.paragraph.number}", chapter, warning=warning))
    repeats = sum(count - 1 for count in uses.values())
    summary = counted(len(tiles), "picture") + (f" · {counted(repeats, 'repeat')}" if repeats else "")
    return Arrangement(tiles, summary, len(tiles))
