import pytest

from curator.book.wording import opening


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
