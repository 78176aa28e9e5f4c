"""The scorer and its child process."""

import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace
from itertools import islice

import psutil
import pytest

from curator.book.errors import Cancelled, CuratorError
from curator.book.rubric import Category
from curator.scoring import watchdog
from curator.scoring.child import Child
from curator.scoring.jobs import ImageSetAside, ScorerSpec
from curator.scoring.prompts import critique_prompt
from curator.scoring.rubrics import load_rubric
from curator.scoring.scorers import open_scorer, scorer_key, survey_machine
from tests.support.models import installed_test_model
from tests.support.scoring_jobs import disc, job_for


def workers(parent=None):
    """On Windows, a virtual environment's python.exe only starts the real one."""
    family = psutil.Process(parent).children(recursive=True)
    found = [each for each in family if "curator.scoring.worker" in each.cmdline()]
    return [each for each in found if not set(each.children()) & set(found)]


@pytest.fixture
def scorer(tiny_spec):
    with closing(open_scorer(tiny_spec)) as scorer:
        yield scorer


@pytest.fixture
def deadly(monkeypatch):
    """Image ids, or "loading", each of which kills the child once for each time that it is listed."""
    images, send = [], Child.send

    def send_or_kill(child, message):
        name = getattr(message[1], "image", None) if isinstance(message, tuple) else "loading"
        if name in images:
            images.remove(name)
            child.kill()
        send(child, message)

    monkeypatch.setattr(Child, "send", send_or_kill)
    return images


def test_the_real_model_sees_the_picture_and_reads_the_passage(tmp_path):
    categories = [Category("Red", "Is the circle red?"), load_rubric().categories[3]]
    paths = [disc(tmp_path, colour) for colour in ("red", "blue")]
    spec = ScorerSpec(installed_test_model())
    with closing(open_scorer(spec)) as scorer:
        red, blue = (
            scorer.submit(job_for(path, "There was a big blue ball.", categories)).result() for path in paths
        )
        assert (
            scorer.submit(job_for(paths[0], "There was a big blue ball.", categories)).result().scores
            == red.scores
        )
        critique = "".join(islice(scorer.write(paths[0], critique_prompt("", load_rubric().categories)), 25))
    assert red.scores[0] > blue.scores[0] + 1
    assert blue.scores[1] > red.scores[1]
    assert "red" in critique
    assert scorer.key == scorer_key(spec)


def test_an_unreadable_image_stops_nothing(scorer, tmp_path):
    (tmp_path / "empty.png").touch()
    empty, good = (scorer.submit(job_for(path)) for path in (tmp_path / "empty.png", disc(tmp_path, "red")))
    with pytest.raises(ImageSetAside, match="empty"):
        empty.result()
    assert len(good.result().scores) == 10


def test_only_an_image_that_kills_the_child_twice_is_set_aside(deadly, scorer, tmp_path):
    jobs = [job_for(disc(tmp_path, colour)) for colour in ("red", "green", "blue", "black")]
    deadly += [jobs[1].image, jobs[1].image, jobs[3].image]
    futures = [scorer.submit(job) for job in jobs]
    assert [type(future.exception()) for future in futures] == [
        type(None),
        ImageSetAside,
        type(None),
        type(None),
    ]
    assert "twice" in str(futures[1].exception())
    assert futures[3].result().scores == scorer.submit(jobs[3]).result().scores


def test_a_child_that_dies_while_restarting_is_started_again(deadly, scorer, tmp_path):
    job = job_for(disc(tmp_path, "red"))
    deadly += [job.image, "loading"]
    assert scorer.submit(job).result().scores
    deadly += [job.image, *["loading"] * 3]
    with pytest.raises(CuratorError, match="stopped while loading"):
        scorer.submit(job).result()


def test_a_model_that_dies_as_it_first_loads_is_tried_without_the_gpu(
    deadly, tiny_spec, tmp_path, monkeypatch
):
    loads, send = [], Child.send
    monkeypatch.setattr(Child, "send", lambda child, message: (loads.append(message), send(child, message)))
    deadly += ["loading"]
    with closing(open_scorer(tiny_spec)) as scorer:
        assert scorer.submit(job_for(disc(tmp_path, "red"))).result().scores
    assert [load.may_use_gpu for load in loads[:2]] == [True, False]


def test_a_model_that_dies_on_every_image_fails_as_a_whole(deadly, scorer, tmp_path):
    jobs = [job_for(disc(tmp_path, colour)) for colour in ("red", "green", "blue", "black")]
    deadly += [job.image for job in jobs] * 9
    error = [scorer.submit(job) for job in jobs][-1].exception()
    assert not isinstance(error, ImageSetAside) and "every image" in str(error)


def test_closing_ends_the_jobs_and_the_child(scorer, tmp_path):
    job = job_for(disc(tmp_path, "red"))
    (child,) = workers()
    assert child.nice() != getattr(psutil, "NORMAL_PRIORITY_CLASS", 0)
    child.suspend()
    futures = [scorer.submit(job) for _ in range(5)]
    assert futures[-1].cancel()
    scorer.close()
    assert all(
        isinstance(future.exception(0), CuratorError) for future in [*futures[:-1], scorer.submit(job)]
    )
    assert not workers()


def test_a_critique_comes_between_jobs_and_can_be_stopped(scorer, tmp_path):
    job = job_for(disc(tmp_path, "red"))
    futures = [scorer.submit(job) for _ in range(4)]
    with closing(scorer.write(job.path, critique_prompt("A tale.", load_rubric().categories))) as pieces:
        assert len(list(islice(pieces, 3))) == 3
    assert len({future.result().scores for future in futures}) == 1


