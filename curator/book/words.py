"""Words as a search or a comparison sees them, in any script."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

# Scripts that use no spaces are taken a letter at a time. Such a letter says less than a word does.
_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
_SOUNDS = "\u3040-\u30ff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # kana, Thai, Lao, Burmese, Khmer
_UNSPACED = re.compile(f"[{_HAN}{_SOUNDS}]")
_SOUND = re.compile(f"[{_SOUNDS}]")
_SOUND_SHARE = 0.4
_QUOTES_AND_DASHES = re.compile("[\u2000-\u206f]")
_ASCII_WORDS = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}
# Accents, the optional vowels of Hebrew and Arabic, and what only shapes or breaks a word.
_OPTIONAL = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u065f\u0640\u0670\xad\ufe00-\ufe0f]"
)


def words_of(text: str) -> list[str]:
    """The words alone: case, accents, punctuation and spacing do not count."""
    text = _QUOTES_AND_DASHES.sub(" ", text)
    if text.isascii():  # most text, and several times faster
        return text.translate(_ASCII_WORDS).split()
    plain = _OPTIONAL.sub("", unicodedata.normalize("NFKD", text)).casefold().replace("ı", "i")
    return _word_pattern().findall(unicodedata.normalize("NFC", plain))


def length_of(words: Iterable[str]) -> float:
    """In words, of which a letter of a script without spaces may be only a part."""
    return sum(_SOUND_SHARE if _SOUND.match(word) else 1 for word in words)


@cache
def _word_pattern() -> re.Pattern[str]:
    # To `re`, the vowel signs of Hindi or Thai are no part of a word.
    marks = "".join(each for each in map(chr, range(0x300, 0x2000)) if unicodedata.category(each)[0] == "M")
    letter = rf"[^\W_{_HAN}{_SOUNDS}]"
    return re.compile(rf"{letter}+(?:[{marks}]+{letter}*)*|[^\W_][{marks}]*")


def is_unspaced(word: str) -> bool:
    return bool(_UNSPACED.match(word))


def searchable(text: str) -> str:
    """The form in which a text holds its `search_terms`."""
    return " ".join(["", *words_of(text)])


def search_terms(query: str) -> list[str]:
    """Each must begin a word, so that "cat" finds cats but no location. A number may be the end of 00012."""
    return [each if each.isdecimal() else searchable(each) for each in query.split() if words_of(each)]
