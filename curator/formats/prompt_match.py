"""Finding an image's paragraph from the prompt that it was generated from."""

import re
from collections import Counter
from itertools import chain

from curator.book.story import Story
from curator.book.words import length_of, words_of
from curator.formats.names import Placement
from curator.formats.shingles import shingles

NO_PROMPT = "no prompt in the file"
NOT_QUOTED = "the prompt does not quote the story"
AMBIGUOUS = "the prompt fits several paragraphs"

_RUN = 3  # words in a shingle
_COMMON = 30  # a shingle in more paragraphs than this tells nothing
_LONG_QUOTE = 8  # words that are a quotation whatever surrounds them
_SHORT_QUOTE = 5  # words that are one if they make up most of the prompt or of the paragraph
# <lora:x:1>, and the weights of several generators: (word:1.2), (word)1.2, 1.2::word and word::2
_SYNTAX = re.compile(
    r"<\w+:[^<>]*>|[:：]\s*[\d.]{1,6}\s*(?=[)）\]])|(?<=\))[\d.]+|[\d.]{0,6}::[\d.]*|\bBREAK\b"
)
_CLAUSE_END = re.compile(r"[,;.\n，；。、،।]")


class PromptMatcher:
    def __init__(self, story: Story) -> None:
        self._texts = [paragraph.text for paragraph in story.paragraphs]
        self._short: dict[tuple[str, ...], list[int]] = {}
        self._placed: dict[str, Placement] = {}
        self._parsed: dict[int, tuple[list[str], set[int]]] = {}
        holders: dict[int, list[int]] = {}
        for index, text in enumerate(self._texts):
            words = words_of(text)
            if 0 < len(words) < _RUN:
                self._short.setdefault(tuple(words), []).append(index)
            for shingle in set(shingles(words, _RUN)):
                holders.setdefault(shingle, []).append(index)
        self._holders = {shingle: found for shingle, found in holders.items() if len(found) <= _COMMON}
        self._telling = Counter(chain.from_iterable(self._holders.values()))

    def place(self, prompt: str) -> Placement:
        """A prompt that quotes several paragraphs in a row belongs to the last of them."""
        if prompt not in self._placed:
            self._placed[prompt] = self._place(_SYNTAX.sub(" ", prompt))
        return self._placed[prompt]

    def _paragraph(self, index: int) -> tuple[list[str], set[int]]:
        if index not in self._parsed:
            words = words_of(self._texts[index])
            self._parsed[index] = words, set(shingles(words, _RUN))
        return self._parsed[index]

    def _place_by_opening(self, prompt: str) -> Placement:
        """A paragraph of a word or two is quoted only by a prompt that has it as its first clause."""
        clause = _CLAUSE_END.split(prompt, maxsplit=1)[0]
        found = self._short.get(tuple(words_of(prompt))) or self._short.get(tuple(words_of(clause)), [])
        if len(found) == 1:
            return Placement(found[0] + 1, "prompt")
        return Placement(None, reason=AMBIGUOUS if found else NOT_QUOTED)

    def _place(self, prompt: str) -> Placement:
        words = words_of(prompt)
        if not words:
            return Placement(None, reason=NO_PROMPT)
        quotes = self._quotes(words)
        if not quotes:
            return self._place_by_opening(prompt)
        passages = self._passages(quotes)
        passages.sort(key=lambda passage: len(passage[1]), reverse=True)
        (last, covered), *rivals = passages
        for _, other in rivals:
            # A rival counts if it explains the same words as well, or a good part of the prompt besides.
            if len(other) == len(covered) or 3 * len(other - covered) > len(covered):
                return Placement(None, reason=AMBIGUOUS)
        return Placement(self._with_short_sequels(last, words, max(covered) + 1) + 1, "prompt")

    def _quotes(self, words: list[str]) -> dict[int, set[int]]:
        """For each paragraph that is quoted, the positions of the prompt's words that quote it."""
        asked = shingles(words, _RUN)
        hits = Counter(chain.from_iterable(filter(None, map(self._holders.get, set(asked)))))
        quotes = {}
        for index, count in hits.items():
            if count < min(_SHORT_QUOTE - _RUN + 1, self._telling[index]):
                continue
            own_words, own = self._paragraph(index)
            starts = [position for position, shingle in enumerate(asked) if shingle in own]
            covered = _covered(words, starts, at_least=min(_SHORT_QUOTE, length_of(own_words)))
            is_whole = len({asked[position] for position in starts}) == len(own)
            is_most = len(covered) >= 0.6 * min(len(words), len(own_words))
            if is_whole or is_most or _covered(words, starts, at_least=_LONG_QUOTE):
                quotes[index] = covered
        return {index: covered for index, covered in quotes.items() if covered}

    def _passages(self, quotes: dict[int, set[int]]) -> list[tuple[int, set[int]]]:
        """Quoted paragraphs in a row, joined: the last of each group, and all that the group covers."""
        passages: list[tuple[int, set[int]]] = []
        for index, covered in sorted(quotes.items()):
            if passages:
                last, so_far = passages[-1]
                between = range(last + 1, index)
                follows = len(between) <= 3 and all(
                    length_of(self._paragraph(i)[0]) < _LONG_QUOTE for i in between
                )
                if follows and 2 * len(covered - so_far) > len(covered) and not so_far <= covered:
                    passages[-1] = index, so_far | covered
                    continue
            passages.append((index, covered))
        return passages

    def _with_short_sequels(self, index: int, words: list[str], position: int) -> int:
        """Go on through paragraphs too short to be recognised alone, such as “No!”, if they come next."""
        while index + 1 < len(self._texts):
            sequel = self._paragraph(index + 1)[0]
            if not sequel or words[position : position + len(sequel)] != sequel:
                break
            index, position = index + 1, position + len(sequel)
        return index


def _covered(words: list[str], starts: list[int], at_least: float) -> set[int]:
    """The word positions under unbroken runs of shingles that span `at_least` words."""
    covered: set[int] = set()
    first = 0
    for index, start in enumerate(starts):
        if index + 1 == len(starts) or starts[index + 1] != start + 1:
            if length_of(words[starts[first] : start + _RUN]) >= at_least:
                covered.update(range(starts[first], start + _RUN))
            first = index + 1
    return covered
