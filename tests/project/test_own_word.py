"""What the owner has said outranks what is learned."""

import pytest

from curator.book.errors import CuratorError
from curator.project import commands, next_bout
from curator.project.views.illustrations import illustrations_of
from tests.support.books import candidate, curator, ids, new_book, picks, table


@pytest.fixture
def project(tmp_path):
    """In paragraph 1 the scores fall from a.png to f.png, and no vote there changes the weights."""
    with new_book(
        tmp_path, [f"{number}/{letter}.png" for number in (1, 2) for letter in "abcdef"]
    ) as project:
        lines = (f"{n},{n}/{letter}.png,{9 - place}" for n in (1, 2) for place, letter in enumerate("abcdef"))
        project.import_scores(table(tmp_path / "scores.csv", "paragraph,filename,Mood", *lines))
        project.submit(commands.set_trains(project.book.numbered(1).id, False))
        yield project


def order(project):
    return "".join(row["filename"][2] for row in project.rank(1))


def test_a_ranking_leads_in_rank_and_stands_in_for_a_draft(project):
    paragraph, *images = ids(project, 1, "abcdef")
    assert order(project) == "abcdef"
    project.submit(commands.rank(paragraph, images[:2:-1], images))
    assert order(project) == "fedabc"
    assert illustrations_of(project.book, draft=True)[0].candidate.filename == "1/f.png"
    assert max(project.rank(1), key=lambda row: row["composite"])["filename"] == "1/a.png"
    project.pick(1, "c.png")
    assert order(project) == "cfedab"


def test_neither_a_guests_ranking_nor_one_for_a_category_leads(project):
    paragraph, *images = ids(project, 1, "abcdef")
    project.submit(commands.rank(paragraph, [images[5]], images, "Mood"))
    project.submit(commands.rank(paragraph, [images[4]], images), project.actor("Bo"))
    assert order(project)[0] == "a"


def test_a_duels_winner_stands_above_its_loser_until_a_later_vote(project):
    paragraph, a, b, f = ids(project, 1, "abf")
    project.submit(commands.duel(paragraph, f, b))
    assert order(project) == "afbcde"
    project.submit(commands.rank(paragraph, [b], [a, b, f]))
    assert order(project) == "bacdef"
    project.submit(commands.duel(paragraph, f, b))
    assert order(project) == "fbacde"
    project.submit(commands.tie(paragraph, f, b))
    assert order(project) == "bacdef"


def test_a_tie_travels_in_a_votes_table(project, tmp_path):
    paragraph, a, f = ids(project, 1, "af")
    project.submit(commands.tie(paragraph, a, f), project.actor("Bo"))
    project.export_votes(tmp_path / "votes.csv")
    with new_book(tmp_path, [], name="other.curator") as other:
        other.import_votes(tmp_path / "votes.csv")
        rows = curator("votes", other.path, "--format", "json").json
    assert [(row["kind"], row["filename"], row["value"]) for row in rows] == [
        ("tie", "1/a.png", 1),
        ("tie", "1/f.png", 1),
    ]


def test_a_moved_pick_joins_the_other_paragraphs_with_its_crop(project):
    project.pick(1, "1/b.png")
    project.pick(2, "2/c.png")
    moving = candidate(project, 1, "1/b.png")
    project.submit(commands.set_crop(moving, (0.1, 0.1, 0.9, 0.9)))
    with pytest.raises(CuratorError, match="Clear the pick"):
        project.submit(commands.move([moving], None))
    project.submit(commands.move([moving], project.book.numbered(2).id))
    assert picks(project) == [(2, "1/b.png"), (2, "2/c.png")]
    assert candidate(project, 2, "1/b.png").crop == (0.1, 0.1, 0.9, 0.9)
    project.undo()
    assert picks(project) == [(1, "1/b.png"), (2, "2/c.png")]


def test_a_pick_among_other_paragraphs_images_travels_in_a_votes_table(project, tmp_path):
    paragraph, strangers = project.book.numbered(3).id, ids(project, 2, "abc")[1:]
    project.submit(commands.pick(paragraph, strangers[:1], strangers))
    ballots = project.book.ballots
    project.export_votes(tmp_path / "votes.csv")
    project.import_votes(tmp_path / "votes.csv")
    assert (picks(project), project.book.ballots) == ([(3, "2/a.png")], ballots)
    with new_book(tmp_path, [], name="other.curator") as other:
        other.import_votes(tmp_path / "votes.csv")
        assert (picks(other), other.book.ballots) == (picks(project), ballots)


def test_ranking_a_rejected_image_takes_the_reject_back(project):
    paragraph, *images = ids(project, 1, "abcdef")
    project.submit(commands.reject(paragraph, [images[2]], images))
    project.submit(commands.rank(paragraph, [images[2]], images))
    assert order(project) == "cabdef"


def test_after_nothing_but_ties_the_first_of_the_ranking_still_leads(project):
    paragraph, *images = ids(project, 1, "abcdef")
    project.submit(commands.rank(paragraph, images[:2:-1], images))
    while len(pair := next_bout(project.book, "Me", paragraph, None).images) == 2:
        project.submit(commands.tie(paragraph, pair[0].image, pair[1].image))
    assert (pair[0].filename, len(project.book.ballots)) == ("1/f.png", 6)
