"""The whole job, with a real model."""

import shutil

import psutil
import pytest

from curator.project import Command, Phase, Project, commands
from curator.scoring import catalog
from curator.storage import scores
from curator.ui.dialogs.critique import CritiqueDialog
from curator.ui.dialogs.models import SERVERS, ModelsDialog
from curator.ui.dialogs.rubric import RubricDialog
from tests.support.models import installed_test_model

PATIENCE = 400


def workers():
    return [each for each in psutil.Process().children() if "curator.scoring.worker" in each.cmdline()]


def choose_model(desk, name):
    desk.choose("Models and servers…")
    dialog = desk.dialog(ModelsDialog)
    next(row for row in dialog.rows if row.model.name == name).choice.click()
    dialog.use.click()
    return dialog


def test_score_click_see_the_weights_and_order_change_reopen_and_find_the_pick(empty_desk, material):
    for path in material.glob("images/[24]/[c-f].webp"):
        path.unlink()
    with Project.create(material / "b.curator", material / "story.md", material / "images") as project:
        project.import_images()
        project.submit(commands.configure(scoring_paused=True))  # no other model here must start
    desk = empty_desk.open(project.path)
    control, status = desk.session.scoring, desk.workspace.status
    desk.session.go_to(4)
    choose_model(desk, installed_test_model())

    desk.wait_until(lambda: control.status.done >= 2, PATIENCE)
    assert all(None not in row["scores"].values() for row in desk.project.rank(4)), (
        "the visible paragraph goes first"
    )
    desk.session.go_to(1)
    desk.wait_until(lambda: control.status.phase is Phase.DONE, PATIENCE)
    assert "SmolVLM 256M on " in status.text.text()
    desk.wait_until(lambda: desk.names() == [row["filename"] for row in desk.project.rank(1)])

    order, weights, learned = desk.settle().names(), desk.weights(), desk.project.rank(2)
    name = desk.click(5)
    assert desk.names()[0] == name != order[0]
    assert desk.weights() != pytest.approx(weights, abs=0.05)
    assert [row["learned"] for row in desk.project.rank(2)] != [row["learned"] for row in learned]

    desk.press("Q")
    critique = desk.dialog(CritiqueDialog)
    desk.wait_until(lambda: len(critique.text.toPlainText()) > 3, PATIENCE)
    critique.reject()

    desk.session.go_to(2)
    desk.settle().press("Ctrl+R")
    editor = desk.dialog(RubricDialog)
    editor.table.item(0, 1).setText("Is there a ship?")
    editor.try_button.click()
    desk.wait_until(lambda: len(editor.results) == 2, PATIENCE)
    assert all(1 < score < 10 for score, _ in editor.results)
    editor.reject()

    weights, model_processes = desk.weights(), workers()
    desk.window.close_book()
    assert model_processes and not any(each.is_running() for each in model_processes)
    desk.open(project.path).session.go_to(1)
    assert desk.settle().picked() == [name]
    assert desk.weights() == pytest.approx(weights)
    desk.wait_until(lambda: desk.session.scoring.status.phase is Phase.DONE)
    assert workers() == [], "a scored book loads no model"


def test_a_failed_download_names_the_cause_and_can_be_retried(
    llama, empty_desk, unscored_book, no_models, monkeypatch
):
    from curator.book.errors import CuratorError

    attempts = []

    def refuse(name, progress):
        attempts.append(name)
        raise CuratorError("The disk is full.")

    monkeypatch.setattr("curator.scoring.download.install_model", refuse)
    desk = empty_desk.open(unscored_book)
    dialog = choose_model(desk, "qwen3-vl-2b")
    desk.wait_until(lambda: dialog.problem.text() == "The disk is full.")
    dialog.reject()
    assert desk.workspace.status.action.text() == "Try again"
    desk.workspace.status.action.click()
    desk.wait_until(lambda: attempts == ["qwen3-vl-2b"] * 2)


def test_a_book_never_sends_images_to_a_server_by_itself(empty_desk, unscored_book):
    spec = {"model": "", "mmproj": "", "servers": ["http://127.0.0.1:9"], "method": "logits"}

    def scored_remotely(draft):
        draft.configure(scorer=scores.write_scorer(draft.db, "remote", "Remote", spec))

    with Project.open(unscored_book) as project:
        project.submit(Command("", scored_remotely))
    desk = empty_desk.open(unscored_book)
    assert desk.session.scoring.status.phase is Phase.OFF
    assert "sends the images" in desk.workspace.status.text.text()
    desk.choose("Models and servers…")
    assert desk.dialog(ModelsDialog).tabs.currentIndex() == SERVERS


def test_the_index_is_offered_first_and_orders_the_grid_while_the_user_picks(
    index, empty_desk, unscored_book, no_models, monkeypatch
):
    def install(name, progress):
        (target,) = catalog.model_files(name)
        target.parent.mkdir(parents=True)
        shutil.copy(index, target)

    monkeypatch.setattr("curator.scoring.download.install_model", install)
    desk = empty_desk.open(unscored_book)
    status, control = desk.workspace.status, desk.session.scoring
    assert desk.weights()["Story match"] == 0
    status.get_index.click()
    desk.wait_until(lambda: status.text.text().startswith("Indexing"), PATIENCE)
    name = desk.click(3)
    desk.wait_until(lambda: control.index_status.phase is Phase.DONE, PATIENCE)
    assert desk.settle().picked() == [name]
    desk.session.go_to(4)
    assert desk.settle().names() == [row["filename"] for row in desk.project.rank(4)] != sorted(desk.names())
    assert desk.weights()["Story match"] > 0
    assert (status.get_index.isVisible(), status.action.text()) == (False, "Download SmolVLM 500M (1.0 GB)")

    desk.choose("Models and servers…")
    desk.dialog(ModelsDialog).index.remove.click()
    desk.wait_until(lambda: not catalog.installed_files(catalog.INDEX.name))
    assert None not in [row["story_match"] for row in desk.project.rank()]
