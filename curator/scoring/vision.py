"""The vision projector: from pixels to the tokens that the language model reads."""

import ctypes
import os
import weakref
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import numpy as np
from llama_cpp import mtmd_cpp as mtmd
from PIL import Image

from curator.book.errors import CuratorError
from curator.images.decode import load_image
from curator.scoring.device import usable_cores
from curator.scoring.jobs import ImageSetAside
from curator.scoring.language import STEP_TOKENS, TRUNK, LanguageModel
from curator.scoring.native import logged_errors
from curator.scoring.prompts import IMAGE_SIDE

_FLOATS = ctypes.POINTER(ctypes.c_float)


class TiledImage:
    """One picture as mtmd cuts it: tiles, with the model's own marker tokens before, between and after."""

    def __init__(self, context: mtmd.mtmd_context_p, pixels: Image.Image) -> None:
        self.size = pixels.size
        self.tiles: list[mtmd.mtmd_input_chunk_p] = []
        self.markers: list[list[int]] = [[]]  # one more than there are tiles
        chunks = mtmd.mtmd_input_chunks_init()
        weakref.finalize(self, mtmd.mtmd_input_chunks_free, chunks)
        data = bytearray(pixels.tobytes())
        bitmap = mtmd.mtmd_bitmap_init(*pixels.size, (ctypes.c_uint8 * len(data)).from_buffer(data))
        marker = mtmd.mtmd_default_marker()
        text = ctypes.pointer(mtmd.mtmd_input_text(marker, len(marker), False, True))
        failed = mtmd.mtmd_tokenize(context, chunks, text, (ctypes.c_void_p * 1)(bitmap), 1)
        mtmd.mtmd_bitmap_free(bitmap)
        if failed:
            raise ImageSetAside(f"the model refuses it ({logged_errors()})")
        for index in range(mtmd.mtmd_input_chunks_size(chunks)):
            chunk = mtmd.mtmd_input_chunks_get(chunks, index)
            if mtmd.mtmd_input_chunk_get_type(chunk) == mtmd.MTMD_INPUT_CHUNK_TYPE_TEXT:
                count = ctypes.c_size_t()
                tokens = mtmd.mtmd_input_chunk_get_tokens_text(chunk, ctypes.pointer(count))
                self.markers[-1] += tokens[: count.value]
            else:
                self.tiles.append(chunk)
                self.markers.append([])


class Projector:
    def __init__(self, path: Path, language: LanguageModel, on_gpu: bool) -> None:
        header = _header(path)
        self._language = language
        # SmolVLM was trained on single squares too, and mtmd would give it 2 to 17 of them.
        self.single_tile = header.get("clip.projector_type") == gguf.VisionProjectorType.IDEFICS3
        self._tile_side = header.get("clip.vision.image_size", IMAGE_SIDE)
        options = mtmd.mtmd_context_params_default()
        options.use_gpu = on_gpu
        options.n_threads = usable_cores()
        options.print_timings = options.warmup = False
        if self.single_tile:
            options.image_max_tokens = 1
        context = mtmd.mtmd_init_from_file(os.fsencode(path), language.model, options)
        if not context:
            log = logged_errors()
            if "mismatch" in log:
                raise CuratorError(
                    f"The projector {path} belongs to another model. Use the one published with it."
                )
            raise CuratorError(f"llama.cpp cannot load the projector {path}: {log}")
        self._context = context

    def load(self, path: Path) -> Image.Image:
        """The picture at the size that the model sees."""
        if self.single_tile:
            square = (self._tile_side, self._tile_side)
            return load_image(path, 2 * self._tile_side).resize(square, Image.Resampling.LANCZOS)
        return load_image(path, IMAGE_SIDE)

    def lay_out(self, pixels: Image.Image) -> TiledImage:
        """Safe to call while another thread encodes."""
        layout = TiledImage(self._context, pixels)
        if self.single_tile:
            # The overview comes last, and its two opening markers are all that a lone tile needs.
            layout.tiles, layout.markers = layout.tiles[-1:], [layout.markers[-2][-2:], layout.markers[-1]]
        return layout

    def encode(self, layout: TiledImage) -> np.ndarray:
        """The (n_tokens, width) tokens of all tiles, in half precision as the cache keeps them."""
        encoded = []
        for tile in layout.tiles:
            if mtmd.mtmd_encode_chunk(self._context, tile):
                raise CuratorError(f"llama.cpp could not run the projector: {logged_errors()}")
            shape = (mtmd.mtmd_input_chunk_get_n_tokens(tile), self._language.width)
            tokens = np.ctypeslib.as_array(mtmd.mtmd_get_output_embd(self._context), shape)
            encoded.append(tokens.clip(-6e4, 6e4).astype(np.float16))
        return np.concatenate(encoded)

    def show(self, opening: list[int], layout: TiledImage, tokens: np.ndarray) -> None:
        """Make the trunk `opening` and then the picture. Its last markers are left for the caller."""
        language = self._language
        language.restart(opening + layout.markers[0])
        for index, tile in enumerate(layout.tiles):
            if index and layout.markers[index]:
                language.extend(layout.markers[index])
            count = mtmd.mtmd_input_chunk_get_n_tokens(tile)
            values, tokens = tokens[:count].astype(np.float32), tokens[count:]
            position = llama_cpp.llama_pos()
            failed = mtmd.mtmd_helper_decode_image_chunk(
                self._context,
                language.context,
                tile,
                values.ctypes.data_as(_FLOATS),
                language.position,
                TRUNK,
                STEP_TOKENS,
                ctypes.pointer(position),
                mtmd.mtmd_helper_post_decode_callback(),
                ctypes.c_void_p(),
            )
            if failed:
                raise CuratorError(f"llama.cpp could not read the encoded image: {logged_errors()}")
            language.position = position.value
            language.used += count


def _header(path: Path) -> dict[str, Any]:
    try:
        fields = gguf.GGUFReader(path).fields
    except (ValueError, IndexError, KeyError) as error:
        raise CuratorError(f"The projector {path} is incomplete or damaged. Download it again.") from error
    header = {name: field.contents() for name, field in fields.items() if name.startswith("clip.")}
    if not header.get("clip.has_vision_encoder"):
        raise CuratorError(f"{path} is not a vision projector. Its name usually starts with “mmproj”.")
    return header
