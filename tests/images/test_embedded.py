import json
import sqlite3
import zlib
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from curator.images.embedded import MAX_PROMPT_LENGTH, Embedded, embedded_in, read_embedded
from curator.images.facts import read_facts
from tests.support.generated import chunk, graph, node, png_with, png_with_chunks, with_exif

PROMPT = "Valeria’s sword, 一本の剣 🗡\nSteps: cut in the rock\n- and a dash"
SEED = "18446744073709551615"
SETTINGS = f"Steps: 20, Sampler: Euler a, CFG scale: 7, Variation seed: 5, Seed: {SEED}, Size: 512x512"
PARAMETERS = f"{PROMPT}\nNegative prompt: blurry,\nextra limbs\n{SETTINGS}"
GRAPH = json.dumps(graph(PROMPT))
JOB = "Job ID: 0b1c2d3e-1111-4222-8333-abcdefabcdef"


def read(path):
    """An import and a look at the file alone must agree."""
    facts, embedded = read_facts(path), read_embedded(path)
    assert Embedded(facts.prompt, facts.seed) == embedded
    return embedded


def xmp(body="", attributes=""):
    return (
        '<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF>'
        f'<rdf:Description {attributes}>{body}</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
    )


def alternative(name, text):
    return f'<{name}><rdf:Alt><rdf:li xml:lang="x-default">{text}</rdf:li></rdf:Alt></{name}>'


@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize(
    "stored",
    [
        chunk(b"tEXt", b"parameters\0" + PARAMETERS.encode()),
        chunk(b"zTXt", b"parameters\0\0" + zlib.compress(PARAMETERS.encode())),
        chunk(b"iTXt", b"parameters\0\1\0ja\0\0" + zlib.compress(PARAMETERS.encode())),
        chunk(b"tEXt", b"parameters\0" + PARAMETERS.encode()) + chunk(b"tEXt", b"pad\0" + b"IDAT" * 50_000),
    ],
    ids=["tEXt", "zTXt", "iTXt", "padded"],
)
def test_every_kind_of_png_chunk(tmp_path, place, stored):
    assert read(png_with_chunks(tmp_path / "a.png", **{place: stored})) == Embedded(PROMPT, SEED)


def test_latin_1_stays_latin_1(tmp_path):
    stored = chunk(b"tEXt", f"parameters\0un café à Noël\n{SETTINGS}".encode("latin-1"))
    assert read(png_with_chunks(tmp_path / "a.png", stored)).prompt == "un café à Noël"


@pytest.mark.parametrize("name", ["a.jpg", "a.webp", "a.avif", "a.png"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        *[(b"UNICODE\0", each) for each in ("utf-16-be", "utf-16-le", "utf-16", "utf-8")],
        *[(each, "utf-8") for each in (b"ASCII\0\0\0", bytes(8), b"")],
    ],
)
def test_user_comment_in_any_encoding(tmp_path, name, mark, encoding):
    path = with_exif(tmp_path / name, UserComment=mark + PARAMETERS.encode(encoding))
    assert read(path) == Embedded(PROMPT, SEED)


@pytest.mark.parametrize(
    "tags",
    [
        {"Model": f"prompt:{GRAPH}", "Make": 'workflow:{"nodes": []}'},
        {"Make": f"Prompt: {GRAPH}"},
        {"ImageDescription": json.dumps(graph(PROMPT), ensure_ascii=False).encode()},
        {"UserComment": json.dumps({"workflow": {}, "prompt": graph(PROMPT)})},
        {"UserComment": json.dumps({"prompt": GRAPH}).encode()},
    ],
)
@pytest.mark.parametrize("name", ["a.jpg", "a.webp"])
def test_a_graph_in_any_tag(tmp_path, name, tags):
    assert read(with_exif(tmp_path / name, **tags)) == Embedded(PROMPT, "7")


def test_a_jpeg_comment_before_an_editors_own(tmp_path):
    path, comment = tmp_path / "a.jpg", PARAMETERS.encode()
    Image.new("RGB", (8, 8)).save(path, comment="Created with GIMP")
    path.write_bytes(b"\xff\xd8\xff\xfe" + (len(comment) + 2).to_bytes(2) + comment + path.read_bytes()[2:])
    assert read(path) == Embedded(PROMPT, SEED)


