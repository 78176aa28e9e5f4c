"""NVIDIA's libraries from its pip packages, which lie where the system's loader does not look."""

import ctypes
import importlib.util
from pathlib import Path

# In the order in which they need each other, as Windows and Linux name them.
_LIBRARIES = (
    "cuda_runtime/bin/cudart64_12.dll",
    "cublas/bin/cublasLt64_12.dll",
    "cublas/bin/cublas64_12.dll",
    "cuda_runtime/lib/libcudart.so.12",
    "cublas/lib/libcublasLt.so.12",
    "cublas/lib/libcublas.so.12",
)


def load_cuda_libraries() -> None:
    """Before llama.cpp is imported, which then finds them loaded."""
    spec = importlib.util.find_spec("nvidia")
    for folder in (spec and spec.submodule_search_locations) or ():
        for name in _LIBRARIES:
            if (path := Path(folder, name)).is_file():
                ctypes.CDLL(str(path))
