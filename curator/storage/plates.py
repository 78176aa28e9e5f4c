"""Where the owner wants each picture on the printed page, and its caption."""

from typing import NamedTuple

from curator.book.printing import Placement
from curator.storage.database import Database


class PlateChoice(NamedTuple):
    placement: Placement | None = None  # None leaves it to the book
    caption: str = ""


def read(db: Database) -> dict[tuple[int, int], PlateChoice]:
    """By paragraph and image."""
    return {
        (paragraph, image): PlateChoice(placement and Placement(placement), caption)
        for paragraph, image, placement, caption in db.rows("SELECT * FROM plates")
    }