@pytest.mark.parametrize("name", ["a.jpg", "a.webp"])
@pytest.mark.parametrize(
    "packet",
    [
        xmp(alternative("dc:description", "salt &amp; 塩\n-blurry\nSteps: 8, Sampler: DDIM, Seed: 7")),
        xmp(alternative("exif:UserComment", '{"c": "salt &amp; 塩", "uc": "blurry", "seed": 7}')),
        xmp(attributes=f'dc:description="salt &amp; 塩 --seed 7 {JOB}"'),
    ],
)
def test_xmp(tmp_path, name, packet):
    Image.new("RGB", (8, 8)).save(tmp_path / name, xmp=packet.encode())
    assert read(tmp_path / name) == Embedded("salt & 塩", "7")
    assert read(png_with(tmp_path, **{"XML:com.adobe.xmp": packet})) == Embedded("salt & 塩", "7")


GENERATORS = {
    "A1111, no negative": {"parameters": f"{PROMPT}\nSteps: 20, Seed: 7"},
    "A1111, Windows": {"parameters": f"{PROMPT}\nSteps: 20, Seed: 7\nTemplate: x".replace("\n", "\r\n")},
    "Fooocus": {"parameters": {"full_prompt": ["styled"], "prompt": PROMPT, "seed": "7"}},
    "Fooocus as A1111": {"parameters": f"styled\nSteps: 30, Seed: 7, Raw prompt: {json.dumps(PROMPT)}, x: 1"},
    "SwarmUI": {"parameters": {"sui_image_params": {"negativeprompt": "no", "prompt": PROMPT, "seed": 7}}},
    "InvokeAI": {"invokeai_metadata": {"negative_prompt": "no", "positive_prompt": PROMPT, "seed": 7}},
    "InvokeAI 2": {"sd-metadata": {"image": {"prompt": [{"prompt": f"{PROMPT} [blurry]"}], "seed": 7}}},
    "InvokeAI 1": {"Dream": f'"{PROMPT} [blurry]" -s 50 -S 7 -W 512'},
    "NovelAI 1": {"Software": "NovelAI", "Description": PROMPT, "Comment": {"uc": "no", "seed": 7}},
    "NovelAI 3": {"Comment": {"prompt": PROMPT, "uc": "no", "seed": 7}},
    "NovelAI WebP": {"UserComment": {"Comment": json.dumps({"prompt": PROMPT, "seed": 7})}},
    "Midjourney": {"Description": f"https://s.mj.run/a {PROMPT} --no fog --ar 2:3 --seed 7 {JOB}"},
    "Midjourney, no job": {"Description": f"{PROMPT} --seed 7 --v 6.1"},
    "a bare prompt": {"prompt": PROMPT, "negative_prompt": "no", "seed": "7"},
}


@pytest.mark.parametrize("generator", GENERATORS)
def test_generators(tmp_path, generator):
    assert read(png_with(tmp_path, **GENERATORS[generator])) == Embedded(PROMPT, "7")


def test_novelai_adds_each_characters_caption(tmp_path):
    def captions(scene, *figures):
        return {"caption": {"base_caption": scene, "char_captions": [{"char_caption": f} for f in figures]}}

    comment = {"v4_negative_prompt": captions("no", "hat"), "v4_prompt": captions("a ford", "girl", "", "ox")}
    assert read(png_with(tmp_path, Comment=comment)).prompt == "a ford\ngirl\nox"


@pytest.mark.parametrize("prompt", ['{"scene": "a ford"}', "Workflow: a chart", "{{a cat}}", "猫", "🐈"])
def test_a_prompt_may_look_like_something_else(tmp_path, prompt):
    assert read(png_with(tmp_path, parameters=f"{prompt}\n{SETTINGS}")).prompt == prompt


@pytest.mark.parametrize(
    "placeholder",
    [
        "unknown",
        "",
        "未知",
        "Enter your positive prompt here...",
        "%positive_prompt_text%",
        "as typed on the save node",
    ],
)
def test_a_placeholder_never_hides_the_prompt(tmp_path, placeholder):
    saver = node("Image Saver", images=["decode", 0], positive=placeholder, seed_value=0, steps=20)
    note = f"{placeholder}\nNegative prompt: unknown\nSteps: 20, Seed: 0"
    assert read(png_with(tmp_path, parameters=note, prompt=graph(save=saver))) == Embedded("a heron", "7")


