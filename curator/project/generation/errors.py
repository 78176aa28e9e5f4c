"""What can go wrong with ComfyUI. Apart from its client, which is slow to import."""

from curator.book.errors import CuratorError


class Unreachable(CuratorError):
    """It may come back, so the jobs wait."""


class Refused(CuratorError):
    """This job has failed, and others may not."""
