"""`curator score` with the real small model, on two images and two questions."""

import shutil
from pathlib import Path

import pytest

from tests.support import servers
from tests.support.books import curator, table
from tests.support.loopback import llama_server, needs_program, serving
from tests.support.models import installed_test_model
from tests.support.scoring_jobs import disc
from tests.support.tiny_qwen import write_tiny_qwen

RUBRIC = """name = "Colours"
[[category]]
name = "Red"
question = "Is the circle red?"
[[category]]
name = "Fit"
question = "Does the image illustrate this passage?"
reads_passage = true"""


@pytest.fixture
def discs():
    Path("images/1").mkdir(parents=True)
    for colour in ("blue", "red"):
        disc(Path("images/1"), colour)
    table(Path("story.txt"), "A red ball lay on the floor.")
    table(Path("rubric.toml"), RUBRIC)
    curator("new", "b.curator", "--story", "story.txt", "--images", "images", "--rubric", "rubric.toml")
    return "b.curator"


@pytest.fixture
def model():
    name = installed_test_model()
    return next(row for row in curator("models", "--format", "json").json if row["name"] == name)


def check_scored(book, *options):
    outcome = curator("score", book, *options)
    assert (outcome.code, outcome.out) == (0, ""), outcome.err
    assert "2 of 2 images scored" in outcome.err
    best, other = rows = curator("rank", book, "--format", "json").json
    assert best["filename"].startswith("1/red")
    assert 1 <= other["scores"]["Red"] < best["scores"]["Red"] <= 10
    return rows


def test_a_known_model_and_then_the_books_last(discs, model):
    assert check_scored(discs, "--model", model["name"]) == check_scored(discs)


def test_a_users_own_pair_of_files(discs, model):
    copies = [shutil.copy(model[role], f"my-{role}.gguf") for role in ("model", "mmproj")]
    check_scored(discs, "--model", copies[0], "--mmproj", copies[1])
    for copy in copies:
        Path(copy).unlink()


@needs_program("llama-server")
def test_a_server_that_must_be_named_each_time(discs, tmp_path):
    model, mmproj = write_tiny_qwen(tmp_path / "tiny")
    with llama_server("-m", model, "--mmproj", mmproj, "-t", "1") as address:
        assert "2 of 2 images scored" in curator("score", discs, "--server", address).err
    rows = curator("rank", discs, "--format", "json").json
    assert [[1 <= score <= 10 for score in row["scores"].values()] for row in rows] == [[True, True]] * 2
    outcome = curator("score", discs)
    assert (outcome.code, "--server" in outcome.err) == (1, True)


def test_a_server_is_tried_before_the_book_is_touched_and_needs_no_download(discs, monkeypatch):
    monkeypatch.setattr("curator.scoring.download.install_model", lambda *_: pytest.fail("a download"))
    disc(Path("images/1"), "green")
    before = Path(discs).read_bytes()
    with serving(servers.Ollama) as host:
        servers.set_up(host, models=["qwen3-vl:8b", "qwen3-vl:8b-instruct"])
        listed = curator("models", "--server", host.address, "--format", "json").json
        assert listed == [{"name": name} for name in host.models]
        refused = curator("score", discs, "--server", host.address, "--model", host.models[0])
        assert (refused.code, "Thinking variant" in refused.err) == (1, True)
        assert Path(discs).read_bytes() == before
        outcome = curator("score", discs, "--server", host.address, "--model", host.models[1])
    assert "3 of 3 images scored" in outcome.err and "--quick" in outcome.err


def test_models_gives_paths_only_for_what_is_installed(monkeypatch, tmp_path):
    monkeypatch.setenv("CURATOR_MODELS", str(tmp_path))
    rows = curator("models", "--format", "json").json
    assert {"smolvlm-256m", "smolvlm-500m", "qwen3-vl-8b"} <= {row["name"] for row in rows}
    assert {(row["installed"], row["model"], row["mmproj"]) for row in rows} == {(False, None, None)}
    assert sum(row["recommended"] for row in rows) == 1
