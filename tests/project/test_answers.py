import quopri
import shutil
import textwrap
from contextlib import suppress
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.book.errors import CuratorError
from curator.formats.answers import pasted_answers
from curator.project import Project, commands, disagreements_of
from tests.support.answers import Page, chosen, wrapped
from tests.support.books import TEXTS, curator, figures, picks, picture, write_story

COMMENT = "“Lovely” <b>light</b> 🙂\n=1+1 שלום"
MANGLINGS = {
    "greetings": lambda text: f"Hi! Here's mine:\n\n{text}\nLove, Ann\n-- \nSent from my phone",
    "rewrapped": lambda text: textwrap.fill(text, 40),
    "broken inside words": lambda text: "\r\n".join(textwrap.wrap(text.replace(" ", ""), 23)),
    "quoted twice": lambda text: "On Monday, Ann wrote:\n" + textwrap.indent(textwrap.fill(text, 11), "> > "),
    "quoted by name": lambda text: textwrap.indent(text, "Ann> "),
    "curly quotes": lambda text: f"“{text.strip()}”".replace(" ", "\xa0"),
    "split by a chat": lambda text: textwrap.indent(text, "[12:03, 4/1/2027] Ann Lee: "),
    "as HTML": lambda text: textwrap.indent(text, "&gt; ").replace("\n", "<br>"),
    "lower case": str.lower,
    "invisible breaks": lambda text: text.replace("A", "A\u200b"),
    "twice": lambda text: text * 2,
}


@pytest.fixture
def page(project):
    project.pick(1, "a.png")
    return Page(project)


@pytest.fixture
def answer(page):
    return page.answer("Ann", {1: ["1/b.png"], 2: ["2/c.png", "2/a.png", "2/b.png"]}, {1: COMMENT})


ANNS = [(1, "Ann", "1/b.png"), (2, "Ann", "2/c.png")]


def test_an_answer_counts_once_and_feeds_the_composite(project, answer):
    assert project.import_answer(answer) == ["Imported Ann's answer: 2 choices and 1 comment."]
    before = figures(project)
    assert project.import_answer(answer) == ["Ann's answer had been counted before."]
    assert (figures(project), chosen(project), picks(project)) == (before, ANNS, [(1, "1/a.png")])
    first = {row["filename"]: row for row in project.rank(1, "flat")}
    assert [first[f"1/{letter}.png"]["polarization"] for letter in "abc"] == [0.5, 0.5, 0]
    assert first["1/b.png"]["broad_appeal"] < first["1/b.png"]["posterior_mean"] == 0.25
    assert {row["filename"]: row["borda"] for row in project.rank(2)} == {
        "2/c.png": 3,
        "2/a.png": 2,
        "2/b.png": 1,
    }
    assert [(row["agrees"], row["comment"]) for row in project.friends()] == [(False, COMMENT), (None, "")]


def test_an_answer_survives_what_mail_and_chat_do_to_it(answer):
    clean = pasted_answers(answer)
    assert [name for name, mangle in MANGLINGS.items() if pasted_answers(mangle(answer)) != clean] == []


def _mail(answer, attached):
    mail = EmailMessage()
    mail.set_content("Here it is" if attached else answer, cte="base64")
    if attached:
        mail.add_attachment(answer.encode(), "text", "plain")
    return mail.as_bytes()


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("notepad.txt", lambda text: f"Grüße\n{text}".encode("utf-16")),
        ("source.txt", lambda text: quopri.encodestring(text.replace("\n", " ").encode())),
        ("misnamed.csv", str.encode),
        ("body.eml", lambda text: _mail(text, False)),
        ("attached.eml", lambda text: _mail(text, True)),
    ],
)
def test_the_command_reads_an_answer_however_it_was_saved(project, answer, tmp_path, name, saved):
    (tmp_path / name).write_bytes(saved(answer))
    assert curator("import", project.path, "--votes", tmp_path / name).code == 0
    assert chosen(project) == ANNS


