import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.book.errors import CuratorError
from curator.formats import names as reasons
from curator.formats.names import MatchRule, NameMatcher
from tests.support.stories import story_of

STORY = story_of(["Text."] * 20, ["Text."] * 80, ["Text."] * 2900)


def place(*names, **rule):
    matcher = NameMatcher(STORY, MatchRule(**rule), names)
    return [matcher.place(name) for name in names]


def numbers(*names, **rule):
    return [placement.paragraph for placement in place(*names, **rule)]


@pytest.mark.parametrize(
    "folder",
    [
        "14",
        "014",
        "00014",
        "p14",
        "P014",
        "paragraph 14",
        "para_14",
        "14 - the gate",
        "run/14/best",
        "p14/2",
        "0012-0014",
    ],
)
def test_folders(folder):
    (placement,) = place(f"{folder}/0003-0005.png")
    assert (placement.paragraph, placement.source) == (14, "folder")


@pytest.mark.parametrize(
    "name",
    [
        "1747561806_t_t_f_0083-0086.png",
        "1747561806_t_t_f_0086.png",
        "83-86.png",
        "86.PNG",
        "0086_a.png",
        "086b.png",
        "0086_02.png",
        "0086 (2).png",
        "p86_3fa9c2d1.webp",
        "p86-2.png",
        "p083-086.png",
        "paragraph 86 seed 12.png",
        "scene_86_00012_.png",
        "0086_00012_.png",
        "0086_1747561806.png",
        "2024-05-12/0083-0086.png",
        "2024/05/12/0086.png",
        "İİ_p86.png",
    ],
)
def test_names(name):
    (placement,) = place(name)
    assert (placement.paragraph, placement.source, placement.past_winner) == (86, "name", False)


@pytest.mark.parametrize(
    "name",
    [
        "ComfyUI_00012_.png",
        "flux_00012_.png",
        "00012-1234567.png",
        "00012-99-a red car.png",
        "00012.png",
        "IMG_0012.jpg",
        "DSC00012.jpg",
        "P1010012.jpg",
        "04024492.jpg",
        "177a9294.jpg",
        "12ab.jpg",
        "1747561806.png",
        "2024-05-12.png",
        "2024-05-12/a.png",
        "2024/05/a.png",
        "20240512_143005.png",
        "Screenshot 2024-05-12 at 14.30.05.png",
        "DALL·E 2024-05-12 14.30.05 - 3 cats.png",
        "ChatGPT Image May 12, 2025, 02_30_05 PM.png",
        "me_a_cat_01234567-1234-4abc-8123-123456789012_2.png",
        "image (3).png",
        "dragon_3.png",
        "3 cats on a wall.png",
        "castle_1024x768.png",
        "castle_seed_1234.png",
        "seed_0012.png",
        "castle_v2.png",
        "grid-0012.png",
        "batch 2/a.png",
        "2/14/a.png",
        "cover.png",
    ],
)
def test_nothing_is_guessed(name):
    (placement,) = place(name)
    assert (placement.paragraph, placement.source) == (None, "")
    assert placement.reason


def test_counters_are_known_by_their_fellows():
    assert set(numbers(*(f"{n:04}.png" for n in range(1, 40)))) == {None}
    assert set(numbers(*(f"dragon_{n:03}.png" for n in range(1, 5)))) == {None}
    assert numbers(*(f"{n:04}_{take}.png" for n in range(1, 40) for take in "ab"))[::2] == list(range(1, 40))


def test_one_odd_name_does_not_spoil_the_spans_beside_it():
    assert numbers("a_0001-0004.png", "a_0009-0006.png", "a_0083-9999.png") == [4, None, None]


def test_takes_are_not_spans():
    assert set(numbers("3-1.png", "3-2.png", "3-3.png", "3-4.png")) == {None}
    assert numbers("p3-1.png", "p3-2.png", "p3-4.png") == [3, 3, 3]


@pytest.mark.parametrize(
    "name", ["ch2-14.5-nocrop-0086.jpg", "old/ch2-14-crop-0086.png", "ch02-066.2-winner-0086.png"]
)
@pytest.mark.parametrize("numbering", ["auto", "chapter"])
def test_past_winners(name, numbering):
    (placement,) = place(name, numbering=numbering)
    assert (placement.paragraph, placement.past_winner) == (86, True)


