"""Alt text that a model has drafted, by the image and the crop that it saw."""

import json

from curator.book.candidate import Crop
from curator.storage.database import Database


def read(db: Database) -> dict[tuple[int, Crop | None], str]:
    rows = db.rows("SELECT image, crop, text FROM alt_drafts")
    return {(image, tuple(json.loads(crop) or ()) or None): text for image, crop, text in rows}


def write(db: Database, image: int, crop: Crop | None, text: str) -> None:
    db.run("INSERT OR REPLACE INTO alt_drafts VALUES (?, ?, ?)", image, json.dumps(crop), text)
