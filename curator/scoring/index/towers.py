"""Running the converted model. Several calls may run at once."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
import onnxruntime
from PIL import Image
from sentencepiece import SentencePieceProcessor

from curator.book.candidate import Crop
from curator.book.errors import CuratorError
from curator.images.decode import load_image
from curator.scoring.index import archive
from curator.scoring.index.archive import PATCH_SIDE, SIDE, TEXT_TOKENS, WIDTH

_GPU_PROVIDERS = ("CUDAExecutionProvider", "DmlExecutionProvider", "MIGraphXExecutionProvider")
_CPU = "CPUExecutionProvider"
# The model learned from captions, and gives a long text's end little heed.
WINDOW_TOKENS = 48
MOST_WINDOWS = 8
_REGION_SOURCE_SIDE = 2048


class Towers:
    def __init__(self, path: Path, *, quantized: bool = True, threads: int = 1) -> None:
        """`threads` is for each call."""
        onnxruntime.disable_telemetry_events()  # for builds that report through Windows
        self._path, self._reading = path, threading.Lock()
        self._archive: ZipFile | None = None
        self._quantized, self._threads = quantized, threads
        self._text = self._session(archive.TEXT_TOWER)
        self._tokenizer = SentencePieceProcessor(model_proto=self._read(archive.TOKENIZER))
        self._on_gpu = threading.Lock()  # DirectML takes one call at a time

    @cached_property
    def _image(self) -> onnxruntime.InferenceSession:
        """Loaded when first wanted, which for a search it seldom is."""
        gpus = [each for each in _GPU_PROVIDERS if each in onnxruntime.get_available_providers()]
        if gpus or not self._quantized:
            tower = self._session(archive.FLOAT_IMAGE_TOWER, *gpus)
            # A provider that is installed may still find no card, and the runtime then takes the processor.
            if tower.get_providers()[0] != _CPU or not self._quantized:
                return tower
        return self._session(archive.IMAGE_TOWER)

    @cached_property
    def is_on_gpu(self) -> bool:
        return bool(self._image.get_providers()[0] != _CPU)

    def _read(self, name: str) -> bytes:
        try:
            with self._reading:
                self._archive = self._archive or ZipFile(self._path)
                return self._archive.read(name)
        except (BadZipFile, KeyError, EOFError, OSError) as error:
            raise CuratorError(
                f"The model {self._path} is damaged. Remove it under Scoring ▸ Models and servers, or with "
                f"`curator models --remove {self._path.stem}`, and download it again."
            ) from error

    def _session(self, name: str, *gpus: str) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_mem_pattern = self._threads, not gpus
        options.add_session_config_entry(
            "session.force_spinning_stop", "1"
        )  # the window wants the cores next
        return onnxruntime.InferenceSession(self._read(name), options, providers=[*gpus, _CPU])

    def image_vector(self, path: Path, region: Crop | None = None) -> np.ndarray:
        patches = patches_of(path, region)
        if not self.is_on_gpu:
            return self.run_image_tower(patches)
        with self._on_gpu:
            return self.run_image_tower(patches)

    def run_image_tower(self, patches: np.ndarray) -> np.ndarray:
        return _run(self._image, patches)

    def text_vector(self, text: str) -> np.ndarray:
        """The mean over windows that overlap. They count tokens, as some scripts have no spaces."""
        tokens = self._tokenizer.encode(" ".join(text.lower().split()))
        spare = max(len(tokens) - WINDOW_TOKENS, 0)
        windows = min(1 + round(spare / (WINDOW_TOKENS / 2)), MOST_WINDOWS)
        starts = np.linspace(0, spare, windows).astype(int)
        length = WINDOW_TOKENS if windows > 1 else TEXT_TOKENS - 1
        return np.mean([self._window_vector(tokens[start : start + length]) for start in starts], axis=0)

    def _window_vector(self, tokens: Sequence[int]) -> np.ndarray:
        padded = [*tokens, self._tokenizer.eos_id(), *[self._tokenizer.pad_id()] * TEXT_TOKENS][:TEXT_TOKENS]
        pages = {name: self._read(name) for name in set(map(archive.vocabulary_page, padded))}
        rows = [
            np.frombuffer(pages[archive.vocabulary_page(token)], "<f2").reshape(-1, WIDTH)[
                token % archive.PAGE_ROWS
            ]
            for token in padded
        ]
        return _run(self._text, np.array(rows, np.float32))


def patches_of(path: Path, region: Crop | None = None) -> np.ndarray:
    """The picture squashed to a square, from -1 to 1, with a row for each patch."""
    image = load_image(path, _REGION_SOURCE_SIDE if region else 2 * SIDE)
    left, top, right, bottom = np.multiply(region or (0, 0, 1, 1), image.size * 2).tolist()
    square = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR, (left, top, right, bottom))
    cells = np.asarray(square, np.float32).reshape(-1, PATCH_SIDE, SIDE // PATCH_SIDE, PATCH_SIDE, 3)
    return cells.transpose(0, 2, 4, 1, 3).reshape(archive.PATCHES, WIDTH) / 127.5 - 1


def _run(session: onnxruntime.InferenceSession, tokens: np.ndarray) -> np.ndarray:
    vector = session.run(None, {archive.INPUT: tokens[None]})[0][0]
    return vector / np.linalg.norm(vector)
