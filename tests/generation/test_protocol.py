"""What Curator relies on in ComfyUI.

Each test runs against the stand-in, and also against a real ComfyUI if CURATOR_TEST_COMFYUI names one.
That needs no model, and must be idle.
"""

import os
import time
import uuid
from contextlib import closing

import pytest

from curator.images.graph_file import read_recipe
from curator.images.graph_review import standard_nodes
from curator.project.generation.comfyui import ComfyUI, Output, checked_address
from curator.project.generation.errors import Refused
from tests.support.books import PATIENCE_SECONDS
from tests.support.comfyui import generated, noise, slow
from tests.support.generated import node

REAL = os.environ.get("CURATOR_TEST_COMFYUI")
NO_MODEL = {
    "loader": node("CheckpointLoaderSimple", ckpt_name="absent.safetensors"),
    "encode": node("VAEEncode", pixels=["noise", 0], vae=["loader", 2]),
    "decode": node("VAEDecode", samples=["encode", 0], vae=["loader", 2]),
}
ITS_WORDS = "CheckpointLoaderSimple #loader: Value not in list: ckpt_name: 'absent.safetensors' not in "


@pytest.fixture(params=["stand-in", "real"] if REAL else ["stand-in"])
def server(request, comfy):
    with closing(ComfyUI(checked_address(REAL) if request.param == "real" else comfy.address)) as opened:
        yield opened


def eventually(look):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def send(server, graph):
    return server.send(graph, str(uuid.uuid4()))[0]


def test_a_job_has_the_id_that_it_was_given_and_its_picture_holds_its_graph(server, tmp_path):
    graph = noise(save=node("SaveImage", filename_prefix="a folder/é & #1", images=["noise", 0]))
    job = str(uuid.uuid4())
    assert server.ending(job) is None
    assert server.send(graph, job) == (job, "")
    (output,), error, was_interrupted = eventually(lambda: server.ending(job))
    assert (output.node, output.subfolder, output.type) == ("save", "a folder", "output")
    assert not (error or was_interrupted)
    server.download(output, tmp_path / "made.png")
    assert read_recipe(tmp_path / "made.png").document() == graph
    with pytest.raises(Refused, match="404"):
        server.download(Output("save", "never made.png", "", "output"), tmp_path / "other.png")


def test_each_run_of_a_batch_gives_other_pictures_and_they_can_be_run_again(server, project, workflow):
    status = project.generate(5, server.address, workflow=workflow(noise(batch_size=2)), count=3)
    assert (status.done, status.pictures, status.errors) == (3, 6, ())
    assert len(generated(project, 5)) == 6
    project.generate(6, server.address, like=generated(project, 5)[0], count=1)
    assert len(generated(project, 6)) == 2


def test_previews_count_only_where_nothing_is_saved(server, project, workflow):
    previews = {key: node("PreviewImage", images=[key[2:], 0]) for key in ("p noise", "p empty")}
    graph = noise(**previews)
    assert project.generate(5, server.address, workflow=workflow(graph), count=1).pictures == 1
    del graph["save"]
    assert project.generate(6, server.address, workflow=workflow(graph), count=2).pictures == 2
    assert len(generated(project, 6)) == 2


def test_a_graph_without_a_seed_runs_once(server, project, workflow):
    graph = noise(save=node("SaveImage", filename_prefix="plain", images=["empty", 0]))
    del graph["noise"]
    assert project.generate(5, server.address, workflow=workflow(graph), count=9).total == 1
    assert len(generated(project, 5)) == 1


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ({"odd": node("FaceFixer")}, "Cannot execute because node FaceFixer does not exist. Node ID '#odd'"),
        ({"save": node("ImageInvert", image=["noise", 0])}, "Prompt has no outputs"),
        (NO_MODEL | {"save": node("SaveImage", filename_prefix="a", images=["decode", 0])}, ITS_WORDS),
        (
            NO_MODEL
            | {"save": node("SaveImage", filename_prefix="a", images=["decode", 0])}
            | {"look": node("PreviewImage", images=["noise", 0])},
            ITS_WORDS,
        ),
        (
            {"blur": node("ImageBlur", image=["noise", 0], blur_radius=31, sigma=1.0)}
            | {"save": node("SaveImage", filename_prefix="a", images=["blur", 0])},
            "ComfyUI failed in ImageBlur #blur: Argument #4: Padding size should be less than",
        ),
    ],
    ids=["missing node", "no output", "missing model", "only its preview runs", "fails while running"],
)
def test_a_failure_is_told_once_in_its_own_words(server, project, workflow, nodes, words):
    status = project.generate(5, server.address, workflow=workflow(noise(**nodes)), count=2)
    (error,) = status.errors
    assert words in error
    assert (status.failed, generated(project, 5)) == (2, [])


def test_a_part_that_cannot_run_is_told_of_although_the_rest_does(server, project, workflow):
    graph = noise(**NO_MODEL, other=node("SaveImage", filename_prefix="a", images=["decode", 0]))
    status = project.generate(5, server.address, workflow=workflow(graph), count=1)
    assert status.pictures == 1
    assert ITS_WORDS in status.errors[0]


def test_withdrawing_stops_only_the_jobs_that_are_named(server):
    theirs, ours, waiting = send(server, slow()), send(server, slow()), send(server, noise())
    try:
        eventually(lambda: server.queue() == ({theirs}, {ours, waiting}))
        server.withdraw([ours])
        assert server.queue() == ({theirs}, {waiting})
        assert server.ending(ours) is None
    finally:
        server.withdraw([theirs, ours])
    assert eventually(lambda: server.ending(theirs)) == ([], "", True)
    assert eventually(lambda: server.ending(waiting)).outputs


@pytest.mark.skipif(not REAL, reason="CURATOR_TEST_COMFYUI names no ComfyUI")
def test_the_nodes_that_count_as_standard_are_its_own():
    with closing(ComfyUI(checked_address(REAL))) as server:
        nodes = server._web.get("object_info").json()
    own = {
        name
        for name, each in nodes.items()
        if each["python_module"].split(".")[0] in ("nodes", "comfy_extras")
    }
    assert standard_nodes() <= own
