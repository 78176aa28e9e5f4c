import pytest

from curator.formats.prompt_match import AMBIGUOUS, NO_PROMPT, NOT_QUOTED, PromptMatcher
from tests.support.stories import prose, story_of

TEXTS = prose(40)
TEXTS[10], TEXTS[20], TEXTS[30] = "“No!”", "“No!”", "The café’s door was shut."
TEXTS[35] = TEXTS[25]
MATCHER = PromptMatcher(story_of(TEXTS))


@pytest.mark.parametrize(
    ("prompt", "paragraph"),
    [
        (TEXTS[4], 5),
        (f"oil painting, (masterpiece:1.2), {TEXTS[4].upper()} <lora:ink:0.8>", 5),
        (" ".join(TEXTS[4].split()[3:12]) + ", dramatic light, by a master of the golden age", 5),
        ("\n".join(TEXTS[3:7]), 7),
        (" ".join(TEXTS[8:11]), 11),
        (" ".join(TEXTS[8:13]), 13),
        (" ".join(TEXTS[24:26]), 26),
        ("watercolour, the cafe's door was shut, soft light, muted colours, highly detailed, wide shot", 31),
    ],
)
def test_quotations(prompt, paragraph):
    placement = MATCHER.place(prompt)
    assert (placement.paragraph, placement.source) == (paragraph, "prompt")


@pytest.mark.parametrize(
    ("prompt", "reason"),
    [
        ("", NO_PROMPT),
        ("a dragon over a castle, oil painting", NOT_QUOTED),
        ("No!", AMBIGUOUS),
        (TEXTS[25], AMBIGUOUS),
        (f"{TEXTS[2]} {TEXTS[17]}", AMBIGUOUS),
    ],
)
def test_doubt_is_unplaced(prompt, reason):
    placement = MATCHER.place(prompt)
    assert (placement.paragraph, placement.reason) == (None, reason)


def test_the_fullest_quotation_wins_among_prompts_that_share_words():
    texts = ["A red car", "A red car in the rain", "Two cats", "A dog on the grass", "A cow on the grass"]
    matcher = PromptMatcher(story_of(texts))
    assert [matcher.place(f"{text}, photo").paragraph for text in texts] == [1, 2, 3, 4, 5]
