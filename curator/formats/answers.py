"""A friend's answer to a ballot page, as resources/ballot/answer.js writes it.

It is MARKER and then Base32, in words of 16 letters, so that no mail or chat program has anything to curl
or to take for markup. The bytes are big-endian, and each text has two bytes of length before it:

    the length (3) and CRC-32 (4) of the rest: the book's tag (4), the sender (6), the time (6), the name;
    then for each paragraph its id (3), how many pictures were shown (1) and placed (1), their tags (3 each)
    and the comment

A page that runs no script gives another form, which preview_replies.py reads.
"""

import hashlib
import io
import re
import unicodedata
import zlib
from base64 import b32decode
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from curator.book.ballot import MOST_PLACES
from curator.book.errors import CuratorError
from curator.formats.files import decode, read_bytes
from curator.formats.preview_replies import BOOK_TAG_BYTES, PICTURE_TAG_BYTES, Reply, replies_in

MARKER = "CURATORANSWERONE"
LONGEST_NAME, LONGEST_COMMENT = 60, 1000
MOST_BYTES = 5_000_000
_HEADER_BYTES = 7
_NO_CODE = re.compile(rb"[^A-Z2-7]+")
_WORD = re.compile(rb"(?<![A-Z0-9])[A-Z2-7]{16}(?![A-Z0-9])")
_TRACES = re.compile(rb"AN\W+ANSWER\W+FOR\W+CURATOR|(?:\b[A-Z2-7]{16}\s+){3}")
_PAGE = b'<meta name="generator" content="Curator ballot">'
# Controls, and the signs that are invisible or turn the text around them.
_UNWANTED = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
INCOMPLETE = "was cut short or changed on its way. Ask for it again, best as a file."


class Verdict(NamedTuple):
    paragraph: int  # its id
    shown: tuple[bytes, ...]  # the pictures' tags; those that were placed come first, in order
    placed: int
    comment: str


class Answer(NamedTuple):
    time: int  # of its last change, in milliseconds; 0 from a preview, which has no clock
    book: bytes  # its tag
    sender: str  # random, and kept by the friend's browser; from a preview, a digest of the answer
    name: str  # empty if a preview's reply gives none
    verdicts: tuple[Verdict, ...]


class Found(NamedTuple):
    """A mail may quote other answers than its own."""

    whole: list[Answer]  # oldest first
    damaged: int


def book_tag(book_id: str) -> bytes:
    return hashlib.blake2b(book_id.encode(), digest_size=BOOK_TAG_BYTES).digest()


def picture_tag(book_id: str, content_id: str) -> bytes:
    """It tells a picture from its paragraph's others, and says nothing else of it."""
    return hashlib.blake2b(f"{book_id}/{content_id}".encode(), digest_size=PICTURE_TAG_BYTES).digest()


def read_answers(path: Path) -> Found | None:
    """None if the file holds no trace of one, and so may be a table."""
    data = read_bytes(path, MOST_BYTES + 1)
    if _PAGE in data[:2000]:
        raise CuratorError(
            f"{path.name} is the ballot itself, which holds no choices. "
            "Ask your friend to press “Send” on it, and to send you what that gives."
        )
    if len(data) > MOST_BYTES:
        return None
    is_table = path.suffix.lower() in (".csv", ".tsv")
    if path.suffix.lower() == ".eml":
        found = _find(*_unpacked_mail(data))
    else:  # only a preview's reply needs the encoding, which takes a while to tell
        found = _find(data, decode(data, path.name) if b"Passage" in data.replace(b"\0", b"") else "")
    if found.damaged and not found.whole and not is_table:
        raise CuratorError(f"The answer in {path.name} {INCOMPLETE}")
    return found if found.whole else None


def pasted_answers(text: str) -> Found:
    if len(text) > MOST_BYTES:
        raise CuratorError("That text is too long to be a friend's answer. Copy only their message.")
    found = _find(text.encode(errors="replace"), text)
    if found.whole:
        return found
    if found.damaged:
        raise CuratorError(f"That answer {INCOMPLETE}")
    raise CuratorError("That text holds no answer. Copy all of your friend's message, then paste it here.")