def test_a_note_of_what_wildcards_became_beats_the_graph(tmp_path):
    path = png_with(tmp_path, parameters=PARAMETERS, prompt=graph("a painting of __things/weapons__"))
    assert read(path).prompt == PROMPT


@pytest.mark.parametrize(
    "text",
    [
        "OLYMPUS DIGITAL CAMERA",
        "A heron stood in the reeds -- my best shot",
        "Exposure: 1/200, Model: X100, Size: 4000x3000",
        "Steps: 12000, Calories: 430",
        "Proof for the printer. Job ID: 4471",
        "made with cwebp --quality 80",
        '{"filter": "sepia", "c": "3"}',
        "unknown\nNegative prompt: unknown\nSteps: 20, Seed: 0",
    ],
)
def test_an_ordinary_description_is_no_prompt(tmp_path, text):
    fields = {"Description": text, "Comment": text, "parameters": text, "Software": "GIMP"}
    fields["XML:com.adobe.xmp"] = xmp(alternative("dc:description", text))
    assert read(png_with(tmp_path, **fields)) == Embedded()
    assert read(with_exif(tmp_path / "a.jpg", ImageDescription=text, UserComment=text.encode())) == Embedded()


@pytest.mark.parametrize("name", ["xmp", "exif"])
def test_text_under_a_name_that_pillow_keeps_for_bytes(tmp_path, name):
    assert read(png_with(tmp_path, parameters=PARAMETERS, **{name: "text"})).prompt == PROMPT


def test_a_missing_file_has_no_prompt(tmp_path):
    assert read_embedded(tmp_path / "missing.png") == Embedded()


def test_a_cut_file_keeps_the_prompt_in_its_header(tmp_path):
    path = png_with(tmp_path, parameters=PARAMETERS)
    path.write_bytes(path.read_bytes()[:-20])
    assert read_embedded(path).prompt == PROMPT


@pytest.mark.parametrize(
    "piece", ['{"prompt":', "\n", " ", "Steps: 1, ", "Aa: \n", '"', "[", " --ar 1", "<a>", "/*", "Job ID: "]
)
def test_huge_metadata_leaves_the_picture_readable(tmp_path, piece):
    text = piece * (500_000 // len(piece))
    path = png_with(tmp_path, parameters=text, Dream=text, **{"XML:com.adobe.xmp": text})
    assert (read_facts(path).width, read_embedded(path).prompt) == (8, "")


def test_entities_in_xmp_are_not_expanded(tmp_path):
    packet = '<!DOCTYPE a [<!ENTITY e "a heron">]><a><prompt>&e;</prompt></a>'
    assert read(png_with(tmp_path, **{"XML:com.adobe.xmp": packet})) == Embedded()


def test_a_prompt_is_text_that_a_database_takes(tmp_path):
    prompt = read(png_with(tmp_path, prompt=graph("a\0b \ud83d c" + "d" * 10**6))).prompt
    with closing(sqlite3.connect(":memory:")) as db:
        assert db.execute("SELECT substr(?, 1, 7)", [prompt]).fetchone() == ("ab ? cd",)
    assert len(prompt) <= MAX_PROMPT_LENGTH


def found_in(**info):
    image = Image.new("RGB", (1, 1))
    image.info = info
    return embedded_in(image)


@given(st.text(st.characters(categories=["L", "N", "So", "Zs"])), st.integers(0, 2**64))
def test_any_prompt_comes_back(text, seed):
    prompt = f"a heron {text}".strip()
    expected = Embedded(prompt, str(seed))
    assert found_in(parameters=f"{prompt}\nSteps: 1, Seed: {seed}".encode()) == expected
    assert found_in(Comment=json.dumps({"prompt": prompt, "seed": seed})) == expected


KEYS = (
    "1 inputs class_type _meta model positive text seed prompt nodes links edges id v4_prompt caption switch"
)
JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text() | st.just(["1", 0]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=20,
)


@pytest.mark.filterwarnings("ignore:Corrupt EXIF", "ignore:Truncated File")
@given(JSON, st.binary())
def test_any_metadata_gives_storable_text(value, data):
    found = found_in(prompt=json.dumps(value), comment=data, xmp=data, exif=b"II*\0\x08\0\0\0" + data)
    assert b"\0" not in found.prompt.encode()
    assert found.seed.isdigit() or not found.seed
