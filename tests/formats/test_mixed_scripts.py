import pytest

from curator.book.direction import direction_within
from curator.formats.readers.language import detected_language

ENGLISH = "There was nothing so very remarkable in that, nor did she think it much out of the way."
HEBREW = "שלום עולם, מה שלומך היום? זהו סיפור קצר על ילדים שהלכו אל היער ולא חזרו עד הערב."


@pytest.mark.parametrize(
    ("book", "text", "direction"),
    [
        ("ltr", f"“{HEBREW} Alice {HEBREW}", "rtl"),
        ("ltr", f"She said {HEBREW}", "ltr"),
        ("ltr", f"שלום, she said. {ENGLISH}", "ltr"),
        ("rtl", f"{ENGLISH} שלום", "ltr"),
        ("rtl", f"Alice {HEBREW}", "rtl"),
        ("rtl", "1914", "rtl"),
    ],
)
def test_a_paragraph_runs_against_its_book_if_it_begins_so_and_mostly_stays_so(book, text, direction):
    assert direction_within(book, text) == direction


@pytest.mark.parametrize(
    "quotation", [HEBREW, "Жили-были старик со старухой у самого синего моря.", "从前有一个小女孩。" * 4]
)
def test_a_quotation_in_another_script_does_not_change_the_language(quotation):
    assert detected_language([ENGLISH] * 6 + [quotation]) == "en"


def test_a_few_latin_words_do_not_either():
    assert detected_language([HEBREW] * 6 + [ENGLISH]) == "he"
