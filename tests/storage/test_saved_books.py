"""Books saved by released versions, which every later version must open whole. Never save one again."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest

from curator.book.errors import CuratorError, DamagedBook
from curator.project import Project, overview_of, read_profile, rows
from curator.project.taste.ranked import roster_features, roster_of
from curator.project.views.illustrations import illustrations_of
from curator.project.views.print_layout import pictures_of
from curator.storage import migration, paragraphs, schema
from tests.support.books import FakeScorer, new_book, picks, swap_in, tray, unprivileged_folder

FIXTURES = Path(__file__).parents[1] / "fixtures"
KEPT_IN_RANK = ("paragraph", "filename", "picked", "scores", "elo", "borda", "polarization")


def structure(project):
    """What format 3 added."""
    story = project.book.story
    chosen = paragraphs.read_chosen_roles(project.book.db)
    return {"blocks": story.blocks(), "language": story.language, "chosen": sorted(chosen.items())}


def publishing(project):
    """What format 4 added."""
    book = project.book
    return {
        "details": [asdict(book.settings.publication), asdict(book.settings.printing)],
        "pictures": [
            [each.path.name, each.crop, each.caption, each.placement, each.alt, each.alt_source]
            for each in pictures_of(book, illustrations_of(book))
        ],
        "versions": [[row["filename"], row["kind"], row["in_use"]] for row in project.versions()],
        "friends": project.friends(),
        "new files go to": book.settings.new_files_to,
    }


def facts(project):
    """All that the user or the model put in. A better learner may change the learned figures."""
    book = project.book
    return {
        "story": [book.story.title, *(chapter.title for chapter in book.chapters)],
        "paragraphs": [
            [each.chapter, [run[:2] for run in each.style.runs(each.text)], each.status, each.trains]
            for each in book.paragraphs
        ],
        "rubric": [
            [each.name, each.question, each.reads_passage] for each in book.settings.rubric.categories
        ],
        "scorers": [[each.label, each.id == book.settings.scorer] for each in book.scorers],
        "options": [book.settings.pinned, book.settings.off, book.settings.blend],
        "reviewers": rows.reviewer_rows(book),
        "votes": [list(row.values()) for row in rows.vote_rows(book)],
        "ranked": sorted([row[column] for column in KEPT_IN_RANK] for row in project.rank()),
        "marks": [
            [each.filename, each.present, each.shortlisted, each.alt, each.crop]
            for paragraph in book.paragraphs
            for each in roster_of(book, paragraph.id).candidates
        ],
        "vectors": roster_features(book, book.paragraphs[0].id)[1].embedding[:, :3].tolist(),
        "unassigned": list(tray(project)),
        "unplaced": [each.text for each in overview_of(book).unplaced],
    }


def rounded(text):
    return json.loads(text, parse_float=lambda number: round(float(number), 8))


def expected(folder):
    saved = rounded((folder / "facts.json").read_bytes())
    if "embeddings" in saved:  # format 1: SmolVLM's are dropped, and its scores are set apart from today's
        imported, _ = saved["scorers"]
        scorers = [imported, ["SmolVLM 256M, in Curator 0.1", True], ["SmolVLM 256M", False]]
        saved |= {"scorers": scorers, "vectors": [[] for _ in saved.pop("embeddings")]}
    return saved


@pytest.mark.parametrize("version", range(1, schema.FORMAT + 1))
def test_a_book_of_each_format_opens_whole(tmp_path, version):
    folder = shutil.copytree(FIXTURES / f"format-{version}", tmp_path / "saved")
    with Project.open(folder / "book.curator") as project:
        project.import_images()
        found = facts(project)
        for since, added in ((3, structure), (4, publishing)):
            found |= added(project) if version >= since else {}
        assert rounded(json.dumps(found)) == expected(folder)
        assert project.export(tmp_path / "book.epub")[0].startswith("Exported 2 picks")
        project.pick(2, "b.png")


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(FIXTURES / "format-1", tmp_path / "old") / "book.curator"


def schema_of(path):
    with closing(sqlite3.connect(path)) as connection:
        names = connection.execute(
            "SELECT type, name FROM sqlite_master WHERE name NOT LIKE 'sqlite%' ORDER BY name"
        ).fetchall()
        columns = [connection.execute(f"PRAGMA table_info({name})").fetchall() for _, name in names]
        return (
            names,
            columns,
            connection.execute("SELECT * FROM pragma_user_version, pragma_journal_mode").fetchall(),
        )


def test_an_upgraded_book_is_like_a_new_one_and_its_old_form_is_kept(old, tmp_path):
    before, taken = schema_of(old), old.with_name("book.curator.format-1.backup")
    taken.write_text("somebody's")
    for _ in range(2):
        Project.open(old).close()
    new_book(tmp_path).close()
    assert schema_of(old) == schema_of(tmp_path / "book.curator")
    [backup] = set(old.parent.glob("*.backup")) - {taken}
    assert (schema_of(backup), taken.read_text()) == (before, "somebody's")


def test_a_failed_upgrade_changes_nothing(old, monkeypatch):
    monkeypatch.setattr(migration, "_COPIES", f"{migration._COPIES};\nDROP TABLE none")
    with pytest.raises(CuratorError, match="no such table"):
        Project.open(old)
    assert not list(old.parent.glob("*.backup"))
    monkeypatch.undo()
    with Project.open(old) as project:
        assert rounded(json.dumps(facts(project))) == expected(old.parent)


def test_a_damaged_older_book_is_not_sealed_as_whole(old):
    content = old.read_bytes()
    with closing(sqlite3.connect(old)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'votes'").fetchone()
    old.write_bytes(content[: page * 4096 - 64] + bytes(64) + content[page * 4096 :])
    with pytest.raises(DamagedBook):
        Project.open(old)


@pytest.mark.parametrize("leftovers", [(), ("wal", "shm")])
def test_an_older_book_that_is_read_only_is_read_without_a_trace(leftovers):
    with unprivileged_folder() as (folder, as_its_owner):
        shutil.copytree(FIXTURES / "format-1", folder, dirs_exist_ok=True)
        path, saved = folder / "book.curator", expected(folder)
        for ending in leftovers:  # empty, as after an attempt on a full disk
            Path(f"{path}-{ending}").touch(0o444)
        before = path.read_bytes(), set(folder.iterdir())
        path.chmod(0o444)
        with as_its_owner(), Project.open(path) as project:
            assert rounded(json.dumps(facts(project))) == saved
            with pytest.raises(CuratorError, match="read-only"):
                project.pick(2, "b.png")
        assert (path.read_bytes(), set(folder.iterdir())) == before


def test_a_pick_that_a_crash_left_in_the_older_formats_log_is_kept(old, tmp_path):
    crashed = shutil.copytree(old.parent, tmp_path / "crashed")
    with closing(sqlite3.connect(old, isolation_level=None)) as connection:
        connection.execute("UPDATE votes SET value = (image = 3) WHERE ballot = 8")
        shutil.copy(f"{old}-wal", crashed)
    with Project.open(crashed / "book.curator") as project:
        assert picks(project) == [(1, "1/c.png")]


def test_a_sync_program_may_put_the_older_format_back(old):
    content = old.read_bytes()
    with Project.open(old) as project:
        project.pick(2, "b.png")
        swap_in(old, content)
        project.pick(1, "c.png")
    with Project.open(old) as project:
        assert picks(project) == [(1, "1/c.png"), (2, "2/b.png")]


def test_the_first_formats_tables_and_profile_still_load(old):
    folder = old.parent
    with Project.open(old) as project:
        assert project.import_votes(folder / "votes.csv") == [
            "Imported 0 ballots.",
            "7 ballots had been counted before.",
        ]
        cast, ranked = rows.vote_rows(project.book), project.rank(1)
    profile = read_profile(folder / "mine.curator-taste")
    with Project.create(
        folder / "next.curator", folder / "story.md", folder / "images", profile=profile
    ) as following:
        following.import_images()
        assert following.weights()[0]["weight"] > 1.4
        following.import_scores(folder / "scores.csv")
        following.import_votes(folder / "votes.csv")
        assert rows.vote_rows(following.book) == cast
        assert {row["filename"]: row["scores"] for row in following.rank(1)} == {
            row["filename"]: row["scores"] for row in ranked
        }


def test_an_older_books_model_is_asked_again_only_about_passages(old, monkeypatch):
    scorer = FakeScorer(monkeypatch)
    scorer.key = "smolvlm-256m/logits/1"
    with Project.open(old) as project:
        before = {row["filename"]: row["scores"]["Artistry"] for row in project.rank(1)}
        project.score()
        assert {row["filename"]: row["scores"]["Artistry"] for row in project.rank(1)} == before
    again = [ask for job in scorer.jobs if job.path.parent.name == "1" for ask in job.asks]
    assert again and all(ask.passage for ask in again)
