"""HTML, and the XHTML inside an EPUB, as a stream of tags: nothing is fetched and no entity is defined."""

import re
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from curator.formats.readers.manuscript import ITALIC_OFF, ITALIC_ON, Manuscript, story_text
from curator.formats.readers.text import add_text


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = _words(
    "p div section article main body blockquote header footer aside li ul ol dl dt dd table tr hr pre center "
    "address details summary hgroup h1 h2 h3 h4 h5 h6"
)
_ITALIC_TAGS = _words("i em cite dfn var")
_SKIPPED_TAGS = _words(
    "script style title nav figcaption svg template noscript iframe object select button textarea rt rp del"
)
_SKIPPED_CLASSES = _words(
    "toc book-author draft-notice pagenum pageno caption "
    "figcenter figleft figright footnote footnotes fnanchor"
)
_SKIPPED_ROLES = _words(
    "toc loi landmarks cover titlepage halftitlepage imprint colophon copyright-page "
    "pagebreak noteref footnote footnotes endnote endnotes"
)
_WHITESPACE = re.compile(r"[ \t\n\r\f]{2,}|[\t\n\r\f]")
_BLANK_LINE = re.compile(r"\n\s*\n")
_ITALIC_STYLE = re.compile(r"font-style\s*:\s*(?:italic|oblique)", re.I)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.I)
_CLASS_SELECTOR = re.compile(r"(?:p|span|div)?\.([\w-]+)")


class _Context(NamedTuple):
    """What an element's text inherits."""

    skipped: bool = False
    italic: bool = False
    bold: bool = False
    linked: bool = False
    preformatted: bool = False
    front_matter: bool = False
    in_heading: bool = False


def read(path: Path) -> Manuscript:
    manuscript = Manuscript()
    add_html(manuscript, story_text(path), set())
    return manuscript


def add_html(manuscript: Manuscript, html: str, italic_classes: set[str]) -> None:
    if html.strip():
        reader = _Reader(manuscript, italic_classes)
        parser = etree.HTMLParser(target=reader, encoding="utf-8", no_network=True, huge_tree=True)
        etree.fromstring(html.encode(), parser)


def italic_classes_of(css: str) -> set[str]:
    """Word processors and converters often write italics as a class."""
    classes = set()
    for rule in css.split("}"):
        selectors, _, declarations = rule.rpartition("{")
        if _ITALIC_STYLE.search(declarations):
            names = re.split(r",|\*/|[;{]", selectors)
            classes |= {match[1] for name in names if (match := _CLASS_SELECTOR.fullmatch(name.strip()))}
    return classes


class _Reader:
    """A target for lxml's parser, which calls start and end in pairs even where the file leaves tags open."""

    def __init__(self, manuscript: Manuscript, italic_classes: set[str]) -> None:
        self._manuscript = manuscript
        self._italic_classes = italic_classes
        self._contexts = [_Context()]
        self._unshown: list[str] = []  # the text of the latest skipped element
        self._pieces: list[str] = []
        self._level = 0
        self._all_bold = self._all_linked = True

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        outer = self._contexts[-1]
        if outer.skipped:
            self._contexts.append(outer)
            return
        classes, style = attributes.get("class", "").split(), attributes.get("style", "")
        roles = f"{attributes.get('epub:type', '')} {attributes.get('role', '')}".replace("doc-", "").split()
        inner = _Context(
            skipped=tag in _SKIPPED_TAGS
            or "hidden" in attributes
            or not _SKIPPED_ROLES.isdisjoint(roles)
            or (not _SKIPPED_CLASSES.isdisjoint(classes) and tag not in _HEADINGS)
            or bool(_HIDDEN_STYLE.search(style)),
            # Emphasis within italics is set upright.
            italic=outer.italic != (tag in _ITALIC_TAGS)
            or not self._italic_classes.isdisjoint(classes)
            or bool(_ITALIC_STYLE.search(style)),
            bold=outer.bold or tag in ("b", "strong"),
            linked=outer.linked or (tag == "a" and _is_internal(attributes.get("href", ""))),
            preformatted=outer.preformatted or tag == "pre",
            front_matter=outer.front_matter or "frontmatter" in roles,
            in_heading=outer.in_heading or tag in _HEADINGS or tag == "hgroup",
        )
        if inner.skipped:
            self._unshown.clear()
        elif tag in _BLOCKS and not outer.in_heading:
            self._finish_block()
        elif tag == "br" or tag in _BLOCKS:
            self._pieces.append("\n")
        self._contexts.append(inner)
        if not inner.skipped:
            self._level = self._level or _HEADINGS.get(tag, 0)
            self._note(tag, attributes)

    def _note(self, tag: str, attributes: dict[str, str]) -> None:
        manuscript = self._manuscript
        if tag == "html":
            manuscript.language = (
                manuscript.language or attributes.get("lang") or attributes.get("xml:lang", "")
            )
        elif tag == "meta" and attributes.get("name", "").lower() in ("author", "dc.creator"):
            manuscript.author = manuscript.author or attributes.get("content", "")
        elif tag == "img":
            # A heading or an initial letter may be a picture.
            alt = attributes.get("alt", "")
            if self._contexts[-1].in_heading or (len(alt) == 1 and alt.isupper()):
                self.data(alt)
        elif tag in ("td", "th"):
            self._pieces.append(" ")
        elif tag == "q":
            self.data("“")

    def data(self, text: str) -> None:
        context = self._contexts[-1]
        if context.skipped:
            self._unshown.append(text)
            return
        if not context.preformatted:
            text = _WHITESPACE.sub(" ", text)
        if any(map(str.isalpha, text)):
            self._all_bold &= context.bold
            self._all_linked &= context.linked
        self._pieces.append(ITALIC_ON + text + ITALIC_OFF if context.italic and text.strip() else text)

    def end(self, tag: str) -> None:
        if tag == "style":
            self._italic_classes |= italic_classes_of("".join(self._unshown))
        elif tag == "title" and not self._contexts[-2].skipped:
            self._manuscript.window_title = "".join(self._unshown)
        elif tag == "q":
            self.data("”")
        elif tag in _BLOCKS and not self._contexts[-1].skipped and not self._contexts[-2].in_heading:
            self._finish_block()
        self._contexts.pop()

    def close(self) -> None:
        self._finish_block()

    def _finish_block(self) -> None:
        text, context = "".join(self._pieces), self._contexts[-1]
        is_contents_entry = self._all_linked and any(map(str.isalpha, text))
        if context.preformatted:
            add_text(self._manuscript, text)
        elif self._level:
            if not context.front_matter:
                self._manuscript.add(text, self._level)
        elif not is_contents_entry:
            for paragraph in _BLANK_LINE.split(text):  # <br><br> parts paragraphs in older pages
                self._manuscript.add(paragraph, set_apart=self._all_bold)
        self._pieces.clear()
        self._level = 0
        self._all_bold = self._all_linked = True


def _is_internal(href: str) -> bool:
    return bool(href) and ":" not in href
