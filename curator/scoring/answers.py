"""Reading a server's likeliest first words."""

import math
from dataclasses import dataclass
from typing import Any

from curator.scoring.prompts import NO, YES

_LEAST_LOG = -700  # exp() gives 0 below about this


@dataclass(frozen=True)
class FirstWord:
    candidates: tuple[tuple[str, float], ...] = ()  # each token, and its log-probability or NaN

    @classmethod
    def from_reply(cls, top_logprobs: list[dict[str, Any]]) -> "FirstWord":
        # JSON has no NaN, so some servers write null.
        return cls(
            tuple(
                (entry["token"], math.nan if entry["logprob"] is None else float(entry["logprob"]))
                for entry in top_logprobs
            )
        )

    def chance_of(self, word: str) -> float:
        """In any spelling. NaN if the server gave no number for one."""
        return sum(math.exp(log) for token, log in self.candidates if token.strip().casefold() == word)

    def log_odds(self) -> float | None:
        """Of yes against no, or None when neither is listed or one has no number."""
        yes, no = self.chance_of(YES), self.chance_of(NO)
        if not math.isfinite(yes + no) or not yes + no:
            return None
        # A word that is not listed is no likelier than the last that is, or than all that is left over.
        chances = [math.exp(log) for _, log in self.candidates if log > _LEAST_LOG]
        unlisted = min([max(1 - sum(chances), 1e-9), *chances])
        return math.log(yes or unlisted) - math.log(no or unlisted)

    def distance_to(self, other: "FirstWord") -> float:
        """The most that a word's log-probability differs."""
        theirs = dict(other.candidates)
        gaps = [abs(log - theirs[token]) for token, log in dict(self.candidates).items() if token in theirs]
        return max(filter(math.isfinite, gaps), default=math.inf)
