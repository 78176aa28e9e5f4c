"""What an element of a page passes on to the text inside it."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from curator.book.story import Role
from curator.formats.readers.css import Features
from curator.formats.readers.html_roles import Kind, meanings_of
from curator.formats.readers.manuscript import Reason

HEADINGS = {f"h{level}": level for level in range(1, 7)}
GOOGLE_COMMENT = re.compile(r"#?cmnt\d+")
_ARCHIVE_NOTES = re.compile(r"endnotes\d+")


class Page(NamedTuple):
    name: str  # within its EPUB
    on_archive: bool


@dataclass(slots=True)
class Context:
    is_code: bool = False
    reason: str = ""
    is_aside: bool = False  # within a line, but not part of it
    role: Role = Role.PARAGRAPH
    italic: bool = False
    bold: bool = False
    raised: bool = False
    link: str = ""  # the anchor that it leads to, within the book
    preformatted: bool = False
    keeps_lines: bool = False
    front_matter: bool = False
    in_heading: bool = False
    in_verse: bool = False


def anchor_of(document: str, href: str) -> str:
    name, _, fragment = map(unquote, href.partition("#"))
    name = posixpath.normpath(posixpath.join(posixpath.dirname(document), name)) if name else document
    return f"{name}#{fragment}"


def features_of(tag: str, attributes: Mapping[str, str]) -> Features:
    if not attributes:
        return frozenset((tag,))
    roles = f"{attributes.get('epub:type', '')} {attributes.get('role', '')}".replace("doc-", "").split()
    classes, name = attributes.get("class", "").split(), attributes.get("id")
    return frozenset([tag, *(f".{each}" for each in classes), *(f"[{each}" for each in roles), f"#{name}"])


def context_of(
    outer: Context,
    page: Page,
    tag: str,
    attributes: Mapping[str, str],
    look: Mapping[str, bool],
    is_block: bool,
) -> Context:
    features = features_of(tag, attributes)
    meanings = meanings_of(features, page.on_archive)
    href = attributes.get("href", "") if tag == "a" else ""
    reason: str = min((each for each in meanings if isinstance(each, Reason)), default="")
    if look.get("hidden") or "hidden" in attributes:
        reason = reason or ("" if Kind.FOOTNOTE in meanings else Reason.HIDDEN)
    elif tag == "title":
        reason = Reason.PROPERTIES
    elif GOOGLE_COMMENT.fullmatch(href):
        reason = Reason.COMMENT
    elif page.on_archive and _ARCHIVE_NOTES.fullmatch(attributes.get("id", "")):
        reason = Reason.SITE
    elif tag in HEADINGS and reason in (
        Reason.PICTURE,
        Reason.CONTENTS,
    ):  # a class that only sets its type
        reason = ""
    is_chapter = page.on_archive and tag == "h2" and ".heading" in features
    is_note = Kind.FOOTNOTE in meanings and tag not in ("a", "sup")
    role = Role.SUBHEADING if is_block and Kind.SUBHEADING in meanings else outer.role
    return Context(
        is_code=outer.is_code or Kind.CODE in meanings,
        reason="" if is_chapter else outer.reason or reason,
        is_aside=outer.is_aside or (not is_block and (is_note or (bool(reason) and not outer.reason))),
        role=Role.FOOTNOTE if is_note else role,
        # Emphasis within italics is set upright.
        italic=look.get("italic", outer.italic != (Kind.ITALIC in meanings)),
        bold=look.get("bold", outer.bold or Kind.BOLD in meanings),
        raised=outer.raised or tag == "sup",
        link=anchor_of(page.name, href) if href and ":" not in href else outer.link,
        preformatted=outer.preformatted or tag == "pre",
        keeps_lines=look.get("keeps_lines", outer.keeps_lines or tag == "pre"),
        front_matter=outer.front_matter or Kind.FRONT_MATTER in meanings,
        in_heading=outer.in_heading or tag in HEADINGS or tag == "hgroup",
        in_verse=outer.in_verse or Kind.VERSE in meanings or (is_block and Kind.VERSE_LINE in meanings),
    )
