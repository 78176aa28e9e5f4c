"""Which of the makers' ready-made builds may suit this machine."""

import ctypes.util
import os
import platform
import sys
from dataclasses import dataclass

from curator.scoring.llama import PACKAGE
from curator.scoring.nvidia import ask_driver

ADDRESS_VARIABLE = "CURATOR_LLAMA_WHEELS"
_MAKERS = "https://abetlen.github.io/llama-cpp-python/whl"
# Their CUDA builds leave these out, and few people have NVIDIA's toolkit.
_CUDA_PACKAGES = ("nvidia-cuda-runtime-cu12", "nvidia-cublas-cu12")
_OLDEST_DRIVER, _OLDEST_CAPABILITY = 525, 6  # for CUDA 12


@dataclass(frozen=True)
class Wheel:
    folder: str
    title: str
    for_gpu: bool = True
    packages: tuple[str, ...] = ()

    @property
    def page(self) -> str:
        return f"{(os.environ.get(ADDRESS_VARIABLE) or _MAKERS).rstrip('/')}/{self.folder}/{PACKAGE}/"


def wheels_to_try() -> list[Wheel]:
    """Best first. Whoever sets CMAKE_ARGS wants a build of their own."""
    if os.environ.get(ADDRESS_VARIABLE) == "none" or os.environ.get("CMAKE_ARGS"):
        return []
    wheels = []
    if sys.platform == "darwin" and platform.machine() == "arm64":
        wheels.append(Wheel("metal", "Metal"))
    if _has_cuda():
        wheels += [Wheel(folder, "CUDA", packages=_CUDA_PACKAGES) for folder in ("cu125", "cu124")]
    if ctypes.util.find_library("vulkan-1" if sys.platform == "win32" else "vulkan"):
        wheels.append(Wheel("vulkan", "Vulkan"))
    return [*wheels, Wheel("cpu", "the processor", for_gpu=False)]


def _has_cuda() -> bool:
    return any(
        _major(driver) >= _OLDEST_DRIVER and _major(capability) >= _OLDEST_CAPABILITY
        for driver, capability in ask_driver("driver_version", "compute_cap")
    )


def _major(version: str) -> int:
    number = version.partition(".")[0]
    return int(number) if number.isdecimal() else 0
