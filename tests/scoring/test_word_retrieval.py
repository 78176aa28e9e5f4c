import numpy as np
import pytest

from curator.scoring.word_retrieval import Lexicon

WORDS = [
    " and",
    *(f" {a}{b}x" for a in "abcdefgh" for b in "abcdefgh"),
    " cat",
    " Cat",
    " dog",
    " Alice",
    "cat",
]
PIECES = ["."] * 300 + WORDS[:1] + ["."] * 3000 + WORDS[1:]
LEXICON = Lexicon(PIECES)


def expecting(*words):
    """A picture with one patch for each word."""
    return LEXICON.expectations(np.where(np.array(PIECES) == word, 12.0, 0.0) for word in words)


def odds(seen, passage, answer=0.0, in_blank="."):
    return LEXICON.log_odds(answer, LEXICON.word_evidence(expecting(*seen), expecting(in_blank)), passage)


def test_a_picture_gains_by_the_passages_words_in_either_case():
    passage = "The CAT’s tail."
    assert odds([" Cat"], passage) == pytest.approx(odds([" cat"], passage))
    assert odds([" cat"], passage) > 0 > odds([" dog"], passage)


def test_rare_words_count_most_and_names_not_at_all():
    passage = "Alice and the cat"
    assert odds([" cat", " dog"], passage) > odds([" and", " dog"], passage)
    assert odds([" Alice", " dog"], passage) == pytest.approx(odds([" dog"], passage), abs=0.01)


def test_suggesting_everything_or_what_a_blank_does_gains_little():
    assert odds([" cat"], "cat") > odds(WORDS[:-3], "cat") + 1
    assert odds([" cat", " dog"], "cat") > odds([" cat", " dog"], "cat", in_blank=" cat") + 1


def test_the_answer_counts_and_stands_alone_in_another_language():
    assert odds([" cat"], "cat", answer=1) > odds([" cat"], "cat", answer=-1)
    assert odds([" cat"], "猫がいる。", answer=1.5) == 1.5
