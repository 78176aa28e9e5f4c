import json
import os
import zipfile

import pytest
from pypdf import PdfReader

from curator.book.errors import Cancelled, CuratorError
from curator.book.story import Status
from curator.formats.tables import UnnamedScores
from curator.project import commands
from curator.project.taste.fit import choices_of
from tests.support.books import candidate, figures, ids, picks, scores_table, table, vote_in_every_way


def scores_of(project, number):
    return {row["filename"]: row["scores"] for row in project.rank(number)}


def test_with_no_votes_the_order_is_that_of_the_scores(scored):
    assert [row["filename"] for row in scored.rank(1)] == ["1/c.png", "1/b.png", "1/a.png"]
    assert scores_of(scored, 1)["1/a.png"] == {"Action": 2, "Mood": 7.5}


def test_score_tables_with_the_same_columns_add_up_and_unknown_rows_are_named(project, tmp_path):
    project.import_scores(
        table(tmp_path / "1.csv", "paragraph,filename,Action,Mood", "1,a.png,1,2", "1,b.png,3,")
    )
    second = table(
        tmp_path / "2.csv",
        "chapter;paragraph_in_chapter;filename;mood;action",
        "1;1;c.png;6,5;5",
        "2;1;z.png;1;1",
    )
    assert "row 3: unknown image: “z.png”" in project.import_scores(second)[-1]
    assert scores_of(project, 1) == {
        "1/a.png": {"Action": 1, "Mood": 2},
        "1/b.png": {"Action": 3, "Mood": None},
        "1/c.png": {"Action": 5, "Mood": 6.5},
    }


def test_an_unnamed_score_array_needs_its_categories(project, tmp_path):
    line = json.dumps({"filename": "a.png", "paragraph_number": 1, "score_array": [7, 8.5]})
    with pytest.raises(UnnamedScores):
        project.import_scores(table(tmp_path / "s.jsonl", line))
    project.import_scores(tmp_path / "s.jsonl", ["Action", "Mood"])
    assert scores_of(project, 1)["1/a.png"] == {"Action": 7, "Mood": 8.5}


@pytest.mark.parametrize("row", ["1,z.png,5", "1,a.png,5\n1,b.png,high", "1,a.png,"])
def test_a_bad_scores_file_displaces_nothing(scored, tmp_path, row):
    before = figures(scored)
    with pytest.raises(CuratorError, match=r"bad\.csv"):
        scored.import_scores(table(tmp_path / "bad.csv", "paragraph,filename,Other", row))
    assert figures(scored) == before


def test_exported_tables_read_back_the_same(make, tmp_path):
    names = [f"{number}/{letter}.png" for number in (1, 2) for letter in "abc"]
    odd = ["3/é, 'x'; .png"] if os.name == "nt" else ['3/é, "x"; .png', "3/ b\\c.png"]
    project = make([*names, "3/=1+1.png", *odd, "=p4.png"])
    lines = ["paragraph,filename,Action,=Mood", *(f"{n[0]},{n},{i / 3},{9 - i}" for i, n in enumerate(names))]
    project.import_scores(table(tmp_path / "scores.csv", *lines))
    for vote in vote_in_every_way(project):
        vote()
    project.pick(3, "=1+1.png")
    project.pick(4, "=p4.png")
    project.export(out := tmp_path / "out")
    assert "'=p4.png" in (out / "votes.csv").read_text("utf-8")
    other = make([], name="other.curator")
    assert other.import_scores(out / "scores.csv") == ["Imported scores for 6 images in 2 categories."]
    other.import_votes(out / "votes.csv")
    assert figures(other) == figures(project)


def test_exported_winners_are_untouched_and_start_the_next_book(project, make, tmp_path, images):
    project.pick(4, "b.png")
    project.submit(commands.set_crop(candidate(project, 4, "4/b.png"), (0, 0, 0.5, 1)))
    project.export(tmp_path / "next/images")
    assert (tmp_path / "next/images/ch02-001-winner-0004.png").read_bytes() == (
        images / "4/b.png"
    ).read_bytes()
    following = make([], tmp_path / "next")
    assert picks(following) == [(4, "ch02-001-winner-0004.png")]
    assert (len(following.rank(4)), choices_of(following.book)) == (2, [])  # its own crop is no loser


