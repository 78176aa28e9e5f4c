"""Reading a graph, changing its seeds and prompt, and listing it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.book.errors import CuratorError
from curator.images.comfy import prompt_and_seed, read_graph
from curator.images.graph_file import MAX_NODES, read_recipe
from curator.images.graph_review import fingerprint, listing, unfamiliar_nodes
from curator.images.recipe import SEED_RANGE, Recipe, as_prompt
from curator.project import suggested_prompt
from tests.support.generated import graph, node, png_with, sampler, with_exif

EDITOR = {"nodes": [{"id": 1, "type": "SaveImage", "inputs": [], "widgets_values": ["a"]}], "links": []}


def recipe(**nodes):
    return Recipe(read_graph(graph(**nodes)), "a.png")


def changes(before, after):
    return {
        f"{key}.{name}": value
        for key, each in after.graph.items()
        for name, value in each.inputs.items()
        if value != before.graph[key].inputs[name]
    }


def encoder(text):
    return node("CLIPTextEncode", text=text, clip=["loader", 1])


def titled(title, each):
    return each | {"_meta": {"title": title}}


def second_pass(positive, seed=7):
    later = sampler(positive, seed, latent_image=["sampler", 0])
    return {"later": later, "decode": node("VAEDecode", samples=["later", 0], vae=["loader", 2])}


STYLED = {
    "style": titled("Style", node("PrimitiveString", value="ink and wash, in the manner of old woodcuts")),
    "scene": node("PrimitiveStringMultiline", value="a heron"),
    "join": node("StringConcatenate", string_a=["style", 0], string_b=["scene", 0], delimiter=", "),
    "good": encoder(["join", 0]),
}


@pytest.mark.parametrize(
    ("nodes", "changed"),
    [
        ({}, ["good.text"]),
        ({"prompt": ""}, ["good.text"]),
        ({"prompt": "blurry"}, ["good.text"]),
        ({"good": encoder(["text", 0]), "text": node("PrimitiveString", value="a")}, ["text.value"]),
        (
            {"good": node("CLIPTextEncodeSDXL", text_g="a heron", text_l="bird")},
            ["good.text_g", "good.text_l"],
        ),
        ({"good": node("CLIPTextEncodeFlux", clip_l="", t5xxl="a heron")}, ["good.t5xxl"]),
        ({"good": node("CLIPTextEncodeFlux", clip_l="", t5xxl="")}, ["good.clip_l", "good.t5xxl"]),
        ({"bad": node("ConditioningZeroOut", conditioning=["good", 0])}, ["good.text"]),
        (
            {"good": node("ImpactWildcardEncode", wildcard_text="a __bird__", populated_text="a heron")},
            ["good.wildcard_text", "good.populated_text"],
        ),
        (STYLED, ["scene.value"]),
        (second_pass("same") | {"same": encoder("a heron")}, ["good.text", "same.text"]),
        (second_pass("face") | {"face": encoder("a finely drawn face, sharp eyes")}, ["good.text"]),
    ],
)
def test_a_prompt_replaces_the_scene_and_nothing_else(nodes, changed):
    before = recipe(**nodes)
    assert changes(before, before.with_prompt("a fox")) == dict.fromkeys(changed, "a fox")


def test_a_prompt_that_was_not_edited_leaves_both_of_an_encoders_texts():
    before = recipe(good=node("CLIPTextEncodeSDXL", text_g="a heron", text_l="bird"))
    assert not changes(before, before.with_prompt(before.fields[0].text))


def test_a_prompt_is_refused_where_it_would_change_nothing():
    with pytest.raises(CuratorError, match="no positive prompt"):
        recipe(good=encoder(["caption", 0]), caption=node("Captioner", image=["load", 0])).with_prompt(
            "a fox"
        )


def test_a_suggestion_repeats_no_style_and_takes_no_bracket_for_a_weight():
    styled = recipe(**STYLED)
    assert suggested_prompt(prompt_and_seed(styled.graph)[0], "", styled) == "a heron"
    assert (
        suggested_prompt("", "He ran\n(or flew).", styled)
        == as_prompt("He ran (or flew).")
        == r"He ran \(or flew\)."
    )


@pytest.mark.parametrize(
    ("nodes", "changed"),
    [
        ({}, {"sampler.seed": 50}),
        ({"sampler": sampler("good", ["n", 0]), "n": node("PrimitiveInt", value=3)}, {"n.value": 50}),
        ({"sampler": sampler("good", ["n", 0]), "n": node("Seed (rgthree)", seed=-1)}, {"n.seed": 50}),
        ({"sampler": sampler("good", ["n", 0]), "n": node("Math", a=1, b=2)}, {"sampler.seed": 50}),
        ({"sampler": sampler("good", 1e18)}, {"sampler.seed": 50}),
        ({"sampler": sampler("good", "7")}, {"sampler.seed": "50"}),
        (
            {"sampler": node("SamplerCustomAdvanced", noise=["n", 0]), "n": node(noise_seed=3)},
            {"n.noise_seed": 50},
        ),
        (second_pass("good", 7), {"sampler.seed": 50, "later.seed": 50}),
        (second_pass("good", 8), {"sampler.seed": 50, "later.seed": 51}),
        ({"n": node(seed_behavior="fixed", use_seed=True, seed_mode=1)}, {"sampler.seed": 50}),
    ],
)
def test_every_seed_is_changed_where_it_is_typed(nodes, changed):
    before = recipe(**nodes)
    assert changes(before, before.with_seed(50)) == changed


def test_one_review_covers_other_seeds_and_prompts_but_no_other_change():
    plain = recipe()
    assert fingerprint(plain.with_seed(1).with_prompt("a fox")) == fingerprint(plain)
    assert fingerprint(plain.with_values({("save", "filename_prefix"): "other"})) != fingerprint(plain)
    assert fingerprint(recipe(aside=node("ImageInvert"))) != fingerprint(plain)
    custom = recipe(good=encoder(["script", 0]), script=node("RunScript", text="1 + 1"))
    assert fingerprint(custom.with_seed(1)) == fingerprint(custom)
    assert fingerprint(custom.with_prompt("2 + 2")) != fingerprint(custom)


def test_the_listing_hides_nothing_and_starts_with_what_is_unfamiliar():
    code = "x" * 5000 + "\nKSampler #1\u202e"
    odd = recipe(aside=titled("KSampler", node("Run\nSaveImage", code=code)))
    assert listing(odd).splitlines()[:2] == [r"! 'Run\nSaveImage' #aside", f"    code: {code!r}"]
    assert unfamiliar_nodes(odd) == ["Run\nSaveImage"]


def test_a_picture_inside_a_graph_does_not_bury_the_listing():
    data = "QUJD" * 500_000
    assert "image: 2,000,000 characters of Base64" in listing(recipe(aside=node(image=data)))
    assert "; run()" in listing(recipe(aside=node(image=f"{data}; run()")))


def test_a_graph_is_read_wherever_comfyui_puts_it_and_without_notes_of_the_last_run(tmp_path):
    noted = graph()
    noted["loader"] = noted["loader"] | {"is_changed": [float("nan")]}
    paths = [
        png_with(tmp_path, prompt=noted, workflow=EDITOR),
        with_exif(tmp_path / "a.webp", Model=f"prompt:{json.dumps(noted)}"),
    ]
    for encoding, document in (("utf-8-sig", noted), ("utf-16", noted), ("utf-8", {"prompt": noted})):
        paths.append(tmp_path / f"{encoding}.json")
        paths[-1].write_text(json.dumps(document), encoding)
    assert [read_recipe(path).document() for path in paths] == [graph()] * 5


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (json.dumps(EDITOR), r"Open it in ComfyUI, choose Export \(API\)"),
        (json.dumps(graph())[:-9], "its JSON cannot be read"),
        ("", "its JSON cannot be read"),
        ("[1]", "not a ComfyUI workflow"),
        (json.dumps(graph(lost={"inputs": {"UNKNOWN": 1}})), "Node #lost in a.json has no type"),
        (json.dumps({str(n): node() for n in range(MAX_NODES + 1)}), "more than 2,000 nodes"),
    ],
    ids=["editor's", "cut short", "empty", "other JSON", "node without a type", "too large"],
)
def test_a_file_that_cannot_be_run_says_what_to_do(tmp_path, content, advice):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(CuratorError, match=advice):
        read_recipe(tmp_path / "a.json")


def test_a_picture_without_a_graph_that_runs_says_what_to_do(tmp_path):
    with pytest.raises(CuratorError, match=r"Export \(API\)"):
        read_recipe(png_with(tmp_path, workflow=EDITOR))
    with pytest.raises(CuratorError, match="holds no ComfyUI graph"):
        read_recipe(png_with(tmp_path, parameters="a heron\nSteps: 20, Seed: 1"))


_KEYS = st.sampled_from("abcd")
_VALUES = st.one_of(st.integers(), st.text(max_size=4), st.none(), st.tuples(_KEYS, st.just(0)).map(list))
_NAMES = st.sampled_from(["seed", "value", "text", "positive", "model", "images", "switch", "wildcard_text"])
_KINDS = st.sampled_from(["KSampler", "CLIPTextEncode", "SaveImage", "Switch", "PrimitiveInt"])
_NODES = st.builds(lambda kind, inputs: node(kind, **inputs), _KINDS, st.dictionaries(_NAMES, _VALUES))


@given(st.dictionaries(_KEYS, _NODES), st.integers(0, SEED_RANGE - 1))
def test_any_tangle_keeps_its_nodes_and_gets_seeds_in_range(nodes, seed):
    before = Recipe(read_graph(nodes))
    after = (before.with_prompt("a fox") if before.fields else before).with_seed(seed)
    assert {key: (each.kind, *each.inputs) for key, each in after.graph.items()} == {
        key: (each["class_type"], *each["inputs"]) for key, each in nodes.items()
    }
    assert all(0 <= int(after.graph[key].inputs[name]) < SEED_RANGE for key, name in before.seeds)
    assert before.document() == nodes
