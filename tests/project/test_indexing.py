"""The index, with the real model on plain pictures."""

import queue
import shutil
import zipfile

import numpy as np
import psutil
import pytest

from curator.book.errors import CuratorError
from curator.book.locations import RESOURCES
from curator.project import IndexingService, Phase, Project, demo_book, read_profile, save_profile
from curator.project.taste.profiles import start_from
from curator.scoring import catalog
from curator.scoring.child import Child
from curator.scoring.index import archive
from curator.scoring.index.indexer import ImageJob, TextJob
from curator.scoring.index.towers import Towers, patches_of
from tests.support.books import PATIENCE_SECONDS, FakeScorer, curator, picture, table, write_story
from tests.support.scoring_jobs import disc

COLOURS = ("blue", "green", "red")
ENGLISH = ["A red ball lay on the floor.", "A green ball rolled by.", "At last came a blue ball."]
CHINESE = ["地上有一个红色的球。", "一个绿色的球滚了过去。", "最后来了一个蓝色的球。"]


@pytest.fixture
def balls(tmp_path):
    """Each paragraph has all three balls, and one picture has no paragraph."""
    (tmp_path / "images").mkdir()
    names = [disc(tmp_path / "images", colour, (320 + i, 240)).name for i, colour in enumerate(COLOURS)]
    picture(tmp_path / "images/stray.png", 1)
    rows = (f"{number},{name}" for number in (1, 2, 3) for name in names)
    manifest, story = (
        table(tmp_path / "m.csv", "paragraph,filename", *rows),
        write_story(tmp_path / "s.md", ENGLISH),
    )
    with Project.create(tmp_path / "b.curator", story, tmp_path / "images", manifest=manifest) as project:
        project.import_images()
        yield project


def best(project):
    return [project.rank(number)[0]["filename"].split("-")[0] for number in (1, 2, 3)]


@pytest.fixture
def sent(monkeypatch):
    """The jobs that reach the child. It dies of a picture whose name is in `sent.deadly`."""

    class Jobs(list):
        deadly = ()

    jobs, send = Jobs(), Child.send

    def noting(child, message):
        job = message[1] if isinstance(message, tuple) else None
        jobs.extend([job] if job else [])
        child.kill() if isinstance(job, ImageJob) and job.path.name in jobs.deadly else send(child, message)

    monkeypatch.setattr(Child, "send", noting)
    return jobs


def test_the_right_picture_comes_first_with_no_pick_and_no_scorer(index, balls, tmp_path, sent):
    assert {row["story_match"] for row in balls.rank()} == {None}
    outcome = curator("score", balls.path, "--quick")
    assert (outcome.code, "4 of 4 images indexed" in outcome.err) == (0, True), outcome.err
    assert best(balls) == ["red", "green", "blue"]
    assert all(row["story_match"] > 0 for row in balls.rank()[::3])
    assert [row["category"] for row in balls.weights()][-2:] == ["Story match", "Look"]

    balls.reload_story(write_story(tmp_path / "s.md", [ENGLISH[0], "A blue ball rolled by.", ENGLISH[2]]))
    assert balls.rank(2)[0]["story_match"] is None, "the old text's vector must not speak for the new"
    sent.clear()
    balls.index()
    assert (sent, best(balls)[1]) == ([TextJob(("A blue ball rolled by.",))], "blue")
    sent.clear()
    assert (balls.index().scored, sent) == (4, [])


@pytest.mark.parametrize("story", [CHINESE, [f"{'It was late. ' * 9}{line} {line} " * 2 for line in ENGLISH]])
def test_other_scripts_and_paragraphs_longer_than_the_model_reads(index, balls, tmp_path, story):
    files = write_story(tmp_path / "other.md", story), tmp_path / "images"
    with Project.create(tmp_path / "other.curator", *files, manifest=tmp_path / "m.csv") as other:
        other.import_images()
        other.index()
        assert best(other) == ["red", "green", "blue"]


def test_the_visible_paragraph_goes_first_and_new_images_follow(index, make, images, sent):
    project, statuses = make(["1/a.png", "4/a.png", "4/b.png", "stray.png"]), queue.SimpleQueue()
    service, before = IndexingService(project.writer, statuses.put), psutil.Process().children()

    def reach(done):
        while (
            status := statuses.get(timeout=PATIENCE_SECONDS)
        ).phase is not Phase.DONE or status.done != done:
            assert not status.error

    service.steer(4, paused=False)
    service.start()
    try:
        reach(4)
        assert psutil.Process().children() == before, "the model is let go when it is done"
        picture(images / "2/new.png", 7)
        project.import_images()
        reach(5)
    finally:
        service.stop()
    assert [job.path.parent.name for job in sent if isinstance(job, ImageJob)] == [
        "4",
        "4",
        "1",
        "images",
        "2",
    ]
    assert project.rank(2)[0]["story_match"] is not None


