"""The way in: open the scorer that a spec names."""

import threading
from typing import NamedTuple

from curator.book.errors import CuratorError
from curator.scoring.catalog import find_model, model_for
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


def check_scorer(spec: ScorerSpec, cancelled: threading.Event | None = None) -> None:
    """Raises the reason why it could not score. Servers are sent a trial picture, and nothing of a book."""
    open_scorer(spec, cancelled).close()


def scorer_key(spec: ScorerSpec) -> str | None:
    """The key that the scorer would have; None for servers, and for files that cannot be read."""
    try:
        return None if spec.servers else key_for(identity(spec), spec.method)
    except CuratorError:
        return None


class Survey(NamedTuple):
    device: str  # or why llama.cpp does not start
    recommended: str


def survey_machine(loaded: str = "") -> Survey:
    """Takes a moment: it asks llama.cpp. `loaded` names a model of ours that holds memory just now."""
    import psutil

    from curator.scoring.device import Device, probe_device, usable_cores

    try:
        device = probe_device()
    except CuratorError as error:
        device = Device("CPU", str(error))
    free = 0
    if device.gpus and not device.is_integrated:
        model = find_model(loaded)
        free = min(device.free_bytes + (model.memory_bytes if model else 0), device.total_bytes)
    return Survey(device.detail, model_for(free, usable_cores(), psutil.virtual_memory().total))
