"""Which of a passage's words a small model sees in a picture.

Asked whether a picture illustrates a paragraph of prose, SmolVLM does little better than guess. But the words
that it expects next, at each patch of the picture and at the start of a story about it, name what is there.
So this is word retrieval: a picture gains by each word of the passage that it makes likelier than a blank
picture does, and the rarer the word, the more.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np

STORY_REQUEST = "Tell the story of this picture."
STORY_OPENINGS = (" Once upon a time, the", ' "Look at the')

# The question itself gains nothing from more of the passage than this, and every token costs time.
QUESTION_READS_CHARACTERS = 300

_WORD = re.compile(r"[^\W\d_]{3,}")
_FIRST_MERGED_TOKEN = 256
_NOTABLE = 8.0  # a word starts to count when it is this many times likelier than usual
# A wrong picture comes out near even odds and a right one above; the model's own answer counts for less.
_TYPICAL, _EVIDENCE_WEIGHT, _ANSWER_WEIGHT = 3.0, 3.0, 0.4


class Lexicon:
    """The model's one-token words. Capitalised forms count with them; names, which nobody can see, do not."""

    def __init__(self, pieces: Sequence[str]) -> None:
        spelt = {
            token: text[1:]
            for token, text in enumerate(pieces)
            if text[:1] == " " and _WORD.fullmatch(text, 1)
        }
        self._index = {word: at for at, word in enumerate(filter(str.islower, spelt.values()))}
        self._tokens = np.array([token for token, word in spelt.items() if word.lower() in self._index])
        self._words = np.array([self._index[spelt[token].lower()] for token in self._tokens])
        # A byte-pair vocabulary is in order of frequency, which Zipf's law turns into a probability.
        rank = self._tokens[np.unique(self._words, return_index=True)[1]]
        self._usual = 0.3 / rank
        self._rarity = np.log(np.maximum(rank / _FIRST_MERGED_TOKEN, 1))
        in_prose = self._usual**1.5 * self._rarity
        self._in_prose = in_prose / in_prose.sum()

    def expectations(self, patches: Iterable[np.ndarray]) -> np.ndarray:
        """Each word's probability where it is highest, from the logits at several places."""
        highest = np.zeros(len(self._tokens), np.float32)
        for logits in patches:
            odds = np.exp(logits - logits.max())
            np.maximum(highest, odds[self._tokens] / odds.sum(), out=highest)
        return np.bincount(self._words, highest)

    def word_evidence(self, expected: np.ndarray, in_blank: np.ndarray) -> np.ndarray:
        """A standard score for each word, so that a picture gains nothing by suggesting everything."""
        lift = np.log1p(expected / (in_blank + self._usual) / _NOTABLE)
        lift -= lift @ self._in_prose
        return lift / np.sqrt(lift**2 @ self._in_prose)

    def log_odds(self, answer: float, word_evidence: np.ndarray, passage: str) -> float:
        """Blend the words seen with the log-odds of the `answer`, which stands alone if no word is known."""
        words = sorted({self._index[word] for word in _WORD.findall(passage.lower()) if word in self._index})
        rarity = self._rarity[words]
        if not rarity.any():
            return answer
        seen = word_evidence[words] @ rarity / np.linalg.norm(rarity)
        # Diminishing returns: among pictures that plainly show the words, the answer is the better judge.
        evidence = np.arcsinh(seen / _TYPICAL) - np.arcsinh(1)
        return float(_EVIDENCE_WEIGHT * evidence + _ANSWER_WEIGHT * answer)
