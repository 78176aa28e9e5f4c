"""The prompt and seed that a generator left in its image."""

import re
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image

from curator.images.comfy import prompt_and_seed
from curator.images.decode import UnreadableImage, opened, read_exif

# A1111 and Forge write the prompt, then perhaps the negative prompt, then one line of settings.
_SETTINGS = re.compile(r"^Steps: \d+, .*", re.MULTILINE)
_NEGATIVE = re.compile(r"^Negative prompt:", re.MULTILINE)
_SEED = re.compile(r", Seed: (-?\d+)")


@dataclass(frozen=True, slots=True)
class Embedded:
    prompt: str = ""
    seed: str = ""  # text, as a seed can be larger than SQLite's integers


def read_embedded(path: Path) -> Embedded:
    """Reads only the header. Empty where the file has no prompt or is no image."""
    try:
        with opened(path) as file:
            return embedded_in(file)
    except UnreadableImage:
        return Embedded()


def embedded_in(file: Image.Image) -> Embedded:
    exif = read_exif(file)
    comment = _user_comment(exif)
    # ComfyUI puts its graph in a PNG text chunk, or for WebP in the camera's Model tag.
    graphs = [file.info.get("prompt"), str(exif.get(ExifTags.Base.Model, "")).removeprefix("prompt:")]
    found = [_from_parameters(text) for text in (file.info.get("parameters"), comment) if text]
    found += [Embedded(*prompt_and_seed(graph)) for graph in graphs if graph]
    return next((embedded for embedded in found if embedded != Embedded()), Embedded())


def _from_parameters(text: str) -> Embedded:
    lines = list(_SETTINGS.finditer(text))
    if not lines:
        return Embedded()
    seed = _SEED.search(lines[-1][0])
    prompt = _NEGATIVE.split(text[: lines[-1].start()])[0]
    return Embedded(prompt.strip(), seed[1] if seed else "")


def _user_comment(exif: Image.Exif) -> str:
    comment = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.UserComment)
    if not isinstance(comment, bytes):
        return ""
    # Eight bytes name the character set. The generators write their Unicode with piexif, as big-endian.
    return comment[8:].decode("utf-16-be" if comment.startswith(b"UNICODE") else "utf-8", "replace")
