"""From what the user named to a model's two files, with every fault that shows without loading them."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from curator.book.errors import CuratorError
from curator.scoring.catalog import INDEX, find_model, installed_files, model_named
from curator.scoring.jobs import ScorerSpec

_SAMPLES, _SAMPLE_BYTES = 32, 16_384


@dataclass(frozen=True)
class ModelFiles:
    model: Path
    mmproj: Path
    title: str


def locate(spec: ScorerSpec) -> ModelFiles:
    if _names_a_file(spec):
        model = _gguf(spec.model, "model")
        mmproj = _gguf(spec.mmproj or _projector_beside(model), "projector")
        return ModelFiles(model, mmproj, model.stem)
    entry = model_named(spec.model)
    if entry is INDEX:
        raise CuratorError(
            f"{entry.title} is the index, and gives no category scores. `score --quick` runs it."
        )
    files = installed_files(entry.name)
    if files is None:
        raise CuratorError(f"{entry.title} is not installed. Download it first.")
    return ModelFiles(_gguf(files[0], "model"), _gguf(spec.mmproj or files[1], "projector"), entry.title)


def identity(spec: ScorerSpec) -> str:
    """A catalog model's name, or a digest of the user's files that outlasts moving and renaming them."""
    if not _names_a_file(spec) and not spec.mmproj:
        return model_named(spec.model).name
    files = locate(spec)
    return f"gguf-{digest_of(files.model)}-{digest_of(files.mmproj)}"


def digest_of(path: Path) -> str:
    """From samples spread through the file, since reading gigabytes would delay every start."""
    size = path.stat().st_size
    digest = hashlib.blake2b(str(size).encode(), digest_size=6)
    with path.open("rb") as file:
        for sample in range(_SAMPLES):
            file.seek(max(0, size - _SAMPLE_BYTES) * sample // (_SAMPLES - 1))
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()


def _names_a_file(spec: ScorerSpec) -> bool:
    return not find_model(spec.model) and (spec.model.lower().endswith(".gguf") or os.sep in spec.model)


def _projector_beside(model: Path) -> Path:
    beside = [
        path for path in model.parent.iterdir() if path.name.lower().endswith(".gguf") and path != model
    ]
    projectors = sorted(path for path in beside if "mmproj" in path.name.lower() and path.name[0] != ".")
    if len(projectors) != 1:
        found = ", ".join(path.name for path in projectors) or "none"
        raise CuratorError(
            f"{model.name} needs its vision projector, an mmproj file. Name it with --mmproj "
            f"or in the model dialog (beside the model: {found})."
        )
    return projectors[0]


def _gguf(name: str | Path, role: str) -> Path:
    path = Path(name).expanduser().absolute()
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise CuratorError(f"Cannot open the {role} {path}: {error.strerror}.") from error
    if magic != b"GGUF":
        raise CuratorError(f"The {role} {path} is not a GGUF file.")
    return path
