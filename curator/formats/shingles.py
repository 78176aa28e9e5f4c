"""Runs of words, by which a text is recognised after small changes."""

import re
import unicodedata

# Scripts that use no spaces are taken a character at a time.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u3040-\u30ff\u4e00-\u9fff]+")
_QUOTES_AND_DASHES = re.compile("[\u2000-\u206f]")
_ASCII_WORDS = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}
_ACCENTS = re.compile("[\u0300-\u036f]")


def words_of(text: str) -> list[str]:
    """The words alone: case, accents, punctuation and spacing do not count."""
    text = _QUOTES_AND_DASHES.sub(" ", text)
    if text.isascii():  # most text, and several times faster
        return text.translate(_ASCII_WORDS).split()
    return _WORD.findall(_ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold())


def shingles(words: list[str], size: int) -> list[int]:
    """A hash of each run of `size` words, in order."""
    return list(map(hash, zip(*(words[start:] for start in range(size)), strict=False)))
