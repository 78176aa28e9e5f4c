"""Scoring with llama.cpp: the image is read once, then all questions at once, and nothing is generated."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import psutil
from PIL import Image

from curator.book.errors import CuratorError
from curator.images.decode import UnreadableImage
from curator.images.disk_cache import DiskCache
from curator.scoring import prompts
from curator.scoring.chat import frame_of
from curator.scoring.jobs import Ask, ImageSetAside, Job, Result
from curator.scoring.language import CONTEXT_TOKENS, LanguageModel
from curator.scoring.model_files import ModelFiles, digest_of
from curator.scoring.native import start_llama
from curator.scoring.needs import needs_of
from curator.scoring.passage import ending
from curator.scoring.placement import Needs, Placement, check_memory, describe, place
from curator.scoring.vision import Projector, TiledImage
from curator.scoring.written import written_prompts, written_scores

CACHE_BYTES = 2_000_000_000
# SmolVLM's answers gain nothing from more of the passage than this, and every token costs time.
SMALL_MODEL_READS_CHARACTERS = 300


@dataclass
class Picture:
    layout: TiledImage
    cache_key: str
    tokens: np.ndarray | None = None  # (n_tokens, width), once encoded


class Engine:
    def __init__(
        self, files: ModelFiles, cache_folder: Path, method: str = "logits", may_use_gpu: bool = True
    ) -> None:
        device, needs = start_llama(), needs_of(files)
        planned = place(needs, device)
        placement = planned if may_use_gpu else Placement()
        try:
            self._load(files, needs, placement)
        except CuratorError:
            if not placement.uses_gpu:
                raise
            placement = Placement()  # the needs are an estimate, and another program may have grown
            self._load(files, needs, placement)
        failed = f"CPU, as it failed to load on {device.name}"
        self.device = replace(
            device, name=describe(needs, placement, device) if placement == planned else failed
        )
        language = self.language
        self._method = method
        self._cache = DiskCache(cache_folder, CACHE_BYTES)
        # A GPU encodes about as fast as a disk writes. Elsewhere a run fills the cache once, with the
        # likeliest winners: the rest would only push those out, and at up to 8 MB each wear the disk.
        self._cache_room = 0 if placement.has_projector else CACHE_BYTES
        self._cache_prefix = f"{digest_of(files.mmproj)}/{prompts.PROMPT_VERSION}"

        first_token, last_token = language.boundary_texts()
        frame = frame_of(language.chat_template(), first_token, last_token)
        if frame.thinks_first:
            raise CuratorError(prompts.thinking_refusal(files.title))
        # SmolVLM's template puts a space after "User:" only before text.
        opening = frame.opening.rstrip(" ") if self.projector.single_tile else frame.opening
        if language.adds_first_token() and not opening.startswith(first_token):
            opening = first_token + opening
        self._opening = language.tokenize(opening, control=True)
        self._closing = language.tokenize(frame.closing, control=True)
        self._yes, self._no = self._spellings(prompts.YES), self._spellings(prompts.NO)

    def _load(self, files: ModelFiles, needs: Needs, placement: Placement) -> None:
        check_memory(files.title, needs, placement, psutil.virtual_memory().available)
        self.language = LanguageModel(files.model, placement)
        try:
            self.projector = Projector(files.mmproj, self.language, placement.has_projector)
        except CuratorError:
            self.language.close()
            raise

    def prepare(self, path: Path, image: str = "") -> Picture:
        """All that needs no model, so that another thread can do it meanwhile. `image` is the content id."""
        key = f"{self._cache_prefix}/{image}" if image else ""
        try:
            return self._cached(key) or Picture(self.projector.lay_out(self.projector.load(path)), key)
        except UnreadableImage as error:
            raise ImageSetAside(str(error)) from error

    def score(self, job: Job, picture: Picture) -> Result:
        if self._method == "written":
            answers = ["".join(self.write(picture, prompt)) for prompt in written_prompts(job)]
            return Result(written_scores(job, answers))
        odds = self._log_odds(job, picture)
        return Result(tuple(prompts.score_from_log_odds(odds[at]) for at in range(len(job.asks))))

    def encoded(self, picture: Picture) -> np.ndarray:
        if picture.tokens is None:
            picture.tokens = self.projector.encode(picture.layout)
            if picture.cache_key and picture.tokens.nbytes <= self._cache_room:
                self._cache_room -= picture.tokens.nbytes
                self._cache.put(picture.cache_key, _pack(picture.layout.size, picture.tokens))
        return picture.tokens

    def show(self, picture: Picture) -> None:
        self.projector.show(self._opening, picture.layout, self.encoded(picture))

    def turn(self, picture: Picture, prompt: str) -> list[int]:
        """The tokens from the end of the picture to the start of the answer."""
        return [*picture.layout.markers[-1], *self.language.tokenize(prompt), *self._closing]

    def write(self, picture: Picture, prompt: str) -> Iterator[str]:
        """The model's likeliest answer, a token at a time."""
        self.show(picture)
        tokens = self.turn(picture, prompt)
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        written: list[int] = []
        while len(written) < prompts.MAX_WRITTEN_TOKENS and not _going_in_circles(written):
            tokens = [int(self.language.extend(tokens).argmax())]
            if self.language.ends_turn(tokens[0]) or self.language.used >= CONTEXT_TOKENS:
                return
            written += tokens
            yield decoder.decode(self.language.piece(tokens[0]))

    def _log_odds(self, job: Job, picture: Picture) -> dict[int, float]:
        """Of yes against no, for each ask by its index."""
        self.show(picture)
        odds = {}
        # One batch for each passage, so that not even rounding depends on which paragraphs share the image.
        for passage, indices in prompts.by_passage(job).items():
            quoted = ending(passage, SMALL_MODEL_READS_CHARACTERS) if self.projector.single_tile else passage
            asked = [prompts.question_prompt(Ask(job.asks[index].category, quoted)) for index in indices]
            branches = [self.turn(picture, prompt) for prompt in asked]
            for index, logits in zip(indices, self.language.explore(branches), strict=True):
                yes, no = (np.logaddexp.reduce(logits[tokens]) for tokens in (self._yes, self._no))
                odds[index] = float(yes - no)
        return odds

    def _cached(self, key: str) -> Picture | None:
        if key and (cached := _unpack(self._cache.get(key))):
            size, tokens = cached
            return Picture(self.projector.lay_out(Image.new("RGB", size)), key, tokens)
        return None

    def _spellings(self, word: str) -> list[int]:
        spelt = [self.language.tokenize(space + case) for space in ("", " ") for case in (word, word.title())]
        tokens = sorted({tokens[0] for tokens in spelt if len(tokens) == 1})
        if not tokens:
            raise CuratorError(f"This model has no single token for “{word}”, so its answers cannot be read.")
        return tokens


def _going_in_circles(written: list[int]) -> bool:
    """A small model that has said the same thing four times running will never stop."""
    periods = range(8, min(100, len(written) // 4) + 1)
    return any(written[-period:] * 4 == written[-4 * period :] for period in periods)


def _pack(size: tuple[int, int], tokens: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, size=size, tokens=tokens)
    return buffer.getvalue()


def _unpack(data: bytes | None) -> tuple[tuple[int, int], np.ndarray] | None:
    if data is None:
        return None
    try:
        with np.load(io.BytesIO(data)) as arrays:
            return tuple(arrays["size"].tolist()), arrays["tokens"]
    except (BadZipFile, ValueError, KeyError, EOFError):
        return None
