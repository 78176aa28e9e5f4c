"""The book as rows of plain values: what the commands print and the exports write."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cache
from typing import Any

import numpy as np

from curator.book.story import BookParagraph, Status
from curator.project.learning import LOOK
from curator.project.sheets import Sheet
from curator.project.state import OpenBook
from curator.ranking.evaluation import Evaluation
from curator.ranking.taste import Taste
from curator.storage import candidates

Row = dict[str, Any]

FIGURES = (
    *("posterior_mean", "low", "high", "elo", "elo_quantile", "borda", "borda_quantile"),
    *("composite", "polarization", "broad_appeal"),
)
PARAGRAPH_COLUMNS = ("paragraph", "chapter", "text", "candidates")
RANK_COLUMNS = ("paragraph", "filename", "picked", "scores", "learned", *FIGURES)
REVIEWER_COLUMNS = ("reviewer", "owner", "trains", "ballots")
WEIGHT_COLUMNS = ("category", "weight", "low", "high")


def _plain(values: np.ndarray) -> list[Any]:
    return np.where(np.isnan(values), None, values).tolist()  # type: ignore[call-overload]


def number_or_none(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def paragraph_rows(book: OpenBook, status: Status | None = None) -> list[Row]:
    counts = candidates.counts(book.db)
    return [
        dict(
            zip(
                PARAGRAPH_COLUMNS, (each.number, each.chapter, each.text, counts.get(each.id, 0)), strict=True
            )
        )
        for each in book.paragraphs
        if status in (None, each.status)
    ]


def rank_rows(paragraph: BookParagraph, sheet: Sheet, winners: Sequence[int]) -> Iterator[Row]:
    scores = _plain(sheet.scores)
    figures = _plain(np.column_stack([sheet.learned, *(getattr(sheet.standings, name) for name in FIGURES)]))
    for row in sheet.best_first():
        candidate = sheet.candidates[row]
        by_category = dict(zip(sheet.taste.categories, scores[row], strict=True))
        values = (
            paragraph.number,
            candidate.filename,
            candidate.image in winners,
            by_category,
            *figures[row],
        )
        yield dict(zip(RANK_COLUMNS, values, strict=True))


def weight_rows(taste: Taste, *, with_look: bool) -> list[Row]:
    names = (*taste.categories, LOOK) if with_look else taste.categories
    figures = zip(names, taste.weights, taste.low, taste.high, strict=False)
    return [
        dict(zip(WEIGHT_COLUMNS, (name, *map(number_or_none, rest)), strict=True)) for name, *rest in figures
    ]


def quality_rows(evaluation: Evaluation) -> list[Row]:
    rows = (asdict(row) for row in evaluation.rows)
    return [{k: number_or_none(v) if isinstance(v, float) else v for k, v in row.items()} for row in rows]


def reviewer_rows(book: OpenBook) -> list[Row]:
    owner, included = book.settings.get("owner"), book.settings.get("included_guests", [])
    return [
        dict(
            zip(
                REVIEWER_COLUMNS, (name, name == owner, name == owner or name in included, count), strict=True
            )
        )
        for name, count in Counter(ballot.reviewer for ballot in book.ballots).items()
    ]


def score_rows(ranked: Iterable[Row]) -> Iterator[Row]:
    return ({"paragraph": row["paragraph"], "filename": row["filename"], **row["scores"]} for row in ranked)


def vote_rows(book: OpenBook) -> Iterator[Row]:
    """Every vote on a paragraph that is in the story."""

    @cache
    def filenames(paragraph: int) -> dict[int, str]:
        return {each.image: each.filename for each in candidates.read(book.db, paragraph, also_former=True)}

    for ballot in book.ballots:
        if number := book.by_id[ballot.paragraph].number:
            shared = {"reviewer": ballot.reviewer, "ballot": ballot.name, "kind": str(ballot.kind)}
            for image, value in zip(ballot.images, ballot.values, strict=True):
                if name := filenames(ballot.paragraph).get(image):
                    vote = {"paragraph": number, "filename": name, "value": value}
                    yield shared | vote | {"category": ballot.category}
