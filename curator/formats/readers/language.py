"""The language that a story is written in."""

from collections.abc import Sequence
from functools import lru_cache

import regex

from curator.book.languages import tag_of
from curator.book.story import Block, Role
from curator.formats.readers.manuscript import Manuscript

_ENOUGH_BYTES, _ENOUGH_TO_OVERRULE = 100, 400
_LATIN, _NOT_LATIN = regex.compile(r"\p{Latin}"), regex.compile(r"[^\p{Latin}\p{Common}\p{Inherited}]")
# In these, a few words tell the language.
_OWN_SCRIPTS = {
    "ja": r"[\p{Hiragana}\p{Katakana}]",
    "ko": r"\p{Hangul}",
    "el": r"\p{Greek}",
    "th": r"\p{Thai}",
}


def language_of(manuscript: Manuscript, blocks: Sequence[Block]) -> str:
    """What the file declares, or else what its text looks like. Empty if there is too little to tell."""
    if declared := tag_of(manuscript.language):
        return declared
    texts = [block.text for block in blocks[:: len(blocks) // 200 + 1] if block.role is Role.PARAGRAPH]
    return detected_language(texts, tag_of(manuscript.spelling_language))


def detected_language(texts: Sequence[str], setting: str = "") -> str:
    """`setting` is the language in which the writer's program checked the spelling."""
    return _detected(" ".join(text[:200] for text in texts[:: len(texts) // 20 + 1]), setting)


@lru_cache(maxsize=4)
def _detected(text: str, setting: str) -> str:
    from chardet import detect

    # It goes by the bytes that are not ASCII, so a quotation in another script would outvote the story.
    if len(_LATIN.findall(text)) > 2 * len(_NOT_LATIN.findall(text)):
        text = _NOT_LATIN.sub("", text)
    sample = text.encode(errors="replace")
    # On a few sentences, the writer's setting is the better guess.
    if len(sample) < (_ENOUGH_TO_OVERRULE if setting else _ENOUGH_BYTES):
        letters = sum(map(str.isalpha, text))
        by_script = (
            tag for tag, script in _OWN_SCRIPTS.items() if len(regex.findall(script, text)) > letters / 3
        )
        return setting or next(by_script, "")
    found = tag_of(detect(sample, include_encodings=["utf-8"])["language"] or "")
    return setting if setting.partition("-")[0] == found or not found else found
