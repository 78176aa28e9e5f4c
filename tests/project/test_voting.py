import pytest

from curator.book.errors import CuratorError
from curator.book.story import Status
from curator.project import Actor, Project, commands, read_profile, reviewers, save_profile
from tests.support.books import candidate, figures, ids, picks, scores_table, table, vote_in_every_way

HEADER = "reviewer,ballot,kind,paragraph,filename,value"


def weights(project):
    return {row["category"]: row["weight"] for row in project.weights()}


def by_name(project, number, column, prior=None):
    return {row["filename"][2]: row[column] for row in project.rank(number, prior)}


def test_undo_and_redo_restore_every_figure(scored):
    states = [figures(scored)]
    for vote in vote_in_every_way(scored):
        vote()
        assert figures(scored) != states[-1]
        states.append(figures(scored))
    for state in states[-2::-1]:
        scored.undo()
        assert figures(scored) == state
    assert scored.book.owner is None
    for state in states[1:]:
        scored.redo()
        assert figures(scored) == state
    with Project.open(scored.path) as reopened:
        assert figures(reopened) == states[-1]


def test_changing_a_pick_replaces_the_ballot(project):
    project.pick(1, "a.png")
    project.pick(1, "b.png")
    assert picks(project) == [(1, "1/b.png")]
    assert by_name(project, 1, "posterior_mean", "flat") == pytest.approx(
        {"a": 2 / 11, "b": 3 / 11, "c": 2 / 11}
    )


def test_a_pick_beats_only_what_was_seen_and_a_second_click_clears_it(project):
    paragraph, a, b, _ = ids(project, 1)
    project.submit(commands.toggle_pick(paragraph, a, [a, b]))
    assert by_name(project, 1, "posterior_mean", "flat") == pytest.approx(
        {"a": 3 / 11, "b": 2 / 11, "c": 0.2}
    )
    project.submit(commands.toggle_pick(paragraph, a, [a, b]))
    assert project.book.ballots == []


def test_an_image_is_never_both_winner_and_reject(project):
    paragraph, *seen = ids(project, 1)
    project.pick(1, "a.png")
    project.submit(commands.toggle_rejects({paragraph: seen[:1]}, seen))
    assert picks(project) == []
    project.pick(1, "a.png")
    assert [ballot.kind for ballot in project.book.ballots] == ["pick"]


def test_picks_move_the_weights_unless_left_out_of_training(scored):
    before = weights(scored)
    scored.pick(1, "a.png")
    assert weights(scored)["Mood"] > weights(scored)["Action"]
    scored.submit(commands.set_trains(scored.book.numbered(1).id, False))
    assert weights(scored) == before
    assert picks(scored) == [(1, "1/a.png")]


def test_clearing_nothing_makes_no_owner(project):
    project.pick(1)
    assert project.book.owner is None


def test_a_guest_informs_the_composite_but_neither_picks_nor_trains(scored):
    scored.pick(1, "c.png")
    taste = scored.weights()
    scored.pick(1, "a.png", reviewer="Guest")
    assert (picks(scored), scored.weights()) == ([(1, "1/c.png")], taste)
    assert by_name(scored, 1, "polarization") == {"a": 0.5, "b": 0, "c": 0.5}
    assert by_name(scored, 1, "posterior_mean", "flat")["a"] == pytest.approx(3 / 12)
    with pytest.raises(CuratorError, match="Only Me"):
        scored.submit(commands.set_status(scored.book.numbered(1).id, Status.NO_PICTURE), Actor("Guest"))

    scored.submit(commands.set_roles("Me", ["guest"]))
    assert scored.weights() != taste
    assert picks(scored) == [(1, "1/c.png")]
    scored.submit(commands.set_roles("Guest", []))
    assert picks(scored) == [(1, "1/a.png")]


def test_the_first_imported_voter_becomes_the_owner_and_their_latest_pick_counts(project, tmp_path):
    rows = ["ann,9,pick,1,a.png,1", "ann,9,pick,1,b.png,0", "bo,1,pick,1,c.png,1", "ann,2,pick,1,b.png,1"]
    notices = project.import_votes(table(tmp_path / "votes.csv", HEADER, *rows))
    assert "The first vote makes “ann” the book's owner." in notices
    assert picks(project) == [(1, "1/b.png")]
    project.undo()
    assert (project.book.owner, project.book.ballots) == (None, [])


def test_exported_votes_give_another_book_the_same_figures_and_count_once(scored, make, tmp_path):
    for vote in vote_in_every_way(scored):
        vote()
    scored.pick(3, "a.png", reviewer="=Zoë, guest")
    scored.export_votes(votes := tmp_path / "votes.csv")
    other = make(name="other.curator")
    other.import_scores(tmp_path / "scores.csv")
    expected = figures(scored)
    for book in (other, other, scored):
        book.import_votes(votes)
        assert figures(book) == expected
    assert reviewers(other.book) == ["Me", "=Zoë, guest"]


