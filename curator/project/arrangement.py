"""The grid's tiles: which images show, in what order, with what written under them."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from curator.book.candidate import Candidate
from curator.images.likeness import near_duplicate_groups
from curator.project.project import Project
from curator.project.reports import counted
from curator.project.sheets import Sheet
from curator.storage import candidates

SORTS = {
    "composite": "composite",
    "learned": "learned score",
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
    sheet: Sheet | None = None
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


def _sort_values(sheet: Sheet, sort: str) -> tuple[np.ndarray, str]:
    """The values to sort by, and the format that they are shown in."""
    category = sort.removeprefix(CATEGORY_SORT)
    if category != sort and category in sheet.taste.categories:
        return sheet.scores[:, sheet.taste.categories.index(category)], "{:.1f}"
    if sort == "learned":
        return sheet.learned, "{:+.2f}"
    if sort in ("polarization", "uncertainty"):
        return getattr(sheet.standings, sort), "{:.2f}"
    return sheet.standings.broad_appeal if sort == "broad_appeal" else sheet.standings.composite, "{:.0%}"


def _lifts(sheet: Sheet) -> list[int]:
    unboosted, boosted = sheet.best_first(sheet.standings.posterior_mean), sheet.best_first()
    return (np.argsort(unboosted) - np.argsort(boosted)).tolist()


def _tiles(project: Project, sheet: Sheet, options: GridOptions) -> list[Tile]:
    voting, found = project.voting, sheet.candidates
    winners = set(voting.winners(sheet.paragraph, voting.reviewer))
    rejects = voting.rejects(sheet.paragraph, voting.reviewer)
    values, template = _sort_values(sheet, options.sort)
    ranked = sheet.best_first(values)
    rank = {row: place for place, row in enumerate(ranked, 1)}
    unscored = np.isnan(sheet.scores).all(axis=1)
    passes = {
        "kept": lambda row: found[row].image not in rejects,
        "shortlisted": lambda row: found[row].shortlisted or found[row].image in winners,
        "rejected": lambda row: found[row].image in rejects,
        "unscored": lambda row: unscored[row],
    }.get(options.show)
    rows = sorted(
        filter(passes, ranked) if passes else ranked,
        key=lambda row: (found[row].image not in winners, found[row].image in rejects),
    )

    stacks: dict[object, list[int]] = {}
    labels = sheet.contents.roster.stacks if options.fold else range(len(found))
    opened = {labels[row] for row in rows if found[row].image in options.unfolded}
    for row in rows:
        image = found[row].image
        alone = image in winners or found[row].shortlisted or labels[row] in opened
        stacks.setdefault(row if alone else (labels[row], image in rejects), []).append(row)

    # With nothing known, every image would read the same 20%.
    unknown = np.isnan(values) | (np.isnan(sheet.learned) & (sheet.standings.shown == 0) & ("%" in template))
    figures = np.where(unknown, math.nan, values).tolist()
    lifts = _lifts(sheet) if options.sort == "composite" else [0] * len(found)
    return [
        Tile(
            found[top],
            str(rank[top]),
            "–" if math.isnan(figures[top]) else template.format(figures[top]),
            sheet,
            top,
            lifts[top],
            tuple(found[row] for row in rest),
            "File missing" if not found[top].present else "Set aside" if found[top].note else "",
        )
        for top, *rest in stacks.values()
    ]


def arrange_paragraph(project: Project, number: int, options: GridOptions) -> Arrangement:
    taste, story = project.learning.latest(), project.book.paragraphs
    sheet = project.sheets.sheet(project.book.numbered(number).id, taste)
    tiles, total = _tiles(project, sheet, options), len(sheet.candidates)
    scored = int((~np.isnan(sheet.scores).all(axis=1)).sum())
    summary = counted(total, "candidate") + f" · {scored:,} scored" * (scored < total)
    if options.neighbours:
        shown = {candidate.image for candidate in sheet.candidates}
        for neighbour in (each for each in story[max(0, number - 2) : number + 1] if each.number != number):
            for tile in _tiles(project, project.sheets.sheet(neighbour.id, taste), options):
                if tile.candidate.image not in shown:
                    shown.add(tile.candidate.image)
                    tiles.append(tile._replace(label=f"From ¶ {neighbour.number}"))
    return Arrangement(tiles, summary, total)


def arrange_tray(project: Project) -> Arrangement:
    found = candidates.read_unassigned(project.book.db)
    tiles = [Tile(candidate, candidate.filename) for candidate in found]
    return Arrangement(tiles, counted(len(tiles), "image"), len(tiles))


def arrange_storyboard(project: Project) -> Arrangement:
    """All winners in order, with a warning on a picture that is used more than once."""
    plates = project.illustrating.plates(draft=False)
    groups = near_duplicate_groups([plate.candidate.signature for plate in plates])
    uses, tiles = Counter(groups), []
    for plate, group in zip(plates, groups, strict=True):
        warning = "" if plate.candidate.present else "File missing"
        if uses[group] > 1:
            twin = next(p for p, g in zip(plates, groups, strict=True) if g == group and p is not plate)
            same = twin.candidate.image == plate.candidate.image
            warning = f"{'Also used' if same else 'Like the one'} in ¶ {twin.paragraph.number}"
        chapter = f"Chapter {plate.paragraph.chapter}" if plate.paragraph.chapter else ""
        tiles.append(Tile(plate.candidate, f"¶ {plate.paragraph.number}", chapter, warning=warning))
    repeats = sum(count - 1 for count in uses.values())
    summary = counted(len(tiles), "picture") + f" · {counted(repeats, 'repeat')}" * bool(repeats)
    return Arrangement(tiles, summary, len(tiles))
