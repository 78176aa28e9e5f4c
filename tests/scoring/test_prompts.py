"""Passages, chat templates, the scale, and written answers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.book.errors import CuratorError
from curator.book.story import Paragraph
from curator.scoring.chat import Frame, frame_of
from curator.scoring.passage import ending, passage_for
from curator.scoring.prompts import score_from_log_odds
from curator.scoring.written import read_list

NAMES = ["Action", "Appeal", "Appeal: Fans"]


def test_a_short_paragraph_borrows_from_its_own_chapter():
    texts = [(1, "Before."), (2, "The cat sat."), (2, "“Yes.”"), (2, "A long one. " * 30)]
    paragraphs = [Paragraph(number, *entry) for number, entry in enumerate(texts, 1)]
    assert passage_for(paragraphs, 0) == "Before."
    assert passage_for(paragraphs, 2) == "The cat sat.\n“Yes.”"
    assert passage_for(paragraphs, 3) == texts[3][1]


@given(st.text("ab 絵"), st.integers(1, 30))
def test_cutting_keeps_the_end(text, limit):
    kept = ending(text, limit)
    assert text.endswith(kept) and len(kept) <= limit and 2 * len(kept) >= min(len(text), limit)


@given(st.floats(-40, 40), st.floats(0.001, 5))
def test_the_scale_is_strictly_rising_from_1_to_10(odds, more):
    assert 1 < score_from_log_odds(odds) < score_from_log_odds(odds + more) < 10


@pytest.mark.parametrize(
    "content", ["{{ m.content }}", "{% for part in m.content %}{{ part.text }}{% endfor %}"]
)
def test_a_template_may_take_text_or_parts(content):
    template = "{{ bos_token }}{% for m in messages %}[" + content + "]{% endfor %}A:"
    assert frame_of(template, "<s>", "</s>") == Frame("<s>[", "]A:")


def test_thinking_is_switched_off_where_it_can_be():
    template = "{{ messages[0].content }}<think>{% if enable_thinking is false %}</think>{% endif %}"
    assert not frame_of(template, "", "").thinks_first


@pytest.mark.parametrize("template", ["", "{% if", "{{ ''.__class__.__mro__[1] }}", "no message"])
def test_a_template_that_cannot_be_used_is_refused(template):
    with pytest.raises(CuratorError, match="chat template"):
        frame_of(template, "", "")


@pytest.mark.parametrize(
    ("answer", "scores"),
    [
        ("- Action: 7\n- Appeal: 10\n- Appeal: Fans: 1", [7, 10, 1]),
        (
            "* **action:** 7.5/10\r\n\r\n2. **Appeal**: 8 (bold).\n- Other: 3\nAppeal: Fans: 9 out of 10",
            [7.5, 8, 9],
        ),
        ("- Action: 2\n- Appeal: 3\nOn reflection:\n- Action: 9", [9, None, None]),
        ("- Action: 2\n- Appeal: 3\n- Action: 4\n- Appeal: 5", [4, 5, None]),
        ("- Action: 2\n- Appeal: 3\nFinal scores:\n- Action: n\n- Appeal: n", [None] * 3),
        ("- Action: 6\n  Lively.\n- Appeal: 4\nThat is all.", [6, 4, None]),
        ("- Action: 0\n- Appeal: 11\n- Appeal: Fans: -3", [None] * 3),
        ("- Action: 7-8\n- Appeal: 4/5\n- Appeal: Fans: 3 out of 5", [None] * 3),
        ("- Action: 2 swords are drawn\n- Appeal: 7 or 8\n- Appeal: Fans: 7,5", [None] * 3),
        ("<think>\n- Action: 3\n</think>\nNo idea.", [None] * 3),
    ],
)
def test_the_last_list_counts_and_nothing_is_guessed(answer, scores):
    assert read_list(answer, NAMES) == scores


@given(st.text(), st.lists(st.integers(1, 10), min_size=3, max_size=3))
def test_no_reasoning_disturbs_the_list_after_it(reasoning, scores):
    listed = "\n".join(f"- {name}: {score}" for name, score in zip(NAMES, scores, strict=True))
    assert read_list(f"{reasoning}\n{listed}", NAMES) == scores
