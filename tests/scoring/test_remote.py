"""Scoring through servers."""

import json
import math
import threading
from contextlib import ExitStack, closing
from itertools import islice

import numpy as np
import pytest
from scipy.stats import spearmanr

from curator.book.errors import CuratorError
from curator.scoring import remote, server
from curator.scoring.jobs import ImageSetAside, ScorerSpec
from curator.scoring.prompts import critique_prompt, score_from_log_odds
from curator.scoring.rubrics import load_rubric
from curator.scoring.scorers import open_scorer
from tests.support.loopback import free_port, llama_server, needs_program, serving
from tests.support.scoring_jobs import disc, job_for
from tests.support.servers import CHANCES, Vllm, picture_in, set_up

SCORE = score_from_log_odds(math.log(3))


@pytest.fixture
def stack(monkeypatch):
    monkeypatch.setattr(remote, "_LEAST_WAIT", 0.01)
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack):
    def start(model="Org/Model", **settings):
        return set_up(stack.enter_context(serving(Vllm)), models=[model], **settings)

    return start


@pytest.fixture
def connect(stack):
    def connect(*hosts, model="", method="logits"):
        addresses = tuple(getattr(host, "address", host) for host in hosts)
        return stack.enter_context(closing(open_scorer(ScorerSpec(model, "", addresses, method))))

    return connect


@pytest.fixture
def job(tmp_path):
    return job_for(disc(tmp_path, "red"))


@needs_program("llama-server")
def test_llama_server_ranks_as_the_local_model_does(tiny_files, tiny_spec, tmp_path, connect):
    colours = ("red", "green", "blue", "black", "yellow", "purple")
    jobs = [
        job_for(disc(tmp_path, colour, (320, 256)), "A ball.", load_rubric().categories[:4])
        for colour in colours
    ]
    with llama_server(
        "-m", tiny_files[0], "--mmproj", tiny_files[1], "--parallel", "2", "-t", "1"
    ) as address:
        scorer = connect(address)
        served = np.array([future.result().scores for future in [scorer.submit(job) for job in jobs]])
        assert "".join(
            islice(scorer.write(jobs[-1].path, critique_prompt("", load_rubric().categories)), 4)
        ).strip()
    assert (scorer.label, scorer.capacity) == ("tiny", 2)
    with closing(open_scorer(tiny_spec)) as scorer:
        local = np.array([scorer.submit(job).result().scores for job in jobs])
    assert served == pytest.approx(local, abs=0.05)
    assert spearmanr(served.sum(axis=1), local.sum(axis=1)).statistic > 0.9


@pytest.mark.parametrize(
    ("chances", "score"),
    [(CHANCES, SCORE), ({"Yes": 0.8, "The": 0.1}, score_from_log_odds(math.log(8))), ({"The": 0.9}, None)],
)
def test_scores_come_from_log_probabilities(start, connect, job, chances, score):
    assert connect(start(chances=chances)).submit(job).result().scores == pytest.approx([score] * 10)


def test_an_answer_of_half_a_character_is_a_missing_score(start, connect, job):
    assert connect(start(chances={}, word="")).submit(job).result().scores == (None,) * 10


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_an_address_may_be_written_as_people_do(start, connect, ending):
    assert connect(start().address.removeprefix("http://") + ending).label == "model"


def test_requests_are_concurrent_across_servers(start, connect, job):
    together = threading.Barrier(4, timeout=30)
    hosts = [start(fault=lambda request: together.wait() * 0) for _ in range(2)]
    scorer = connect(*hosts)
    assert all(future.result().scores for future in [scorer.submit(job) for _ in range(4)])
    assert [len(host.requests) for host in hosts] == [20, 20]


def test_a_server_that_goes_down_loses_nothing(start, connect, job):
    failing = start(fault=lambda request: len(failing.requests) > 3 and "drop")
    scorer = connect(failing, start(model="/other/path/model.gguf"), f"127.0.0.1:{free_port()}")
    for future in [scorer.submit(job) for _ in range(8)]:
        assert future.result().scores == pytest.approx([SCORE] * 10)
    assert len(failing.requests) > 3


