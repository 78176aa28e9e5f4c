import gc
import shutil
import sys
import threading
import weakref

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from curator.book.story import Status
from curator.project import Project, commands

SHIFT = Qt.KeyboardModifier.ShiftModifier


def picks_on_disk(path):
    with Project.open(path) as project:
        return {(row["paragraph"], row["filename"]) for row in project.rank() if row["picked"]}


def test_the_grid_is_in_the_order_that_rank_prints(desk):
    assert desk.names() == [row["filename"] for row in desk.project.rank(1)]
    assert desk.image_pane.bar.title.text() == "Paragraph 1"


def test_a_click_picks_moves_the_weights_and_pins_the_winner(desk, book):
    before = desk.weights()
    name = desk.click(4)
    assert desk.picked() == [name] == desk.names()[:1]
    assert picks_on_disk(book) == {(1, name)}
    assert desk.weights() != pytest.approx(before, abs=0.01)
    assert any(bar.note.startswith(("▲", "▼")) for bar in desk.panel.weights.bars.bars)
    assert [each.filename for each in desk.session.overview.winners[desk.session.paragraph.id]] == [name]


def test_a_pick_is_on_disk_before_its_tile_shows_it(desk, book):
    on_disk_when_shown = []
    show = desk.grid.set_marks

    def spy(marks):
        if marks.winners and not on_disk_when_shown:
            on_disk_when_shown.append(picks_on_disk(book))
        show(marks)

    desk.grid.set_marks = spy
    name = desk.click(2)
    assert on_disk_when_shown == [{(1, name)}]


def test_another_click_clears_the_pick_and_shift_adds_a_winner(desk, book):
    first = desk.click(3)
    second = desk.click(3, SHIFT)
    assert picks_on_disk(book) == {(1, first), (1, second)}
    desk.click(desk.names().index(first))
    assert desk.picked() == [second]


def test_a_click_on_a_caption_selects_and_shows_scores_without_picking(desk):
    desk.panel.numbers.toggle()
    name = desk.click(3, caption=True)
    scores = next(row["scores"] for row in desk.project.rank(1) if row["filename"] == name)
    assert desk.picked() == []
    assert [bar.figure for bar in desk.panel.scores.bars.bars[2:]] == [
        f"{each:.1f}" for each in scores.values()
    ]


@pytest.mark.parametrize("picked_before", [None, 2, 4])
@pytest.mark.parametrize("tiles_moved_between_the_clicks", [False, True])
def test_a_double_click_opens_the_loupe_and_leaves_the_pick(
    desk, picked_before, tiles_moved_between_the_clicks
):
    name = desk.names()[2]
    picks = [desk.click(picked_before)] if picked_before else []
    order, weights, ballots = desk.names(), desk.weights(), desk.project.book.ballots
    point = desk.point(order.index(name))
    desk.click(order.index(name), settle=tiles_moved_between_the_clicks)
    desk.second_click(point)
    assert [image.filename for image in desk.settle().image_pane.viewer.panes.images] == [name]
    assert (desk.picked(), desk.names(), desk.weights()) == (picks, order, weights)
    assert desk.project.book.ballots == ballots
    assert desk.project.redo() == "There is nothing to redo."
    assert desk.project.undo() == ("Undid: pick." if picks else "There is nothing to undo.")


def test_a_slow_unsteady_double_click_picks_nothing_and_keeps_redo(desk, monkeypatch):
    desk.click(1)
    desk.press("Ctrl+Z")
    monkeypatch.setattr("curator.ui.grid.grid.DOUBLE_CLICK_SECONDS", 600)
    point, name = desk.point(4), desk.click(4)
    QTest.mouseClick(desk.grid.viewport(), Qt.MouseButton.LeftButton, pos=point + QPoint(7, 3))
    assert [image.filename for image in desk.settle().image_pane.viewer.panes.images] == [name]
    assert (desk.picked(), desk.project.redo()) == ([], "Redid: pick.")