def _unpacked_mail(data: bytes) -> tuple[bytes, str]:
    """All of its parts, and its plain text."""
    from email import message_from_bytes, policy

    mail = message_from_bytes(data, policy=policy.default)
    parts, text = (part.get_payload(decode=True) for part in mail.walk()), ""
    with suppress(LookupError):  # of an unknown character set
        text = body.get_content() if (body := mail.get_body(("plain",))) else ""
    return b"\n".join(part for part in parts if isinstance(part, bytes)), text


def _find(data: bytes, text: str) -> Found:
    coded, replies = _find_codes(data), replies_in(text)
    whole = coded.whole + [_from_preview(each) for each in replies if each]
    has_traces = not whole and _TRACES.search(data.replace(b"\0", b"").upper())
    return Found(whole, coded.damaged + replies.count(None) or int(bool(has_traces)))


def _from_preview(reply: Reply) -> Answer:
    verdicts = tuple(
        Verdict(each.paragraph, each.shown, 1, _cleaned(each.comment, LONGEST_COMMENT))
        for each in reply.choices
    )
    name = " ".join(_cleaned(reply.name, LONGEST_NAME).split())
    digest = hashlib.blake2b(ascii((name, verdicts)).encode(), digest_size=6).hexdigest()
    return Answer(0, reply.choices[0].book, digest, name, verdicts)


def _cleaned(text: str, longest: int) -> str:
    return unicodedata.normalize("NFC", _UNWANTED.sub("", text)).strip()[:longest]


def _find_codes(data: bytes) -> Found:
    """Two readings: all letters, for lines broken inside words; whole words, for text between the lines."""
    text = data.replace(b"\0", b"").upper()  # the code is ASCII, also in UTF-16
    answers: set[Answer] = set()
    starts = whole = 0
    for letters in (_NO_CODE.sub(b"", text), b"".join(_WORD.findall(text))):
        decoded = [_decode(code) for code in letters.split(MARKER.encode())[1:]]
        answers.update(filter(None, decoded))
        starts, whole = max(starts, len(decoded)), max(whole, len(decoded) - decoded.count(None))
    return Found(sorted(answers), max(0, starts - max(whole, len(answers))))


def _decode(code: bytes) -> Answer | None:
    """Whatever letters follow the answer are passed over."""
    data = b32decode(code + b"A" * (-len(code) % 8))
    length, crc = int.from_bytes(data[:3]), int.from_bytes(data[3:_HEADER_BYTES])
    body = data[_HEADER_BYTES : _HEADER_BYTES + length]
    if len(body) < length or zlib.crc32(body) != crc:
        return None
    try:
        return _answer(_Fields(body))
    except ValueError:
        return None


class _Fields:
    def __init__(self, body: bytes) -> None:
        self._stream, self._length = io.BytesIO(body), len(body)

    @property
    def are_left(self) -> bool:
        return self._stream.tell() < self._length

    def take(self, count: int) -> bytes:
        if len(data := self._stream.read(count)) < count:
            raise ValueError("it ends too soon")
        return data

    def number(self, count: int) -> int:
        return int.from_bytes(self.take(count))

    def text(self, longest: int) -> str:
        return _cleaned(self.take(self.number(2)).decode(errors="replace"), longest)


def _answer(fields: _Fields) -> Answer:
    book, sender, time = fields.take(BOOK_TAG_BYTES), fields.take(6).hex(), fields.number(6)
    name = " ".join(fields.text(LONGEST_NAME).split()) or "A friend"
    verdicts: dict[int, Verdict] = {}
    while fields.are_left:
        paragraph, count, placed = fields.number(3), fields.number(1), fields.number(1)
        shown = tuple(fields.take(PICTURE_TAG_BYTES) for _ in range(count))
        if len(set(shown)) < count or placed > min(count, MOST_PLACES):
            raise ValueError("no page gives such a verdict")
        verdicts[paragraph] = Verdict(paragraph, shown, placed, fields.text(LONGEST_COMMENT))
    return Answer(time, book, sender, name, tuple(verdicts.values()))
