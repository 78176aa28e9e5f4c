"""EPUB 2 and 3: the documents of the spine, in order."""

from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from curator.formats.files import decode
from curator.formats.readers.archive import Archive, Damaged, opened, text_of
from curator.formats.readers.css import StyleSheet
from curator.formats.readers.html import add_html
from curator.formats.readers.html_context import anchor_of
from curator.formats.readers.html_roles import is_archive_page
from curator.formats.readers.manuscript import Entry, Manuscript, Reason

_NOT_STORY = {
    **dict.fromkeys(("cover", "title-page", "copyright-page", "colophon"), Reason.IMPRINT),
    **dict.fromkeys(("toc", "loi"), Reason.CONTENTS),
}


def read(path: Path) -> Manuscript:
    with opened(path, "EPUB") as archive:
        rootfile = archive.xml("META-INF/container.xml").find(".//{*}rootfile")
        if rootfile is None:
            raise Damaged("its container names no package")
        package = _Package(archive, rootfile.get("full-path", ""))
        documents = package.documents()
        archive.check_size(list(documents))
        _refuse_locked(archive, list(documents))
        sheet = StyleSheet()
        for name in package.files(media_type="text/css"):
            sheet.add(decode(archive.read(name), name))
        title, author, language = (text_of(package.root, tag) for tag in ("title", "creator", "language"))
        manuscript = Manuscript([], title, author, language, contents=package.contents())
        pages = {name: decode(archive.read(name), f"{name} in {path.name}") for name in documents}
        on_archive = any(map(is_archive_page, pages.values()))
        for name, reason in documents.items():
            add_html(manuscript, pages.pop(name), sheet, name, reason, on_archive=on_archive)
        return manuscript


class _Package:
    def __init__(self, archive: Archive, name: str) -> None:
        self._archive = archive
        self._name = name
        self.root = archive.xml(name)
        self._items = {item.get("id"): item for item in self.root.iterfind("{*}manifest/{*}item")}

    def _path(self, element: etree._Element) -> str:
        return anchor_of(self._name, element.get("href", "")).rpartition("#")[0]

    def files(self, media_type: str = "", role: str = "") -> list[str]:
        return [
            self._path(item)
            for item in self._items.values()
            if item.get("media-type") == media_type or role in item.get("properties", "").split()
            if self._path(item) in self._archive
        ]

    def documents(self) -> dict[str, str]:
        """Each with the reason for leaving it out, if there is one."""
        # A reference with a fragment points into a document that holds more besides.
        reasons: dict[str, str] = dict.fromkeys(self.files(role="nav"), Reason.CONTENTS) | {
            self._path(reference): _NOT_STORY[reference.get("type")]
            for reference in self.root.iterfind("{*}guide/{*}reference")
            if reference.get("type") in _NOT_STORY and "#" not in reference.get("href", "")
        }
        spine = {
            self._path(item): Reason.UNORDERED if entry.get("linear") == "no" else ""
            for entry in self.root.iterfind("{*}spine/{*}itemref")
            if (item := self._items.get(entry.get("idref"))) is not None
            if "html" in item.get("media-type", "html")
        }
        if all(reason or name in reasons for name, reason in spine.items()):
            return dict.fromkeys(spine, "")
        pages = self.files("application/xhtml+xml")
        unlisted = [name for name in pages if name not in spine and name not in reasons]
        ordered = spine | dict.fromkeys(unlisted, Reason.UNORDERED)
        return {name: reasons.get(name, reason) for name, reason in ordered.items()}

    def contents(self) -> list[Entry]:
        def entry(name: str, label: str, href: str, depth: int) -> Entry:
            return Entry(" ".join(label.split()), anchor_of(name, href), max(1, depth))

        return [
            entry(
                name, "".join(link.itertext()), link.get("href", ""), len(list(link.iterancestors("{*}li")))
            )
            for name in self.files(role="nav")
            for link in self._archive.xml(name).iterfind(".//{*}nav[1]//{*}a")
        ] or [
            entry(name, text_of(to.getparent(), "text"), to.get("src", ""), len(list(to.iterancestors())) - 2)
            for name in self.files(media_type="application/x-dtbncx+xml")
            for to in self._archive.xml(name).iterfind(".//{*}navPoint/{*}content")
        ]


def _refuse_locked(archive: Archive, documents: list[str]) -> None:
    if "META-INF/encryption.xml" in archive:
        locked = archive.xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
        if {unquote(reference.get("URI", "")) for reference in locked}.intersection(documents):
            raise Damaged("its text is locked with DRM")
