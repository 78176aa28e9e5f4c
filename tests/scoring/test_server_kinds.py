"""The trial picture, on the real servers that can be installed and on stand-ins for the others."""

import math
import shutil
import time
from contextlib import ExitStack, closing
from email.utils import formatdate

import numpy as np
import pytest

from curator.book.errors import CuratorError
from curator.scoring import prompts, remote, trial
from curator.scoring.catalog import model_files
from curator.scoring.jobs import ScorerSpec
from curator.scoring.model_files import ModelFiles
from curator.scoring.prompts import question_prompt, score_from_log_odds
from curator.scoring.remote import served_models
from curator.scoring.rubrics import load_rubric
from curator.scoring.scorers import check_scorer, open_scorer
from tests.support import servers
from tests.support.loopback import llama_server, needs_program, ollama, serving
from tests.support.models import installed_test_model
from tests.support.scoring_jobs import disc, job_for
from tests.support.tiny_qwen import THINKING_CHAT, write_tiny_qwen

SCORE = score_from_log_odds(math.log(3))


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setattr(trial, "RETRY_SECONDS", (0.01, 0.01))
    with ExitStack() as stack:
        yield lambda kind, **settings: servers.set_up(stack.enter_context(serving(kind)), **settings)


def spec_for(host, model="", method="logits"):
    return ScorerSpec(model, "", (getattr(host, "address", host),), method)


@pytest.fixture
def job(tmp_path):
    return job_for(disc(tmp_path, "red"))


@pytest.fixture
def jobs(tmp_path):
    colours = ("red", "green", "blue", "black", "yellow", "purple")
    categories = load_rubric().categories[:4]
    return [job_for(disc(tmp_path, colour, (320, 256)), "A ball.", categories) for colour in colours]


def scores_by(spec, jobs):
    with closing(open_scorer(spec)) as scorer:
        return np.array([future.result().scores for future in [scorer.submit(job) for job in jobs]])


@needs_program("ollama")
def test_ollama_scores_as_the_local_model_does_and_a_blind_model_is_caught(
    tmp_path, jobs, llama, monkeypatch
):
    from curator.scoring.engine import Engine

    files = write_tiny_qwen(tmp_path / "tiny", deepstack=False)  # with it, Ollama's older llama.cpp aborts
    with ollama(tmp_path, seeing=files, blind=model_files(installed_test_model())[:1]) as address:
        assert sorted(served_models([address])) == ["blind:latest", "seeing:latest"]
        with pytest.raises(CuratorError, match=r"serves .*blind:latest.* Name the one to use"):
            check_scorer(spec_for(address))
        with closing(open_scorer(spec_for(address, "seeing"))) as scorer:
            assert (scorer.label, scorer.capacity) == ("seeing:latest", 1)
        served = scores_by(spec_for(address, "seeing"), jobs)
        again = scores_by(spec_for(address, "seeing:latest"), jobs[::-1])
        with pytest.raises(CuratorError, match=r"blind:latest on .* cannot see images"):
            check_scorer(spec_for(address, "blind"))
    # Ollama puts a blank line between the parts of a message.
    monkeypatch.setattr(prompts, "question_prompt", lambda ask: f"\n\n{question_prompt(ask)}")
    engine = Engine(ModelFiles(*files, "Tiny"), tmp_path / "cache")
    local = np.array([engine.score(job, engine.prepare(job.path)).scores for job in jobs])
    assert served == pytest.approx(local, abs=0.04)
    assert np.ptp(local, axis=0).min() > 0.1
    assert again == pytest.approx(served[::-1], abs=0.02)


@needs_program("llama-server")
def test_llama_server_as_a_router_loads_the_chosen_model_and_names_the_faults_of_others(tmp_path, job):
    folder = tmp_path / "models"
    model, _ = write_tiny_qwen(folder / "seeing")
    write_tiny_qwen(folder / "thinking", THINKING_CHAT)
    shutil.copy(model, folder / "blind.gguf")
    with llama_server("--models-dir", folder, "--parallel", "3", "-t", "1") as address:
        assert {"blind", "seeing", "thinking"} <= set(served_models([address]))
        with closing(open_scorer(spec_for(address, "seeing"))) as scorer:
            assert scorer.capacity == 3
            assert None not in scorer.submit(job).result().scores
        with pytest.raises(CuratorError, match=r"cannot see images.*--mmproj"):
            check_scorer(spec_for(address, "blind"))