def test_an_answer_that_is_cut_or_changed_is_whole_or_refused(project, answer, tmp_path):
    clean, refused = pasted_answers(answer), 0
    for place in range(answer.index("CURATOR"), len(answer)):
        for text in (answer[:place], answer[place + 1 :], f"{answer[:place]}Q{answer[place + 1 :]}"):
            try:
                assert pasted_answers(f"{text}\nLove, Ann").whole == clean.whole
            except CuratorError:
                refused += 1
    assert refused > 2 * len(answer) * 0.8
    (tmp_path / "cut.txt").write_text(answer[:-60])
    outcome = curator("import", project.path, "--votes", tmp_path / "cut.txt")
    assert (outcome.code, "cut short" in outcome.err, chosen(project)) == (1, True, [])


@given(st.binary(max_size=60))
def test_any_bytes_are_read_or_refused(body):
    with suppress(CuratorError):
        (answer,) = pasted_answers(wrapped(body)).whole
        assert answer.name and all(each.placed <= len(each.shown) for each in answer.verdicts)


def test_the_later_answer_wins_in_whichever_order_they_come(project, page, answer):
    later = page.answer("ANN", {1: ["1/c.png"], 2: [], 3: ["3/a.png"]}, time=2000)
    for texts in ((answer, later, answer), (later, answer), (f"{later}\n> {answer}",)):
        for text in texts:
            project.import_answer(text)
        assert [(row[0], row[2]) for row in chosen(project)] == [(1, "1/c.png"), (3, "3/a.png")]
        assert (len(project.book.ballots), any(project.book.comments.values())) == (3, False)
        while chosen(project):
            assert project.undo() == "Undid: import votes."


def test_a_whole_answer_quoted_below_a_cut_one_does_not_hide_the_loss(project, page, answer):
    later = page.answer("Ann", {1: ["1/c.png"], 3: ["3/a.png"]}, time=2000)
    assert "cut short" in project.import_answer(f"{later[:-50]}\n> {answer}")[-1]


def test_an_answer_from_a_second_sitting_adds_to_the_first(project, page, answer):
    project.import_answer(page.answer("Ann", {4: ["4/a.png"]}, time=2000))
    project.import_answer(answer)
    assert chosen(project) == [*ANNS, (4, "Ann", "4/a.png")]


def test_an_answer_that_is_given_another_name_moves_there_and_so_do_its_successors(project, page, answer):
    other = page.answer("Ann", {1: ["1/c.png"]}, {1: "Mine"}, 2000, "another")
    project.import_answer(answer)
    assert "If this is someone else" in project.import_answer(other)[-1]
    project.import_answer(other, reviewer="Ann B")
    project.import_answer(answer)
    assert project.import_answer(other) == ["Ann B's answer had been counted before."]
    project.import_answer(page.answer("Ann", {2: ["2/a.png"]}, time=3000, browser="another"))
    assert chosen(project) == sorted([*ANNS, (1, "Ann B", "1/c.png"), (2, "Ann B", "2/a.png")])


def test_a_guest_can_be_removed_and_their_answer_imported_again(project, answer):
    before = figures(project)
    project.import_answer(answer)
    project.submit(commands.remove_guest("Ann"))
    assert (figures(project), project.friends()) == (before, [])
    project.import_answer(answer)
    assert chosen(project) == ANNS


def test_neither_an_old_table_nor_an_old_answer_undoes_a_newer_vote(project, page, answer, tmp_path):
    project.import_answer(answer)
    project.export_votes(tmp_path / "old.csv")
    project.import_answer(page.answer("Ann", {1: ["1/c.png"], 2: ["2/c.png"]}, time=2000))
    project.import_votes(tmp_path / "old.csv")
    project.pick(3, "a.png", reviewer="Ann")
    project.pick(4, "a.png", reviewer="Ann")
    project.pick(4, reviewer="Ann")
    project.import_answer(page.answer("Ann", {3: ["3/b.png"], 4: ["4/b.png"]}, time=3000))
    assert chosen(project) == [(1, "Ann", "1/c.png"), (2, "Ann", "2/c.png"), (3, "Ann", "3/a.png")]
    assert {row["borda"] for row in project.rank(2)} == {None}


def test_an_answer_follows_an_edited_story_and_renamed_or_overwritten_files(
    project, answer, tmp_path, images
):
    project.reload_story(write_story(tmp_path / "story.md", ["New.", f"{TEXTS[0]} More.", *TEXTS[1:]]))
    (images / "1/b.png").rename(images / "1/best.png")
    picture(images / "2/c.png", 1)
    project.import_images()
    project.import_answer(answer)
    first, second = chosen(project)
    assert (first, second[0], second[2].startswith("2/c.png#")) == ((2, "Ann", "1/best.png"), 3, True)
    project.reload_story(write_story(tmp_path / "story.md"))
    assert project.import_answer(answer) == ["Ann's answer had been counted before."]


