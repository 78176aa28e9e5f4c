"""The book as rows of plain values: what the commands print and the exports write."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from typing import Any

import numpy as np

from curator.book.candidate import Candidate
from curator.book.story import BookParagraph, Status
from curator.formats.tables import VOTE_COLUMNS, timed_name
from curator.project.snapshot import Snapshot
from curator.project.taste.fit import taste_with
from curator.project.taste.ranked import in_order, ranked_paragraph, roster_of
from curator.project.views.illustrations import candidate_counts
from curator.ranking.composite import Prior
from curator.ranking.evaluation import Evaluation
from curator.ranking.taste import Taste
from curator.storage import ballots, candidates

Row = dict[str, Any]

FIGURES = (
    *("posterior_mean", "low", "high", "elo", "elo_quantile", "borda", "borda_quantile"),
    *("composite", "polarization", "broad_appeal"),
)
PARAGRAPH_COLUMNS = ("paragraph", "chapter", "text", "candidates")
RANK_COLUMNS = ("paragraph", "filename", "picked", "scores", "learned", *FIGURES, "story_match")
REVIEWER_COLUMNS = ("reviewer", "owner", "trains", "ballots")
WEIGHT_COLUMNS = ("category", "weight", "low", "high")


def _plain(values: np.ndarray) -> list[Any]:
    return np.where(np.isnan(values), None, values).tolist()  # type: ignore[call-overload]


def number_or_none(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _row(columns: Iterable[str], *values: object) -> Row:
    return dict(zip(columns, values, strict=True))


def paragraph_rows(book: Snapshot, status: Status | None = None) -> list[Row]:
    counts = candidate_counts(book)
    wanted = (each for each in book.paragraphs if status in (None, each.status))
    return [_row(PARAGRAPH_COLUMNS, each.number, each.chapter, each.text, counts[each.id]) for each in wanted]


def rank_rows(
    book: Snapshot, paragraphs: Iterable[BookParagraph], taste: Taste, prior: Prior | None = None
) -> list[Row]:
    rows = []
    for paragraph in (each for each in paragraphs if roster_of(book, each.id).candidates):
        ranked, winners = ranked_paragraph(book, paragraph.id, taste, prior), book.picks.get(paragraph.id, ())
        scores = _plain(ranked.scores)
        standings = (getattr(ranked.standings, name) for name in FIGURES)
        figures = _plain(np.column_stack([ranked.learned, *standings, ranked.features.story_match]))
        for row in in_order(book, book.owner, ranked):
            each, by_category = ranked.candidates[row], _row(taste.categories, *scores[row])
            picked = each.image in winners
            rows.append(
                _row(RANK_COLUMNS, paragraph.number, each.filename, picked, by_category, *figures[row])
            )
    return rows


def weight_rows(book: Snapshot, learner: str | None = None) -> list[Row]:
    taste = taste_with(book, learner)
    names = taste.names if (learner or book.settings.learner) == "default" else taste.categories
    figures = zip(names, taste.weights, taste.low, taste.high, strict=False)
    return [_row(WEIGHT_COLUMNS, name, *map(number_or_none, rest)) for name, *rest in figures]


def quality_rows(evaluation: Evaluation) -> list[Row]:
    rows = (asdict(row) for row in evaluation.rows)
    return [{k: number_or_none(v) if isinstance(v, float) else v for k, v in row.items()} for row in rows]


def reviewer_rows(book: Snapshot) -> list[Row]:
    return [
        _row(REVIEWER_COLUMNS, name, name == book.owner, name in book.trainers, count)
        for name, count in Counter(ballot.reviewer for ballot in book.ballots).items()
    ]


def score_rows(ranked: Iterable[Row]) -> list[Row]:
    return [{"paragraph": row["paragraph"], "filename": row["filename"], **row["scores"]} for row in ranked]


def _lasting_names(found: list[Candidate]) -> dict[int, str]:
    """By image. A name that several have had gets a content id, as a plain one is read as the first's.

    A first holder that its version has overwritten keeps the plain name, which a new book knows too.
    """
    reused, by_image = {each.name for each in found if each.replaced}, {each.image: each for each in found}
    names = {each.image: each.content_name if each.name in reused else each.filename for each in found}
    for first in {each.name: each for each in reversed(found)}.values():
        if (version := by_image.get(first.version)) and version.path == first.path and not version.replaced:
            names[first.image] = first.name if version.filename == first.name else names[first.image]
    return names


def vote_rows(book: Snapshot, *, with_cleared: bool = False) -> list[Row]:
    """Every vote on a paragraph that is in the story. `with_cleared` adds a row for each cleared ballot."""

    @cache
    def filenames(paragraph: int) -> dict[int, str]:
        return _lasting_names(candidates.as_found(book.db, book.folder_paths, paragraph))

    castings, rows = ballots.read_castings(book.db), []
    for ballot in book.ballots:
        casting = castings.pop((ballot.reviewer, ballot.name), None)
        heading = ballot.reviewer, timed_name(ballot.name, casting.time if casting else 0), str(ballot.kind)
        if number := book.by_id[ballot.paragraph].number:
            names = filenames(ballot.paragraph)
            votes = (
                (names[image], value)
                for image, value in zip(ballot.images, ballot.values, strict=True)
                if image in names
            )
            rows += [_row(VOTE_COLUMNS, *heading, number, *vote, ballot.category) for vote in votes]
    for (reviewer, name), (time, paragraph, image) in castings.items() if with_cleared else ():
        number = book.by_id[paragraph].number if paragraph in book.by_id else 0
        if number and (filename := filenames(paragraph).get(image)):
            rows.append(_row(VOTE_COLUMNS, reviewer, timed_name(name, time), "pick", number, filename, 0, ""))
    return rows
