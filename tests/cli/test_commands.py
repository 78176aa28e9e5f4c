import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.books import TEXTS, curator, material, picture, table

FIGURES = ["learned", "posterior_mean", "low", "high", "elo", "elo_quantile", "borda", "borda_quantile"]
FIGURES += ["composite", "polarization", "broad_appeal", "story_match"]
VOTES = "reviewer,ballot,kind,paragraph,filename,value"
NEW = ("new", "new.curator", "--story", "story.md", "--images", "images")


@pytest.fixture
def voted(book):
    cells = [(number, letter) for number in range(1, 5) for letter in "abc"]
    scores = (f"{n},{x}.png,{'abc'.index(x) * 3 + n / 3},{'cba'.index(x) + 1}" for n, x in cells)
    table(Path("scores.csv"), "paragraph,filename,Action,Mood", *scores)
    picks = (f"ann,{n},pick,{n},{x}.png,{int(x == 'a')}" for n, x in cells)
    table(Path("votes.csv"), VOTES, *picks, "bo,1,duel,1,b.png,1", "bo,1,duel,1,c.png,0")
    for kind in ("scores", "votes"):
        assert curator("import", book, f"--{kind}", f"{kind}.csv")[:2] == (0, "")
    return book


def test_new_reports_on_standard_error_and_a_bad_image_is_no_failure(tmp_path):
    material(tmp_path, ["1/a.png", "cat.png"])
    Path("images/1/bad.png").write_text("no picture")
    made = curator(*NEW, "--rubric", "sword-and-sorcery")
    assert (made.code, made.out) == (0, "")
    for expected in (
        "6 paragraphs in 2 chapters",
        "Matched 1 image",
        "1 image unassigned",
        "1/bad.png: not a",
    ):
        assert expected in made.err
    assert "Appeal to Conan Fans" in curator("rank", "new.curator", "--format", "json").json[0]["scores"]


def test_a_book_with_no_images_yet_answers_every_report(tmp_path):
    material(tmp_path, [])
    assert "no images yet" in curator(*NEW).err
    assert curator("rank", "new.curator", "--format", "json").json == []
    for report in ("paragraphs", "rank", "weights", "evaluate", "votes", "reviewers"):
        for format_ in ("table", "csv", "json"):
            assert curator(report, "new.curator", "--format", format_).code == 0
    picture(Path("images/2/a.png"), 1)
    assert curator("import", "new.curator", "--images", "images") == (
        0,
        "",
        "Matched 1 image: 1 by folder.\n",
    )


def test_paragraphs(book):
    rows = curator("paragraphs", book, "--format", "json").json
    assert list(rows[3].items()) == [("paragraph", 4), ("chapter", 2), ("text", TEXTS[3]), ("candidates", 3)]
    assert [row["text"] for row in curator("paragraphs", book, "--format", "csv").csv] == TEXTS
    assert curator("paragraphs", book, "--needs-candidates", "--format", "json").json == []


def test_rank_with_nothing_known_is_beta_2_8_and_nulls(book):
    row = curator("rank", book, "--paragraph", 2, "--format", "json").json[0]
    assert list(row) == ["paragraph", "filename", "picked", "scores", *FIGURES]
    assert (row["paragraph"], row["filename"], row["picked"]) == (2, "2/a.png", False)
    assert list(row["scores"].values()) == [None] * 10
    known = {name: row[name] for name in FIGURES if row[name] is not None}
    expected = {
        "posterior_mean": 0.2,
        "low": 0.028145,
        "high": 0.482497,
        "composite": 0.2,
        "broad_appeal": 0.2,
    }
    assert known == pytest.approx(expected, abs=1e-6)


def test_rank_is_best_first_and_unrounded(voted):
    rows = curator("rank", voted, "--prior", "flat", "--format", "json").json
    assert [row["paragraph"] for row in rows] == sorted([1, 2, 3, 4] * 3)
    assert [(row["filename"], row["picked"], row["elo"]) for row in rows[:3]] == [
        ("1/a.png", True, None),
        ("1/b.png", False, 1516),
        ("1/c.png", False, 1484),
    ]
    assert [row["composite"] for row in rows[:3]] == pytest.approx([3 / 11, 2 / 11 * 1.15, 2 / 11])
    assert rows[0]["scores"] == {"Action": 1 / 3, "Mood": 3}
    flat = curator("rank", voted, "--format", "csv").csv[0]
    assert list(flat) == ["paragraph", "filename", "picked", "Action", "Mood", *FIGURES]
    assert (flat["picked"], flat["elo"]) == ("1", "")


