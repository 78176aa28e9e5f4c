"""What a bug report needs to say about this installation."""

import platform
import sqlite3
from importlib import metadata

from curator import __version__
from curator.book.locations import cache_folder, config_folder, data_folder, log_file, models_folder
from curator.scoring.catalog import INDEX, MODELS, installed_files
from curator.scoring.scorers import survey_machine
from curator.storage.schema import FORMAT

_PACKAGES = (
    "llama-cpp-python",
    "onnxruntime",
    "PySide6-Essentials",
    "numpy",
    "pillow",
    "scikit-learn",
    "typst",
)


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "not installed"


def findings() -> dict[str, str]:
    return {
        "Curator": f"{__version__} (book format {FORMAT})",
        "Python": platform.python_version(),
        "System": platform.platform(),
        "SQLite": sqlite3.sqlite_version,
        **{package: _version(package) for package in _PACKAGES},
        "Device": survey_machine().device,
        "Models": ", ".join(model.name for model in (INDEX, *MODELS) if installed_files(model.name))
        or "none installed",
        "Model folder": str(models_folder()),
        "Settings": str(config_folder()),
        "Data": str(data_folder()),
        "Backups": str(data_folder() / "backups"),
        "Cache": str(cache_folder()),
        "Log": str(log_file()),
    }