def test_an_old_file_does_not_bring_back_a_changed_pick(project, tmp_path):
    project.pick(1, "a.png")
    project.export_votes(votes := tmp_path / "votes.csv")
    project.pick(1, "b.png")
    assert project.import_votes(votes) == ["Imported 0 ballots.", "1 ballot had been counted before."]
    assert picks(project) == [(1, "1/b.png")]


def test_a_guests_changed_pick_replaces_their_earlier_one(project, make, tmp_path):
    project.pick(2, "a.png")
    theirs = make(name="theirs.curator")
    for name in ("a.png", "b.png"):
        theirs.pick(1, name, reviewer="Guest")
        theirs.export_votes(tmp_path / "votes.csv")
        project.import_votes(tmp_path / "votes.csv")
    assert by_name(project, 1, "posterior_mean", "flat") == pytest.approx(
        {"a": 2 / 11, "b": 3 / 11, "c": 2 / 11}
    )


def test_a_guest_who_never_gave_a_name_cannot_replace_the_owners_pick(project, make, tmp_path):
    project.pick(1, "a.png")
    theirs = make(name="theirs.curator")
    theirs.pick(1, "b.png")
    theirs.export_votes(tmp_path / "votes.csv")
    with pytest.raises(CuratorError, match=r"row 2: it would replace the owner's own pick for paragraph 1"):
        project.import_votes(tmp_path / "votes.csv")
    assert picks(project) == [(1, "1/a.png")]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["ann,2,pick,2,a.png,1", "ann,2,pick,2,z.png,0"], r"row 5: unknown image: “z.png”"),
        (["ann,2,pick,2,1/a.png,1"], r"row 4: unknown image"),
        (["ann,2,duel,2,a.png,1", "ann,2,duel,2,b.png,1"], r"row 5: .* two winners"),
        (["ann,2,duel,2,a.png,1", "ann,2,duel,2,2/a.png,0"], r"row 5: .* same picture"),
        (["ann,2,pick,7,a.png,1"], r"row 4: there is no paragraph 7"),
        (["ann,2,like,2,a.png,1"], r"row 4: the kind must be"),
    ],
)
def test_a_bad_votes_file_names_row_and_cause_and_imports_nothing(project, tmp_path, lines, message):
    votes = table(tmp_path / "votes.csv", HEADER, "ann,1,pick,1,a.png,1", "ann,1,pick,1,b.png,0", *lines)
    with pytest.raises(CuratorError, match=message):
        project.import_votes(votes)
    with Project.open(project.path) as reopened:
        assert (reopened.book.ballots, reopened.book.owner) == ([], None)


def test_a_neighbours_image_that_wins_becomes_a_candidate(project, tmp_path):
    paragraph, *seen = ids(project, 1)
    project.submit(commands.pick(paragraph, [candidate(project, 2, "2/a.png").image], seen))
    project.submit(commands.rank(paragraph, [candidate(project, 2, "2/b.png").image], seen))
    assert picks(project) == [(1, "2/a.png")]
    project.export_votes(tmp_path / "votes.csv")
    assert project.import_votes(tmp_path / "votes.csv")[0] == "Imported 0 ballots."
    project.undo()
    project.undo()
    assert len(project.rank(1)) == 3


def test_a_taste_profile_orders_the_next_book_before_any_pick(scored, make, tmp_path):
    for number in range(1, 5):
        scored.pick(number, "a.png")
    save_profile(scored.book, saved := tmp_path / "mine.curator-taste")
    following = make(name="next.curator", profile=read_profile(saved))
    following.import_scores(scores_table(following, tmp_path / "next.csv"))
    assert weights(following) == pytest.approx(weights(scored))
    assert by_name(following, 1, "learned") == pytest.approx(by_name(scored, 1, "learned"))


def test_a_profile_overwrites_only_a_profile(scored, tmp_path):
    with pytest.raises(CuratorError, match="is in the way"):
        save_profile(scored.book, scored.path)
    with pytest.raises(CuratorError, match="is not a Curator taste profile"):
        read_profile(tmp_path / "scores.csv")


def test_a_ballot_is_one_ballot_however_a_spreadsheet_spells_it(project, tmp_path):
    project.import_votes(table(tmp_path / "1.csv", HEADER, "bo,2,pick,1,a.png,1", "bo,2,pick,1,b.png,0"))
    again = table(tmp_path / "2.csv", HEADER, "BO,2.0,pick,1,A.PNG,1.0", "Bo,2.0,pick,1,b.png,0.0", "```")
    assert project.import_votes(again) == ["Imported 0 ballots.", "1 ballot had been counted before."]
