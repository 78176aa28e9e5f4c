"""Servers, and llama.cpp's arrival, as the window shows them."""

import queue

import pytest
from PySide6.QtWidgets import QMessageBox

from curator.book.errors import CuratorError
from curator.project import Phase, Project, demo_book
from curator.scoring import llama
from curator.scoring.jobs import ScorerSpec
from curator.scoring.scorers import scorer_key
from curator.ui.dialogs.models import SERVERS, ModelsDialog
from curator.ui.llama_setup import shared_llama_setup
from tests.support import servers
from tests.support.books import FakeScorer
from tests.support.loopback import serving


def test_a_server_is_chosen_from_its_list_after_a_trial(empty_desk, unscored_book, no_models):
    desk = empty_desk.open(unscored_book)
    desk.choose("Models and servers…")
    dialog = desk.dialog(ModelsDialog)
    dialog.tabs.setCurrentIndex(SERVERS)
    page = dialog.servers
    with serving(servers.Ollama) as host:
        servers.set_up(host, models=["qwen3-vl:8b", "qwen3-vl:8b-instruct"])
        page.addresses.setPlainText(host.address)
        page.list_models.click()
        desk.wait_until(lambda: page.model.count() == 2)
        dialog.use.click()
        desk.wait_until(lambda: "Thinking variant" in dialog.problem.text())
        assert (host.requests, list(desk.project.book.scorers)) == ([], [])

        page.model.setCurrentIndex(1)
        dialog.use.click()
        desk.wait_until(lambda: desk.session.scoring.status.phase is Phase.DONE, 120)
    assert desk.project.book.scorer.label == "qwen3-vl:8b-instruct"


@pytest.fixture
def arrival(monkeypatch, empty_desk):
    """llama.cpp is missing. Put None here for it to arrive, or an error for it to fail."""
    outcomes, here = queue.SimpleQueue(), []

    def install(progress):
        progress("Compiling llama.cpp", 57, 228)
        if error := outcomes.get(timeout=60):
            raise error
        here.append(True)

    monkeypatch.setattr(llama, "is_installed", lambda: bool(here))
    monkeypatch.setattr("curator.scoring.llama_setup.install.install_llama", install)
    yield outcomes
    shared_llama_setup().close()


def test_llama_cpp_arrives_behind_the_window_and_outlasts_the_book(
    arrival, empty_desk, unscored_book, no_models, monkeypatch
):
    desk = empty_desk.open(demo_book())
    shared_llama_setup().start()
    desk.wait_until(lambda: "25%" in desk.workspace.status.text.text())
    assert desk.click(0) in desk.picked()
    desk.window.close_book()

    FakeScorer(monkeypatch).hold = lambda held: None
    desk.open(unscored_book).session.scoring.use(ScorerSpec("mine.gguf"))
    assert "Compiling llama.cpp" in desk.workspace.status.text.text()
    arrival.put(None)
    desk.wait_until(lambda: desk.session.scoring.status.phase is Phase.DONE)


def test_the_window_says_how_to_add_it(arrival, empty_desk, unscored_book, no_models):
    desk = empty_desk.open(unscored_book)
    shared_llama_setup().start()
    arrival.put(CuratorError("Install a <b>compiler</b>."))
    desk.wait_until(lambda: desk.workspace.status.action.text() == "How to add it…")
    desk.workspace.status.action.click()
    box = desk.dialog(QMessageBox)
    assert box.text() == "Install a <b>compiler</b>."
    next(each for each in box.buttons() if each.text() == "Try again").click()
    arrival.put(None)
    desk.wait_until(lambda: shared_llama_setup().is_ready)


def test_a_scored_book_does_not_ask_for_the_model(empty_desk, unscored_book, no_models, monkeypatch):
    with monkeypatch.context() as patch, Project.open(unscored_book) as project:
        FakeScorer(patch).key = scorer_key(ScorerSpec())
        project.score()
    desk = empty_desk.open(unscored_book)
    desk.wait_until(lambda: desk.workspace.status.text.text().startswith("Scoring is done"))
    assert desk.workspace.status.action.text() == "Models…"

    desk.window.close_book()
    desk.open(demo_book())  # two of its paragraphs are not scored
    desk.wait_until(lambda: desk.workspace.status.action.text().startswith("Download SmolVLM"))
