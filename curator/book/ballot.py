"""Votes: with scores, the facts of a book."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

# The names that Curator gives. Most hold the paragraph's id and the CRC of its text.
OWN_NAME = re.compile(
    r"(?:pick|reject|ranking|duel|tie)-(?P<paragraph>\d{1,9})-(?P<crc>[0-9a-f]{8})(?:-.+)?"
    r"|duel-[0-9a-f]{12}|earlier-\d+",
    re.DOTALL,
)
MOST_PLACES = 3  # in a ranking that is cast in the window or on a ballot page


class Kind(StrEnum):
    PICK = "pick"
    DUEL = "duel"
    TIE = "tie"  # a duel that neither won
    RANKING = "ranking"
    REJECT = "reject"


@dataclass(frozen=True, slots=True)
class Ballot:
    """One reviewer's verdict on the images that were shown together for one paragraph."""

    reviewer: str
    name: str  # unique for the reviewer
    kind: Kind
    paragraph: int  # the paragraph's id, which outlasts renumbering
    images: tuple[int, ...]  # ids of the images shown
    values: tuple[int, ...]  # for each image 1 or 0; in a ranking its place, or 0
    category: str = ""  # a ranking may be for one category
    position: int = field(default=0, compare=False)  # rises in the order of casting

    @property
    def marked(self) -> list[int]:
        """The images that were picked, won, were placed or were rejected."""
        return [image for image, value in zip(self.images, self.values, strict=True) if value]

    @property
    def winner_and_loser(self) -> tuple[int, int]:
        """Of a duel."""
        first, second = self.images
        return (first, second) if self.values[0] else (second, first)


class Comment(NamedTuple):
    """A friend's words on one paragraph."""

    reviewer: str
    text: str
