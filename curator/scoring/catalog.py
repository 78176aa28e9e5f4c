"""The models that Curator can download, and which of them are installed."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from curator.book.errors import CuratorError
from curator.book.locations import models_folder

MB = 1_000_000
DEFAULT_MODEL = "smolvlm-500m"


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    download_bytes: int
    memory_bytes: int
    note: str
    repository: str  # on Hugging Face
    gguf_files: tuple[str, str] | None = None  # model and projector; None where Curator converts safetensors
    trust: float = 1  # how much its scores count before any pick


def _qwen(size: str, download_mb: int, memory_mb: int, trust: float, note: str) -> Model:
    stem = f"Qwen3VL-{size}-Instruct"
    return Model(
        f"qwen3-vl-{size.lower()}",
        f"Qwen3-VL {size}",
        download_mb * MB,
        memory_mb * MB,
        note,
        f"Qwen/Qwen3-VL-{size}-Instruct-GGUF",
        (f"{stem}-Q4_K_M.gguf", f"mmproj-{stem}-Q8_0.gguf"),
        trust,
    )


INDEX = Model(
    "siglip2-base",
    "SigLIP 2",
    1505 * MB,
    600 * MB,
    "Orders every image within minutes, by the story and by its look.",
    "google/siglip2-base-patch16-224",
)
MODELS = (  # those that score
    Model(
        DEFAULT_MODEL,
        "SmolVLM 500M",
        1019 * MB,
        1600 * MB,
        "Runs on any computer, with weak judgement.",
        "HuggingFaceTB/SmolVLM-500M-Instruct",
        trust=0.05,
    ),
    Model(
        "smolvlm-256m",
        "SmolVLM 256M",
        517 * MB,
        1000 * MB,
        "The smallest and fastest, with the weakest judgement.",
        "HuggingFaceTB/SmolVLM-256M-Instruct",
        trust=0.05,
    ),
    _qwen("2B", 1550, 3000, 0.5, "For a small GPU or a fast processor."),
    _qwen("4B", 2950, 4800, 1, "For a GPU with 6 GB or more."),
    _qwen("8B", 5780, 7800, 1, "The published workflow's model. For a GPU with 10 GB or more."),
)


def find_model(name: str) -> Model | None:
    return next((model for model in MODELS if model.name == name.strip().lower()), None)


def trust_in(scorer: str) -> float:
    """By the scorer's label, so that a known model is known from a file or a server too."""

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text.lower())

    return next((model.trust for model in MODELS if letters(model.name) in letters(scorer)), 1)


def model_named(name: str) -> Model:
    model = INDEX if name.strip().lower() == INDEX.name else find_model(name)
    if model is None:
        names = ", ".join(model.name for model in (*MODELS, INDEX))
        raise CuratorError(f"There is no model “{name}”. Choose one of {names}, or a .gguf file.")
    return model


def model_files(name: str) -> tuple[Path, ...]:
    """Where the model lies once installed, and its projector if it has one."""
    model = model_named(name)
    names = model.gguf_files or (f"{model.name}.gguf", f"mmproj-{model.name}.gguf")
    folder = models_folder().absolute() / model.name
    return (folder / f"{model.name}.zip",) if model is INDEX else tuple(folder / each for each in names)


def installed_files(name: str) -> tuple[Path, ...] | None:
    files = model_files(name)
    return files if all(path.is_file() for path in files) else None


def remove_model(name: str) -> None:
    """Delete the model's files, and any unfinished download of them."""
    folder = model_files(name)[0].parent
    try:
        if folder.exists():
            shutil.rmtree(folder)
    except OSError as error:
        raise CuratorError(f"Cannot remove {error.filename}: {error.strerror}.") from error


def model_for(gpu_bytes: int, cores: int, memory_bytes: int) -> str:
    """The largest model that runs at a useful speed. `gpu_bytes` is what is free."""
    fitting = [model for model in MODELS if model.gguf_files and model.memory_bytes <= 0.95 * gpu_bytes]
    if fitting:
        return max(fitting, key=lambda model: model.memory_bytes).name
    return "qwen3-vl-2b" if cores >= 12 and memory_bytes >= 12_000 * MB else DEFAULT_MODEL
