"""The errors that a user is meant to read."""

from pathlib import Path


class CuratorError(Exception):
    """Something the user can put right. The message names the cause and is shown as it is."""


class DamagedBook(CuratorError):
    """The path holds no whole book, so a backup may be wanted."""

    def __init__(self, message: str, path: Path) -> None:
        super().__init__(message)
        self.path = path


class Unconfirmed(CuratorError):
    """Nothing was done, as it may be a mistake. The message ends with the question to ask the user."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
