"""Runs of words, by which a text is recognised after small changes."""

from curator.book.words import words_of  # noqa: F401


def shingles(words: list[str], size: int) -> list[int]:
    """A hash of each run of `size` words, in order."""
    return list(map(hash, zip(*(words[start:] for start in range(size)), strict=False)))
