"""How much wording a prompt shares with each paragraph: TF-IDF over pieces of words, in any script."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from scipy.sparse import csr_array

from curator.book.words import is_unspaced, words_of

_PIECE = 4  # characters
_PIVOT = 0.15  # the share of the mean length in each paragraph's, so that short ones are not favoured
_LONGEST_PROMPT = 4000


def _words_in(text: str) -> set[str]:
    """In a script without spaces, pairs of letters stand for words."""
    words = words_of(text)
    pairs = (
        ()
        if text.isascii()
        else (one + other for one, other in pairwise(words) if is_unspaced(one) and is_unspaced(other))
    )
    return {*words, *pairs}


def _pieces(word: str) -> set[str]:
    return {f" {word} "[start : start + _PIECE] for start in range(max(len(word) + 2 - _PIECE, 0) + 1)}


class SharedWords:
    def __init__(self, paragraphs: Sequence[str]) -> None:
        words = [_words_in(text) for text in paragraphs]
        pieces = {word: _pieces(word) for word in set().union(*words)}
        self._column = {piece: column for column, piece in enumerate(sorted(set().union(*pieces.values())))}
        self._of_word = {word: [self._column[each] for each in found] for word, found in pieces.items()}
        present = self._presence(words)
        self._rarity = (np.log((len(words) + 1) / (present.sum(axis=0) + 1)) + 1).astype(np.float32)
        lengths = np.sqrt(present @ self._rarity**2)
        lengths = (1 - _PIVOT) * lengths + _PIVOT * lengths.mean() + 1e-6
        self._paragraphs = csr_array(present.multiply(self._rarity**2).multiply(1 / lengths[:, None]).T)

    def _columns(self, word: str) -> list[int]:
        return self._of_word.get(word) or [
            self._column[each] for each in _pieces(word) if each in self._column
        ]

    def _presence(self, texts: Sequence[set[str]]) -> csr_array:
        rows = [set(chain.from_iterable(map(self._columns, words))) for words in texts]
        ends = np.cumsum([0, *map(len, rows)])
        columns = np.fromiter(chain.from_iterable(rows), np.int32, ends[-1])
        shape = len(rows), max(len(self._column), 1)
        return csr_array((np.ones(len(columns), np.float32), columns, ends), shape=shape)

    def similarity(self, prompts: Sequence[str], paragraphs: slice | None = None) -> np.ndarray:
        """(prompts, paragraphs), from 0 to about 1. What the story lacks, such as a style, is ignored."""
        rows = {prompt: row for row, prompt in enumerate(dict.fromkeys(prompts))}
        present = self._presence([_words_in(prompt[:_LONGEST_PROMPT]) for prompt in rows])
        # A prompt that has only a word or two of the story's must not look like a quotation.
        lengths = np.maximum(np.sqrt(present @ self._rarity**2), 3 * self._rarity.max())
        shared = (
            present @ (self._paragraphs[:, paragraphs] if paragraphs else self._paragraphs)
        ).toarray() / lengths[:, None]
        return shared[[rows[prompt] for prompt in prompts]].astype(np.float32)