def test_a_double_click_on_a_caption_takes_no_earlier_pick_back(desk):
    name = desk.click(3)
    desk.click(2, caption=True)
    desk.second_click(desk.point(2, caption=True))
    assert (desk.settle().picked(), desk.image_pane.viewer) == ([name], desk.image_pane.loupe)


def test_a_click_never_lands_on_an_image_that_just_moved_there(desk, monkeypatch):
    monkeypatch.setattr("curator.ui.grid.grid.JUST_MOVED_SECONDS", 600)
    monkeypatch.setattr("curator.ui.grid.grid.DOUBLE_CLICK_SECONDS", 0)
    point, name = desk.point(4), desk.click(4, settle=False)
    desk.wait_until(lambda: desk.names()[0] == name)
    QTest.mouseClick(desk.grid.viewport(), Qt.MouseButton.LeftButton, pos=point)
    desk.wait_until(lambda: desk.session.idle)
    assert desk.picked() == [name]


def test_nothing_moves_while_shift_is_held(desk):
    before = desk.names()
    QTest.keyPress(desk.window.windowHandle(), Qt.Key.Key_Shift, SHIFT)
    desk.project.pick(1, before[4])
    desk.wait_until(lambda: desk.picked() == [before[4]])
    assert desk.settle().names() == before
    QTest.keyRelease(desk.window.windowHandle(), Qt.Key.Key_Shift)
    desk.wait_until(lambda: desk.names()[0] == before[4])


def test_arriving_scores_wait_until_the_pointer_leaves(desk, material, monkeypatch):
    monkeypatch.setattr("curator.ui.grid.grid.POINTER_AT_WORK_SECONDS", 600)
    before = desk.names()
    desk.click(1, caption=True)
    header = (material / "scores.csv").read_text().splitlines()[0]
    (material / "more.csv").write_text(f"{header}\n1,{before[-1]},10,10,10\n")
    with Project.open(desk.project.path) as other:
        other.import_scores(material / "more.csv")
    desk.wait_until(lambda: desk.grid.tiles[-1].label == "#1")
    assert desk.settle().names() == before
    QApplication.sendEvent(desk.grid.viewport(), QEvent(QEvent.Type.Leave))
    desk.wait_until(lambda: desk.names()[0] == before[-1])


def test_enter_picks_and_goes_to_the_next_paragraph_without_a_pick(desk, book):
    desk.project.pick(2, "a.webp")
    desk.settle().press("Right", "Right")
    name = desk.grid.current.candidate.filename
    desk.press("Return")
    assert desk.session.number == 4
    assert picks_on_disk(book) == {(1, name), (2, "2/a.webp")}


def test_undo_and_redo_return_to_the_paragraph_and_restore_the_weights(desk):
    order, weights = desk.names(), desk.weights()
    name = desk.click(5)
    desk.press("PgDown", "Ctrl+Z")
    assert (desk.session.number, desk.names(), desk.picked(), desk.weights()) == (1, order, [], weights)
    desk.press("Ctrl+Shift+Z")
    assert desk.picked() == [name]


def test_a_ballot_holds_only_the_images_that_were_on_screen(desk):
    desk.window.resize(1400, 600)
    desk.grid.set_tile_size(390)
    desk.press("PgDown")
    desk.click(0)
    (ballot,) = desk.project.book.ballots
    assert 2 <= len(ballot.images) < 6


def test_rejects_go_last_and_filters_narrow_the_grid(desk):
    best, second, *_ = desk.names()
    desk.press("X", "Right", "S", "F5")
    assert desk.names()[-1] == best
    desk.press("F")
    assert best not in desk.names()
    desk.press("F")
    assert desk.names() == [second]
    desk.press("F", "F")
    assert desk.image_pane.empty.title.text() == "Nothing fits this filter"


