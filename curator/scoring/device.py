"""The processor or GPU that scoring runs on, found without loading llama.cpp into this process."""

import os
from dataclasses import dataclass

import psutil

from curator.book.errors import CuratorError
from curator.scoring import llama
from curator.scoring.child import Child


@dataclass(frozen=True)
class Device:
    name: str  # for the status bar: "CPU", or the GPU's name
    detail: str
    gpus: int = 0
    free_bytes: int = 0  # on the GPUs, after what other programs hold
    total_bytes: int = 0
    is_integrated: bool = False  # part of the processor, and little faster
    fast_bf16: bool = False  # a processor with instructions for it


def usable_cores() -> int:
    """Physical cores that this process may use. OMP_NUM_THREADS overrides it."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    if wanted.isdecimal() and int(wanted):
        return int(wanted)
    cores = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    return min(cores, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else cores


def probe_device() -> Device:
    llama.require()
    with Child() as child:
        child.send(None)
        device = child.receive()
        if not isinstance(device, Device):
            raise CuratorError(f"llama.cpp does not start: {device or child.cause_of_death()}")
        return device
