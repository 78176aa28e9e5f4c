"""Which of the makers' ready-made builds may suit this machine."""

import ctypes.util
import os
import platform
import re
import subprocess
import sys
from dataclasses import dataclass

from curator.scoring.llama import PACKAGE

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
    try:
        cards = subprocess.run(
            ["nvidia-smi", "--query-gpu=driver_version,compute_cap", "--format=csv,noheader"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=30,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    return any(
        int(driver) >= _OLDEST_DRIVER and int(capability) >= _OLDEST_CAPABILITY
        for driver, capability in re.findall(r"^(\d+)[\d.]*, (\d+)\.", cards, re.MULTILINE)
    )
