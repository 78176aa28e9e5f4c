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


STORIES = {
    "Chinese": ("船夫把灯笼举过黑色的水面，把乘客数了两遍。", "一只苍鹭站在芦苇丛中，直到对岸响起了钟声。"),
    "Japanese": (
        "船頭は黒い水の上に提灯を掲げ、客を二度数えた。",
        "対岸で鐘が鳴るまで、サギは葦の中にじっと立っていた。",
    ),
    "Korean": (
        "사공은 검은 물 위로 등불을 들었다.",
        "왜가리는 건너편에서 종이 울릴 때까지 갈대 속에 서 있었다.",
    ),
    "Thai": ("คนแจวเรือยกตะเกียงขึ้นเหนือน้ำสีดำ", "นกกระสายืนอยู่ในดงอ้อจนกระทั่งระฆังดังจากฝั่งตรงข้าม"),
    "Hindi": ("नाविक ने काले पानी के ऊपर लालटेन उठाई।", "एक बगुला दूर किनारे से घंटी बजने तक सरकंडों में खड़ा रहा।"),
    "Russian": (
        "Паромщик поднял фонарь над чёрной водой.",
        "Цапля стояла в камышах, пока не зазвонил колокол.",
    ),
}


@pytest.mark.parametrize("language", STORIES)
def test_a_quotation_in_any_language(language):
    first, second = STORIES[language]
    matcher = PromptMatcher(story_of([first, second]))
    prompts = [f"水彩画，{first}杰作", f"ink, ({second[3:]}:1.2), soft light", first + " " + second]
    assert [matcher.place(prompt).paragraph for prompt in prompts] == [1, 2, 2]


@pytest.mark.parametrize(
    ("text", "prompt"),
    [
        ("وَقَفَ الطَّائِرُ بَيْنَ القَصَبِ", "وقف الطائر بين القصب, ink"),
        ("Balıkçıl sazlıkta kıpırdamadan durdu.", "BALIKÇIL SAZLIKTA KIPIRDAMADAN DURDU"),
        ("サギ・ガンが飛ぶ。", "ｻｷﾞ ｶﾞﾝが飛ぶ"),
        ("鹭。", "鹭，水彩画"),
        ("A heron stood in the reeds.", "a (heron)1.3 stood 1.5::in the:: reeds::2 ink"),
    ],
)
def test_spelling_and_weights_do_not_count(text, prompt):
    assert PromptMatcher(story_of([TEXTS[0], text])).place(prompt).paragraph == 2


def test_a_common_ending_in_kana_is_no_quotation():
    matcher = PromptMatcher(story_of(["船頭は黒い水の上に提灯を掲げたが、対岸を見ることができなかった。"]))
    assert matcher.place("猫は屋根から降りることができなかった、水彩画").reason == NOT_QUOTED