@pytest.mark.parametrize(
    ("kind", "capacity"), [(servers.Vllm, 8), (servers.OlderVllm, 8), (servers.Ollama, 1)]
)
def test_each_kind_is_asked_not_to_think_in_its_own_way(start, job, kind, capacity):
    with closing(open_scorer(spec_for(start(kind)))) as scorer:
        assert scorer.submit(job).result().scores == pytest.approx([SCORE] * 10)
        assert scorer.capacity == capacity


@pytest.mark.parametrize(
    ("kind", "settings", "method", "reason"),
    [
        (servers.Vllm, {"sees": False}, "logits", "cannot see images.*not a multimodal model"),
        (servers.VllmWithoutReasoningParser, {}, "logits", "Thinking variant"),
        (servers.Ollama, {"models": ["qwen3-vl:8b"]}, "logits", "Thinking variant.*qwen3-vl:8b-instruct"),
        (servers.Ollama, {"sees": False}, "logits", "cannot see images.*the same for a trial picture"),
        (servers.Ollama, {"sees": False}, "written", "cannot see images"),
        (servers.LmStudio, {}, "logits", "no log-probabilities.*--method written"),
        (servers.LmStudio, {"sees": False}, "written", "cannot see images.*does not support images"),
    ],
)
def test_a_server_that_cannot_score_is_refused_with_the_reason(start, kind, settings, method, reason):
    host = start(kind, **settings)
    with pytest.raises(CuratorError, match=reason):
        check_scorer(spec_for(host, method=method))
    assert host.trials and not host.requests


@pytest.mark.parametrize(
    ("chances", "reason"),
    [
        ({"The": 0.9, "Yes": 0.01}, "but with “The circle is”"),
        ({"Yes": math.nan, "No": math.nan}, "not numbers"),
    ],
)
def test_first_words_that_mean_nothing_are_refused(start, chances, reason):
    class Rambling(servers.Vllm):
        def say(self, request, usual, *rest):
            self.chances = {word: chance * usual["Yes"] for word, chance in chances.items()}
            super().say(request, self.chances, "The", ["The circle\n", "is"])

    with pytest.raises(CuratorError, match=reason):
        check_scorer(spec_for(start(Rambling)))


def test_lm_studio_scores_by_writing(start, job):
    host = start(servers.LmStudio, models=["qwen/qwen3-vl-8b", "text-embedding"], lines=["- Artistry: 7\n"])
    assert scores_by(spec_for(host, "qwen/qwen3-vl-8b", "written"), [job])[0][0] == 7


@pytest.mark.parametrize("missing", [math.nan, None])
def test_a_log_probability_that_is_no_number_is_no_score(start, job, missing):
    host = start(servers.Vllm, chances={"Yes": missing, "No": 0.2})
    assert set(scores_by(spec_for(host), [job])[0]) == {None}


def test_a_server_that_is_loading_its_model_is_waited_for(start, job, monkeypatch):
    class Loading(servers.Vllm):
        def do_GET(self):
            if self.server.refusals:
                self.refuse(503, self.server.refusals.pop())
            else:
                super().do_GET()

    monkeypatch.setattr("curator.scoring.server._LOADING_SECONDS", 0.01)
    host = start(Loading, refusals=["Loading model"] * 9)
    assert scores_by(spec_for(host), [job])[0] == pytest.approx([SCORE] * 10)


@pytest.mark.parametrize("when", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_retry_after_is_heeded_beyond_the_usual_patience(start, job, monkeypatch, when):
    def refuse_first(request):
        times.append(time.monotonic())
        return len(times) == 1 and (429, {"Retry-After": when()})

    times = []
    monkeypatch.setattr(remote, "PATIENCE_SECONDS", 0.1)
    assert scores_by(spec_for(start(servers.Vllm, fault=refuse_first)), [job])[0] == pytest.approx(
        [SCORE] * 10
    )
    assert times[1] - times[0] > 0.9


def test_only_models_that_all_the_servers_have_are_listed(start):
    one, other = start(servers.Vllm, models=["Org/A", "B"]), start(servers.Vllm, models=["/m/a.gguf", "C"])
    assert served_models([one.address, other.address]) == ["Org/A"]
