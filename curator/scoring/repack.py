"""Turn SmolVLM, as its publisher ships it, into the pair of GGUF files that llama.cpp reads."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal

from curator.book.atomic import written_atomically
from curator.book.progress import Progress

SOURCE_FILES = (
    "config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.json",
    "model.safetensors",
)
_Type = gguf.GGMLQuantizationType


def repack(
    source: dict[str, Path], model: Path, mmproj: Path, title: str, bf16: bool, progress: Progress
) -> None:
    """Write both files from `source`, which gives the path of each of `SOURCE_FILES`."""
    meta = {name: json.loads(path.read_bytes()) for name, path in source.items() if name.endswith(".json")}
    text, vision = meta["config.json"]["text_config"], meta["config.json"]["vision_config"]
    rotary_heads = {"q_proj": text["num_attention_heads"], "k_proj": text["num_key_value_heads"]}
    matrix_type = _Type.BF16 if bf16 else _Type.F16
    language, projector = gguf.GGUFWriter(None, "llama"), gguf.GGUFWriter(None, "clip")
    _describe_language(language, text)
    _describe_tokenizer(language, meta)
    _describe_projector(projector, meta)
    language_names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, text["num_hidden_layers"])
    projector_names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision["num_hidden_layers"])

    with SafetensorsLocal(source["model.safetensors"]) as tensors:
        for done, (name, tensor) in enumerate(tensors.items()):
            progress(f"Preparing {title}", done, len(tensors))
            values = tensor_values(tensor)
            if name.startswith(("model.vision_model.", "model.connector.")):
                _add(projector, projector_names, name, values, matrix_type)
                continue
            if heads := rotary_heads.get(name.split(".")[-2]):
                values = _interleave_halves(values, heads)
            _add(language, language_names, name.replace("text_model.", ""), values, matrix_type)

    for writer, path in ((projector, mmproj), (language, model)):
        writer.add_name(title)
        with written_atomically(path) as draft:
            try:
                writer.write_header_to_file(draft)
                writer.write_kv_data_to_file()
                writer.write_tensors_to_file()
            finally:
                writer.close()


def tensor_values(tensor: LocalTensor) -> np.ndarray:
    return gguf.dequantize(tensor.mmap_bytes(), getattr(_Type, tensor.dtype)).reshape(tensor.shape)


def _interleave_halves(rows: np.ndarray, heads: int) -> np.ndarray:
    """Transformers rotates a head's first half against its second; llama.cpp rotates neighbours."""
    first, second = np.split(np.arange(len(rows)).reshape(heads, -1), 2, axis=1)
    return rows[np.stack([first, second], axis=-1).ravel()]


def _add(
    writer: gguf.GGUFWriter, names: gguf.TensorNameMap, name: str, values: np.ndarray, matrix_type: _Type
) -> None:
    kind = matrix_type if values.ndim == 2 and ".embeddings." not in name else _Type.F32
    renamed = names.get_name(name, try_suffixes=(".weight", ".bias"))
    if renamed is None:
        raise ValueError(f"unknown tensor {name}")
    writer.add_tensor(renamed, gguf.quantize(values, kind), raw_dtype=kind)


def _describe_language(writer: gguf.GGUFWriter, text: dict[str, Any]) -> None:
    writer.add_block_count(text["num_hidden_layers"])
    writer.add_context_length(text["max_position_embeddings"])
    writer.add_embedding_length(text["hidden_size"])
    writer.add_feed_forward_length(text["intermediate_size"])
    writer.add_head_count(text["num_attention_heads"])
    writer.add_head_count_kv(text["num_key_value_heads"])
    writer.add_rope_freq_base(text["rope_theta"])
    writer.add_rope_dimension_count(text["head_dim"])
    writer.add_layer_norm_rms_eps(text["rms_norm_eps"])
    writer.add_vocab_size(text["vocab_size"])


def _describe_tokenizer(writer: gguf.GGUFWriter, meta: dict[str, Any]) -> None:
    bpe, added = meta["tokenizer.json"]["model"], meta["tokenizer.json"]["added_tokens"]
    control = {token["content"]: token["id"] for token in added}
    ids = bpe["vocab"] | control
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in control else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in bpe["merges"]])
    writer.add_bos_token_id(ids[meta["tokenizer_config.json"]["bos_token"]])
    writer.add_eos_token_id(ids["<end_of_utterance>"])
    writer.add_add_space_prefix(False)
    writer.add_chat_template(meta["chat_template.json"]["chat_template"])


def _describe_projector(writer: gguf.GGUFWriter, meta: dict[str, Any]) -> None:
    config, pixels = meta["config.json"], meta["preprocessor_config.json"]
    vision = config["vision_config"]
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_use_gelu(True)
    writer.add_vision_image_mean(pixels["image_mean"])
    writer.add_vision_image_std(pixels["image_std"])
    writer.add_vision_preproc_image_size(pixels["size"]["longest_edge"])
