"""The errors that a user is meant to read."""


class CuratorError(Exception):
    """Something the user can put right. The message names the cause and is shown as it is."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
