"""EPUB 2 and 3: the documents of the spine, in order."""

import posixpath
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from curator.formats.files import decode
from curator.formats.readers.archive import Archive, Damaged, opened, text_of
from curator.formats.readers.html import add_html, italic_classes_of
from curator.formats.readers.manuscript import Block, Manuscript

_NOT_STORY = {"cover", "title-page", "toc", "copyright-page", "colophon", "loi"}


def read(path: Path) -> Manuscript:
    with opened(path, "EPUB") as archive:
        rootfile = archive.xml("META-INF/container.xml").find(".//{*}rootfile")
        if rootfile is None:
            raise Damaged("its container names no package")
        package = _Package(archive, rootfile.get("full-path", ""))
        documents = package.documents()
        archive.check_size(documents)
        _refuse_locked(archive, documents)
        italic_classes = set()
        for name in package.files(media_type="text/css"):
            italic_classes |= italic_classes_of(decode(archive.read(name), name))
        manuscript = Manuscript([], *(text_of(package.root, tag) for tag in ("title", "creator", "language")))
        starts = {}
        for name in documents:
            starts[len(manuscript.blocks)] = name
            add_html(manuscript, decode(archive.read(name), f"{name} in {path.name}"), italic_classes)
        if sum(block.level > 0 for block in manuscript.blocks) < 2:
            _head_from_contents(manuscript.blocks, starts, package.contents())
        return manuscript


def _resolve(base: str, href: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(href.partition("#")[0])))


class _Package:
    def __init__(self, archive: Archive, name: str) -> None:
        self._archive = archive
        self._name = name
        self.root = archive.xml(name)
        self._items = {item.get("id"): item for item in self.root.iterfind("{*}manifest/{*}item")}

    def _path(self, element: etree._Element) -> str:
        return _resolve(self._name, element.get("href", ""))

    def files(self, media_type: str = "", role: str = "") -> list[str]:
        return [
            self._path(item)
            for item in self._items.values()
            if item.get("media-type") == media_type or role in item.get("properties", "").split()
            if self._path(item) in self._archive
        ]

    def documents(self) -> list[str]:
        # A reference with a fragment points into a document that holds more besides.
        left_out = set(self.files(role="nav")) | {
            self._path(reference)
            for reference in self.root.iterfind("{*}guide/{*}reference")
            if reference.get("type") in _NOT_STORY and "#" not in reference.get("href", "")
        }
        spine = [
            self._items[entry.get("idref")]
            for entry in self.root.iterfind("{*}spine/{*}itemref")
            if entry.get("idref") in self._items and entry.get("linear") != "no"
        ]
        names = [self._path(item) for item in spine if "html" in item.get("media-type", "html")]
        return [name for name in names if name not in left_out] or names

    def contents(self) -> dict[str, str]:
        """The first label that the table of contents gives each document."""
        entries = []
        for name in self.files(role="nav"):
            for link in self._archive.xml(name).iterfind(".//{*}nav[1]//{*}a"):
                entries.append((_resolve(name, link.get("href", "")), "".join(link.itertext())))
        for name in self.files(media_type="application/x-dtbncx+xml"):
            for target in self._archive.xml(name).iterfind(".//{*}navPoint/{*}content"):
                entries.append((_resolve(name, target.get("src", "")), text_of(target.getparent(), "text")))
        return {name: " ".join(label.split()) for name, label in reversed(entries)}


def _refuse_locked(archive: Archive, documents: list[str]) -> None:
    if "META-INF/encryption.xml" in archive:
        locked = archive.xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
        if {unquote(reference.get("URI", "")) for reference in locked}.intersection(documents):
            raise Damaged("its text is locked with DRM")


def _head_from_contents(blocks: list[Block], starts: dict[int, str], labels: dict[str, str]) -> None:
    """Converters often style headings as paragraphs; then only the table of contents tells the chapters."""
    headings = {
        start: labels[name] for start, name in starts.items() if labels.get(name) and start < len(blocks)
    }
    if len(headings) < 2:
        return
    for start, label in reversed(headings.items()):
        end = start
        while end < min(start + 2, len(blocks)) and blocks[end].text.casefold() in label.casefold():
            end += 1
        blocks[start:end] = [Block(label, level=2)]
