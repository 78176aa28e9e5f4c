import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.images.comfy import prompt_and_seed, read_graph
from curator.images.embedded import Embedded, read_embedded
from curator.images.workflows import read_workflow
from tests.support.generated import graph, node, png_with, sampler

GOOD, BAD, MODEL = ["good", 0], ["bad", 0], ["loader", 0]
OTHER = node("CLIPTextEncode", text="an owl")


def guided(kind, **inputs):
    return {
        "guider": node(kind, model=MODEL, **inputs),
        "noise": node("RandomNoise", noise_seed=7),
        "sampler": node("SamplerCustomAdvanced", guider=["guider", 0], noise=["noise", 0]),
    }


def through(middle, **nodes):
    return {"middle": middle, "sampler": sampler("middle"), **nodes}


HERONS = {
    "plain": {},
    "basic guider": guided("BasicGuider", conditioning=GOOD),
    "dual guider": guided("DualCFGGuider", cond2=BAD, cond1=GOOD, negative=BAD),
    "perpendicular guider": guided("PerpNegGuider", empty_conditioning=BAD, positive=GOOD, negative=BAD),
    "both sides in one node": through(node("ControlNetApplyAdvanced", negative=BAD, positive=GOOD)),
    "loader with the texts": through(node("Efficient Loader", negative="blurry", positive="a heron")),
    "zeroed out": through(
        node("ConditioningCombine", conditioning_1=["zero", 0], conditioning_2=GOOD),
        zero=node("ConditioningZeroOut", conditioning=BAD),
    ),
    "switch": through(
        node("ComfySwitchNode", switch=["flag", 0], on_true=BAD, on_false=GOOD),
        flag=node("PrimitiveBoolean", value=False),
    ),
    "numbered switch": through(node("ImpactSwitch", select=2, input1=BAD, input2=GOOD, input12=BAD)),
    "first that is connected": through(node("Any Switch (rgthree)", any_02=GOOD, any_03=BAD)),
    "wildcards": through(node("ImpactWildcardEncode", wildcard_text="a __bird__", populated_text="a heron")),
    "shown text": through(node("ShowText|pysssss", text=GOOD, text_0="the run before")),
    "two encoders": through(node("CLIPTextEncodeFlux", clip_l="a heron", t5xxl="a heron", guidance=3.5)),
    "cycle": through(node(text="a heron", conditioning=["middle", 0])),
    "not a number": through(node(conditioning=GOOD, strength=float("nan")) | {"is_changed": [float("inf")]}),
    "subgraph ids": {"57:27": node(text="a heron"), "sampler": sampler("57:27")},
    "linked seed": {"dice": node("Seed (rgthree)", seed=7), "sampler": sampler("good", ["dice", 0])},
    "pipe": {
        "pipe": node("ToBasicPipe", model=MODEL, negative=BAD, positive=GOOD),
        "sampler": node("ImpactKSamplerBasicPipe", basic_pipe=["pipe", 0], seed=7),
    },
    "hosted model": {"sampler": node("HostedImage", prompt="a heron", negative_prompt="blurry", seed=7)},
    "watermark": {
        "mark": node("TextOverlay", image=["decode", 0], text="© Ann"),
        "save": node("SaveImage", images=["mark", 0]),
    },
}


@pytest.mark.parametrize("case", HERONS)
def test_the_positive_text_is_found(tmp_path, case):
    assert read_embedded(png_with(tmp_path, prompt=graph(**HERONS[case]))) == Embedded("a heron", "7")


def test_a_zeroed_out_prompt_made_nothing(tmp_path):
    nodes = graph(**through(node("ConditioningZeroOut", conditioning=GOOD)))
    assert read_embedded(png_with(tmp_path, prompt=nodes)) == Embedded("", "7")


def test_joined_texts_and_later_passes_follow_in_order():
    nodes = graph(
        ["joined", 0],
        joined=node("StringConcatenate", string_a=["typed", 0], string_b="at dusk", delimiter="and"),
        typed=node("PrimitiveString", value="a tower"),
        face=node("CLIPTextEncode", text="fine eyes"),
        detail=node("FaceDetailer", image=["decode", 0], model=MODEL, positive=["face", 0], seed=9),
        save=node("SaveImage", images=["detail", 0]),
    )
    assert prompt_and_seed(read_graph(nodes)) == ("a tower\nat dusk\nfine eyes", "7")


@pytest.mark.parametrize(
    ("kind", "filename", "expected"),
    [
        ("PreviewImage", "a.png", Embedded("a heron", "7")),
        ("SaveImage", "ComfyUI_00001_.png", Embedded("a heron", "7")),
        ("SaveImage", "ComfyUI_owl_00001_.png", Embedded("an owl", "8")),
    ],
)
def test_the_branch_that_saved_the_file_decides(tmp_path, kind, filename, expected):
    prefix = {"filename_prefix": "birds/ComfyUI_owl"} if kind == "SaveImage" else {}
    branch = {"owl": OTHER, "first": sampler("owl", 8), "end": node(kind, images=["first", 0], **prefix)}
    assert read_embedded(png_with(tmp_path, filename, prompt=branch | graph())) == expected


