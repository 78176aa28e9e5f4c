"""The processor or GPU that scoring runs on, found without loading llama.cpp into this process."""

import os
from dataclasses import dataclass
from functools import cache

import psutil

from curator.book.errors import CuratorError
from curator.scoring.child import Child


@dataclass(frozen=True)
class Device:
    name: str  # for the status bar: "CPU", or the GPU's name
    detail: str
    gpu_bytes: int = 0
    fast_bf16: bool = False  # a processor with instructions for it


def usable_cores() -> int:
    """Physical cores that this process may use. OMP_NUM_THREADS overrides it."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    if wanted.isdecimal() and int(wanted):
        return int(wanted)
    cores = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    return min(cores, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else cores


@cache
def probe_device() -> Device:
    with Child() as child:
        child.send(None)
        device = child.receive()
        if not isinstance(device, Device):
            raise CuratorError(f"llama.cpp does not start: {device or child.cause_of_death()}")
        return device
