"""The objects of a PDF file: reading those that Typst writes, and writing them one at a time."""

import re
import threading
from collections.abc import Callable
from typing import BinaryIO, NamedTuple

_REFERENCE = re.compile(rb"(\d+) 0 R\b")
_STRING_PART = re.compile(rb"\\.|[()]", re.S)


class PdfObject(NamedTuple):
    """Strings are kept apart from the syntax, so that no search or change can stray into a user's words."""

    syntax: bytes  # with () for each string
    strings: tuple[bytes, ...] = ()
    stream: bytes | None = None

    def reference(self, key: bytes) -> int:
        found = re.search(rb"/%b (\d+) 0 R" % key, self.syntax)
        return int(found[1]) if found else 0

    def array(self, key: bytes) -> bytes:
        found = re.search(rb"/%b\[([^\]]*)" % key, self.syntax)
        return found[1] if found else b""

    def with_syntax(self, pattern: bytes, new: bytes | Callable[[re.Match[bytes]], bytes]) -> "PdfObject":
        return self._replace(syntax=re.sub(pattern, new, self.syntax))


def references_in(syntax: bytes) -> list[int]:
    return [int(number) for number in _REFERENCE.findall(syntax)]


def renumbered(syntax: bytes, numbers: dict[int, int]) -> bytes:
    return _REFERENCE.sub(lambda found: b"%d 0 R" % numbers[int(found[1])], syntax)


def reference_list(numbers: list[int]) -> bytes:
    return b" ".join(b"%d 0 R" % number for number in numbers)


def string(text: str) -> bytes:
    return b"<FEFF%b>" % text.encode("utf-16-be", "replace").hex().encode()


def read_objects(pdf: bytes) -> tuple[dict[int, PdfObject], PdfObject]:
    """All objects by number, and the trailer."""
    table_start = int(pdf[pdf.rindex(b"startxref") :].split()[1])
    table, _, trailer = pdf[table_start:].partition(b"trailer")
    starts = sorted(int(offset) for offset in re.findall(rb"(\d{10}) \d{5} n", table))
    objects = {}
    for start, end in zip(starts, [*starts[1:], table_start], strict=True):
        heading, _, body = pdf[start : pdf.rindex(b"\nendobj", start, end)].partition(b"\n")
        stream = None
        if body.endswith(b"\nendstream"):
            body, _, stream = body.removesuffix(b"\nendstream").partition(b"\nstream\n")
        objects[int(heading.split()[0])] = PdfObject(*_without_strings(body), stream)
    return objects, PdfObject(*_without_strings(trailer))


def _without_strings(body: bytes) -> tuple[bytes, tuple[bytes, ...]]:
    syntax, strings = [], []
    depth = start = 0
    for part in _STRING_PART.finditer(body):
        depth += {b"(": 1, b")": -1}.get(part[0], 0)
        if (part[0], depth) == (b"(", 1):
            syntax.append(body[start : part.start()])
            start = part.start()
        elif (part[0], depth) == (b")", 0):
            strings.append(body[start : part.end()])
            start = part.end()
    return b"()".join([*syntax, body[start:]]), tuple(strings)


class ObjectWriter:
    """Keeps only each object's position. Several threads may write."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._lock = file, threading.Lock()
        self._offsets: list[int] = []
        file.write(b"%PDF-1.7\n%\x80\x80\x80\x80\n")

    def reserve(self) -> int:
        with self._lock:
            self._offsets.append(0)
            return len(self._offsets)

    def write(self, number: int, content: PdfObject) -> int:
        pieces = zip(content.syntax.split(b"()"), (*content.strings, b""), strict=True)
        body = b"".join(piece for pair in pieces for piece in pair)
        with self._lock:
            self._offsets[number - 1] = self._file.tell()
            self._file.write(b"%d 0 obj\n%b" % (number, body))
            if content.stream is not None:
                self._file.writelines((b"\nstream\n", content.stream, b"\nendstream"))
            self._file.write(b"\nendobj\n")
        return number

    def add(self, syntax: bytes, stream: bytes | None = None) -> int:
        return self.write(self.reserve(), PdfObject(syntax, stream=stream))

    def finish(self, catalog: int, info: int) -> None:
        table, size = self._file.tell(), len(self._offsets) + 1
        self._file.write(b"xref\n0 %d\n0000000000 65535 f \n" % size)
        self._file.writelines(b"%010d 00000 n \n" % offset for offset in self._offsets)
        self._file.write(b"trailer\n<</Size %d/Root %d 0 R/Info %d 0 R>>\n" % (size, catalog, info))
        self._file.write(b"startxref\n%d\n%%%%EOF\n" % table)
