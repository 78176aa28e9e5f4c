import queue
import shutil
from contextlib import contextmanager
from dataclasses import replace

import pytest

from curator.book.errors import CuratorError
from curator.book.rubric import Category, Rubric
from curator.project import Phase, Project, ScoringService, commands
from curator.scoring.jobs import ImageSetAside, Result, ScorerSpec
from tests.support.books import (
    PATIENCE_SECONDS,
    TEXTS,
    candidate,
    curator,
    figures,
    ids,
    picture,
    scores_table,
    swap_in,
    write_story,
)


@contextmanager
def running(project, focus=0):
    """Yields the service, and a function that waits for a status."""
    statuses = queue.SimpleQueue()
    service = ScoringService(project.writer, ScorerSpec(), statuses.put)
    service.steer(focus, paused=False)

    def reach(phase, done=None):
        while (status := statuses.get(timeout=PATIENCE_SECONDS)).phase != phase or done not in (
            None,
            status.done,
        ):
            assert not status.error

    service.start()
    try:
        yield service, reach
    finally:
        service.stop()


def count_scored(project):
    return sum(None not in row["scores"].values() for row in project.rank())


def test_the_visible_paragraph_goes_first(project, scorer):
    scorer.held = True
    with running(project, focus=3) as (service, _):
        finish = scorer.next_pending()
        service.steer(1, paused=False)
        finish()
        scorer.next_pending()
    assert [job.path.parent.name for job in scorer.jobs] == ["3", "1"]


def test_pause_keeps_the_answer_on_its_way_and_asks_no_more(project, scorer):
    scorer.held = True
    with running(project) as (service, reach):
        finish = scorer.next_pending()
        service.steer(0, paused=True)
        finish()
        reach(Phase.PAUSED, done=1)
        assert len(scorer.jobs) == count_scored(project) == 1
        scorer.held = False
        service.steer(0, paused=False)
        reach(Phase.DONE)
    assert (len(scorer.jobs), count_scored(project), scorer.closed) == (12, 12, 1)


def test_a_pause_gives_the_memory_back_but_not_during_a_critique(project, scorer):
    scorer.held = True
    with running(project) as (service, reach):
        finish = scorer.next_pending()
        service.steer(0, paused=True, frees_memory=True)
        with service.borrowed():
            finish()
            reach(Phase.PAUSED, done=1)
            assert scorer.closed == 0
        while service.status.is_loaded:
            reach(Phase.PAUSED)
        assert (scorer.closed, service.status.text) == (1, "Paused at 1 / 12 · Fake is not loaded")
        scorer.held = False
        service.steer(0, paused=False)
        reach(Phase.DONE)
    assert (len(scorer.jobs), scorer.opened) == (12, 2)


def test_an_idle_model_is_unloaded_and_another_in_its_place_is_refused(project, scorer, monkeypatch):
    monkeypatch.setattr("curator.project.jobs.service.IDLE_SECONDS", 0.05)
    with running(project) as (service, reach):
        reach(Phase.DONE)
        while service.status.is_loaded:
            reach(Phase.DONE)
        assert scorer.closed == scorer.opened
        scorer.key = "another"
        with pytest.raises(CuratorError, match="no longer the model"):
            service.runner()


def test_a_failing_scorer_loses_nothing_and_a_restart_repeats_nothing(project, scorer):
    scorer.fault = lambda job: CuratorError("Out of memory.") if len(scorer.jobs) == 6 else None
    with pytest.raises(CuratorError, match="Out of memory"):
        project.score()
    with Project.open(project.path) as restarted:
        assert (count_scored(restarted), restarted.failures()) == (5, ([], 0))
        assert restarted.score().done == count_scored(restarted) == 12
        restarted.score()
    assert (len(scorer.jobs), scorer.opened) == (13, 2)


def test_only_changed_questions_are_asked_again(project, scorer):
    project.score()
    first, second, _, *rest = project.book.settings.rubric.categories
    reworded, added = replace(second, question="Is it lyrical?"), Category("Gloom", "Is it gloomy?")
    project.set_rubric(Rubric("Edited", (*rest, added, reworded, replace(first, name="Craft"))))
    scorer.jobs.clear()
    project.score()
    assert [[ask.category for ask in job.asks] for job in scorer.jobs] == [[added, reworded]] * 12
    assert count_scored(project) == 12


def test_an_edited_paragraph_rescores_only_what_reads_it(project, scorer, tmp_path):
    project.score()
    project.reload_story(write_story(tmp_path / "story.md", [*TEXTS[:2], f"{TEXTS[2]} More.", *TEXTS[3:]]))
    scorer.jobs.clear()
    project.score()
    assert [job.path.parent.name for job in scorer.jobs] == ["3"] * 3
    assert all(ask.passage.endswith("More.") for job in scorer.jobs for ask in job.asks)


@pytest.mark.parametrize(("method", "jobs"), [("logits", 1), ("written", 2)])
def test_a_shared_image_is_asked_each_question_once(make, scorer, images, method, jobs):
    project = make(["1/a.png"])
    shutil.copytree(images / "1", images / "4")
    project.import_images()
    project.score(ScorerSpec(method=method))
    categories = project.book.settings.rubric.categories
    asks = [ask for job in scorer.jobs for ask in job.asks]
    assert len(asks) == len(set(asks)) == len(categories) + sum(each.reads_passage for each in categories)
    assert (len(scorer.jobs), count_scored(project)) == (jobs, 2)


