"""Orders through restarts, edits, cancelling and books that came from elsewhere."""

import errno
import shutil

import pytest

from curator.book.errors import CuratorError, Unconfirmed
from curator.book.story import Status
from curator.formats.names import MatchRule
from curator.project import Project, Request
from curator.project.generation import generator as generating
from curator.project.generation.comfyui import ComfyUI
from curator.project.generation.runner import MOST_LOSSES, MOST_QUEUED
from curator.storage.orders import Orders, store_file
from tests.support.books import TEXTS, material, tray, write_story
from tests.support.comfyui import generated, noise
from tests.support.generated import graph, node, png_with

ADDED = "A wholly new opening was written on a rainy morning, and put before all the rest."


@pytest.fixture
def start(comfy, workflow):
    """Orders runs, and sends those that fit in the queue, where they stay."""

    def start(project, number=5, count=3):
        comfy.held = True
        request = Request.of(project.refresh(), number, None, workflow(graph()), None)
        orders = request.place(project.generator, comfy.address, count, confirmed=False)
        project.generator.step(orders)
        return orders

    return start


def finish(project, comfy):
    comfy.release()
    return project.finish_generating()


def seeds(comfy):
    return [each["sampler"]["inputs"]["seed"] for each in comfy.accepted]


def test_more_like_this_changes_only_the_seed_and_the_prompt(project, comfy, tmp_path):
    png_with(tmp_path / "images" / "2", "own.png", prompt=graph())
    png_with(tmp_path / "images" / "3", "own.png", prompt=graph(bad=node("CLIPTextEncode", text="other")))
    project.import_images()
    project.generate(2, comfy.address, like="own.png", prompt="a {fox} (red:1.2)", count=2)
    assert len({7, *seeds(comfy)}) == 3
    for sent, seed in zip(comfy.accepted, seeds(comfy), strict=True):
        expected = graph("a {fox} (red:1.2)")
        expected["sampler"]["inputs"]["seed"] = seed
        assert sent == expected
    assert len(generated(project, 2)) == 2


def test_results_follow_their_paragraph_through_edits_of_the_story(project, comfy, start, tmp_path):
    start(project)
    project.reload_story(write_story(tmp_path / "story.md", [ADDED, *TEXTS]))
    comfy.finish()
    project.generator.step(project.generator.open_orders())
    project.import_images()
    assert len(generated(project, 6)) == 1
    project.reload_story(write_story(tmp_path / "story.md", [*TEXTS[:4], TEXTS[5]]), confirmed=True)
    finish(project, comfy)
    assert (generated(project, 5), len(tray(project))) == ([], 3)
    project.reload_story(write_story(tmp_path / "story.md"))
    assert len(generated(project, 5)) == 3


def test_a_book_inside_its_image_folder_gains_no_second_folder_and_no_rule_moves_its_results(
    comfy, workflow, tmp_path
):
    story, images = material(tmp_path)
    with Project.create(images / "book.curator", story, images) as project:
        project.generate(5, comfy.address, workflow=workflow(graph(TEXTS[0])), count=2)
        assert (len(project.book.folders), len(generated(project, 5))) == (1, 2)
        project.add_folder(images, rule=MatchRule(offset=1))
        assert len(generated(project, 5)) == 2


def test_the_servers_file_names_decide_nothing(project, comfy, workflow, tmp_path):
    save = node("SaveImage", filename_prefix="../1/..\\con: 2 winner", images=["noise", 0])
    before = set(tmp_path.rglob("*.png"))
    project.generate(5, comfy.address, workflow=workflow(noise(save=save)), count=1)
    (made,) = set(tmp_path.rglob("*.png")) - before
    assert made.parent.parent == tmp_path / "book generated"
    assert (len(generated(project, 5)), project.book.picks) == (1, {})


def test_a_file_that_is_no_picture_or_has_gone_fails_only_its_own_run(project, comfy, start, tmp_path):
    start(project)
    comfy.release()
    first, second, _ = comfy.files
    comfy.files[first] = b"<html>"
    del comfy.files[second]
    status = project.finish_generating()
    assert (status.done, status.failed, len(status.errors)) == (1, 2, 2)
    assert len([each for each in (tmp_path / "book generated").rglob("*") if each.is_file()]) == 1


def test_jobs_outlast_curator_and_a_move_of_the_book(project, comfy, start, tmp_path):
    start(project, count=MOST_QUEUED + 2)
    assert len(comfy.queue) == MOST_QUEUED
    project.close()
    comfy.finish(3)
    with Project.open(project.path.rename(tmp_path / "renamed.curator")) as again:
        assert finish(again, comfy).done == len(generated(again, 5)) == len(comfy.accepted) == MOST_QUEUED + 2
        assert again.generator.open_orders() == []


@pytest.mark.parametrize("is_old", [False, True])
def test_jobs_outlast_comfyui(project, comfy, start, is_old):
    comfy.is_old = is_old
    orders = start(project)
    comfy.finish()
    project.generator.step(orders)
    comfy.finish()  # but forgotten before Curator hears of it
    comfy.is_down = True
    assert "does not answer" in project.generator.step(orders).trouble
    comfy.restart()
    comfy.is_down = False
    assert finish(project, comfy).done == len(generated(project, 5)) == 3
    assert seeds(comfy)[3:] == seeds(comfy)[1:3]


