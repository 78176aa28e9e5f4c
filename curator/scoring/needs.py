"""The memory that a pair of files needs, from the model's header. Only the child process imports this."""

import ctypes
import os
import re
from collections import Counter

from gguf import GGUFValueType

from curator.scoring.catalog import MB
from curator.scoring.language import CONTEXT_TOKENS, STEP_TOKENS
from curator.scoring.model_files import ModelFiles
from curator.scoring.native import library
from curator.scoring.placement import Needs

_PROJECTOR_WORKING_BYTES = 150 * MB


class _ReadOptions(ctypes.Structure):
    _fields_ = (("no_alloc", ctypes.c_bool), ("context", ctypes.c_void_p))


def needs_of(files: ModelFiles) -> Needs:
    tensors, numbers = _read_header(files)
    width = numbers["embedding_length"]
    head = width // (numbers["attention.head_count"] or 1)
    heads = numbers["attention.head_count_kv"] or numbers["attention.head_count"]
    key, value = (numbers[f"attention.{part}_length"] or head for part in ("key", "value"))
    cache = CONTEXT_TOKENS * heads * (key + value) * 2  # in half precision

    blocks = Counter[int]()
    for name, size in tensors.items():
        if block := re.match(r"blk\.(\d+)\.", name):
            blocks[int(block[1])] += size
    vocabulary = tensors["token_embd.weight"]
    output = tensors["output.weight"] or vocabulary  # some models use one table for both
    return Needs(
        layers=(*(blocks[number] + cache for number in sorted(blocks)), output),
        vocabulary=vocabulary,
        # For each token: the feed-forward layer's three products, copies of its state, and its mask.
        # With the shape of Qwen3-VL 8B this gives 453 MB, where llama.cpp reserves 441.
        step=STEP_TOKENS * 4 * (3 * numbers["feed_forward_length"] + 16 * width + 2 * CONTEXT_TOKENS),
        projector=files.mmproj.stat().st_size + _PROJECTOR_WORKING_BYTES,
    )


def _read_header(files: ModelFiles) -> tuple[Counter[str], Counter[str]]:
    """Tensors' sizes, and whole numbers without their prefix. Both are empty for a damaged file.

    By ggml, since the `gguf` package takes many seconds over a large vocabulary.
    """
    ggml, tensors, numbers = library("ggml-base"), Counter[str](), Counter[str]()
    ggml.gguf_init_from_file.restype = ctypes.c_void_p
    ggml.gguf_get_key.restype = ggml.gguf_get_tensor_name.restype = ctypes.c_char_p
    ggml.gguf_get_tensor_size.restype = ctypes.c_size_t
    if header := ctypes.c_void_p(ggml.gguf_init_from_file(os.fsencode(files.model), _ReadOptions(True))):
        for index in map(ctypes.c_int64, range(ggml.gguf_get_n_tensors(header))):
            name = ggml.gguf_get_tensor_name(header, index).decode(errors="replace")
            tensors[name] = ggml.gguf_get_tensor_size(header, index)
        for index in map(ctypes.c_int64, range(ggml.gguf_get_n_kv(header))):
            if ggml.gguf_get_kv_type(header, index) == GGUFValueType.UINT32:
                name = ggml.gguf_get_key(header, index).decode(errors="replace")
                numbers[name.partition(".")[2]] = ggml.gguf_get_val_u32(header, index)
        ggml.gguf_free(header)
    return tensors, numbers
