"""Replies that were copied from a ballot page on which no script ran."""

import textwrap
from email.message import EmailMessage

import pytest

from curator.book.errors import CuratorError
from curator.formats.answers import pasted_answers
from tests.support.answers import Page, chosen
from tests.support.books import TEXTS, curator, write_story

COMMENT = "Trop sombre à mon goût, <b>désolée</b>."


@pytest.fixture
def page(project):
    project.pick(1, "a.png")
    return Page(project)


@pytest.fixture
def reply(page):
    return page.reply("Zoë", f"1/b.png {COMMENT}", "4/c.png")


def test_a_reply_counts_once_also_after_the_story_was_edited(project, reply, tmp_path):
    project.reload_story(write_story(tmp_path / "story.md", ["A new start to it all.", *TEXTS]))
    assert project.import_answer(reply) == ["Imported Zoë's answer: 2 choices and 1 comment."]
    assert project.import_answer(reply) == ["Zoë's answer had been counted before."]
    assert chosen(project) == [(2, "Zoë", "1/b.png"), (5, "Zoë", "4/c.png")]
    assert project.friends()[0]["comment"] == COMMENT


def test_a_reply_survives_what_mail_and_chat_do_to_it(reply):
    narrow = "\r\n".join(textwrap.fill(line, 30) for line in reply.splitlines())
    quoted, greeted = textwrap.indent(narrow, "> > "), f"Hi!\n\n{reply}\n\nSent from my phone"
    for text in (narrow, quoted, greeted, " ".join(reply.split()), reply.replace(" ", "\xa0")):
        assert pasted_answers(text) == pasted_answers(reply)


@pytest.mark.parametrize("name", ["utf-8.txt", "utf-16.txt", "utf-8-sig.txt", "latin-1.eml"])
def test_the_command_reads_a_reply_however_it_was_saved(project, reply, tmp_path, name):
    path, mail = tmp_path / name, EmailMessage()
    mail.set_content(reply, charset="latin-1", cte="quoted-printable")
    mail.add_alternative(f"<p>{reply}</p>", "html")
    path.write_bytes(bytes(mail) if path.suffix == ".eml" else reply.encode(path.stem))
    assert curator("import", project.path, "--votes", path).code == 0
    assert [(row["reviewer"], row["comment"]) for row in project.friends()] == [("Zoë", COMMENT), ("Zoë", "")]


def test_a_reply_that_is_cut_or_changed_is_refused(page, reply):
    code = reply.index("Passage 4: ") + 24
    changed = reply[:code] + ("B" if reply[code] == "A" else "A") + reply[code + 1 :]
    for text in (reply[:-20], reply[10:], changed, page.reply("Zoë", "1/a.png", "1/b.png")):
        with pytest.raises(CuratorError, match="cut short or changed"):
            pasted_answers(text)


def test_a_later_reply_adds_and_replaces_also_above_the_quoted_earlier_one(project, page, reply):
    project.import_answer(page.answer("Zoë", {1: ["1/a.png"]}, time=2**47))  # by a clock that is far ahead
    mail = page.reply("Zoë", "1/c.png", "2/a.png") + "\n" + textwrap.indent(reply, "> ")
    for _ in range(2):
        project.import_answer(mail)
        assert [row[2] for row in chosen(project)] == ["1/c.png", "2/a.png", "4/c.png"]


def test_friends_who_give_no_name_are_named_by_the_owner_and_may_choose_alike(project, page):
    nameless = page.reply("", "1/b.png")
    with pytest.raises(CuratorError, match="--reviewer"):
        project.import_answer(nameless)
    for name in ("Ann", "Bo", "ann"):
        project.import_answer(nameless, reviewer=name)
    assert chosen(project) == [(1, "Ann", "1/b.png"), (1, "Bo", "1/b.png")]
