"""Following paragraphs through an edit of the story."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from curator.book.words import words_of
from curator.formats.shingles import shingles

_COMMON = 8  # a word pair in more unmatched paragraphs than this tells nothing
_FEWEST_PAIRS = 4  # that a paragraph must share with one found anywhere in the story
_FARTHEST_MERGE = 50  # paragraphs
_LARGEST_GAP = 400  # comparisons between the unmatched paragraphs of one place


def realign(old: Sequence[str], new: Sequence[str]) -> list[int | None]:
    """For each old paragraph its index in `new`, or None where that would be a guess. No two get the same.

    A paragraph that was split goes to its largest part; of two that were merged, the longer gets the result.
    """
    alignment = _Alignment(old, new)
    alignment.match_unique(old, new)
    alignment.match_unique(alignment.old_words, alignment.new_words)
    alignment.match_repeats()
    alignment.match_reworded()
    alignment.match_repeats()
    alignment.match_in_gaps()
    alignment.match_repeats()
    return alignment.forward


def merged_into(old: Sequence[str], new: Sequence[str], places: Sequence[int | None]) -> dict[int, int]:
    """For each old paragraph with no place, the one new paragraph nearby that holds all of its text."""
    found, above = {}, 0
    for is_open, group in groupby(range(len(old)), key=lambda index: places[index] is None):
        run = list(group)
        if not is_open:
            above = places[run[-1]] or 0
            continue
        below = places[run[-1] + 1] if run[-1] + 1 < len(old) else len(new) - 1
        near = range(above, (below or 0) + 1)
        for index in run if len(near) <= _FARTHEST_MERGE else ():
            holders = [place for place in near if old[index] in new[place]]
            if len(holders) == 1:
                found[index] = holders[0]
    return found


class _Alignment:
    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        plain = {text: " ".join(words_of(text)) or text for text in {*old, *new}}
        self.old_words = [plain[text] for text in old]
        self.new_words = [plain[text] for text in new]
        self.forward: list[int | None] = [None] * len(old)
        self._taken = [False] * len(new)

    def _link(self, old: int, new: int) -> None:
        self.forward[old], self._taken[new] = new, True

    def _open_old(self) -> list[int]:
        return [index for index, match in enumerate(self.forward) if match is None]

    def _open_new(self) -> list[int]:
        return [index for index, taken in enumerate(self._taken) if not taken]

    def match_unique(self, old: Sequence[Hashable], new: Sequence[Hashable]) -> None:
        """Paragraphs that stand once in each version, wherever they moved."""
        before, after = Counter(old), Counter(new)
        places = {new[index]: index for index in self._open_new()}
        for index in self._open_old():
            key = old[index]
            if before[key] == after[key] == 1 and key in places:
                self._link(index, places[key])

    def _gaps(self) -> Iterable[tuple[list[int], int, int]]:
        """Each run of unmatched old paragraphs, with the new places of the matched ones on either side."""
        for is_open, group in groupby(
            range(len(self.forward)), key=lambda index: self.forward[index] is None
        ):
            if is_open:
                run = list(group)
                above = self.forward[run[0] - 1] if run[0] else -1
                below = self.forward[run[-1] + 1] if run[-1] + 1 < len(self.forward) else len(self._taken)
                assert above is not None and below is not None
                yield run, above, below

    def _free(self, start: int, step: int) -> Iterable[int]:
        while 0 <= start < len(self._taken) and not self._taken[start]:
            yield start
            start += step

    def match_repeats(self) -> None:
        """Paragraphs that stand more than once, such as “Yes.”, known by the neighbour that they kept."""
        for run, above, below in list(self._gaps()):
            for olds, news in ((run, self._free(above + 1, 1)), (run[::-1], self._free(below - 1, -1))):
                for old, new in zip(olds, news, strict=False):
                    if self.forward[old] is not None or self.old_words[old] != self.new_words[new]:
                        break
                    self._link(old, new)

    def match_reworded(self) -> None:
        """Paragraphs that share many pairs of words with just one other, wherever it is."""
        new_pairs = {index: set(shingles(self.new_words[index].split(), 2)) for index in self._open_new()}
        holders = defaultdict(list)
        for index, pairs in new_pairs.items():
            for pair in pairs:
                holders[pair].append(index)
        offers = []
        repeated = Counter(self.old_words[index] for index in self._open_old())
        for old in self._open_old():
            pairs = set(shingles(self.old_words[old].split(), 2))
            telling = (holders[pair] for pair in pairs if 0 < len(holders.get(pair, ())) <= _COMMON)
            likely = Counter(new for indices in telling for new in indices).most_common(4)
            options = []
            for new, _ in likely if repeated[self.old_words[old]] == 1 else ():
                shared = len(pairs & new_pairs[new])
                smaller, larger = sorted((len(pairs), len(new_pairs[new])))
                is_alike = 2 * shared >= 0.5 * (smaller + larger) and shared >= _FEWEST_PAIRS
                is_part = shared >= 0.75 * smaller and shared >= 1.5 * _FEWEST_PAIRS
                if is_alike or is_part:
                    options.append((shared, -len(new_pairs[new] ^ pairs), old, new))
            options.sort(reverse=True)
            # Equal shares of different words are the halves of a split; of the same words, a toss-up.
            if options and not any(
                pairs & new_pairs[options[0][3]] == pairs & new_pairs[other[3]] and other[1] == options[0][1]
                for other in options[1:]
            ):
                offers.append(options[0])
        for *_, old, new in sorted(offers, reverse=True):
            if not self._taken[new]:
                self._link(old, new)

    def match_in_gaps(self) -> None:
        """Paragraphs that stayed between the same neighbours, where less likeness is proof enough."""
        for run, above, below in list(self._gaps()):
            if not 0 < len(run) * (below - above - 1) <= _LARGEST_GAP:
                continue
            places = [new for new in range(above + 1, below) if not self._taken[new]]
            offers = [(_likeness(self.old_words[o], self.new_words[n]), o, n) for o in run for n in places]
            enough = 0.4 if len(run) == len(places) == 1 else 0.55
            offers = sorted((offer for offer in offers if offer[0] >= enough), reverse=True)
            for likeness, old, new in offers:
                rivals = [
                    other
                    for other, o, n in offers
                    if (o == old) != (n == new) and self.forward[o] is None and not self._taken[n]
                ]
                if self.forward[old] is None and not self._taken[new] and likeness not in rivals:
                    self._link(old, new)


def _likeness(one: str, other: str) -> float:
    """From 0 to 1: the share of words kept in order, or of letters where there are only a few words."""
    if max(len(one), len(other)) <= 40:
        by_letter = SequenceMatcher(None, one, other).ratio()
        if by_letter >= 0.75:
            return by_letter
    words, others = one.split()[:400], other.split()[:400]
    blocks = SequenceMatcher(None, words, others, autojunk=False).get_matching_blocks()
    # Weighed by length, so that “the” and “of” count for little.
    kept = sum(len(word) for block in blocks for word in words[block.a : block.a + block.size])
    lengths = sum(map(len, words)), sum(map(len, others))
    is_part = len(blocks) == 2 and kept == min(lengths) >= 12
    return max(2 * kept / (sum(lengths) or 1), 0.55 + 0.01 * kept / max(lengths) if is_part else 0)
