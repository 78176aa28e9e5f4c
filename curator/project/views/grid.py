"""A paragraph's grid: which images show, in what order, with what written under them."""

import math
from dataclasses import dataclass

import numpy as np

from curator.book.story import BookParagraph
from curator.book.wording import counted
from curator.project.snapshot import Snapshot, derived
from curator.project.taste.ranked import Ranked, ballots_by, in_order, ranked_paragraph, roster_features
from curator.project.views.friends import choosers_in
from curator.project.views.tiles import Arrangement, Tile
from curator.ranking.taste import Taste
from curator.ranking.verdicts import latest_ranking, placed_in
from curator.storage.commits import Topic

SORTS = {
    "composite": "Best first",
    "learned": "By taste alone",
    "story_match": "By Story match",
    "broad_appeal": "By broad appeal",
    "polarization": "Most divisive first",
    "uncertainty": "Least certain first",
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
    held: tuple[int, ...] = ()  # images in an order that stays, while the user is going through them
    seen_before: int = 0  # images with a higher id are new


def _sort_values(ranked: Ranked, sort: str) -> tuple[np.ndarray | None, str]:
    """The values to sort by, or None for the composite, and the format that they are shown in."""
    category = sort.removeprefix(CATEGORY_SORT)
    if category != sort and category in ranked.taste.categories:
        return ranked.scores[:, ranked.taste.categories.index(category)], "{:.1f}"
    if sort == "learned":
        return ranked.learned, "{:+.2f}"
    if sort == "story_match":
        return ranked.features.story_match[:, 0], "{:+.2f}"
    if sort in ("polarization", "uncertainty", "broad_appeal"):
        return getattr(ranked.standings, sort), "{:.2f}"
    return None, ""


def _strengths(ranked: Ranked) -> list[float]:
    """Each composite against the paragraph's highest. NaN where nothing is known."""
    figures = ranked.standings
    unknown = np.isnan(ranked.learned) & (figures.shown == 0)
    return np.where(unknown, math.nan, figures.composite / figures.composite.max(initial=0)).tolist()


def _tiles(book: Snapshot, reviewer: str, ranked: Ranked, options: GridOptions) -> list[Tile]:
    found = ranked.candidates
    winners, rejects = set(book.winners(ranked.paragraph, reviewer)), book.rejects(ranked.paragraph, reviewer)
    leaders = placed_in(latest_ranking(ballots_by(book, reviewer, ranked.paragraph)))
    values, template = _sort_values(ranked, options.sort)
    rows, lifts, strengths = (
        in_order(book, reviewer, ranked, values),
        [0] * len(found),
        [math.nan] * len(found),
    )
    if values is None:
        strengths = _strengths(ranked)
        if np.isfinite([ranked.standings.elo, ranked.standings.borda]).any():
            unadjusted = in_order(book, reviewer, ranked, ranked.standings.posterior_mean)
            lifts = (np.argsort(unadjusted) - np.argsort(rows)).tolist()
    if held := {image: place for place, image in enumerate(options.held)}:
        rows.sort(key=lambda row: held.get(found[row].image, len(held)))
    rank = {row: place for place, row in enumerate(rows, 1)}
    unscored = np.isnan(ranked.scores).all(axis=1)
    passes = {
        "kept": lambda row: found[row].image not in rejects,
        "shortlisted": lambda row: found[row].shortlisted or found[row].image in winners,
        "rejected": lambda row: found[row].image in rejects,
        "unscored": lambda row: unscored[row],
    }.get(options.show)
    rows = [row for row in rows if found[row].image in held or passes(row)] if passes else rows

    stacks: dict[object, list[int]] = {}
    labels = ranked.roster.stacks if options.fold else range(len(found))
    opened = {labels[row] for row in rows if found[row].image in options.unfolded}
    favoured = {*winners, *leaders, *choosers_in(book, ranked.paragraph)}
    for row in rows:
        image = found[row].image
        alone = image in favoured or found[row].shortlisted or labels[row] in opened
        original = ranked.roster.originals.get(row) if options.fold else None
        stack = original if original in stacks else (labels[row], image in rejects)  # under one that is alone
        stacks.setdefault(row if alone else stack, []).append(row)

    figures = [] if values is None else values.tolist()
    return [
        Tile(
            found[top],
            f"#{rank[top]}",
            "" if not figures else "–" if math.isnan(figures[top]) else template.format(figures[top]),
            ranked,
            top,
            lifts[top],
            tuple(found[row] for row in rest),
            "File missing" if not found[top].present else "Set aside" if found[top].note else "",
            strengths[top],
            leaders.index(found[top].image) + 1 if found[top].image in leaders else 0,
            any(found[row].image > options.seen_before > 0 for row in (top, *rest)),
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
    return [roster_features(book, each) for each in shown], stamps, book.settings.blend, book.owner


@derived(_grid_inputs, keep=3)  # the one in view, and the two that are likely to come next
def arrange_paragraph(
    book: Snapshot, paragraph: int, reviewer: str, options: GridOptions, taste: Taste
) -> Arrangement:
    ranked = ranked_paragraph(book, paragraph, taste)
    tiles, total = _tiles(book, reviewer, ranked, options), len(ranked.candidates)
    scored = int((~np.isnan(ranked.scores).all(axis=1)).sum())
    summary = counted(total, "candidate") + (
        f" · {scored:,} scored" if book.scorer and scored < total else ""
    )
    shown = set(ranked.roster.images.tolist())
    for neighbour in _neighbours(book, paragraph, options):
        for tile in _tiles(book, reviewer, ranked_paragraph(book, neighbour.id, taste), options):
            if tile.candidate.image not in shown:
                shown.add(tile.candidate.image)
                tiles.append(tile._replace(label=f"From ¶ {neighbour.number}"))
    return Arrangement(tiles, summary, total)