def test_votes_wait_for_a_paragraph_that_has_left_the_story(project, answer, tmp_path):
    project.reload_story(write_story(tmp_path / "story.md", TEXTS[1:]))
    assert "returns to the story: 1 paragraph" in project.import_answer(answer)[-1]
    assert disagreements_of(project.book) == []
    project.reload_story(write_story(tmp_path / "story.md"))
    assert chosen(project) == ANNS


def test_an_answer_for_another_book_and_the_page_itself_are_refused(make, page, answer, tmp_path):
    twin = make(folder=tmp_path / "twin")
    with pytest.raises(CuratorError, match="for another book"):
        twin.import_answer(answer)
    with pytest.raises(CuratorError, match="the ballot itself"):
        twin.import_votes(page.path)
    with pytest.raises(CuratorError, match="holds no answer"):
        twin.import_answer("See you on Monday!")
    assert twin.book.ballots == []


def test_a_copy_of_the_book_takes_what_it_has_the_pictures_for(project, tmp_path, images):
    copy = shutil.copy(project.path, tmp_path / "copy.curator")
    picture(images / "1/d.png", 5)
    project.import_images()
    answer = Page(project).answer("Ann", {1: ["1/d.png"], 2: ["2/a.png"]})
    with Project.open(copy) as older:
        assert "Left out 1 paragraph" in older.import_answer(answer)[-1]
        older.import_images()
        older.import_answer(answer)
        assert chosen(older) == [(1, "Ann", "1/d.png"), (2, "Ann", "2/a.png")]


@pytest.mark.parametrize(("name", "reviewer"), [("Me", None), (" mE\u200b ", None), ("Ann", "Me")])
@pytest.mark.parametrize("own", [[], [(1, "1/a.png")]])
def test_a_friend_never_speaks_for_the_owner_nor_becomes_one(project, name, reviewer, own):
    for number, filename in own:
        project.pick(number, filename)
    project.import_answer(Page(project).answer(name, {1: ["1/b.png"], 2: ["2/b.png"]}), reviewer=reviewer)
    assert (picks(project), project.book.owner) == (own, "Me")
    assert {row["reviewer"] for row in project.friends()} == {"Me (friend)"}


def test_the_first_answer_leaves_the_book_to_its_user(project):
    project.import_answer(Page(project).answer("Ann", {1: ["1/b.png"]}))
    project.pick(1, "a.png")
    assert (picks(project), chosen(project)) == ([(1, "1/a.png")], ANNS[:1])


def test_an_import_is_one_step_to_undo_and_outlasts_closing(project, answer):
    before = figures(project)
    project.import_answer(answer)
    project.undo()
    assert (figures(project), project.friends()) == (before, [])
    project.redo()
    with Project.open(project.path) as reopened:
        assert (chosen(reopened), reopened.friends()[0]["comment"]) == (ANNS, COMMENT)


def test_a_friends_words_stay_text_in_tables_and_on_the_terminal(project, page):
    project.import_answer(page.answer("=cmd()\x1b[2J\u202e", {1: ["1/b.png"]}, {1: "@SUM(1)\x07"}))
    (row,) = curator("friends", project.path, "--format", "csv").csv
    assert (row["reviewer"], row["comment"]) == ("'=cmd()[2J", "'@SUM(1)")


def test_disagreements_come_most_outvoted_first(project, page):
    for number in (2, 3):
        project.pick(number, "a.png")
    for name, letters in {"Ann": "abab", "Bo": "acab", "Cy": "bcab"}.items():
        project.import_answer(
            page.answer(name, {n: [f"{n}/{each}.png"] for n, each in enumerate(letters, 1)})
        )
    assert [
        (each.paragraph.number, each.rival.filename, each.against, each.agreeing, each.for_rival)
        for each in disagreements_of(project.book)
    ] == [
        (2, "2/c.png", ["Ann", "Bo", "Cy"], [], ["Bo", "Cy"]),
        (1, "1/b.png", ["Cy"], ["Ann", "Bo"], ["Cy"]),
    ]
