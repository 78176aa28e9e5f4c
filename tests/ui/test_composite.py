import re

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLabel, QWidget

from curator.book.ballot import Kind
from curator.project import Actor, commands
from curator.ui.dialogs.reviewers import ReviewersDialog
from curator.ui.dialogs.why import WhyDialog

CONTROL = Qt.KeyboardModifier.ControlModifier


def steps(desk):
    if not desk.panel.numbers.is_open:
        desk.panel.numbers.toggle()
    return {step.name: step for step in desk.panel.composite.waterfall.steps}


def ready(duel):
    return duel.bout is not None and duel.panes.all_shown


def test_missing_signals_say_so(desk):
    assert (steps(desk)["Elo boost"].detail, steps(desk)["Borda boost"].detail) == ("no duels", "no rankings")
    assert steps(desk)["Composite"].end == desk.project.rank(1)[0]["composite"]


def test_duels_settle_on_the_favourite_and_enter_picks_it(desk):
    favourite, duel = desk.names()[2], desk.image_pane.duel
    desk.press("D")
    while not duel.is_settled:
        desk.wait_until(lambda: ready(duel))
        desk.press("Right" if duel.bout.images[1].filename == favourite else "Left")
    assert 1 <= len(desk.project.book.ballots) <= 5
    assert duel.bout.images[0].filename == favourite
    desk.press("Return")
    assert [row["filename"] for row in desk.project.rank(1) if row["picked"]] == [favourite]


def test_a_duel_boosts_teaches_and_can_be_undone(desk):
    before, weights = desk.project.rank(1), desk.weights()
    desk.click(4, caption=True)
    desk.click(5, CONTROL)
    desk.press("D")
    desk.wait_until(lambda: ready(desk.image_pane.duel))
    winner = desk.image_pane.duel.bout.images[1].filename
    assert not desk.panel.isVisible()
    desk.press("Right", "Esc")
    assert desk.grid.isVisible() and desk.panel.isVisible()
    desk.click(desk.names().index(winner), caption=True)
    assert steps(desk)["Composite"].end == pytest.approx(steps(desk)["Posterior mean"].end * 1.15)
    assert desk.weights() != weights
    assert "coarse" in desk.panel.boosts.coverage.text()
    desk.press("Ctrl+Z")
    assert desk.project.rank(1) == before


def test_a_ranking_lifts_tiles_and_the_slider_takes_the_lift_away(desk):
    boosts = desk.panel.boosts
    boosts.prior.setCurrentIndex(1)
    boosts.prior.activated.emit(1)
    desk.settle().press("R")
    best = [desk.click(index) for index in (5, 4, 3)]
    assert desk.picked() == []
    desk.press("Return")
    assert [row["borda"] for row in desk.project.rank(1)] == [3, 2, 1, 0, 0, 0]
    assert desk.names()[:3] == best
    boosts.sliders[1].setValue(0)
    assert {tile.strength for tile in desk.settle().grid.tiles} == {1}
    boosts.reset.click()
    assert desk.settle().grid.tiles[-1].strength == pytest.approx(1 / 1.1)
    assert [slider.value() for slider in boosts.sliders] == [15, 10]


def test_tiles_show_that_a_boost_moved_them(desk):
    desk.session.act(commands.set_trains(desk.session.paragraph.id, False))
    desk.panel.boosts.sliders[1].setValue(100)
    before = desk.settle().names()
    desk.press("Right", "1", "Return")
    assert desk.names()[:2] == [before[1], before[0]]
    assert [tile.lift for tile in desk.grid.tiles[:3]] == [1, -1, 0]
    assert "moved it up 1" in desk.grid.describe(desk.grid.tiles[0])


def test_a_ranking_can_be_for_one_category(desk):
    desk.press("1")
    desk.workspace.image_actions.ranking.category.setCurrentText("Drama")
    desk.press("Right", "2", "Return")
    (ballot,) = desk.project.book.ballots
    assert (ballot.kind, ballot.category, sorted(ballot.values)[-2:]) == (Kind.RANKING, "Drama", [1, 2])


