"""How far some orders have got."""

from dataclasses import dataclass

from curator.book.wording import counted
from curator.storage.orders import UNFINISHED, State, Tally


@dataclass(frozen=True)
class GenerationStatus:
    done: int = 0  # runs, each of which may make several pictures
    failed: int = 0
    cancelled: int = 0
    left: int = 0
    pictures: int = 0
    errors: tuple[str, ...] = ()  # in ComfyUI's words
    trouble: str = ""  # why nothing moves just now
    is_behind_others: bool = False

    @classmethod
    def of(cls, tally: Tally, trouble: str = "", is_behind_others: bool = False) -> "GenerationStatus":
        states, left = tally.states, sum(tally.states[each] for each in UNFINISHED)
        ended = states[State.DONE], states[State.FAILED], states[State.CANCELLED]
        return cls(
            *ended, left, tally.pictures, tuple(tally.errors), trouble if left else "", is_behind_others
        )

    @property
    def ended(self) -> int:
        return self.done + self.failed + self.cancelled

    @property
    def total(self) -> int:
        return self.ended + self.left

    @property
    def text(self) -> str:
        """For a status bar or a progress line."""
        if self.left:
            doing = "Waiting for ComfyUI" if self.trouble else "Generating"
            behind = " · after another job in ComfyUI" if self.is_behind_others else ""
            return f"{doing} {self.ended:,} / {self.total:,}{behind}"
        short = ((self.failed, "failed"), (self.cancelled, "cancelled"))
        rest = "".join(f" {counted(count, 'run')} {how}." for count, how in short if count)
        return f"Generated {counted(self.pictures, 'picture')}.{rest}"
