import pytest

from curator.book.wording import opening, ranges


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Short and\nsweet.", "Short and sweet."),
        ("The ferry crossed at dawn, low in the water.", "The ferry crossed…"),
        ("龙" * 150, "龙" * 19 + "…"),
        ("A " + "龙" * 150, "A " + "龙" * 17 + "…"),
    ],
)
def test_an_opening_keeps_some_text_in_any_script(text, expected):
    assert opening(text, 20) == expected


def test_a_long_list_of_numbers_names_its_start_and_counts_the_rest():
    assert ranges([1, 2, *range(7, 41)]) == "1, 2, 7–40"
    evens = list(range(2, 42, 2))
    assert ranges([*evens, 50, *range(101, 2101)]) == f"{', '.join(map(str, evens))} and 2,001 more"
