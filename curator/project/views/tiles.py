"""What every view gives the grid."""

import math
from typing import NamedTuple

from curator.book.candidate import Candidate
from curator.project.taste.ranked import Ranked


class Tile(NamedTuple):
    candidate: Candidate
    label: str  # its rank, or where it is from
    figure: str = ""
    ranked: Ranked | None = None
    row: int = 0
    lift: int = 0  # places gained or lost through duels and rankings
    beneath: tuple[Candidate, ...] = ()  # the rest of its stack
    warning: str = ""
    strength: float = math.nan  # against the paragraph's strongest, from 0 to 1
    place: int = 0  # in the reviewer's latest ranking
    is_new: bool = False

    @property
    def key(self) -> tuple[int, int]:
        return self.candidate.key

    @property
    def stack(self) -> tuple[Candidate, ...]:
        return self.candidate, *self.beneath


class Arrangement(NamedTuple):
    tiles: list[Tile]
    summary: str
    candidates: int  # before any filter
    trouble: str = ""  # why there are no tiles
