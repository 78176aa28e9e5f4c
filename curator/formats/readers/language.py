"""The language that a story is written in."""

from collections.abc import Sequence

from chardet import detect

from curator.book.languages import tag_of
from curator.book.story import Block, Role
from curator.formats.readers.manuscript import Manuscript

_ENOUGH_BYTES, _ENOUGH_TO_OVERRULE = 100, 400


def language_of(manuscript: Manuscript, blocks: Sequence[Block]) -> str:
    """What the file declares, or else what its text looks like. Empty if there is too little to tell."""
    if declared := tag_of(manuscript.language):
        return declared
    texts = [block.text[:200] for block in blocks[:: len(blocks) // 200 + 1] if block.role is Role.PARAGRAPH]
    sample = " ".join(texts[:: len(texts) // 20 + 1]).encode()
    setting = tag_of(manuscript.spelling_language)
    # On a few sentences, the writer's setting is the better guess.
    if len(sample) < (_ENOUGH_TO_OVERRULE if setting else _ENOUGH_BYTES):
        return setting
    found = tag_of(detect(sample, include_encodings=["utf-8"])["language"] or "")
    return setting if setting.partition("-")[0] == found or not found else found