def test_a_picture_that_kills_the_process_is_set_aside_and_can_be_retried(index, balls, sent):
    sent.deadly = ["stray.png"]
    assert balls.index().scored == 3
    ((name, reason),), _ = balls.failures()
    assert (name, "stopped the model twice" in reason, best(balls)[0]) == ("stray.png", True, "red")
    sent.deadly = []
    assert (balls.index(retry=True).scored, balls.failures()) == (4, ([], 0))


def test_two_programs_may_index_at_once_and_retrying_wakes_the_service(index, balls, sent):
    statuses, sent.deadly = queue.SimpleQueue(), ["stray.png"]
    service = IndexingService(balls.writer, statuses.put)

    def reach(scored):
        while (status := statuses.get(timeout=PATIENCE_SECONDS)).scored != scored:
            assert not status.error

    service.start()
    try:
        with Project.open(balls.path) as other:
            other.index()
        balls.refresh()
        reach(3)
        sent.deadly = []
        balls.retry_failures()
        reach(4)
    finally:
        service.stop()


def test_a_damaged_model_is_named_and_the_scorer_works_without_it(index, balls, tmp_path, monkeypatch):
    monkeypatch.setenv("CURATOR_MODELS", str(tmp_path / "models"))
    (damaged,) = catalog.model_files(catalog.INDEX.name)
    damaged.parent.mkdir(parents=True)
    with zipfile.ZipFile(index) as whole, zipfile.ZipFile(damaged, "w") as part:
        for name in (archive.IMAGE_TOWER, archive.TEXT_TOWER, archive.TOKENIZER):
            part.writestr(name, whole.read(name))
    with damaged.open("r+b") as file:
        file.seek(20_000_000)  # among the weights, where the runtime would notice nothing
        file.write(bytes(512))
    with pytest.raises(CuratorError, match=r"is damaged\. Remove it"):
        balls.index()
    FakeScorer(monkeypatch)
    monkeypatch.setattr("curator.cli.scoring.get_ready", lambda *_: None)
    outcome = curator("score", balls.path)
    assert (outcome.code, "Going on without the index" in outcome.err, "3 of 3" in outcome.err) == (
        0,
        True,
        True,
    )
    assert curator("score", balls.path, "--quick").code == 1
    shutil.rmtree(damaged.parent)


def test_the_runtime_keeps_no_telemetry(index, balls, tmp_path, monkeypatch):
    """With it on, the runtime writes a device id and its queue of reports under the home folder."""
    (home := tmp_path / "home").mkdir()
    for name in ("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    assert (balls.index().scored, list(home.iterdir())) == (4, [])


def test_quantizing_keeps_the_image_vectors(index):
    paths = sorted(RESOURCES.glob("demo/images/*/*"))[::20]
    pictures = [patches_of(path) for path in paths]
    quick, exact = (list(map(Towers(index, quantized=q).run_image_tower, pictures)) for q in (True, False))
    assert 0.99 < np.einsum("ij,ij->i", quick, exact).mean() < 1 - 1e-5


def test_the_demo_is_in_order_with_no_model_and_a_profile_carries_its_look(tmp_path):
    with Project.open(demo_book(tmp_path / "one")) as demo:
        assert None not in [row["story_match"] for row in demo.rank()]
        assert demo.index().done == len(demo.rank())
        for number in (1, 2, 3):
            demo.pick(number, demo.rank(number)[-1]["filename"])
        save_profile(demo.book, tmp_path / "mine.curator-taste")
        learned = {row["filename"]: row["learned"] for row in demo.rank(5)}
    with Project.open(demo_book(tmp_path / "two")) as other:
        assert {row["filename"]: row["learned"] for row in other.rank(5)} != pytest.approx(learned, abs=0.1)
        other.submit(start_from(read_profile(tmp_path / "mine.curator-taste")))
        assert {row["filename"]: row["learned"] for row in other.rank(5)} == pytest.approx(learned, abs=1e-3)
