import csv
import io
import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.book.ballot import Kind
from curator.book.errors import CuratorError
from curator.formats.tables import (
    VOTE_COLUMNS,
    UnnamedScores,
    csv_text,
    read_manifest,
    read_scores,
    read_votes,
    write_csv,
)
from tests.support.stories import story_of

STORY = story_of(["Text."] * 3, ["Text."] * 1500)
VOTES = "reviewer,ballot,kind,paragraph,filename,value,category\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        "paragraph,filename,picked\n1,set/café.png,1\n5,b.png,0\n",
        "sep=;\r\nMy pictures;;\r\n;;\r\nParagraph;File name;PICKED;\r\n"
        "1;set\\café.png;TRUE;\r\n;;\r\n5,0;b.png;;\r\n",
        'filename\tnote\tparagraph\tpicked\r"./set/café.png"\t"a\nb"\t1.0\tyes\rb.png\t\t5',
        "# made today\nchapter, paragraph_in_chapter, filename, picked\n"
        "1, 1, set/café.png , x\n2, 2, b.png, no\n\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_manifest_as_people_save_it(saved, text, encoding):
    rows = read_manifest(saved(text, encoding=encoding), STORY)
    assert [row[1:] for row in rows] == [(1, "set/café.png", True), (5, "b.png", False)]


def test_a_manifest_counted_from_zero(saved):
    assert read_manifest(saved("paragraph,filename\n0,a.png"), STORY, offset=1)[0].paragraph == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("1,a.png", "no header row"),
        ("paragraph,file\n1,a.png", "row 1: the column “filename” is missing"),
        ("paragraph,filename,Filename\n1,a,b", "two columns"),
        ("paragraph,filename\n\n0,a.png", "row 3: there is no paragraph 0"),
        ("paragraph,filename\n1.5,a.png", "row 2: .*“1.5”"),
        ("paragraph,filename\n1.000,a.png", "row 2: .*“1.000”"),
        ("paragraph,filename\n1,", "row 2: the filename is empty"),
        ("paragraph,filename\n1,a,b.png", "row 2: it has 3 cells"),
        ('paragraph,filename\n1,"a.png\n2,b.png\n', "row 2: a quotation mark"),
        ("chapter,paragraph,filename\n2,1,a.png", "paragraph_in_chapter"),
        ("chapter,paragraph_in_chapter,filename\n1,4,a.png", "chapter 1 has no paragraph 4"),
        ("paragraph,filename,picked\n1,a.png,maybe", "“maybe”"),
    ],
)
def test_a_bad_manifest_names_the_row_and_cause(saved, text, message):
    with pytest.raises(CuratorError, match=message):
        read_manifest(saved(text), STORY)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.csv", "paragraph,filename,Action,Mood\n1,a.png,7.5,-2\n1200,b.png,,3\n1,a.png,7.5,-2"),
        ("s.csv", "paragraph;filename;Action;Mood;\n1;a.png;7,500;−2;\n1.200;b.png;#N/A;3;"),
        ("s.csv", 'paragraph,filename,Action,Mood\n1,a.png,"7,5",-2\n"1,200",b.png,NaN,3'),
        (
            "s.jsonl",
            '{"filename": "a.png", "paragraph_number": 1, "score_array": [7.5, -2]}\n\n'
            '{"Filename": "b.png", "paragraph_number": "1200", "score_array": [NaN, 3]}',
        ),
        (
            "s.json",
            '[{"filename": "a.png", "paragraph": 1, "scores": {"Action": 7.5, "Mood": -2}},\n'
            '{"filename": "b.png", "paragraph": 1200, "scores": {"Mood": 3}}]',
        ),
    ],
)
def test_scores(saved, name, text):
    table = read_scores(saved(text, name), STORY, ["Action", "Mood"])
    assert table.categories == ("Action", "Mood")
    assert [row[1:] for row in table.rows] == [(1, "a.png", (7.5, -2.0)), (1200, "b.png", (None, 3.0))]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a.png,high", "row 2: .*“Action”.*“high”"),
        ("1,a.png,inf", "“inf”"),
        ("1,a.png,1_0", "“1_0”"),
        ("1,a.png,7,5", "4 cells"),
        ("1,a.png", "2 cells"),
        ('1,a.png,"1,234"', "row 2: .*decimal or thousands"),
        ('1,a.png,"7,5"\n1,b.png,1.234', "row 3: .*decimal mark"),
        ("1,a.png,1\n1,a.png,2", "row 3: .*row 2"),
    ],
)
def test_bad_scores(saved, rows, message):
    with pytest.raises(CuratorError, match=message):
        read_scores(saved(f"paragraph,filename,Action\n{rows}"), STORY)


def test_remarks_and_grouped_thousands(saved):
    text = "paragraph;filename;Remarks;Action\n1E+00;a.png;;1.234,5\n2;b.png;seen, twice;1\xa0000"
    table = read_scores(saved(text), STORY)
    assert (table.categories, table.ignored) == (("Action",), ("Remarks",))
    assert [(row.paragraph, row.values) for row in table.rows] == [(1, (1234.5,)), (2, (1000.0,))]


def test_one_word_among_numbers_is_no_remark(saved):
    with pytest.raises(CuratorError, match="row 2: the score for “Mood”"):
        read_scores(saved("paragraph,filename,Action,Mood\n1,a.png,1,high\n1,b.png,1,2"), STORY)


