"""The zip files that EPUB, DOCX and ODT are, unpacked no further than the limit on a story's size."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from lxml import etree

from curator.book.errors import CuratorError
from curator.book.limits import MAX_STORY_BYTES
from curator.formats.readers.manuscript import too_large

SAFE_XML = {
    "resolve_entities": False,
    "no_network": True,
    "load_dtd": False,
    "remove_comments": True,
    "remove_pis": True,
}


class Damaged(Exception):
    """The cause alone; `opened` adds the file's name."""


class Archive:
    def __init__(self, path: Path, file: zipfile.ZipFile) -> None:
        self._path = path
        self._file = file
        self._allowance = MAX_STORY_BYTES
        self._members = {member.filename.casefold(): member for member in file.infolist()}

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._members

    def check_size(self, names: list[str]) -> None:
        if sum(self._member(name).file_size for name in names) > self._allowance:
            raise too_large(self._path)

    def read(self, name: str) -> bytes:
        self.check_size([name])
        member = self._member(name)
        # The other methods cannot be unpacked a little at a time, and neither format allows them.
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Damaged(f"{name} is encrypted or packed in an unusual way")
        self._allowance -= member.file_size
        with self._file.open(member) as stream:
            return stream.read(member.file_size)  # no more than it claims to hold

    def xml(self, name: str) -> etree._Element:
        return etree.fromstring(self.read(name), etree.XMLParser(**SAFE_XML))

    def _member(self, name: str) -> zipfile.ZipInfo:
        if name not in self:
            raise Damaged(f"{name} is missing from it")
        return self._members[name.casefold()]


@contextmanager
def opened(path: Path, kind: str) -> Iterator[Archive]:
    try:
        with zipfile.ZipFile(path) as file:
            yield Archive(path, file)
    except (
        Damaged,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        UnicodeError,
        NotImplementedError,
        etree.LxmlError,
    ) as error:
        raise CuratorError(f"{path.name} is not a readable {kind} file: {error}.") from error
    except OSError as error:
        raise CuratorError(f"Cannot read {path}: {error.strerror}.") from error


def text_of(root: etree._Element, tag: str) -> str:
    """The text of the first element of that name, in any namespace."""
    return (root.findtext(f".//{{*}}{tag}") or "").strip()


@lru_cache(maxsize=1024)
def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def attribute(element: etree._Element, name: str) -> str | None:
    """Whichever namespace it is in: Word has two for everything."""
    for key, value in element.items():
        if local_name(key) == name:
            return str(value)
    return None