def test_a_written_answer_that_cannot_be_read_is_no_score(tiny_spec, tmp_path):
    with closing(open_scorer(replace(tiny_spec, method="written"))) as scorer:
        assert scorer.submit(job_for(disc(tmp_path, "red"))).result().scores == (None,) * 10
        assert scorer.key != scorer_key(tiny_spec)


def test_loading_can_be_cancelled(tiny_spec):
    cancelled = threading.Event()
    cancelled.set()
    with pytest.raises(Cancelled):
        open_scorer(tiny_spec, cancelled)
    assert not workers()


@pytest.mark.parametrize("held", [False, True])
def test_the_child_ends_with_a_killed_parent_whose_script_has_no_guard(tiny_spec, tmp_path, held):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys\nfrom curator.scoring.scorers import *\n"
        f"open_scorer({tiny_spec!r}).hold({held})\nprint('llama_cpp' in sys.modules, flush=True)\ninput()"
    )
    with subprocess.Popen([sys.executable, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline().strip() == b"False"
        (child,) = workers(parent.pid)
        parent.kill()
    for _ in range(300):
        if not child.is_running() or child.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.1)
    pytest.fail("the child outlived its parent")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds the child")
def test_a_held_scorer_waits_and_then_gives_the_same_scores(tiny_spec, tmp_path):
    job = job_for(disc(tmp_path, "red"))
    with closing(open_scorer(tiny_spec)) as scorer:
        unheld = scorer.submit(job).result().scores
        scorer.hold(True)
        future = scorer.submit(job)
        with pytest.raises(TimeoutError):
            future.result(timeout=0.5)
        scorer.hold(False)
        assert future.result().scores == unheld


def test_the_working_directory_shadows_nothing_and_paths_may_be_relative(
    llama, tiny_files, tmp_path, monkeypatch
):
    for module in ("numpy", "llama_cpp", "curator"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit(1)")
    for path in tiny_files:
        shutil.copy(path, tmp_path)
    monkeypatch.chdir(tmp_path)
    with closing(open_scorer(ScorerSpec("tiny.gguf"))) as scorer:
        assert scorer.submit(job_for(disc(tmp_path, "red").relative_to(tmp_path))).result().scores


def test_a_key_follows_the_files_content_and_not_their_place(tiny_spec, tmp_path):
    moved = shutil.copy(tiny_spec.model, tmp_path / "renamed.gguf")
    assert scorer_key(replace(tiny_spec, model=str(moved))) == scorer_key(tiny_spec)
    moved.write_bytes(moved.read_bytes()[:-9999] + bytes(9999))
    assert scorer_key(replace(tiny_spec, model=str(moved))) != scorer_key(tiny_spec)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("qwen3-vl-8b", "not installed"),
        ("smolvlm", "no model “smolvlm”.*smolvlm-500m"),
        ("absent.gguf", "Cannot open the model"),
        ("page.gguf", "not a GGUF file"),
        ("alone.gguf", "needs its vision projector"),
    ],
)
def test_a_model_that_is_not_there_is_named(model, message, tmp_path, monkeypatch):
    monkeypatch.setenv("CURATOR_MODELS", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "page.gguf").write_text("<html>")
    (tmp_path / "alone.gguf").write_text("GGUF")
    with pytest.raises(CuratorError, match=message):
        open_scorer(ScorerSpec(model))


def test_libraries_in_the_child_do_not_find_its_pipe_on_descriptor_0(llama, tmp_path, monkeypatch):
    """On Windows, one that so much as looks at it waits for ever."""
    (tmp_path / "llama_cpp.py").write_text(
        "import os, stat\nraise OSError(f'pipe={stat.S_ISFIFO(os.fstat(0).st_mode)}')"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "pipe=False" in survey_machine().device


def test_the_device_is_described(llama):
    assert "llama-cpp-python 0." in survey_machine().device


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(watchdog, "TICK_SECONDS", 0.05)


def test_a_probe_that_hangs_is_given_up(impatient, llama, tmp_path, monkeypatch):
    (tmp_path / "llama_cpp.py").write_text("import time\ntime.sleep(600)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "it stopped answering" in survey_machine().device


@pytest.mark.skipif("WINELOADER" in os.environ, reason="Wine 8 cannot tell another process's time")
def test_a_child_that_stops_answering_is_restarted(impatient, scorer, tmp_path):
    (stopped,) = workers()
    stopped.suspend()
    assert len(scorer.submit(job_for(disc(tmp_path, "red"))).result(60).scores) == 10
    assert not stopped.is_running()


def test_a_child_that_is_idle_or_held_is_left_alone(impatient, scorer, tmp_path):
    (child,) = workers()
    patience = 1.5 * watchdog.IDLE_TICKS * watchdog.TICK_SECONDS
    time.sleep(patience)
    scorer.hold(True)
    future = scorer.submit(job_for(disc(tmp_path, "red")))
    time.sleep(patience)
    scorer.hold(False)
    assert future.result(60).scores and workers() == [child]


def test_a_process_that_works_without_end_is_killed(impatient, monkeypatch):
    monkeypatch.setattr(watchdog, "LEAST_SILENCE_TICKS", 5)
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        dog = watchdog.Watchdog(process.pid, lambda: True, process.kill)
        for _ in range(watchdog.ANSWERS_FOR_PACE):
            dog.note_answer()
        try:
            process.wait(30)
        finally:
            process.kill()
            dog.stop()
    assert dog.has_killed
