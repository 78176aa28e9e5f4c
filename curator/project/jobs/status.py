"""How far a model has got."""

from dataclasses import dataclass
from enum import Enum, auto

from curator.book.wording import counted, duration


class Phase(Enum):
    OFF = auto()
    LOADING = auto()
    SCORING = auto()
    PAUSED = auto()
    DONE = auto()
    FAILED = auto()


@dataclass(frozen=True)
class ScoringStatus:
    phase: Phase = Phase.OFF
    done: int = 0
    total: int = 0
    seconds_each: float | None = None
    label: str = ""
    device: str = ""
    error: str = ""
    scored: int = 0  # once done: the images that have a score, unlike those set aside or unanswered
    missing: int = 0  # images whose files had gone by their turn
    activity: str = "Scoring"
    is_loaded: bool = False

    @property
    def is_working(self) -> bool:
        return self.phase in (Phase.LOADING, Phase.SCORING, Phase.PAUSED)

    @property
    def text(self) -> str:
        """For a status bar or a progress line."""
        scorer = f"{self.label} on {self.device}" if self.device else self.label
        if self.phase is Phase.LOADING:
            return f"Loading {self.label}…"
        if self.phase is Phase.DONE:
            gone = f", but for {counted(self.missing, 'missing file')}" if self.missing else ""
            return f"{self.activity} is done{gone} · {scorer}"
        parts = [
            f"{'Paused at' if self.phase is Phase.PAUSED else self.activity} {self.done:,} / {self.total:,}"
        ]
        if self.phase is Phase.PAUSED and not self.is_loaded:
            return f"{parts[0]} · {self.label} is not loaded"
        if self.seconds_each:
            left = duration(self.seconds_each * (self.total - self.done))
            parts += [f"{self.seconds_each:.{1 if self.seconds_each >= 1 else 2}f} s each", f"{left} left"]
        return " · ".join([*parts, scorer])
