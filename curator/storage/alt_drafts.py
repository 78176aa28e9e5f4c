"""Alt text that a model has drafted, by the image and the crop that it saw."""

import json
from typing import NamedTuple

from curator.book.candidate import Crop
from curator.storage.database import Database


class AltDraft(NamedTuple):
    text: str
    language: str


def read(db: Database) -> dict[tuple[int, Crop | None], AltDraft]:
    rows = db.rows("SELECT * FROM alt_drafts")
    return {(image, tuple(json.loads(crop) or ()) or None): AltDraft(*draft) for image, crop, *draft in rows}


def write(db: Database, image: int, crop: Crop | None, draft: AltDraft) -> None:
    db.run("INSERT OR REPLACE INTO alt_drafts VALUES (?, ?, ?, ?)", image, json.dumps(crop), *draft)