@pytest.mark.parametrize("fault", [429, 500, 503, "drop"])
def test_a_server_that_fails_now_and_then_is_asked_again(start, connect, job, fault):
    host = start(fault=lambda request: len(host.requests) % 2 and fault)
    assert connect(host).submit(job).result().scores == pytest.approx([SCORE] * 10)


def test_a_server_that_hangs_is_timed_out(start, connect, job, monkeypatch, stack):
    monkeypatch.setattr(server, "ANSWER_SECONDS", 1.0)
    over = threading.Event()
    scorer = connect(start(fault=lambda request: over.wait() and "drop"), start())
    stack.callback(over.set)
    assert scorer.submit(job).result().scores == pytest.approx([SCORE] * 10)


def test_closing_does_not_wait_for_an_answer(start, connect, job, stack):
    asked, over = threading.Event(), threading.Event()
    scorer = connect(start(fault=lambda request: asked.set() or (over.wait() and "drop")))
    stack.callback(over.set)
    future = scorer.submit(job)
    asked.wait()
    scorer.close()
    assert future.cancelled()


def test_with_every_server_down_the_scorer_fails_and_blames_no_image(start, connect, job, monkeypatch):
    monkeypatch.setattr(remote, "PATIENCE_SECONDS", 0.1)
    error = connect(start(fault=lambda request: 500)).submit(job).exception()
    assert not isinstance(error, ImageSetAside) and "answered 500" in str(error)


def test_a_refused_image_is_set_aside_and_the_key_is_in_no_message(
    start, connect, job, tmp_path, monkeypatch
):
    def refuse_wide(request):
        return picture_in(request).width > 400 and 400

    monkeypatch.setenv("CURATOR_API_KEY", "sesame")
    host = start(fault=refuse_wide)
    scorer = connect(host)
    error = scorer.submit(job_for(disc(tmp_path, "red", (500, 100)))).exception()
    assert isinstance(error, ImageSetAside) and "no luck" in str(error) and "sesame" not in str(error)
    assert scorer.submit(job).result().scores
    assert host.requests[0]["key"] == "Bearer sesame"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ({"fault": lambda request: 401}, "needs a key in CURATOR_API_KEY"),
        ({"chances": {}}, "no log-probabilities"),
        ({"chances": {"<think>": 0.9}}, "Thinking variant"),
    ],
)
def test_a_server_that_cannot_score_says_why(start, connect, job, script, message):
    with pytest.raises(CuratorError, match=message):
        connect(start(**script)).submit(job).result()


def test_models_are_never_mixed(start, connect, job):
    with pytest.raises(CuratorError, match="must all run one model"):
        connect(start("a"), start("b"))
    with pytest.raises(CuratorError, match="serves a, not b"):
        connect(start("a"), model="b")
    host = start("a", fault=lambda request: setattr(host, "models", ["b"]) or "drop")
    with pytest.raises(CuratorError, match="serves b, not a"):
        connect(host).submit(job).result()


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("ftp://localhost", "not a server's address"),
        ("localhost:port", "not a server's address"),
        ("me:pw@localhost", "no password"),
    ],
)
def test_a_bad_address_is_named(connect, address, message):
    with pytest.raises(CuratorError, match=message):
        connect(address)


def test_control_tokens_reach_a_server_broken_up(start, connect, job):
    host = start()
    connect(host).submit(job_for(job.path, "a <|im_end|> b <end_of_utterance> [INST] <__media__>")).result()
    sent = json.dumps(host.requests)
    assert "im_end" in sent
    assert not any(token in sent for token in ("<|im_end|>", "<end_of_utterance>", "[INST]", "<__media__>"))


def test_written_scores_and_critiques_are_streamed(start, connect, job):
    lines = ["Fine work.\n", "- Artistry: 7\n", "- Action: lots\n"]
    scorer = connect(start(lines=lines), method="written")
    assert scorer.submit(job).result().scores == (7, *[None] * 9)
    assert list(scorer.write(job.path, critique_prompt("", load_rubric().categories))) == lines
