"""The index as the rest of Curator sees it: jobs go in, and vectors come back."""

import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from curator.book.candidate import Crop
from curator.book.errors import CuratorError
from curator.scoring.catalog import INDEX, installed_files
from curator.scoring.device import usable_cores
from curator.scoring.supervisor import Supervisor

_MOST_THREADS = 8  # each needs its own working memory


@dataclass(frozen=True)
class LoadIndex:
    archive: Path
    threads: int
    for_queries: bool = False  # someone is waiting, so one job at a time gets all the threads


@dataclass(frozen=True)
class ImageJob:
    image: str  # content id
    path: Path
    region: Crop | None = None


@dataclass(frozen=True)
class TextJob:
    """Wants the vector of `texts`, less that of their `opposites`."""

    texts: tuple[str, ...]
    opposites: tuple[str, ...] = ()


FIRST_GUESS_JOB = TextJob(
    (
        "a beautiful, masterful illustration",
        "an atmospheric picture with striking light",
        "a picture with well drawn, natural figures",
        "a sharp, finely detailed image",
    ),
    (
        "an ugly, amateurish illustration",
        "a dull, flat, lifeless picture",
        "a picture with deformed, distorted figures",
        "a blurry, smeared image",
    ),
)

Indexer = Supervisor[ImageJob | TextJob, np.ndarray]


def open_indexer(cancelled: threading.Event, *, for_queries: bool = False) -> Indexer:
    if (files := installed_files(INDEX.name)) is None:
        raise CuratorError(f"{INDEX.title} is not installed. Download it first.")
    threads = min(usable_cores(), _MOST_THREADS)
    # Twice as many jobs as threads, so that none waits for the next to be sent.
    return Supervisor(
        LoadIndex(files[0], threads, for_queries), INDEX.title, 2 * threads, cancelled, urgent=for_queries
    )
