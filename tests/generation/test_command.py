import io
import sys

import pytest

from curator.project import Request
from tests.support.books import curator
from tests.support.comfyui import generated
from tests.support.generated import graph, node, png_with
from tests.support.loopback import free_port


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def generate(project, comfy, tmp_path):
    comfy.nodes.add("RunScript")
    png_with(tmp_path / "images" / "2", "plain.png", prompt=graph())
    png_with(tmp_path / "images" / "2", "odd.png", prompt=graph(script=node("RunScript", code="1 + 1")))
    project.import_images()
    return lambda *more: curator(
        "generate", project.path, "--paragraph", 5, "--comfyui", comfy.address, *more
    )


def test_it_lists_the_graph_and_brings_the_pictures(generate, project, comfy):
    code, _, err = generate("--like", "plain.png", "--prompt", "a fox", "--count", 2)
    assert (code, len(generated(project, 5))) == (0, 2)
    assert "text: 'a fox'" in err
    assert err.endswith("Generated 2 pictures.\n")
    left = project.refresh().settings.left_at
    assert (left.paragraph, left.newest_image) == (5, 14)  # so that a window marks the later two as new


def test_a_script_must_say_that_it_trusts_a_pictures_unfamiliar_nodes(generate, comfy, tmp_path):
    for source in (("--like", "odd.png"), ("--workflow", tmp_path / "images" / "2" / "odd.png")):
        code, _, err = generate(*source)
        assert (code, comfy.accepted) == (1, [])
        assert "code: '1 + 1'" in err
        assert "--yes" in err
    assert generate("--like", "odd.png", "--yes").code == 0
    assert generate("--like", "odd.png") == (0, "", "Generated 4 pictures.\n")


def test_a_terminal_is_asked_once_about_any_graph(generate, comfy, monkeypatch):
    for answer, sent in (("n\n", 0), ("y\n", 1), ("", 2)):
        monkeypatch.setattr(sys, "stdin", Terminal(answer))
        generate("--like", "plain.png", "--count", 1)
        assert len(comfy.accepted) == sent


def test_a_missing_model_is_an_error_in_comfyuis_words(generate, comfy):
    comfy.models = ["oil.safetensors"]
    code, _, err = generate("--like", "plain.png", "--count", 50)
    assert code == 1
    assert "ckpt_name: 'ink.safetensors' not in ['oil.safetensors']" in err
    assert comfy.requests.count(("POST", "/prompt")) == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ((), "one of --like and --workflow"),
        (("--like", "plain.png", "--workflow", "a.json"), "one of --like and --workflow"),
        (("--like", "plain.png", "--marked"), "one of --paragraph and --marked"),
        (("--like", "plain.png", "--cancel"), "--cancel takes no other option"),
        (("--like", "plain.png", "--count", 0), "--count"),
        (("--like", "plain.png", "--prompt", " "), "The prompt is empty"),
        (("--like", "plain.png", "--paragraph", 99), "There is no paragraph 99"),
        (("--like", "a.png"), "Several images are named"),
        (("--like", "1/a.png"), "holds no ComfyUI graph"),
        (("--workflow", "nowhere.json"), "There is no file at"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_sent(generate, comfy, options, words):
    code, _, err = generate(*options)
    assert code and words in err
    assert comfy.requests == []


def test_a_comfyui_that_is_not_running_leaves_no_job_behind(generate, project):
    code, _, err = generate("--like", "plain.png", "--comfyui", f"127.0.0.1:{free_port()}")
    assert code == 1 and "Is it running?" in err
    assert "no unfinished jobs" in curator("generate", project.path).err


@pytest.mark.parametrize(("options", "pictures"), [((), 2), (("--cancel",), 0)])
def test_the_book_alone_goes_on_with_unfinished_jobs_or_cancels_them(
    project, comfy, workflow, options, pictures
):
    request = Request.of(project.book, 5, None, workflow(graph()), None)
    request.place(project.generator, comfy.address, 2, confirmed=False)
    assert curator("generate", project.path, *options).code == 0
    assert len(generated(project, 5)) == len(comfy.accepted) == pictures
    assert project.generator.open_orders() == []