def test_an_image_set_aside_is_shown_and_can_be_retried(project, scorer, images):
    scorer.fault = lambda job: (
        ImageSetAside("it crashed the model") if job.path == images / "2/b.png" else None
    )
    project.score()
    project.score()
    assert project.failures() == ([("2/b.png", "it crashed the model")], 0)
    assert candidate(project, 2, "2/b.png").note == "it crashed the model"
    assert (len(scorer.jobs), count_scored(project)) == (12, 11)
    scorer.fault = lambda job: None
    project.retry_failures()
    project.score()
    assert (project.failures(), count_scored(project)) == (([], 0), 12)


def test_an_image_that_arrives_later_is_scored(project, scorer, images):
    with running(project) as (_, reach):
        reach(Phase.DONE, done=12)
        picture(images / "5/a.png", 1)
        project.import_images()
        reach(Phase.DONE, done=13)
    assert count_scored(project) == 13


def test_the_score_of_a_file_overwritten_meanwhile_is_dropped(make, scorer):
    project = make(["1/a.png"])
    scorer.fault = lambda job: picture(job.path, 1) and None
    project.score()
    assert count_scored(project) == 0


def test_scorers_are_never_mixed(project, scorer, tmp_path):
    project.score()
    by_model = figures(project)
    with running(project) as (_, reach):
        reach(Phase.DONE)
        project.import_scores(scores_table(project, tmp_path / "scores.csv"))
        reach(Phase.OFF)
    assert project.rank(1)[0]["scores"] == {"Action": 8, "Mood": 5.5}
    project.score()
    assert (figures(project), len(scorer.jobs)) == (by_model, 12)


def test_a_model_that_does_not_load_displaces_nothing(scored, tmp_path):
    before = figures(scored)
    with pytest.raises(CuratorError, match="not a GGUF"):
        scored.score(ScorerSpec(*[str(tmp_path / "scores.csv")] * 2))
    assert figures(scored) == before


def test_scoring_carries_on_with_the_books_model_but_never_with_its_server(project, scorer):
    project.score(ScorerSpec("smolvlm-256m"))
    project.score()
    assert project.book.scorer.spec["model"] == "smolvlm-256m"
    project.score(ScorerSpec("", servers=("http://127.0.0.1:8080",)))
    with pytest.raises(CuratorError, match="Name a server"):
        project.score()


@pytest.mark.parametrize("fault", [CuratorError("Out of memory."), ImageSetAside("it sent a web page"), None])
def test_a_scorer_that_gives_no_score_displaces_nothing(scored, scorer, monkeypatch, fault):
    before, scorer.fault = figures(scored), lambda job: fault
    with monkeypatch.context() as patch:
        patch.setattr("tests.support.books.Result", lambda scores: Result((None,) * len(scores)))
        with pytest.raises(CuratorError, match=r"Out of memory|gave no score"):
            scored.score()
    assert figures(scored) == before
    scorer.fault = lambda job: None
    assert (scored.score().scored, len(scored.book.categories)) == (12, 10)


def test_the_count_is_true_when_the_drive_goes_in_mid_run(project, scorer, images, tmp_path, monkeypatch):
    scorer.fault = lambda job: len(scorer.jobs) == 6 and images.rename(tmp_path / "away") and None
    monkeypatch.setattr("curator.cli.scoring.get_ready", lambda *_: None)
    said = curator("score", project.path).err
    assert "5 of 12 images scored" in said and "7 files went missing" in said
    assert count_scored(project) == 5


def test_the_scorer_works_where_it_can_change_a_decision(make, scorer, monkeypatch):
    monkeypatch.setattr("curator.project.jobs.queue.CONTENDERS", 2)
    monkeypatch.setattr("curator.project.jobs.queue.LOOK_AHEAD", 0)
    project = make([f"{number}/{letter}.png" for number in (1, 2, 3) for letter in "abcd"])
    paragraph, a, b, c, _ = ids(project, 1, "abcd")
    project.submit(commands.pick(paragraph, [a], [a, b, c]))  # d was never on screen
    paragraph, *shown = ids(project, 3, "abcd")
    project.submit(commands.toggle_rejects({paragraph: shown[:1]}, shown[:1]))
    likeliest = [row["filename"] for row in project.rank(2)[:2]]
    with running(project, focus=2) as (_, reach):
        reach(Phase.DONE)
    order = [f"{job.path.parent.name}/{job.path.name}" for job in scorer.jobs]
    assert order[:3] == [*likeliest, "1/a.png"]
    assert "".join(name[0] for name in order) == "221133223113"
    assert order[-2:] == ["1/d.png", "3/a.png"]


def test_scoring_starts_afresh_in_an_older_version_that_is_swapped_in(project, scorer):
    older = project.path.read_bytes()
    scorer.fault = lambda job: (len(scorer.jobs) == 3 and swap_in(project.path, older)) or None
    assert project.score().scored == count_scored(project) == 12
