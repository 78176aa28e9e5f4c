"""Taste profiles: one book's rubric and fit, saved for the next book to start from."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from curator.book.errors import CuratorError
from curator.book.outputs import output_file
from curator.book.rubric import Rubric
from curator.project.draft import Draft, command
from curator.project.settings import SavedTaste, rubric_from
from curator.project.snapshot import Snapshot
from curator.project.taste.fit import taste_with
from curator.ranking.taste import Taste

PROFILE_SUFFIX = ".curator-taste"
_FORMAT = 1


@dataclass(frozen=True)
class Profile:
    rubric: Rubric
    taste: SavedTaste


def save_profile(book: Snapshot, path: Path, learner: str | None = None) -> None:
    taste = SavedTaste(book.scorer.key if book.scorer else "", taste_with(book, learner).to_json())
    saved = {"format": _FORMAT, "rubric": asdict(book.settings.rubric), **asdict(taste)}
    with output_file(path) as draft:
        draft.write_text(json.dumps(saved), "utf-8")


def read_profile(path: Path) -> Profile:
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] > _FORMAT:
            raise CuratorError(f"{path.name} was saved by a newer Curator. Update Curator to use it.")
        Taste.from_json(saved["taste"])
        return Profile(rubric_from(saved["rubric"]), SavedTaste(saved["scorer"], saved["taste"]))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise CuratorError(f"{path} is not a Curator taste profile.") from error


@command("Start from a taste", undoable=False)
def start_from(draft: Draft, profile: Profile | None) -> None:
    draft.configure(profile=profile and profile.taste)