def test_unnamed_scores_need_their_categories(saved):
    record = json.dumps({"filename": "a.png", "paragraph_number": 1, "score_array": [1, 2, 3]})
    with pytest.raises(UnnamedScores) as raised:
        read_scores(saved(record, "s.jsonl"), STORY)
    assert raised.value.count == 3
    with pytest.raises(CuratorError, match="3 scores for 2 categories"):
        read_scores(saved(record, "s.jsonl"), STORY, ["A", "B"])
    with pytest.raises(CuratorError, match="row 2: it is not valid JSON"):
        read_scores(saved(f"{record}\n{record[:20]}", "s.jsonl"), STORY, ["A", "B", "C"])


@pytest.mark.parametrize(("name", "protocol"), [("scores.pt", 0), ("scores.csv", 4)])
def test_pickles_are_refused(tmp_path, name, protocol):
    (tmp_path / name).write_bytes(pickle.dumps([{"filename": "a.png"}], protocol))
    with pytest.raises(CuratorError, match="pickle"):
        read_scores(tmp_path / name, STORY)


def test_votes_are_gathered_into_ballots_in_file_order(saved):
    rows = "Bo,1,Duel,2,a,0,\nAl,1,pick,1,a,1,\nBo,1,duel,2,b,1,\nAl,1,pick,1,b,1,\nAl,2,ranking,1,a,2,Mood\n"
    ballots = read_votes(saved(VOTES + rows + "Al,2,ranking,1,b,1,Mood\nAl,3,pick,1,a,0,"), STORY)
    assert [(*ballot[:5], [vote.value for vote in ballot.votes]) for ballot in ballots] == [
        ("Bo", "1", Kind.DUEL, 2, "", [0, 1]),
        ("Al", "1", Kind.PICK, 1, "", [1, 1]),
        ("Al", "2", Kind.RANKING, 1, "Mood", [2, 1]),
        ("Al", "3", Kind.PICK, 1, "", [0]),
    ]
    assert [vote.line for vote in ballots[0].votes] == [2, 4]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Al,1,duel,1,a,1\nAl,1,duel,1,b,1", "row 3: .*two winners"),
        ("Al,1,duel,1,a,0\nAl,1,duel,1,b,0", "row 3: .*no winner"),
        ("Al,1,duel,1,a,1", "row 2: .*two images"),
        ("Al,1,pick,1,a,1\nAl,1,pick,1,a,0", "row 3: .*twice"),
        ("Al,1,pick,1,a,1\nAl,1,pick,2,b,0", "row 3: .*paragraph “2” here but “1” in row 2"),
        ("Al,1,pick,1,a,1\nAl,1,reject,1,b,0", "row 3: .*kind"),
        ("Al,1,ranking,1,a,1\nAl,1,ranking,1,b,1", "row 3: .*place 1 twice"),
        ("Al,1,ranking,1,a,-1", "row 2: .*“-1”"),
        ("Al,1,ranking,1,a,1\nAl,1,ranking,1,b,7", "row 3: .*place 7"),
        ("Al,1,pick,1,a,2", "row 2: .*1 or 0"),
        ("Al,1,pick,1,a,", "row 2: .*1 or 0"),
        ("Al,1,like,1,a,1", "row 2: .*“like”"),
        (",1,pick,1,a,1", "row 2: the reviewer is empty"),
        ("Al,1,pick,1,a,1,Mood", "row 2: only a ranking"),
    ],
)
def test_bad_votes_name_the_row_and_cause(saved, rows, message):
    with pytest.raises(CuratorError, match=message):
        read_votes(saved(VOTES + rows), STORY)


def test_votes_without_a_column(saved):
    with pytest.raises(CuratorError, match="“kind” is missing"):
        read_votes(saved("reviewer,ballot,paragraph,filename,value\nAl,1,1,a,1"), STORY)


def test_what_is_written():
    rows = [{"=a": "=1+1", "b": -0.1 - 0.2, "c": True}, {"=a": "x\ry", "b": None, "c": float("nan")}]
    assert csv_text(["=a", "b", "c"], rows) == "'=a,b,c\n'=1+1,-0.30000000000000004,1\n\"x\ry\",,\n"


NAMES = st.text("=+-@'\"#,;\t\r\n aé猫", min_size=1, max_size=6)


@given(NAMES, NAMES, NAMES, NAMES)
def test_any_name_is_no_formula_and_reads_back(tmp_path_factory, reviewer, ballot, filename, category):
    path = tmp_path_factory.mktemp("votes") / "votes.csv"
    row = dict(zip(VOTE_COLUMNS, [reviewer, ballot, Kind.RANKING, 2, filename, 1, category], strict=True))
    write_csv(path, VOTE_COLUMNS, [row])
    (read,) = read_votes(path, STORY)
    assert read == (reviewer, ballot, Kind.RANKING, 2, category, ((2, filename, 1),), 0)
    cells = list(csv.reader(io.StringIO(csv_text(VOTE_COLUMNS, [row]), newline="")))[1]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


@given(st.lists(st.none() | st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2))
def test_scores_read_back_exactly(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("scores") / "scores.csv"
    row = {"paragraph": 1, "filename": "-a.png", "=Mood": values[0], "Pace, overall": values[1]}
    write_csv(path, list(row), [row])
    assert read_scores(path, STORY)[:2] == (("=Mood", "Pace, overall"), [(2, 1, "-a.png", tuple(values))])