@pytest.mark.parametrize(
    ("owner", "method"), [(ComfyUI, "send"), (Orders, "note_accepted"), (Orders, "tally")]
)
def test_dying_between_two_steps_neither_loses_nor_repeats_a_job(
    project, comfy, workflow, monkeypatch, owner, method
):
    def die(*_):
        raise SystemExit

    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(owner, method, die)
        project.generate(5, comfy.address, workflow=workflow(graph()), count=3)
    project.generate(5, comfy.address, workflow=workflow(graph()), count=3)  # the same command again
    assert len(generated(project, 5)) == len(comfy.accepted) == 3
    assert len(list(project.path.parent.glob("book generated/*/*"))) == 3


def test_a_graph_that_keeps_bringing_comfyui_down_is_given_up(project, comfy, start):
    orders = start(project, count=1)
    for _ in range(MOST_LOSSES):
        comfy.restart()
        status = project.generator.step(orders)
    assert (status.left, status.failed, len(comfy.accepted)) == (0, 1, MOST_LOSSES)


def test_a_full_disk_only_delays_the_pictures(project, comfy, start, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    orders = start(project)
    comfy.release()
    with monkeypatch.context() as patched:
        patched.setattr(ComfyUI, "download", fail)
        assert project.generator.step(orders).trouble == "No space left on device."
    assert project.finish_generating().pictures == len(comfy.accepted) == 3


def test_a_damaged_list_of_jobs_is_not_taken_for_a_damaged_book(project):
    store_file().parent.mkdir(parents=True)
    store_file().write_bytes(b"nonsense" * 100)
    with pytest.raises(CuratorError, match="Delete it: it holds only unfinished jobs"):
        project.finish_generating()


def test_a_command_stops_waiting_but_keeps_the_jobs(project, comfy, start, monkeypatch):
    start(project)
    comfy.is_down = True
    monkeypatch.setattr(generating, "PATIENCE_SECONDS", 0)
    with pytest.raises(CuratorError, match="The jobs are kept"):
        project.finish_generating()
    comfy.is_down = False
    assert finish(project, comfy).pictures == 3


def test_two_programs_share_the_work_and_a_later_command_takes_earlier_jobs_along(
    project, comfy, start, workflow
):
    orders = start(project, count=MOST_QUEUED + 3)
    with Project.open(project.path) as other:
        for each in (other, project) * 2:
            comfy.finish()
            each.generator.step(orders)
        comfy.release()
        other.generate(6, comfy.address, workflow=workflow(graph("a fox")), count=1)
    assert len(generated(project, 5)) + 1 == len(comfy.accepted) == MOST_QUEUED + 4


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("theirs_runs", [False, True])
def test_cancelling_keeps_what_was_made_and_leaves_the_jobs_of_others(
    project, comfy, start, is_old, theirs_runs
):
    theirs = [0, "theirs", noise(), {}, ["save"]]
    comfy.is_old = is_old
    orders = start(project, count=MOST_QUEUED + 2)
    comfy.finish()
    comfy.queue.insert(0 if theirs_runs else 2, theirs)
    project.generator.cancel(orders)
    status = project.finish_generating()
    assert (status.done, status.cancelled, status.errors) == (1, MOST_QUEUED + 1, ())
    assert (comfy.queue, len(generated(project, 5))) == ([theirs], 1)


def test_ctrl_c_cancels(project, comfy, workflow):
    def interrupt(_):
        raise KeyboardInterrupt

    comfy.held = True
    with pytest.raises(KeyboardInterrupt):
        project.generate(5, comfy.address, workflow=workflow(graph()), watch=interrupt)
    assert (len(comfy.accepted), comfy.queue, project.generator.open_orders()) == (4, [], [])


def test_all_marked_paragraphs_get_their_own_prompts_and_are_open_again(project, comfy, workflow, tmp_path):
    png_with(tmp_path / "images" / "2", prompt=graph("a fox"), filename="own.png")
    project.import_images()
    for number in (2, 5):
        project.mark(number, Status.NEEDS_CANDIDATES)
    project.generate(None, comfy.address, workflow=workflow(graph()), count=1)
    assert [each["good"]["inputs"]["text"] for each in comfy.accepted] == ["a fox", TEXTS[4]]
    assert [len(generated(project, number)) for number in (2, 5)] == [1, 1]
    assert project.paragraphs(Status.NEEDS_CANDIDATES) == []


def test_a_received_book_brings_no_job_no_address_and_no_approval(
    project, comfy, start, tmp_path, monkeypatch
):
    comfy.nodes.add("RunScript")
    png_with(tmp_path / "images" / "2", "odd.png", prompt=graph(script=node("RunScript", code="1 + 1")))
    project.import_images()
    project.generate(2, comfy.address, like="odd.png", count=1, confirmed=True)
    project.generate(2, comfy.address, like="odd.png", count=1)
    start(project)
    assert b"127.0.0.1" not in project.path.read_bytes()
    comfy.requests.clear()
    with Project.open(shutil.copy(project.path, tmp_path / "copy.curator")) as copy:
        assert copy.finish_generating().total == 0
    monkeypatch.setenv("CURATOR_HOME", str(tmp_path / "somebody else"))
    with Project.open(project.path) as received:
        assert (received.finish_generating().total, comfy.requests) == (0, [])
        assert "code: '1 + 1'" in received.review_graph(2, like="odd.png")
        with pytest.raises(Unconfirmed, match="RunScript"):
            received.generate(2, comfy.address, like="odd.png")
    assert ("POST", "/prompt") not in comfy.requests
