"""A book's settings. Each field is one row of JSON in the book."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from curator.book.printing import PrintSettings
from curator.book.publication import Publication
from curator.book.rubric import Category, Rubric
from curator.ranking.composite import BORDA_WEIGHT, ELO_WEIGHT, Prior
from curator.ranking.taste import Learner
from curator.storage.files import Location


class Blend(NamedTuple):
    """How the composite is mixed."""

    prior: Prior = "learned"
    elo_weight: float = ELO_WEIGHT
    borda_weight: float = BORDA_WEIGHT


@dataclass(frozen=True)
class SavedTaste:
    scorer: str  # the key of the scorer that it was learned with
    taste: str  # as JSON


@dataclass(frozen=True)
class Bookmark:
    """Where the window was left."""

    paragraph: int
    sort: str
    fold: bool
    neighbours: bool
    newest_image: int | None = None  # those with a higher id are new at the next visit


@dataclass(frozen=True)
class Settings:
    book_id: str  # shared by all copies of the book
    rubric: Rubric
    story_file: Location
    story: Mapping[str, str]  # the title, author and language that its file gives
    title_page: Mapping[str, str] = field(default_factory=dict)  # what the user has set in their place
    publication: Publication = field(default_factory=Publication)
    owner: str | None = None
    included_guests: tuple[str, ...] = ()
    scorer: int = 0
    learner: Learner = "default"
    pinned: Mapping[str, float] = field(default_factory=dict)
    off: tuple[str, ...] = ()
    profile: SavedTaste | None = None
    blend: Blend = field(default_factory=Blend)
    printing: PrintSettings = field(default_factory=PrintSettings)
    new_files_to: int | None = None  # the id of the paragraph that gets every new file
    # Bookkeeping, which changes nothing that a view shows.
    left_at: Bookmark | None = field(default=None, compare=False)
    scoring_paused: bool = field(default=False, compare=False)
    seconds_each: float | None = field(default=None, compare=False)
    import_unfinished: bool = field(default=False, compare=False)


def rubric_from(saved: Mapping[str, Any]) -> Rubric:
    return Rubric(saved["name"], tuple(Category(**each) for each in saved["categories"]))


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "rubric": rubric_from,
    "publication": Publication.decoded,
    "story_file": Location._make,
    "included_guests": tuple,
    "off": tuple,
    "profile": lambda saved: SavedTaste(**saved),
    "blend": Blend._make,
    "printing": lambda saved: PrintSettings(**saved),
    "left_at": lambda saved: Bookmark(**saved),
}


def decode(rows: Iterable[tuple[str, str]]) -> Settings:
    values = {key: value for key, text in rows if (value := json.loads(text)) is not None}
    return Settings(**values | {key: read(values[key]) for key, read in _DECODERS.items() if key in values})


def encode(value: object) -> str:
    return json.dumps(value, default=asdict)
