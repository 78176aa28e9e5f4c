"""What the two processes say to each other.

The parent opens with a `Load` or a `LoadIndex`, or with None to ask only for the device. The child answers
with its `Device`, or with a CuratorError and ends. From then on each request has a number, and each reply
is (number, value): a job's result; text and then `Finished` for a `Write`; a CuratorError for either.
A `Convert` is answered with the number of each step, and then `Finished`.
"""

from dataclasses import dataclass
from pathlib import Path

from curator.scoring.model_files import ModelFiles

URGENT_VARIABLE = "CURATOR_WORKER_IS_URGENT"  # the user is waiting for its answers


@dataclass(frozen=True)
class Load:
    files: ModelFiles
    cache_folder: Path
    method: str
    may_use_gpu: bool = True


@dataclass(frozen=True)
class Convert:
    source: dict[str, Path]
    target: Path


@dataclass(frozen=True)
class Write:
    path: Path
    prompt: str


class Stop:
    """Sent with the number of a `Write` that nobody is reading any more."""


class Finished:
    """The end of a text or a conversion."""
