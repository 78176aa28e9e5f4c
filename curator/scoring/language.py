"""The language model: one trunk that holds the image, and branches that cannot see each other."""

import ctypes
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import llama_cpp as llama
import numpy as np

from curator.book.errors import CuratorError
from curator.book.limits import MAX_CATEGORIES
from curator.scoring.device import usable_cores
from curator.scoring.native import logged_errors
from curator.scoring.placement import Placement

CONTEXT_TOKENS = 4096
STEP_TOKENS = 1024  # an image that is attended to as a whole must fit in one step
TRUNK, _OPENING, _FIRST_BRANCH = 0, 1, 2  # llama.cpp's sequence ids
_NO_DEVICES = ctypes.c_void_p()  # an empty list, where no list would mean all


@dataclass
class _Row:
    token: int
    position: int
    sequences: list[int] = field(default_factory=list)
    wanted: bool = False


class LanguageModel:
    def __init__(self, path: Path, placement: Placement) -> None:
        options = llama.llama_model_default_params()
        options.n_gpu_layers = placement.layers
        if not placement.uses_gpu:
            options.devices = ctypes.addressof(_NO_DEVICES)
        model = llama.llama_model_load_from_file(os.fsencode(path), options)
        if not model:
            raise CuratorError(_why_unloadable(path, logged_errors()))
        self.model = model
        self.width = llama.llama_model_n_embd_inp(model)
        self._vocabulary = llama.llama_model_get_vocab(model)
        self._vocabulary_size = llama.llama_vocab_n_tokens(self._vocabulary)
        # A recurrent layer keeps a whole state for each sequence, and cannot share tokens among them.
        recurrent = llama.llama_model_is_hybrid(model) or llama.llama_model_is_recurrent(model)
        self._most_branches = 1 if recurrent else MAX_CATEGORIES

        settings = llama.llama_context_default_params()
        settings.n_ctx = settings.n_batch = CONTEXT_TOKENS
        settings.n_ubatch = STEP_TOKENS
        settings.n_seq_max = _FIRST_BRANCH + self._most_branches
        settings.n_outputs_max = settings.n_seq_max  # or logits are reserved for every token of a step
        settings.n_threads = settings.n_threads_batch = usable_cores()
        settings.kv_unified = True
        context = llama.llama_init_from_model(model, settings)
        if not context:
            llama.llama_model_free(model)
            raise CuratorError(f"There is too little memory to run {path.name} ({logged_errors()}).")
        self.context = context
        self._memory = llama.llama_get_memory(context)
        self._batch = llama.llama_batch_init(CONTEXT_TOKENS, 0, self._most_branches)
        self._opening: Sequence[int] | None = None
        self.position = 0  # where the trunk goes on; an image may take fewer positions than tokens
        self.used = 0  # tokens in the trunk

    def close(self) -> None:
        llama.llama_batch_free(self._batch)
        llama.llama_free(self.context)
        llama.llama_model_free(self.model)

    def chat_template(self) -> str:
        return (llama.llama_model_chat_template(self.model, None) or b"").decode()

    def boundary_texts(self) -> tuple[str, str]:
        """The tokens that begin and end a sequence, as a chat template spells them."""
        first, last = llama.llama_vocab_bos(self._vocabulary), llama.llama_vocab_eos(self._vocabulary)
        return self.piece(first, control=True).decode(), self.piece(last, control=True).decode()

    def adds_first_token(self) -> bool:
        return llama.llama_vocab_get_add_bos(self._vocabulary)

    def tokenize(self, text: str, *, control: bool = False) -> list[int]:
        """Only with `control` can the text spell one of the chat's control tokens."""
        data = text.encode(errors="replace")
        tokens = (llama.llama_token * (len(data) + 1))()
        return tokens[
            : llama.llama_tokenize(self._vocabulary, data, len(data), tokens, len(tokens), False, control)
        ]

    def piece(self, token: int, *, control: bool = False) -> bytes:
        if token < 0:
            return b""
        buffer = ctypes.create_string_buffer(512)
        size = llama.llama_token_to_piece(self._vocabulary, token, buffer, len(buffer), 0, control)
        return buffer.raw[: max(size, 0)]

    def ends_turn(self, token: int) -> bool:
        return llama.llama_vocab_is_eog(self._vocabulary, token)

    def restart(self, opening: Sequence[int]) -> None:
        """Empty the trunk but for `opening`, which is decoded only when it changes."""
        if opening == self._opening:
            llama.llama_memory_seq_rm(self._memory, TRUNK, -1, -1)
        else:
            self._opening = None
            llama.llama_memory_clear(self._memory, True)
            self._decode([_Row(token, at, [_OPENING]) for at, token in enumerate(opening)])
            self._opening = opening
        llama.llama_memory_seq_cp(self._memory, _OPENING, TRUNK, -1, -1)
        self.position = self.used = len(opening)

    def extend(self, tokens: Sequence[int]) -> np.ndarray:
        """Add to the trunk, and return the logits that follow. They last until the next decoding."""
        rows = [_Row(token, self.position + at, [TRUNK]) for at, token in enumerate(tokens)]
        rows[-1].wanted = True
        self._decode(rows)
        self.position += len(rows)
        self.used += len(rows)
        return self._logits(len(rows) - 1)

    def explore(self, branches: Sequence[Sequence[int]]) -> Iterator[np.ndarray]:
        """Yield the logits after each branch, which last until the next. The trunk stays as it was."""
        rows, ends = self._merged(branches)
        too_many = len(branches) > self._most_branches or self.used + len(rows) > CONTEXT_TOKENS
        if too_many and len(branches) > 1:
            yield from self.explore(branches[: len(branches) // 2])
            yield from self.explore(branches[len(branches) // 2 :])
            return
        sequences = range(_FIRST_BRANCH, _FIRST_BRANCH + len(branches))
        for sequence in sequences:
            llama.llama_memory_seq_cp(self._memory, TRUNK, sequence, -1, -1)
        try:
            self._decode(rows)
        finally:
            for sequence in sequences:
                llama.llama_memory_seq_rm(self._memory, sequence, -1, -1)
        yield from map(self._logits, ends)

    def _merged(self, branches: Sequence[Sequence[int]]) -> tuple[list[_Row], list[int]]:
        """One batch in which branches that start alike share those rows, and the row where each ends."""
        rows: list[_Row] = []
        row_after: dict[tuple[int, int], int] = {}
        ends = []
        for sequence, branch in enumerate(branches, _FIRST_BRANCH):
            index = -1
            for depth, token in enumerate(branch):
                index = row_after.setdefault((index, token), len(rows))
                if index == len(rows):
                    rows.append(_Row(token, self.position + depth))
                rows[index].sequences.append(sequence)
            rows[index].wanted = True
            ends.append(index)
        return rows, ends

    def _decode(self, rows: Sequence[_Row]) -> None:
        if not rows:
            return
        if len(rows) > CONTEXT_TOKENS:
            raise CuratorError(f"A prompt of {len(rows)} tokens is over the limit of {CONTEXT_TOKENS}.")
        batch = self._batch
        batch.n_tokens = len(rows)
        for index, row in enumerate(rows):
            batch.token[index] = row.token
            batch.pos[index] = row.position
            batch.logits[index] = row.wanted
            batch.n_seq_id[index] = len(row.sequences)
            for slot, sequence in enumerate(row.sequences):
                batch.seq_id[index][slot] = sequence
        if llama.llama_decode(self.context, batch):
            raise CuratorError(f"llama.cpp could not run the model: {logged_errors()}")

    def _logits(self, index: int) -> np.ndarray:
        return np.ctypeslib.as_array(
            llama.llama_get_logits_ith(self.context, index), (self._vocabulary_size,)
        )


def _why_unloadable(path: Path, log: str) -> str:
    if "file bounds" in log or "failed to read" in log:
        return f"The model {path} is incomplete or damaged. Download it again."
    if "CLIP" in log:
        return f"{path} is a vision projector, not a language model. Are the two files swapped?"
    if "alloc" in log or "out of memory" in log or "mmap failed" in log:
        return (
            f"There is too little memory to load {path.name}. Close other programs or choose a smaller model."
        )
    return f"llama.cpp cannot load the model {path}: {log}"
