"""What a friend copies from a ballot page that runs no script, as in an iPhone's preview of an attachment.

The page cannot compute, so it holds a finished line for every picture, and shows those that were tapped:

    Curator reply. My name: Ann
    Passage 3: CODE. Whatever she adds is her comment.
    End of my reply.

A code is Base32 of the book's tag (4 bytes), the paragraph's id (3), how many pictures were shown (1),
their tags (3 each, the favourite's first) and a CRC-32 (4).
"""

import re
import textwrap
import zlib
from base64 import b32decode, b32encode
from collections.abc import Sequence
from typing import NamedTuple

OPENING, CLOSING = "Curator reply. My name:", "End of my reply."
BOOK_TAG_BYTES, PICTURE_TAG_BYTES = 4, 3
_OPENING, _CLOSING = (re.compile(r"\s+".join(map(re.escape, each.split()))) for each in (OPENING, CLOSING))
_PASSAGE = re.compile(r"Passage\s+\d+:\s*(?=[A-Z2-7]{8})")
_CODE = re.compile(r"([A-Z2-7\s]+)\.(.*)", re.DOTALL)
_QUOTING = re.compile(r"^(?:[ \t]*>)+", re.MULTILINE)


class Choice(NamedTuple):
    book: bytes  # its tag
    paragraph: int  # its id
    shown: tuple[bytes, ...]  # the pictures' tags, the favourite's first
    comment: str = ""


class Reply(NamedTuple):
    name: str  # empty unless the friend typed it
    choices: list[Choice]


def line_for(passage: int, book: bytes, paragraph: int, favourite: bytes, tags: Sequence[bytes]) -> str:
    shown = [favourite, *(each for each in tags if each != favourite)]
    body = book + paragraph.to_bytes(3) + bytes([len(shown)]) + b"".join(shown)
    code = b32encode(body + zlib.crc32(body).to_bytes(4)).decode().rstrip("=")
    return f"Passage {passage}: {' '.join(textwrap.wrap(code, 16))}."


def replies_in(text: str) -> list[Reply | None]:
    """Those that a mail quotes come first, as the older. None stands for one that is damaged."""
    lines = text.splitlines()
    quoted = [line for line in lines if _QUOTING.match(line)]
    own = [line for line in lines if not _QUOTING.match(line)]
    before, *replies = _OPENING.split(_QUOTING.sub("", "\n".join(quoted + own)))
    return [*([None] if _PASSAGE.search(before) else []), *map(_reply, replies)]


def _reply(text: str) -> Reply | None:
    body, *after = _CLOSING.split(text)
    name, *lines = _PASSAGE.split(body)
    choices = list(filter(None, map(_choice, lines)))
    is_whole = after and len({each.paragraph for each in choices}) == len(lines) > 0
    if not is_whole or len({each.book for each in choices}) > 1:
        return None
    return Reply(name.strip().partition("\n")[0], choices)


def _choice(line: str) -> Choice | None:
    if not (found := _CODE.match(line)):
        return None
    code = "".join(found[1].split())
    data = b32decode(code + "A" * (-len(code) % 8))
    book, paragraph, count = data[:BOOK_TAG_BYTES], int.from_bytes(data[4:7]), int.from_bytes(data[7:8])
    end = 8 + count * PICTURE_TAG_BYTES
    shown = tuple(data[start : start + PICTURE_TAG_BYTES] for start in range(8, end, PICTURE_TAG_BYTES))
    if data[end : end + 4] != zlib.crc32(data[:end]).to_bytes(4) or not 0 < count == len(set(shown)):
        return None
    return Choice(book, paragraph, shown, " ".join(found[2].split()))