def test_numbering_is_decided_for_the_whole_folder():
    assert numbers("ch2/001/a.png", "ch2/030/a.png", "Chapter 3/p2.png", "ch2_p14.png") == [21, 50, 102, 34]
    assert numbers("ch2/030/a.png", "ch2/095/a.png") == [30, 95]
    assert place("ch2/030/a.png")[0].reason == reasons.UNDECIDED
    assert numbers("ch2/030/a.png", numbering="story") == [30]
    assert numbers("ch2/030/a.png", "2/14/a.png", "14/a.png", numbering="chapter") == [50, 34, None]


def test_a_span_within_a_chapter():
    assert numbers("ch2/1747561806_t_0003-0006.png") == [26]


def test_offset_and_range():
    assert numbers("0/a.png", "p2999.png", "3000/a.png", offset=1) == [1, 3000, None]
    assert place("0/a.png")[0].reason == reasons.OUT_OF_RANGE


@pytest.mark.parametrize(
    ("pattern", "name", "paragraph"),
    [
        ("shot_{paragraph}_*", "set/SHOT_14_7.png", 14),
        ("*_{paragraph}", "9/take_3_114.png", 114),
        ("*{paragraph}.png", "IMG0114.png", 114),
        ("{chapter}/{paragraph}/*", "2/14/a.png", 34),
        ("a+({paragraph})", "a+(7).png", 7),
        (r"x(?P<chapter>\d)y(?P<paragraph>\d+)", "x2y3.png", 23),
        (r"x(?<paragraph>\d+)", "x3.png", 3),
        ("shot_{paragraph}", "0086.png", None),
        ("shot_{paragraph}", "7/other.png", 7),
        (r"(?P<paragraph>\w+)", "words.png", None),
    ],
)
def test_patterns(pattern, name, paragraph):
    assert numbers(name, pattern=pattern) == [paragraph]


@pytest.mark.parametrize("pattern", ["shot_*", "{page}", "(?P<paragraph>", "{paragraph}{paragraph}"])
def test_a_bad_pattern_is_explained(pattern):
    with pytest.raises(CuratorError, match="pattern"):
        place("a.png", pattern=pattern)


@given(st.lists(st.text("0123456789chp-_/. ²٣İ", max_size=14), max_size=5))
def test_any_name_is_placed_or_has_a_reason(names):
    for placement in place(*names):
        assert placement.reason if placement.paragraph is None else 1 <= placement.paragraph <= 3000


@pytest.mark.parametrize(
    "pattern",
    [r"(a|aa)+(a|aa)+_p(?P<paragraph>\d+)", r"(?P<paragraph>(\w|\d)+)+$x", "*a" * 12 + "*p{paragraph}"],
)
def test_a_backtracking_pattern_is_refused_and_cannot_hang_a_scan(pattern):
    name = "a" * 60 + "_p.png" if "$x" not in pattern else "1" * 60 + "!x.png"
    matcher = NameMatcher(STORY, MatchRule(pattern), [f"{name}{index}" for index in range(500)])
    assert matcher.place(f"{name}499").reason == reasons.TOO_SLOW
    with pytest.raises(CuratorError, match="takes too long"):
        matcher.check_pattern()


@pytest.mark.parametrize(
    "pattern", ["*_*_*_p{paragraph}_*", r".*_(\w+)_(?P<paragraph>\d+)", r"(?P<paragraph>\d+)"]
)
def test_a_sound_pattern_is_not_refused_on_many_long_names(pattern):
    names = [f"a_castle_at_dusk_with_dragons_flying_by_{index}_p7_x.png" for index in range(3000)]
    matcher = NameMatcher(STORY, MatchRule(pattern), names)
    matcher.check_pattern()
    assert matcher.place(names[7]).paragraph == 7


@pytest.mark.parametrize("pattern", [r"(\w+_?)+_p(?P<paragraph>\d+)", r"(?P<paragraph>(\d+)+)x"])
def test_a_backtracking_pattern_is_refused_before_any_name_sets_it_off(pattern):
    with pytest.raises(CuratorError, match="takes too long"):
        NameMatcher(STORY, MatchRule(pattern), []).check_pattern()
