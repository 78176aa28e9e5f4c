"""A Qwen3-VL with random weights: its answers mean nothing, but its positions are the real ones."""

import gguf
import numpy as np

CHAT = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n"
    "{% endfor %}<|im_start|>assistant\n{{ '' }}"
)
THINKING_CHAT = CHAT + "<think>\n"
_CONTROL = ("<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>")
_MERGES = ("y e", "ye s", "n o")


def write_tiny_qwen(folder, chat=CHAT, width=128, deepstack=True):
    """Returns the paths of the model and its projector.

    Without `deepstack`, they are plain Qwen3, whose positions are a single row, and Qwen2-VL's projector.
    """
    folder.mkdir(parents=True, exist_ok=True)
    paths = folder / "tiny.gguf", folder / "mmproj-tiny.gguf"
    architecture = "qwen3vl" if deepstack else "qwen3"
    _write(paths[0], architecture, *_language(architecture, chat, width))
    _write(paths[1], "clip", *_projector(width, deepstack))
    return paths


def _write(path, architecture, fields, shapes):
    writer, random = gguf.GGUFWriter(path, architecture), np.random.default_rng(5)
    for key, value in fields.items():
        kind = gguf.GGUFValueType.UINT32 if type(value) is int else gguf.GGUFValueType.get_type(value)
        writer.add_key_value(key, value, kind)
    for name, shape in shapes.items():
        values = random.normal(size=shape) / np.sqrt(np.prod(shape[1:]))
        if len(shape) == 1:
            values = values / 20 + name.endswith(".weight")
        # One steady direction lifts "yes" and "no" into the few likeliest words that a server reports.
        if name == "token_embd.weight":
            values[:, 0] = 6
        if name == "output.weight":
            values[[fields["tokenizer.ggml.tokens"].index(word) for word in ("yes", "no")], 0] = 3
        writer.add_tensor(name, values.astype(np.float16 if len(shape) == 4 else np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _language(architecture, chat, width, layers=3, head=64):
    words = [*gguf.vocab.bytes_to_unicode().values(), *(merge.replace(" ", "") for merge in _MERGES)]
    tokens = [*words, *_CONTROL]
    settings = {
        "block_count": layers,
        "context_length": 8192,
        "embedding_length": width,
        "feed_forward_length": width,
        "attention.head_count": 2,
        "attention.head_count_kv": 1,
        "attention.key_length": head,
        "attention.value_length": head,
        "attention.layer_norm_rms_epsilon": 1e-6,
        "rope.freq_base": 1e4,
        "rope.dimension_sections": [12, 10, 10, 0],
        "n_deepstack_layers": 1,
    }
    fields = {f"{architecture}.{key}": value for key, value in settings.items()} | {
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "qwen2",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.token_type": [3 if token in _CONTROL else 1 for token in tokens],
        "tokenizer.ggml.merges": list(_MERGES),
        "tokenizer.ggml.eos_token_id": tokens.index("<|im_end|>"),
        "tokenizer.chat_template": chat,
    }
    block = {
        **dict.fromkeys(("attn_norm", "ffn_norm"), (width,)),
        **dict.fromkeys(("attn_q_norm", "attn_k_norm"), (head,)),
        **dict.fromkeys(("attn_k", "attn_v"), (head, width)),
        **dict.fromkeys(("ffn_gate", "ffn_up", "ffn_down"), (width, width)),
        "attn_q": (2 * head, width),
        "attn_output": (width, 2 * head),
    }
    shapes = {f"blk.{layer}.{name}.weight": shape for layer in range(layers) for name, shape in block.items()}
    shapes |= dict.fromkeys(("token_embd.weight", "output.weight"), (len(tokens), width))
    return fields, shapes | {"output_norm.weight": (width,)}


def _projector(language_width, deepstack, width=32):
    fields = {
        "clip.has_vision_encoder": True,
        "clip.projector_type": "qwen3vl_merger" if deepstack else "qwen2vl_merger",
        "clip.use_gelu": True,
        "clip.vision.projection_dim": language_width,
        "clip.vision.image_size": 768,
        "clip.vision.patch_size": 16,
        "clip.vision.embedding_length": width,
        "clip.vision.feed_forward_length": width,
        "clip.vision.block_count": 2,
        "clip.vision.attention.head_count": 1,
        "clip.vision.attention.layer_norm_epsilon": 1e-6,
        "clip.vision.image_mean": [0.5, 0.5, 0.5],
        "clip.vision.image_std": [0.5, 0.5, 0.5],
        "clip.vision.spatial_merge_size": 2,
        "clip.vision.is_deepstack_layers": [deepstack, False],
    }
    merged = 4 * width
    layers = {
        "v.patch_embd": (width, 3, 16, 16),
        "v.post_ln": (width,),
        "v.deepstack.0.norm": (merged,),
        **dict.fromkeys(("mm.0", "v.deepstack.0.fc1"), (merged, merged)),
        **dict.fromkeys(("mm.2", "v.deepstack.0.fc2"), (language_width, merged)),
    }
    for block in ("v.blk.0", "v.blk.1"):
        layers |= {f"{block}.{name}": (width,) for name in ("ln1", "ln2")}
        layers |= {f"{block}.{name}": (width, width) for name in ("attn_out", "ffn_up", "ffn_down")}
        if deepstack:
            layers[f"{block}.attn_qkv"] = (3 * width, width)
        else:
            layers |= {f"{block}.attn_{name}": (width, width) for name in "qkv"}
    shapes = {"v.patch_embd.weight.1": (width, 3, 16, 16), "v.position_embd.weight": (48 * 48, width)}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    unused = () if deepstack else ("v.deepstack", "v.position_embd", "v.patch_embd.bias")
    return fields, {name: shape for name, shape in shapes.items() if not name.startswith(unused)}
