"""Languages, by the tags that e-books and web pages use."""

import re
from collections.abc import Mapping
from typing import TypeVar

from curator.book.errors import CuratorError

T = TypeVar("T")

_NAMES = (
    "ar Arabic, bg Bulgarian, ca Catalan, zh Chinese, hr Croatian, cs Czech, da Danish, nl Dutch, "
    "en English, eo Esperanto, et Estonian, fi Finnish, fr French, de German, el Greek, he Hebrew, hi Hindi, "
    "hu Hungarian, is Icelandic, id Indonesian, ga Irish, it Italian, ja Japanese, ko Korean, la Latin, "
    "lv Latvian, lt Lithuanian, no Norwegian, fa Persian, pl Polish, pt Portuguese, ro Romanian, ru Russian, "
    "sr Serbian, sk Slovak, sl Slovene, es Spanish, sw Swahili, sv Swedish, th Thai, tr Turkish, "
    "uk Ukrainian, ur Urdu, vi Vietnamese, cy Welsh"
)
_SAME_CUSTOMS = {"nb": "no", "nn": "no", "zh-TW": "zh-Hant", "zh-HK": "zh-Hant", "yue": "zh-Hant"}
LANGUAGES = {each[:2]: each[3:] for each in _NAMES.split(", ")}
_TAGS = {name.casefold(): tag for tag, name in LANGUAGES.items()}
_TAG = re.compile(r"([a-z]{2,3})(-[a-z]{4})?(-(?:[a-z]{2}|\d{3}))?")


def tag_of(language: str) -> str:
    """From a tag in any spelling, such as en_gb, or an English name. Empty if it is neither."""
    text = language.strip().casefold().replace("_", "-")
    tag = _TAG.fullmatch(_TAGS.get(text, text))
    return tag[1] + (tag[2] or "").title() + (tag[3] or "").upper() if tag and tag[1] != "und" else ""


def checked_tag(language: str) -> str:
    if language.strip() and not tag_of(language):
        raise CuratorError(
            f"“{language}” is no language that Curator knows. Give a tag, such as de or pt-BR."
        )
    return tag_of(language)


def name_of(tag: str) -> str:
    name = LANGUAGES.get(tag.partition("-")[0])
    return f"{name} ({tag})" if name and "-" in tag else name or tag


def for_language(table: Mapping[str, T], tag: str, default: T) -> T:
    """The entry of the longest start of the tag that has one: de-CH, or else de."""
    while tag and _SAME_CUSTOMS.get(tag, tag) not in table:
        tag = tag.rpartition("-")[0]
    return table[_SAME_CUSTOMS.get(tag, tag)] if tag else default
