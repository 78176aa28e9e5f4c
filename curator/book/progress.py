"""How long work reports on itself."""

from collections.abc import Callable

# Called with (what is being done, amount done, total). It may raise Cancelled.
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """For callers who do not watch."""
