"""Taste profiles: one book's rubric and fit, saved for the next book to start from."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from curator.book.errors import CuratorError
from curator.book.outputs import output_file
from curator.book.rubric import Category, Rubric
from curator.project.state import OpenBook, Topic
from curator.ranking.taste import Taste

SUFFIX = ".curator-taste"
_FORMAT = 1


@dataclass(frozen=True)
class Profile:
    rubric: Rubric
    fit: dict[str, Any]  # the scorer's key and the taste, as a book stores them


def save_profile(book: OpenBook, taste: Taste, path: Path) -> None:
    fit = {"scorer": book.scorer.key if book.scorer else "", "taste": taste.to_json()}
    with output_file(path) as draft:
        draft.write_text(json.dumps({"format": _FORMAT, "rubric": asdict(book.rubric), **fit}), "utf-8")


def read_profile(path: Path) -> Profile:
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] > _FORMAT:
            raise CuratorError(f"{path.name} was saved by a newer Curator. Update Curator to use it.")
        Taste.from_json(saved["taste"])
        categories = tuple(Category(**each) for each in saved["rubric"]["categories"])
        return Profile(
            Rubric(saved["rubric"]["name"], categories), {k: saved[k] for k in ("scorer", "taste")}
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise CuratorError(f"{path} is not a Curator taste profile.") from error


def start_from(book: OpenBook, profile: Profile | None) -> None:
    book.configure(Topic.SETTINGS, fit_profile=profile and profile.fit, has_profile=profile is not None)