def test_a_very_long_chain():
    chain = {str(n): node(conditioning=[str(n + 1), 0], again=[str(n + 1), 0]) for n in range(5000)}
    nodes = graph(**chain, **{"5000": OTHER}, sampler=sampler("0"))
    assert prompt_and_seed(read_graph(nodes)) == ("an owl", "7")


def workflow(*nodes, **more):
    """Each node is an id, a type, its values, and the id that each input comes from."""
    made, links = [], []
    for key, kind, values, sources, *mode in nodes:
        inputs = []
        for name, source in sources.items():
            links.append([len(links), source, 0, key, len(inputs), name])
            inputs.append({"name": name, "type": name, "link": len(links) - 1})
        outputs = [{"type": next(iter(sources), "")}]
        made.append(
            {"id": key, "type": kind, "widgets_values": values, "inputs": inputs, "outputs": outputs}
            | {"mode": mode[0] if mode else 0}
        )
    return {"nodes": made, "links": links, **more}


def drawn(*nodes, **more):
    """Node 1 gives the sampler its prompt."""
    return workflow(
        (90, "CLIPTextEncode", ["blurry"], {}),
        (91, "KSampler", [7, "randomize", 20, 8, "euler"], {"positive": 1, "negative": 90}),
        (92, "SaveImage", ["ComfyUI"], {"images": 91}),
        *nodes,
        **more,
    )


def subgraph(name, *nodes):
    """Its one input is a text, and its node 1 gives its output."""
    made = workflow(*nodes, id=name, inputs=[{"name": "text", "type": "STRING"}])
    made["links"].append({"id": 99, "origin_id": 1, "origin_slot": 0, "target_id": -20, "target_slot": 0})
    return made


HERON = (2, "CLIPTextEncode", ["a heron"], {})
ENCODER = {"subgraphs": [subgraph("inner", (1, "CLIPTextEncode", ["stale"], {"text": -10}))]}
WORKFLOWS = {
    "plain": drawn((1, "CLIPTextEncode", ["a heron /* or an owl */"], {})),
    "reroute": drawn((1, "Reroute", [], {"": 2}), HERON),
    "primitive": drawn((1, "CLIPTextEncode", ["stale"], {"text": 2}), (2, "PrimitiveNode", ["a heron"], {})),
    "bypassed": drawn((1, "PromptStyler", ["in a style of its own"], {"conditioning": 2}, 4), HERON),
    "muted": drawn((1, "Combine", [], {"a": 3, "b": 2}), (3, "CLIPTextEncode", ["an owl"], {}, 2), HERON),
    "set and get": drawn((1, "GetNode", ["bird"], {}), (3, "SetNode", ["bird"], {"any": 2}), HERON),
    "typed on a subgraph": drawn((1, "inner", ["a heron"], {}), definitions=ENCODER),
    "linked to a subgraph": drawn(
        (1, "inner", ["old"], {"text": 2}), (2, "Text Multiline", ["a heron"], {}), definitions=ENCODER
    ),
}


@pytest.mark.parametrize("case", WORKFLOWS)
def test_a_file_with_only_the_editors_workflow(tmp_path, case):
    assert read_embedded(png_with(tmp_path, workflow=WORKFLOWS[case])) == Embedded("a heron", "7")


def test_a_subgraph_that_holds_itself_ends():
    inner = subgraph("inner", (1, "inner", [], {}), (2, "inner", [], {}))
    assert read_workflow(drawn((1, "inner", [], {}), definitions={"subgraphs": [inner]})) == {}


def test_invokeai_nodes(tmp_path):
    nodes = {
        "bad": {"type": "compel", "prompt": "blurry"},
        "good": {"type": "compel", "prompt": "a heron"},
        "noise": {"type": "noise", "seed": 7},
        "denoise": {"type": "denoise_latents", "steps": 20},
    }
    fields = {"bad": "negative_conditioning", "good": "positive_conditioning", "noise": "noise"}
    edges = [
        {"source": {"node_id": key}, "destination": {"node_id": "denoise", "field": field}}
        for key, field in fields.items()
    ]
    path = png_with(tmp_path, invokeai_graph={"nodes": nodes, "edges": edges})
    assert read_embedded(path) == Embedded("a heron", "7")


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize("whole", [graph(**HERONS["switch"]), WORKFLOWS["linked to a subgraph"]])
@given(data=st.data())
def test_any_damage_still_gives_two_texts(whole, data):
    damaged = copy.deepcopy(whole)
    spots = list(places(damaged))
    for index in data.draw(st.lists(st.integers(0, len(spots) - 1), min_size=1, max_size=4)):
        holder, key = spots[index]
        holder[key] = data.draw(st.sampled_from([None, 1, 0.5, "", "a", [], {}, [[], 0], {"a": []}]))
    found = prompt_and_seed(read_graph(damaged) or read_workflow(damaged))
    assert [type(each) for each in found] == [str, str]