def test_marked_paragraphs_are_not_open(desk):
    desk.press("PgDown", "0", "PgUp", "N")
    assert desk.session.number == 4
    desk.press("G")
    assert [each.status for each in desk.project.book.paragraphs] == [
        "",
        Status.NO_PICTURE,
        "",
        Status.NEEDS_CANDIDATES,
    ]


def test_typing_in_the_search_field_casts_no_vote(desk):
    desk.press("Ctrl+F", *"SERP", "Return")
    assert desk.session.number == 4
    assert desk.project.book.ballots == []
    desk.press("Esc", "P")
    assert len(desk.picked()) == 1


def test_search_takes_straight_quotes_for_curly_ones(desk, material):
    story = material / "story.md"
    story.write_text(story.read_text().replace("'", "’"), encoding="utf-8")
    desk.project.reload_story()
    desk.settle().press("Ctrl+F")
    QTest.keyClicks(desk.workspace.story.search, "CITY'S")
    assert desk.settle().session.number == 2


def test_near_duplicates_fold_into_a_stack(desk, material):
    from PIL import Image

    Image.open(material / "images/1/a.webp").save(material / "images/1/again.jpg", quality=70)
    desk.wait_until(lambda: desk.image_pane.bar.summary.text().startswith("7 candidates"))
    (stack,) = [index for index, tile in enumerate(desk.settle().grid.tiles) if tile.beneath]
    assert len(desk.names()) == 6
    desk.click(stack, caption=True)
    desk.press("K")
    assert {"1/a.webp", "1/again.jpg"} <= set(desk.names())


def test_a_neighbours_image_can_be_picked(desk, book):
    desk.press("E")
    name = desk.click(7)
    assert name.startswith("2/")
    assert picks_on_disk(book) == {(1, name)}
    assert desk.names()[0] == name
    desk.press("Return")
    assert picks_on_disk(book) == {(1, name)}


def test_enter_on_a_marked_paragraph_only_goes_on(desk, book):
    desk.press("0", "Return")
    assert (desk.session.number, picks_on_disk(book)) == (2, set())
    assert desk.project.book.paragraphs[0].status is Status.NO_PICTURE


def test_no_vote_lands_on_a_grid_that_nobody_has_had_time_to_see(desk, book, monkeypatch):
    monkeypatch.setattr("curator.ui.grid.grid.JUST_OPENED_SECONDS", 600)
    desk.press("PgDown", settle=False)
    desk.wait_until(
        lambda: desk.image_pane.bar.title.text() == "Paragraph 2" and desk.grid.has_all_pictures()
    )
    desk.press("Return", "X", settle=False)
    desk.click(1, settle=False)
    desk.wait_until(lambda: desk.session.idle)
    assert desk.project.book.ballots == []


def test_enter_does_not_pull_the_user_away_from_where_they_went_next(desk):
    refit_may_end = threading.Event()
    desk.session.scheduler.run(refit_may_end.wait, lane="fit")
    desk.press("Return", "PgDown", settle=False)
    refit_may_end.set()
    assert desk.settle().session.number == 2


@pytest.mark.parametrize("show", ["all", "kept"])
def test_rejecting_moves_nothing_and_the_arrows_visit_each_image_once(desk, show):
    desk.session.set_options(show=show)
    order, weights, visited = desk.settle().names(), desk.weights(), []
    for rejects in (True, True, False, True, False, False):
        visited.append(desk.grid.current.candidate.filename)
        desk.press(*["X"] * rejects, "Right")
        assert desk.names() == order
    assert visited == order
    assert desk.weights() != weights
    desk.image_pane.bar.sort_again.click()
    assert set(desk.settle().names()[:3]) == {order[2], order[4], order[5]}
    assert not desk.image_pane.bar.sort_again.isVisible()


def test_a_pick_lets_go_of_the_order_that_a_reject_held(desk):
    desk.press("X")
    name = desk.click(4)
    assert desk.names() == [row["filename"] for row in desk.project.rank(1)]
    assert desk.names()[0] == name