@pytest.mark.parametrize("format_", ["csv", "json"])
def test_a_ranking_reads_back_as_scores_and_votes_as_votes(voted, format_):
    Path(f"rank.{format_}").write_text(curator("rank", voted, "--format", format_).out, "utf-8")
    Path("again.csv").write_text(curator("votes", voted, "--format", "csv").out, "utf-8")
    curator(*NEW)
    curator("import", "new.curator", "--scores", f"rank.{format_}")
    assert "“ann” the book's owner" in curator("import", "new.curator", "--votes", "again.csv").err
    assert curator("rank", "new.curator", "--format", "json") == curator("rank", voted, "--format", "json")


@pytest.mark.parametrize(("learner", "look"), [("default", ["Story match", "Look"]), ("classic", [])])
def test_weights_have_mean_absolute_value_one(voted, learner, look):
    rows = curator("weights", voted, "--learner", learner, "--format", "json").json
    assert list(rows[0]) == ["category", "weight", "low", "high"]
    assert [row["category"] for row in rows] == ["Action", "Mood", *look]
    assert abs(rows[0]["weight"]) + abs(rows[1]["weight"]) == pytest.approx(2)


def test_evaluate_sets_the_learner_beside_the_plain_sum_and_chance(voted):
    outcome = curator("evaluate", voted, "--format", "json")
    accuracy = {row["method"]: row["pairwise_accuracy"] for row in outcome.json}
    assert (list(accuracy), accuracy["plain sum"], accuracy["chance"]) == (
        ["default", "classic", "plain sum", "chance"],
        0,
        0.5,
    )
    assert "plain sum" in outcome.err
    assert curator("evaluate", voted, "--test-chapter", 2, "--format", "json").json[0]["paragraphs"] == 1


def test_reviewers_changes_the_owner_and_who_trains(voted):
    def roles(*options):
        rows = curator("reviewers", voted, *options, "--format", "json").json
        return [(row["reviewer"], row["owner"], row["trains"]) for row in rows]

    assert roles("--include", "Bo") == [("ann", True, True), ("bo", False, True)]
    assert roles("--exclude", "bo") == [("ann", True, True), ("bo", False, False)]
    assert roles("--owner", "bo") == [("ann", False, False), ("bo", True, True)]


def test_a_saved_taste_starts_a_book(voted):
    saved = curator("weights", voted, "--save", "mine.curator-taste", "--format", "json").json
    curator(*NEW, "--taste", "mine.curator-taste")
    curator("import", "new.curator", "--scores", "scores.csv")
    started = curator("weights", "new.curator", "--format", "json").json
    assert [row["weight"] for row in started] == pytest.approx([row["weight"] for row in saved])


def test_an_option_changes_only_its_own_part_of_a_folders_rule(tmp_path):
    def counts(*options):
        assert curator("import", "new.curator", "--images", "images", *options).code == 0
        return [row["candidates"] for row in curator("paragraphs", "new.curator", "--format", "json").json]

    material(tmp_path, ["s1v2.png"])
    curator(*NEW, "--pattern", "s{paragraph}v*", "--offset", 2)
    assert counts() == [0, 0, 1, 0, 0, 0]
    assert counts("--offset", 0) == [1, 0, 0, 0, 0, 0]
    assert counts("--pattern", "s*v{paragraph}") == [0, 1, 0, 0, 0, 0]


def test_a_score_array_is_confirmed_with_categories(book):
    table(
        Path("s.jsonl"), f'{{"filename": "a.png", "paragraph_number": 1, "score_array": {list(range(10))}}}'
    )
    assert "--categories rubric" in curator("import", book, "--scores", "s.jsonl").err
    curator("import", book, "--scores", "s.jsonl", "--categories", "rubric")
    rows = curator("rank", book, "--paragraph", 1, "--format", "json").json
    assert rows[0]["scores"]["Physicality"] == 2


def test_export_replaces_only_on_request(voted):
    code, out, notices = curator("export", voted, "out.epub")
    assert (code, out, notices.splitlines()[0]) == (0, "", "Exported 4 picks to out.epub.")
    refused = curator("export", voted, "out.epub")
    assert (refused.code, "add --replace" in refused.err) == (1, True)
    assert curator("export", voted, "out.epub", "--replace").code == 0


