"""Runs of words, by which a text is recognised after small changes."""


def shingles(words: list[str], size: int) -> list[int]:
    """A hash of each run of `size` words, in order."""
    return list(map(hash, zip(*(words[start:] for start in range(size)), strict=False)))
