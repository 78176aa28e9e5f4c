"""Starting llama.cpp: its backends, its log and its devices. Only the child process imports this."""

import ctypes
import os
from collections import deque
from functools import cache
from pathlib import Path

import llama_cpp
from llama_cpp import mtmd_cpp
from llama_cpp._ctypes_extensions import load_shared_library

from curator.scoring.device import Device, usable_cores

_LIBRARIES = Path(llama_cpp.__file__).parent / "lib"
_LOG_ERROR = 4  # ggml_log_level
_GPU_TYPES = (1, 2)  # ggml_backend_dev_type: dedicated and integrated
_errors: deque[str] = deque(maxlen=8)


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
def start_llama() -> Device:
    """Load the backends, and return the device that llama.cpp will use."""
    llama_cpp.llama_log_set(_keep_errors, ctypes.c_void_p())
    mtmd_cpp.mtmd_helper_log_set(_keep_errors, ctypes.c_void_p())
    registry, base = (load_shared_library(name, _LIBRARIES) for name in ("ggml", "ggml-base"))
    # A build with loadable backends would otherwise look for them in the working directory.
    if not registry.ggml_backend_reg_count():
        registry.ggml_backend_load_all_from_path(os.fsencode(_LIBRARIES))
    llama_cpp.llama_backend_init()

    registry.ggml_backend_dev_get.restype = ctypes.c_void_p
    base.ggml_backend_dev_description.restype = ctypes.c_char_p
    processors, gpus, gpu_bytes = [], [], 0
    for index in range(registry.ggml_backend_dev_count()):
        device = ctypes.c_void_p(registry.ggml_backend_dev_get(ctypes.c_size_t(index)))
        description = base.ggml_backend_dev_description(device).decode(errors="replace").strip()
        if base.ggml_backend_dev_type(device) in _GPU_TYPES:
            free, total = ctypes.c_size_t(), ctypes.c_size_t()
            base.ggml_backend_dev_memory(device, ctypes.byref(free), ctypes.byref(total))
            gpus.append(description)
            gpu_bytes += total.value
        else:
            processors.append(description)
    version = f"llama-cpp-python {llama_cpp.__version__}"
    if gpus:
        return Device(
            " + ".join(gpus), f"{' + '.join(gpus)}, {gpu_bytes / 1e9:.0f} GB ({version})", gpu_bytes
        )
    detail = f"CPU: {', '.join(processors)}, {usable_cores()} threads ({version}, no GPU found)"
    return Device("CPU", detail, fast_bf16=b"AVX512_BF16 = 1" in llama_cpp.llama_print_system_info())