def test_a_table_cannot_steer_the_terminal(book):
    picture(Path("images/1/\x1b[2Jx.png") if os.name != "nt" else Path("images/1/x.png"), 1)
    curator("import", book, "--images", "images")
    shown = curator("rank", book).out
    assert ("x.png" in shown, "\x1b" in shown) == (True, False)


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        ("rank none.curator", 1, "There is no book at"),
        ("rank story.md", 1, "is not a Curator book"),
        ("rank book.curator --paragraph 0", 1, "There is no paragraph 0: the story has 6"),
        ("new book.curator --story story.md --images images", 1, "exists already"),
        ("new n.curator --story none.md --images images", 1, "none.md"),
        ("new n.curator --story story.md --images none", 1, "no image folder"),
        ("new n.curator --story story.md --images images --manifest story.md", 1, "no header row"),
        ("new n.curator --story story.md --images images --rubric noir", 1, "noir"),
        ("new n.curator --story story.md --images images --pattern x", 1, "{paragraph}"),
        ("import book.curator --votes none.csv", 1, "none.csv"),
        ("import book.curator --taste story.md", 1, "not a Curator taste profile"),
        ("evaluate book.curator --test-chapter 9", 1, "no chapter 9"),
        ("reviewers book.curator --owner bo", 1, "Nobody has voted"),
        ("weights book.curator --save book.curator", 1, "is in the way"),
        ("export book.curator out.odt", 1, "cannot export .odt"),
        ("score book.curator --model gpt", 1, "smolvlm-500m"),
        ("score book.curator --model none.gguf", 1, "none.gguf"),
        ("score book.curator --mmproj x.gguf", 2, "--mmproj goes with"),
        ("import book.curator", 2, "give one of"),
        ("import book.curator --votes v.csv --offset 1", 2, "go with --images"),
        ("rank book.curator --prior none", 2, "none"),
        ("rnak book.curator", 2, "rank"),
    ],
)
def test_a_mistake_gives_a_message_and_changes_nothing(book, tmp_path, command, code, message):
    before = set(tmp_path.iterdir()), curator("rank", book)
    outcome = curator(*command.split())
    assert (outcome.code, outcome.out) == (code, "")
    assert message in outcome.err
    assert "Unexpected" not in outcome.err
    assert (set(tmp_path.iterdir()), curator("rank", book)) == before


def test_an_oversized_story_is_refused(tmp_path):
    material(tmp_path, [])
    os.truncate("story.md", 50_000_000)
    outcome = curator(*NEW)
    assert (outcome.code, "20 MB" in outcome.err) == (1, True)


def test_an_unexpected_error_is_shown_without_a_traceback(book, monkeypatch):
    monkeypatch.setattr("curator.project.Project.paragraphs", lambda *_: 1 / 0)
    outcome = curator("paragraphs", book)
    assert (outcome.code, outcome.err.splitlines()[0]) == (
        1,
        "Error: Unexpected error: ZeroDivisionError: division by zero",
    )


def test_demo_prints_its_path_and_keeps_its_picks(tmp_path):
    path = tmp_path / "sample/demo.curator"
    assert curator("demo", "sample", "--no-window")[:2] == (0, f"{path}{os.linesep}")
    best = curator("rank", path, "--paragraph", 1, "--format", "json").json[0]
    assert None not in best["scores"].values()
    curator("import", path, "--votes", table(Path("v.csv"), VOTES, f"me,1,pick,1,{best['filename']},1"))
    curator("demo", "sample", "--no-window")
    assert len(curator("votes", path, "--format", "json").json) == 1


def test_commands_load_neither_qt_nor_the_model_and_print_any_text(voted):
    script = """
import sys
from curator.cli.app import run
for command in ("rank", "weights", "paragraphs", "import --images images", "export out.pdf"):
    name, *options = command.split()
    assert run([name, "book.curator", *options]) == 0
print({"PySide6", "llama_cpp", "sklearn", "httpx"} & set(sys.modules))
"""
    picture(Path("images/1/龍.png"), 1)
    curator("import", voted, "--images", "images")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment, check=True)
    assert done.stdout.splitlines()[-1] == b"set()"
    assert "龍".encode() in done.stdout


def test_a_title_given_on_export_is_kept(voted):
    assert curator("export", voted, "first.html", "--title", "A <new> title").code == 0
    assert curator("export", voted, "second.html").code == 0
    assert "<title>A &lt;new&gt; title</title>" in Path("second.html").read_text(encoding="utf-8")
