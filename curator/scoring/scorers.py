"""The way in: open the scorer that a spec names."""

import threading

from curator.book.errors import CuratorError
from curator.scoring.jobs import Scorer, ScorerSpec
from curator.scoring.model_files import identity
from curator.scoring.prompts import key_for


def open_scorer(spec: ScorerSpec, cancelled: threading.Event | None = None) -> Scorer:
    """Block until the scorer is ready; nothing is downloaded. Raises Cancelled once `cancelled` is set."""
    if spec.servers:
        from curator.scoring.remote import RemoteScorer

        return RemoteScorer(spec, cancelled or threading.Event())
    from curator.scoring.local import LocalScorer

    return LocalScorer(spec, cancelled or threading.Event())


def scorer_key(spec: ScorerSpec) -> str | None:
    """The key that the scorer would have; None for servers, and for files that cannot be read."""
    try:
        return None if spec.servers else key_for(identity(spec), spec.method)
    except CuratorError:
        return None


def describe_device() -> str:
    from curator.scoring.device import probe_device

    try:
        return probe_device().detail
    except CuratorError as error:
        return str(error)
