"""Where Curator keeps what belongs to no book."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the resources inside the package; a checkout has them beside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"

_DIRS = platformdirs.PlatformDirs("curator", appauthor=False)


def _folder(name: str, default: Path) -> Path:
    home = os.environ.get("CURATOR_HOME")
    return Path(home) / name if home else default


def cache_folder() -> Path:
    return _folder("cache", _DIRS.user_cache_path)


def config_folder() -> Path:
    return _folder("config", _DIRS.user_config_path)


def data_folder() -> Path:
    return _folder("data", _DIRS.user_data_path)


def log_file() -> Path:
    return _folder("log", _DIRS.user_log_path) / "curator.log"


def models_folder() -> Path:
    return Path(os.environ.get("CURATOR_MODELS") or data_folder() / "models")
