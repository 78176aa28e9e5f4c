import json

import pytest
from PySide6.QtWidgets import QPushButton

from curator.book.story import Status
from curator.project import Project
from curator.ui.dialogs.generate import GenerateDialog
from tests.support.books import picture
from tests.support.comfyui import stand_in
from tests.support.generated import graph, node, png_with

pytestmark = pytest.mark.usefixtures("no_models")
TRUST = "Trust this graph and generate"


@pytest.fixture
def comfy():
    with stand_in() as server:
        server.nodes.add("<b>Odd</b>")
        yield server


@pytest.fixture
def desk(comfy, empty_desk, unscored_book, material):
    png_with(material / "images" / "1", "own.png", prompt=graph(odd=node("<b>Odd</b>", code="1 + 1")))
    (material / "workflow.json").write_text(json.dumps(graph()))
    with Project.open(unscored_book) as project:
        project.import_images()
    return empty_desk.open(unscored_book)


def more_like(desk, name):
    desk.click(next(index for index, each in enumerate(desk.names()) if name in each), caption=True)
    desk.press("Shift+V")
    return desk.dialog(GenerateDialog)


def start(desk, dialog, comfy, runs=2):
    desk.wait_until(dialog.start.isEnabled)
    dialog.address.setText(comfy.address.removeprefix("http://"))
    dialog.count.setValue(runs)
    dialog.start.click()


def new_candidates(desk, comfy, material):
    desk.press("Shift+G")
    dialog = desk.dialog(GenerateDialog)
    dialog.graph.offer_file(material / "workflow.json")
    start(desk, dialog, comfy)


def wait_for_new(desk, count):
    def stacked():
        return [each.filename for tile in desk.grid.tiles if tile.is_new for each in tile.stack]

    desk.wait_until(lambda: len(stacked()) == count)
    return stacked()


def test_a_pictures_graph_is_shown_first_and_its_results_are_marked_new(desk, comfy):
    desk.grid.set_tile_size(110)
    dialog = more_like(desk.settle(), "own.png")
    desk.wait_until(dialog.start.isEnabled)
    assert (dialog.start.text(), dialog.prompts.text.toPlainText()) == (TRUST, "a heron")
    assert dialog.listing.toPlainText().startswith("! <b>Odd</b> #odd\n    code: '1 + 1'")
    assert (dialog.address.text(), comfy.requests) == ("", [])
    dialog.prompts.text.setPlainText("a fox")
    start(desk, dialog, comfy)
    assert all("seed-" in name for name in wait_for_new(desk, 2))
    assert [each["good"]["inputs"]["text"] for each in comfy.accepted] == ["a fox"] * 2

    again = more_like(desk.settle(), "seed-")
    desk.wait_until(again.start.isEnabled)
    assert (again.start.text(), again.address.text()) == ("Generate", comfy.address)
    again.reject()
    assert len(comfy.accepted) == 2


def test_a_picture_without_a_graph_says_so_and_cannot_start(desk):
    dialog = more_like(desk, desk.names()[0])
    desk.wait_until(lambda: "holds no ComfyUI graph" in dialog.problem.text())
    assert not dialog.start.isEnabled()
    dialog.reject()


def test_each_marked_paragraph_has_a_prompt_to_edit_and_a_picks_graph_is_offered(desk, comfy):
    desk.project.pick(1, "own.png")
    for number in (2, 3):
        desk.project.mark(number, Status.NEEDS_CANDIDATES)
    desk.settle().choose("New candidates for all marked…")
    dialog = desk.dialog(GenerateDialog)
    desk.wait_until(dialog.start.isEnabled)
    assert dialog.graph.box.currentText() == "The pick of paragraph 1: own.png"
    dialog.prompts.list.setCurrentRow(1)
    assert dialog.prompts.text.toPlainText() == "Nothing to see in this one."
    dialog.prompts.text.setPlainText("an empty room")
    start(desk, dialog, comfy, runs=1)
    desk.session.go_to(3)
    wait_for_new(desk, 1)
    prompts = [each["good"]["inputs"]["text"] for each in comfy.accepted]
    assert prompts == ["The city's harbour was dark.", "an empty room"]


def test_progress_is_shown_and_jobs_go_on_when_the_book_is_opened_again(desk, comfy, material):
    comfy.held = True
    new_candidates(desk, comfy, material)
    desk.wait_until(lambda: len(comfy.queue) == 2)
    comfy.finish()
    wait_for_new(desk, 1)
    assert desk.workspace.status.generating.text() == "Generating 1 / 2"
    desk.window.close_book()
    comfy.is_down = True
    desk.open(desk.project.path)
    desk.wait_until(desk.workspace.generating.waiting.isVisible)
    comfy.restart()
    comfy.is_down = comfy.held = False
    desk.wait_until(lambda: sum("seed-" in name for name in desk.names()) == 2)
    desk.wait_until(lambda: not desk.workspace.status.generating.isVisible())
    assert not desk.workspace.generating.waiting.isVisible()


def test_stopping_empties_our_part_of_the_queue(desk, comfy, material):
    comfy.held = True
    new_candidates(desk, comfy, material)
    desk.wait_until(desk.workspace.status.cancel_generating.isVisible)
    desk.workspace.status.cancel_generating.click()
    desk.wait_until(lambda: not desk.workspace.status.generating.isVisible())
    assert (len(comfy.accepted), comfy.queue) == (2, [])


def test_a_missing_model_is_told_and_the_runs_can_be_tried_again(desk, comfy, material):
    comfy.models, banner = [], desk.workspace.generating.failure
    new_candidates(desk, comfy, material)
    desk.wait_until(banner.isVisible)
    assert "ckpt_name: 'ink.safetensors' not in []" in banner.text.text()
    comfy.models = ["ink.safetensors"]
    banner.action.click()
    wait_for_new(desk, 2)
    assert not banner.isVisible()


def test_an_empty_paragraph_offers_to_generate(desk):
    desk.session.go_to(3)
    buttons = desk.settle().image_pane.empty.findChildren(QPushButton)
    next(each for each in buttons if "ComfyUI" in each.text()).click()
    assert desk.dialog(GenerateDialog).windowTitle() == "New candidates for paragraph 3"


def test_new_files_go_to_the_paragraph_for_as_long_as_a_banner_says_so(desk, material):
    banner = desk.workspace.generating.new_files
    desk.session.go_to(3)
    desk.settle().choose("New files go to this paragraph")
    desk.wait_until(banner.isVisible)
    assert "paragraph 3" in banner.text.text()
    picture(material / "images" / "00001-42.png", 1)
    assert wait_for_new(desk, 1) == ["00001-42.png"]
    banner.action.click()
    desk.wait_until(lambda: not banner.isVisible())
    assert desk.project.book.settings.new_files_to is None
