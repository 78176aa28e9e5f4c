"""Votes: with scores, the facts of a book."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    PICK = "pick"
    DUEL = "duel"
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

    @property
    def marked(self) -> list[int]:
        """The images that were picked, won, were placed or were rejected."""
        return [image for image, value in zip(self.images, self.values, strict=True) if value]
