"""Starting llama.cpp: its backends, its log and its devices. Only the child process imports this."""

import ctypes
import os
from collections import deque
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import llama_cpp
from llama_cpp import mtmd_cpp
from llama_cpp._ctypes_extensions import load_shared_library

from curator.scoring.device import Device, usable_cores
from curator.scoring.nvidia import ask_driver

_LIBRARIES = Path(llama_cpp.__file__).parent / "lib"
_LOG_ERROR = 4  # ggml_log_level
CPU, DEDICATED, INTEGRATED = range(3)  # ggml_backend_dev_type
_errors: deque[str] = deque(maxlen=8)


class Backend(NamedTuple):
    kind: int
    name: str
    free_bytes: int
    total_bytes: int


@llama_cpp.llama_log_callback
def _keep_errors(level: int, text: bytes, user_data: object) -> None:
    if level == _LOG_ERROR:
        _errors.append(text.decode(errors="replace").strip())


def logged_errors() -> str:
    """What llama.cpp has complained of since this was last called."""
    text = "; ".join(filter(None, _errors))
    _errors.clear()
    return text or "llama.cpp gave no reason"


@cache
def library(name: str) -> ctypes.CDLL:
    return load_shared_library(name, _LIBRARIES)


@cache
def start_llama() -> Device:
    """Load the backends, and return the device that llama.cpp will use."""
    llama_cpp.llama_log_set(_keep_errors, ctypes.c_void_p())
    mtmd_cpp.mtmd_helper_log_set(_keep_errors, ctypes.c_void_p())
    registry = library("ggml")
    # A build with loadable backends would otherwise look for them in the working directory.
    if not registry.ggml_backend_reg_count():
        registry.ggml_backend_load_all_from_path(os.fsencode(_LIBRARIES))
    llama_cpp.llama_backend_init()
    return device_of(list(_backends()))


def _backends() -> Iterator[Backend]:
    registry, base = library("ggml"), library("ggml-base")
    registry.ggml_backend_dev_get.restype = ctypes.c_void_p
    base.ggml_backend_dev_description.restype = ctypes.c_char_p
    for index in range(registry.ggml_backend_dev_count()):
        device = ctypes.c_void_p(registry.ggml_backend_dev_get(ctypes.c_size_t(index)))
        name = base.ggml_backend_dev_description(device).decode(errors="replace").strip()
        free, total = ctypes.c_size_t(), ctypes.c_size_t()
        base.ggml_backend_dev_memory(device, ctypes.byref(free), ctypes.byref(total))
        yield Backend(base.ggml_backend_dev_type(device), name, free.value, total.value)


def _free_on(gpus: list[Backend]) -> int:
    """On Windows, CUDA and Vulkan may count as free what other programs hold. NVIDIA's driver does not."""
    free = sum(each.free_bytes for each in gpus)
    cards = [card for card in ask_driver("name", "memory.free") if card[1].isdecimal()]
    if sorted(name for name, _ in cards) == sorted(each.name for each in gpus):
        return min(free, sum(int(mebibytes) for _, mebibytes in cards) * 2**20)
    return free


def device_of(backends: list[Backend]) -> Device:
    """As in llama.cpp, an integrated GPU counts only where there is no other."""
    processors, dedicated, integrated = (
        [each for each in backends if each.kind == kind] for kind in (CPU, DEDICATED, INTEGRATED)
    )
    version = f"llama-cpp-python {llama_cpp.__version__}"
    if gpus := dedicated or integrated[:1]:
        name = " + ".join(each.name for each in gpus)
        free, total = _free_on(gpus), sum(each.total_bytes for each in gpus)
        detail = f"{name}, with {free / 1e9:.1f} of {total / 1e9:.1f} GB free ({version})"
        return Device(name, detail, len(gpus), free, total, is_integrated=not dedicated)
    names = ", ".join(each.name for each in processors)
    detail = f"CPU: {names}, {usable_cores()} threads ({version}, no GPU found)"
    return Device("CPU", detail, fast_bf16=b"AVX512_BF16 = 1" in llama_cpp.llama_print_system_info())
