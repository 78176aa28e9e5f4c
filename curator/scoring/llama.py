"""Whether llama.cpp is here. Only a local scorer needs it, and `llama_setup` adds it."""

import importlib.util

from curator.book.errors import CuratorError

NAME = "llama.cpp"
PACKAGE = "llama-cpp-python"
VERSION = "0.3.38"  # pinned, here and in pyproject.toml: the mtmd structs change between releases
REQUIREMENT = f"{PACKAGE}=={VERSION}"


def is_installed() -> bool:
    spec = importlib.util.find_spec("llama_cpp")
    return bool(spec and spec.origin)  # a folder left by an uninstall has none


def require() -> None:
    if not is_installed():
        raise CuratorError(f"{NAME} is not installed. `curator models --install {NAME}` adds it.")