def test_a_guest_neither_replaces_the_pick_nor_trains_until_included(desk):
    mine = desk.click(1)
    weights = desk.weights()
    desk.choose("Reviewers…")
    dialog = desk.dialog(ReviewersDialog)
    dialog.reviewer.setCurrentText("A guest")
    dialog.buttons.buttons()[0].click()
    assert desk.settle().picked() == []
    assert desk.workspace.guest.isVisible()
    desk.click(5)
    rows = desk.project.rank(1)
    assert [row["filename"] for row in rows if row["picked"]] == [mine]
    assert sorted(row["polarization"] for row in rows)[-2:] == [0.5, 0.5]
    desk.session.vote_as(Actor("Me"))
    desk.session.set_options(sort="polarization")
    assert [tile.figure for tile in desk.settle().grid.tiles[:3]] == ["0.50", "0.50", "0.00"]
    assert desk.weights() == weights
    desk.session.vote_as(Actor("A guest"))
    desk.choose("Reviewers…")
    dialog = desk.dialog(ReviewersDialog)
    assert not dialog.owner.isEnabled()
    dialog.reviewer.setCurrentText("Me")
    dialog.guests.item(0).setCheckState(Qt.CheckState.Checked)
    dialog.buttons.buttons()[0].click()
    assert desk.settle().weights() != weights


def test_the_grid_sorts_by_a_category(desk):
    desk.session.set_options(sort="category:Drama")
    rows = sorted(desk.project.rank(1), key=lambda row: -row["scores"]["Drama"])
    assert desk.settle().names() == [row["filename"] for row in rows]


def test_weights_can_be_pinned_and_switched_off(desk):
    desk.click(4)
    desk.session.act(commands.pin("Drama", 0.5))
    desk.session.act(commands.switch("Colour", False))
    bars = {bar.name: bar for bar in desk.settle().panel.weights.bars.bars}
    assert (bars["Drama"].figure, bars["Drama"].icon, bars["Colour"].figure) == ("0.50", "pin", "off")


def test_the_panel_reports_held_out_quality_and_history(desk):
    desk.press("Return", "Return", "Return")
    desk.wait_until(lambda: desk.panel.weights.headline.text().endswith("of the last 3."))
    desk.panel.numbers.toggle()
    desk.settle().panel.ensureWidgetVisible(desk.panel.history)
    plot = desk.panel.history.plot
    desk.wait_until(lambda: plot.history is not None and list(plot.history.picks) == [0, 1, 2, 3])


def test_why_adds_up_to_the_gap_in_learned_score(desk):
    rows = desk.project.rank(1)
    desk.click(4, CONTROL)
    desk.press("W")
    bars = desk.dialog(WhyDialog).bars.bars
    assert sum(bar.value for bar in bars) == pytest.approx(rows[0]["learned"] - rows[4]["learned"])


def test_the_loupe_steps_zooms_to_real_pixels_and_keeps_its_order(desk):
    names, panes = desk.names(), desk.image_pane.loupe.panes
    desk.press("Space", "Right", "Z")
    assert [image.filename for image in panes.images] == [names[1]]
    assert panes.scale == pytest.approx(1)
    desk.press("X", "Right")
    assert [image.filename for image in panes.images] == [names[2]]
    desk.press("Space")
    assert desk.names() == names


def test_compared_images_zoom_and_pan_in_step(desk):
    desk.press("Shift+Right", "Shift+Right", "C", "+", "+", "+")
    panes = desk.image_pane.loupe.panes
    before = [panes.target(index).topLeft() for index in range(3)]
    panes.pan(QPointF(-30, 0))
    shifts = [(panes.target(i).x() - before[i].x()) / panes.target(i).width() for i in range(3)]
    assert shifts[0] < 0
    assert shifts == pytest.approx([shifts[0]] * 3)


