"""What a scorer is given, and what it gives back."""

from collections.abc import Generator
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from curator.book.errors import CuratorError
from curator.book.rubric import Category
from curator.scoring.catalog import DEFAULT_MODEL

J = TypeVar("J", contravariant=True)
R = TypeVar("R")

METHODS = ("logits", "written")
# Not OPENAI_API_KEY: that one must not be sent to whichever server a book names.
API_KEY_VARIABLE = "CURATOR_API_KEY"
CLOSED = "Scoring was stopped."


@dataclass(frozen=True)
class ScorerSpec:
    model: str = DEFAULT_MODEL  # a catalog name or a .gguf file; with servers, their name for it or ""
    mmproj: str = ""
    servers: tuple[str, ...] = ()
    method: str = "logits"

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise CuratorError(f"There is no scoring method “{self.method}”. Choose {' or '.join(METHODS)}.")


@dataclass(frozen=True)
class Ask:
    category: Category
    passage: str = ""  # empty unless the category reads it


@dataclass(frozen=True)
class Job:
    """Everything wanted of one image, which may be a candidate for several paragraphs."""

    image: str  # content id
    path: Path
    asks: tuple[Ask, ...]
    passage: str = ""  # what the written method reads when no ask has a passage


@dataclass(frozen=True)
class Result:
    scores: tuple[float | None, ...]  # one per ask, from 1 to 10; None for an unreadable answer


class ImageSetAside(CuratorError):
    """This one image cannot be scored. Any other CuratorError means that the scorer has failed."""


class Runner(Protocol[J, R]):
    """A model or a server that takes jobs."""

    label: str
    device: str
    capacity: int  # jobs worth keeping in flight

    def submit(self, job: J) -> Future[R]: ...

    def hold(self, held: bool) -> None:
        """Leave this machine's cores alone for a moment, where that can be done, or carry on. Never waits."""

    def close(self) -> None:
        """Stop at once, from any thread. Unfinished jobs fail or are cancelled."""


class Scorer(Runner[Job, Result], Protocol):
    key: str  # model, method and prompt version; the same on every machine

    def write(self, path: Path, prompt: str) -> Generator[str, None, None]:
        """Stream the model's answer, from any thread. Closing the generator stops the model."""
