import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, PngImagePlugin

from curator.images.comfy import prompt_and_seed
from curator.images.embedded import Embedded, read_embedded
from curator.images.facts import read_facts

PROMPT = "Valeria’s sword, 剣\nSteps: cut in the rock"
SETTINGS = "Steps: 20, Sampler: Euler a, Variation seed: 5, Seed: 18446744073709551615, Size: 512x512"


def png_with(folder, **chunks):
    info = PngImagePlugin.PngInfo()
    for key, text in chunks.items():
        info.add_text(key, text)
    Image.new("RGB", (8, 8)).save(folder / "a.png", pnginfo=info)
    return folder / "a.png"


def graph(**nodes):
    return json.dumps({key: {"class_type": "Node", "inputs": inputs} for key, inputs in nodes.items()})


@pytest.mark.parametrize("negative", ["", "Negative prompt: blurry,\nextra limbs\n"])
def test_a1111_png(tmp_path, negative):
    path = png_with(tmp_path, parameters=f"{PROMPT}\n{negative}{SETTINGS}")
    assert read_embedded(path) == Embedded(PROMPT, "18446744073709551615")
    assert read_facts(path).prompt == PROMPT


@pytest.mark.parametrize("name", ["a.jpg", "a.webp", "a.avif"])
def test_a1111_user_comment(tmp_path, name):
    exif = Image.Exif()
    comment = b"UNICODE\0" + f"{PROMPT}\n{SETTINGS}".encode("utf-16-be")
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.UserComment] = comment
    Image.new("RGB", (8, 8)).save(tmp_path / name, exif=exif.tobytes())
    assert read_embedded(tmp_path / name) == Embedded(PROMPT, "18446744073709551615")


def test_comfy_takes_the_positive_side_through_a_node_that_carries_both(tmp_path):
    text = graph(
        bad={"text": "blurry", "clip": ["loader", 1]},
        loader={"ckpt_name": "model.safetensors", "text": "<lora:ink>"},
        wildcards={"seed": 1},
        typed={"value": "a tower"},
        joined={"string_a": ["typed", 0], "string_b": "at dusk", "delimiter": ", "},
        good={"text": ["joined", 0], "clip": ["loader", 1]},
        control={"negative": ["bad", 0], "positive": ["good", 0], "strength": 1.0},
        dice={"seed": 42},
        sampler={
            "model": ["loader", 0],
            "seed": ["dice", 0],
            "negative": ["control", 1],
            "positive": ["control", 0],
            "latent_image": ["empty", 0],
        },
    )
    assert read_embedded(png_with(tmp_path, prompt=text)) == Embedded("a tower\nat dusk", "42")


def test_comfy_flux_in_a_webp(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = "prompt:" + graph(
        text={"clip_l": "a ship", "t5xxl": "a ship"},
        guidance={"conditioning": ["text", 0], "guidance": 3.5},
        guider={"model": ["unet", 0], "conditioning": ["guidance", 0]},
        noise={"noise_seed": 7},
    )
    Image.new("RGB", (8, 8)).save(tmp_path / "a.webp", exif=exif)
    assert read_embedded(tmp_path / "a.webp") == Embedded("a ship", "7")


def test_a_graph_with_a_cycle_ends():
    text = graph(sampler={"model": 1, "positive": ["a", 0]}, a={"text": "sea", "conditioning": ["a", 0]})
    assert prompt_and_seed(text) == ("sea", "")


def test_other_files_have_no_prompt(tmp_path):
    assert read_embedded(png_with(tmp_path, parameters="gain 3", prompt="{not json")) == Embedded()
    assert read_embedded(tmp_path / "missing.png") == Embedded()


KEYS = st.sampled_from(["1", "2", "inputs", "model", "positive", "text", "seed"])
VALUES = st.none() | st.integers() | st.text() | st.just(["1", 0])


@given(st.recursive(VALUES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)))
def test_any_json_gives_two_strings(value):
    assert [type(part) for part in prompt_and_seed(json.dumps(value))] == [str, str]
