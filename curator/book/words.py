"""Words as a search sees them: without case, accents or punctuation."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f]")
# Not `\w`, which would cut Indic and Thai words at their vowel signs.
_WORD = re.compile(r"[^\x00-/:-@\[-`{-\xbf\u2000-\u206f\u3000-\u3004\u3008-\u3020\s]+")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u11ff\u1780-\u17ff\u3040-\u9fff]")


def words_in(text: str) -> list[str]:
    plain = text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return _WORD.findall(plain.casefold())


def is_unspaced(word: str) -> bool:
    """Whether it is in a script where a word can start anywhere, such as Chinese."""
    return bool(_UNSPACED.search(word))


def searchable(text: str) -> str:
    """The form in which a text holds its `search_terms`."""
    return " ".join(["", *words_in(text)])


def search_terms(query: str) -> list[str]:
    """Each must begin a word, so that "cat" finds cats but no location. A number may be the end of 00012."""
    return [word if word.isdecimal() or is_unspaced(word) else f" {word}" for word in words_in(query)]