def test_a_pick_moves_to_another_paragraph_and_stays_picked(desk, book):
    name = desk.click(2)
    desk.session.act(commands.set_alt_text(desk.grid.current.candidate, "A rider"))
    desk.settle().workspace.placing.dropped_on(desk.project.book.numbered(3).id, copy=False)
    assert name not in desk.settle().names()
    assert picks_on_disk(book) == {(3, name)}
    assert [each.alt for winners in desk.session.overview.winners.values() for each in winners] == ["A rider"]
    desk.press("Ctrl+Z")
    assert picks_on_disk(book) == {(1, name)}


def test_a_newcomer_is_told_that_a_click_picks_until_they_have(desk, book):
    hint = desk.workspace.first_steps
    assert hint.isVisible() and "Click a picture to pick it" in hint.text.text()
    desk.click(1)
    desk.press("Return")
    assert not hint.isVisible()
    desk.window.close_book()
    assert not desk.open(book).workspace.first_steps.isVisible()


def test_full_screen_shows_the_pictures_alone_and_keeps_the_keys(desk):
    desk.press("Space", "F11")
    others = desk.workspace.story, desk.panel, desk.window.menuBar()
    assert desk.window.isFullScreen() and not any(each.isVisible() for each in others)
    desk.press("P", "Ctrl+Z", "Right", "P")
    assert len(desk.project.book.ballots) == len(desk.picked()) == 1
    desk.press("Esc")
    assert not desk.window.isFullScreen() and all(each.isVisible() for each in others)


def test_a_mark_in_the_storyboard_is_for_the_selected_picture(desk, book):
    desk.press("Return", "Return", "Return", "B", "0")
    assert {paragraph for paragraph, _ in picks_on_disk(book)} == {2, 4}


def test_reloading_the_story_keeps_the_place(desk, material):
    story = material / "story.md"
    desk.press("PgDown")
    story.write_text(story.read_text().replace("A rider", "Something new comes first.\n\nA rider"))
    desk.session.act(commands.reload_story())
    assert desk.settle().image_pane.bar.title.text() == "Paragraph 3"


def test_a_closed_book_leaves_memory(desk):
    desk.click(1)
    project = weakref.ref(desk.project)
    desk.window.close_book()
    del desk.project, desk.session, desk.workspace, desk.grid, desk.image_pane, desk.panel
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    desk.wait_until(lambda: gc.collect() >= 0 and project() is None, 5)


def test_the_window_reopens_where_it_was_left(desk, book):
    desk.press("PgDown", "PgDown")
    desk.window.close_book()
    start = desk.window.start_screen
    assert start.recent.count() == 1
    desk.window.activateWindow()
    QTest.keyClick(start.recent, Qt.Key.Key_Return)
    assert desk.attend().session.number == 4


@pytest.mark.skipif(sys.platform == "win32", reason="an open book cannot be renamed there")
def test_a_pick_that_cannot_be_stored_is_not_shown(desk, book):
    book.rename(book.with_suffix(".away"))
    desk.click(2)
    assert desk.picked() == []
    assert "There is no book at" in desk.dialog(QMessageBox).text()
    desk.failures.clear()


def test_a_missing_folder_keeps_the_picks_and_can_be_located(desk, material, monkeypatch):
    name = desk.click(2)
    shutil.move(material / "images", material / "elsewhere")
    desk.session.watcher.rescan()
    desk.wait_until(
        lambda: desk.workspace.offline.isVisible() and desk.grid.tiles[0].warning == "File missing"
    )
    assert desk.picked() == [name]
    monkeypatch.setattr("curator.ui.book_actions.ask_for_folder", lambda *_: material / "elsewhere")
    desk.workspace.offline.action.click()
    desk.wait_until(lambda: not desk.workspace.offline.isVisible() and not desk.grid.tiles[0].warning)
    assert desk.picked() == [name]