def test_places_can_be_given_in_any_order(desk):
    names = desk.names()
    desk.press("3", "Right", "2", "Right", "1", "Return")
    points = {row["filename"]: row["borda"] for row in desk.project.rank(1)}
    assert [points[name] for name in names[:3]] == [1, 2, 3]


def test_an_image_moved_away_leaves_the_loupe(desk):
    names = desk.names()
    desk.press("Space", "Del")
    assert [image.filename for image in desk.image_pane.loupe.panes.images] == [names[1]]


def test_a_guest_cannot_mark_the_owners_paragraph(desk):
    desk.press("Return")
    desk.session.vote_as(Actor("A guest"))
    desk.settle().press("0", "S")
    assert "Only Me" in desk.failures.pop()
    assert not any(tile.candidate.shortlisted for tile in desk.grid.tiles)
    assert not any(paragraph.status for paragraph in desk.project.book.paragraphs)


def test_a_ranking_of_the_three_lowest_leads_with_its_badges_under_the_pick(desk):
    picked = desk.click(1)
    desk.press("R")
    best = [desk.click(index) for index in (5, 4, 3)]
    desk.press("Return", "PgDown", "PgUp")
    assert desk.names()[:4] == [picked, *best] == [row["filename"] for row in desk.project.rank(1)][:4]
    assert [tile.place for tile in desk.grid.tiles] == [0, 1, 2, 3, 0, 0]
    desk.click(1, caption=True)
    assert "You ranked it 1st" in desk.panel.standing.remarks.text()


def test_a_tie_goes_on_without_a_winner_and_both_bad_rejects_both(desk):
    duel, before = desk.image_pane.duel, desk.project.rank(1)
    desk.press("D")
    desk.wait_until(lambda: ready(duel))
    tied = {each.image for each in duel.bout.images}
    desk.press("Up")
    assert desk.project.rank(1) == before
    duel.show_rest.click()
    desk.wait_until(lambda: ready(duel))
    bad = {each.image for each in duel.bout.images}
    assert len(bad) == 2 and bad != tied
    desk.press("Down")
    assert {image for _, image in desk.grid.marks.rejects} == bad
    assert not bad & {each.image for each in duel.bout.images}


def test_duels_say_how_many_they_left_out_and_show_them_when_asked(desk):
    duel = desk.image_pane.duel
    desk.session.act(commands.pin("Drama", 10))
    desk.click(0)

    def keep_the_leader():
        while not duel.is_settled:
            desk.wait_until(lambda: ready(duel))
            desk.press("Left" if duel.bout.images[0].filename in desk.picked() else "Right")

    desk.press("D")
    keep_the_leader()
    unshown = 6 - len(duel.bout.contenders)
    assert unshown > 0 and f"{unshown} other" in duel.hint.text() and "Settled" not in duel.hint.text()
    duel.show_rest.click()
    desk.settle()
    keep_the_leader()
    assert len(duel.bout.contenders) == 6 and duel.hint.text().startswith("Settled after 5 duels")


def test_the_panel_opens_in_plain_words_with_the_formulas_one_click_deeper(desk):
    def on_show():
        widgets = (each for each in desk.panel.findChildren(QWidget) if each.isVisible())
        return " ".join(
            each.text() if isinstance(each, QLabel) else each.accessibleDescription() for each in widgets
        )

    jargon = re.compile("prior|posterior|quantile|log-odds|composite|elo |borda", re.IGNORECASE)
    desk.click(4)
    assert not jargon.search(on_show())
    story, *others = (bar.figure for bar in desk.panel.weights.sources.bars)
    assert (story, sum(int(share.removesuffix("%")) for share in others)) == ("–", 100)
    assert not any("%" in tile.figure for tile in desk.grid.tiles)
    row, picks = desk.project.rank(1)[0], desk.panel.standing.adjustments.bars[0]
    assert picks.name == "Picked"
    assert picks.figure == f"{row['posterior_mean'] / ((11 * row['posterior_mean'] - 1) / 10) - 1:+.0%}"
    desk.panel.numbers.toggle()
    assert "Posterior mean" in on_show()
