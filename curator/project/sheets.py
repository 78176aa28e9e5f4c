"""A paragraph's candidates with every figure that ranks them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, get_args

import numpy as np

from curator.book.ballot import Ballot
from curator.book.candidate import Candidate
from curator.book.errors import CuratorError
from curator.images.likeness import near_duplicate_groups
from curator.project.learning import features_of
from curator.project.state import OpenBook, Stamp
from curator.ranking.composite import BORDA_WEIGHT, ELO_WEIGHT, Prior, Standings, Tally, standings, tally
from curator.ranking.features import Features
from curator.ranking.taste import Taste
from curator.storage import candidates

KEPT = 12  # paragraphs
PRIORS = get_args(Prior)


class Blend(NamedTuple):
    """How the composite is mixed."""

    prior: Prior = "learned"
    elo_weight: float = ELO_WEIGHT
    borda_weight: float = BORDA_WEIGHT


@dataclass(frozen=True)
class Roster:
    """A paragraph's candidates. It outlasts the arrival of scores, as finding the stacks takes a while."""

    candidates: list[Candidate]

    @cached_property
    def stacks(self) -> list[int]:
        """A label for each candidate, shared by near-duplicates."""
        return near_duplicate_groups([each.signature for each in self.candidates])


@dataclass(frozen=True)
class Contents:
    """The part of a sheet that votes do not change."""

    roster: Roster
    images: np.ndarray
    features: Features

    @property
    def candidates(self) -> list[Candidate]:
        return self.roster.candidates


@dataclass(frozen=True)
class Sheet:
    paragraph: int
    contents: Contents
    taste: Taste
    learned: np.ndarray
    standings: Standings
    blend: Blend

    @property
    def candidates(self) -> list[Candidate]:
        return self.contents.candidates

    @property
    def scores(self) -> np.ndarray:
        return self.contents.features.scores

    @cached_property
    def contributions(self) -> np.ndarray:
        return self.taste.contributions(self.contents.features)

    def best_first(self, by: np.ndarray | None = None) -> list[int]:
        """Rows by falling value, the composite by default. Missing values go last."""
        composite = self.standings.composite
        return np.lexsort((-self.learned, -composite, -(composite if by is None else by))).tolist()


class Sheets:
    def __init__(self, book: OpenBook) -> None:
        self._book = book
        self._tallied: tuple[Sequence[Ballot], Tally] | None = None
        self._roster = lru_cache(KEPT)(self._read_roster)
        self._contents = lru_cache(KEPT)(self._read_contents)

    def _read_roster(self, paragraph: int, stamp: Stamp) -> Roster:
        return Roster(candidates.read(self._book.db, paragraph, self._book.scorer_id))

    def _read_contents(self, paragraph: int, stamp: Stamp) -> Contents:
        roster = self._roster(paragraph, stamp._replace(scores=0))
        images = [candidate.image for candidate in roster.candidates]
        return Contents(roster, np.array(images, dtype=np.int64), features_of(self._book, paragraph, images))

    def contents(self, paragraph: int) -> Contents:
        return self._contents(paragraph, self._book.stamp(paragraph))

    @property
    def blend(self) -> Blend:
        return Blend(*self._book.settings.get("blend", ()))

    def set_blend(self, blend: Blend) -> None:
        self._book.remember("blend", blend)

    def tally(self) -> Tally:
        ballots, tallied = self._book.ballots, self._tallied
        if tallied is None or tallied[0] is not ballots:
            tallied = self._tallied = ballots, tally(ballots)
        return tallied[1]

    def sheet(self, paragraph: int, taste: Taste, blend: Blend | None = None) -> Sheet:
        blend = blend or self.blend
        if blend.prior not in PRIORS:
            raise CuratorError(f"There is no prior “{blend.prior}”. Choose {' or '.join(PRIORS)}.")
        contents = self.contents(paragraph)
        learned = taste.utility(contents.features)
        paragraphs = np.full(len(learned), paragraph)
        figures = standings(self.tally(), paragraphs, contents.images, learned, *blend)
        return Sheet(paragraph, contents, taste, learned, figures, blend)
