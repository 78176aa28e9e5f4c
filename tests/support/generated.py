"""Image files with the metadata that generators write."""

import json
import zlib

from PIL import ExifTags, Image


def chunk(kind, data):
    return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)


def png_with_chunks(path, before=b"", after=b""):
    Image.new("RGB", (8, 8)).save(path)
    data = path.read_bytes()
    path.write_bytes(data[:33] + before + data[33:-12] + after + data[-12:])
    return path


def png_with(folder, filename="a.png", **fields):
    """Values that are not text are written as JSON."""
    texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in fields.items()}
    chunks = (chunk(b"iTXt", f"{key}\0\0\0\0\0{text}".encode()) for key, text in texts.items())
    return png_with_chunks(folder / filename, b"".join(chunks))


def with_exif(path, **tags):
    exif = Image.Exif()
    for name, value in tags.items():
        is_nested = name == "UserComment" and isinstance(value, bytes)
        (exif.get_ifd(ExifTags.IFD.Exif) if is_nested else exif)[ExifTags.Base[name]] = value
    Image.new("RGB", (8, 8)).save(path, exif=exif.tobytes())
    return path


def node(kind="Node", /, **inputs):
    return {"class_type": kind, "inputs": inputs}


def sampler(positive, seed=7, **inputs):
    wiring = {"model": ["loader", 0], "positive": [positive, 0], "negative": ["bad", 0]}
    return node("KSampler", seed=seed, **wiring | inputs)


def graph(prompt="a heron", **nodes):
    """ComfyUI's default graph, with `nodes` added or replaced."""
    return {
        "loader": node("CheckpointLoaderSimple", ckpt_name="ink.safetensors"),
        "bad": node("CLIPTextEncode", text="blurry", clip=["loader", 1]),
        "good": node("CLIPTextEncode", text=prompt, clip=["loader", 1]),
        "sampler": sampler("good"),
        "decode": node("VAEDecode", samples=["sampler", 0], vae=["loader", 2]),
        "save": node("SaveImage", filename_prefix="ComfyUI", images=["decode", 0]),
    } | nodes