def test_each_kind_of_book_has_the_owners_picks(project, tmp_path):
    project.pick(1, "a.png", "b.png")
    project.submit(commands.set_alt_text(candidate(project, 1, "1/a.png"), "A <gate>"))
    project.submit(commands.set_crop(candidate(project, 1, "1/a.png"), (0, 0, 0.5, 1)))
    project.submit(commands.set_status(project.book.numbered(3).id, Status.NO_PICTURE))
    project.pick(2, "a.png", reviewer="Guest")
    for suffix in ("html", "epub", "pdf", "docx"):
        assert project.export(out := tmp_path / f"book.{suffix}")[:2] == [
            f"Exported 2 picks to {out}.",
            "2 paragraphs have candidates but no pick: 2, 4.",
        ]
    page = (tmp_path / "book.html").read_text("utf-8")
    assert page.count("<img") == 2
    assert 'alt="A &lt;gate&gt;"' in page
    with zipfile.ZipFile(tmp_path / "book.epub") as epub:
        assert sum("picture-" in name for name in epub.namelist()) == 2
    sizes = {each.image.size for page in PdfReader(tmp_path / "book.pdf").pages for each in page.images}
    assert sizes == {(48, 72), (96, 72)}


def test_a_draft_has_the_best_unrejected_stand_ins_and_learns_nothing(scored, tmp_path, images):
    paragraph, *seen = ids(scored, 2)
    scored.submit(commands.toggle_rejects({paragraph: seen[2:]}, seen[2:]))
    before = figures(scored)
    assert "0 picks and 4 stand-ins" in scored.export(out := tmp_path / "draft", draft=True)[0]
    assert (out / "ch01-001-stand-in-0001.png").read_bytes() == (images / "1/c.png").read_bytes()
    assert (out / "ch01-002-stand-in-0002.png").read_bytes() == (images / "2/b.png").read_bytes()
    assert figures(scored) == before


@pytest.mark.parametrize("name", ["book.epub", "winners"])
def test_an_export_is_replaced_only_on_request_and_only_whole(project, tmp_path, name):
    def contents():
        return {path: path.read_bytes() for path in (tmp_path / "exports").rglob("*") if path.is_file()}

    def cancel(*progress):
        raise Cancelled

    project.pick(1, "a.png")
    project.export(out := tmp_path / "exports" / name)
    first = contents()
    project.pick(2, "a.png")
    with pytest.raises(CuratorError, match="already exists"):
        project.export(out)
    with pytest.raises(Cancelled):
        project.export(out, replace=True, progress=cancel)
    assert contents() == first
    project.export(out, replace=True)
    assert contents() != first


def test_an_export_follows_a_renamed_winner(project, tmp_path, images):
    project.pick(1, "a.png")
    (images / "1/a.png").rename(images / "1/z.png")
    assert project.export(tmp_path / "book.html")[0].startswith("Exported 1 pick")


@pytest.mark.parametrize("name", [".", "book.curator", "story.md", "images", "images/winners"])
def test_an_export_never_lands_on_the_books_own_files(project, tmp_path, name):
    project.import_scores(scores_table(project, tmp_path / "scores.csv"))
    with pytest.raises(CuratorError, match=r"own files|image folder"):
        project.export(tmp_path / name, replace=True)


def test_a_name_is_found_with_other_accents_and_spaces(make):
    project = make(["1/caf\u00e9 a.png", "1/b.png"])
    project.pick(1, "cafe\u0301\u00a0a.png")
    assert [row["picked"] for row in project.rank(1)] == [True, False]


@pytest.mark.parametrize("name", ["book.curator", "story.md", "images/1/a.png", "theirs.csv"])
def test_exported_votes_replace_only_exported_votes(project, tmp_path, name):
    table(
        tmp_path / "theirs.csv",
        "reviewer,ballot,kind,paragraph,filename,value,category",
        "bo,1,pick,1,a.png,1,",
    )
    before = (tmp_path / name).read_bytes()
    with pytest.raises(CuratorError, match="in the way"):
        project.export_votes(tmp_path / name)
    assert (tmp_path / name).read_bytes() == before
    project.export_votes(tmp_path / "ours.csv")
    project.pick(1, "a.png")
    project.export_votes(tmp_path / "ours.csv")
    assert "1/a.png" in (tmp_path / "ours.csv").read_text()
