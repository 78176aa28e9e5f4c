"""HTML, and the XHTML inside an EPUB, as a stream of tags: nothing is fetched and no entity is defined."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from lxml import etree

from curator.book.story import Role
from curator.formats.readers.css import Features, StyleSheet, look_of
from curator.formats.readers.html_context import (
    GOOGLE_COMMENT,
    HEADINGS,
    Context,
    Page,
    context_of,
    features_of,
)
from curator.formats.readers.html_roles import Kind, Meanings, is_archive_page, meanings_of
from curator.formats.readers.inline import LINE_END, has_stop, plain, reference, styled
from curator.formats.readers.labels import is_title_case
from curator.formats.readers.manuscript import Entry, Hint, Manuscript, Reason, story_text
from curator.formats.readers.numerals import numeral, whole
from curator.formats.readers.text import add_text

_BLOCK_TAGS = (
    "p div section article main body blockquote header footer aside li ul ol dl dt dd table tr hr pre center "
    "address details summary hgroup nav figure figcaption caption"
)
_BLOCKS = {*HEADINGS, *_BLOCK_TAGS.split()}
_NEUTRAL = {"p", "span", "div", "br", "abbr", "font"}
_WHITESPACE = re.compile(r"[\t\n\r][ \t\n\r]*")
_BLANK_LINE = re.compile(r"\n\s*\n")
_NOTE_LABEL = re.compile(r"\[\w{1,4}\]|\(\d{1,3}\)|[*†‡]{1,3}")


@dataclass(slots=True)
class _Element:
    context: Context
    meanings: Meanings
    is_block: bool = False
    is_line: bool = False
    anchor: str = ""
    finished: int = 0  # how many blocks had been finished when it began
    held: int = 0  # and how many pieces of text were held
    numbers: "_Numbers | None" = None  # of an ordered list


@dataclass(slots=True)
class _Numbers:
    form: str
    next: int


def read(path: Path) -> Manuscript:
    manuscript, html = Manuscript(), story_text(path)
    add_html(manuscript, html, StyleSheet(), on_archive=is_archive_page(html))
    return manuscript


def add_html(
    manuscript: Manuscript,
    html: str,
    sheet: StyleSheet,
    name: str = "",
    reason: str = "",
    *,
    on_archive: bool,
) -> None:
    """With a `reason`, all of it is left out."""
    manuscript.add_anchor(f"{name}#")
    if html.strip():
        reader = _Reader(manuscript, sheet, name, reason, on_archive)
        etree.fromstring(
            html.encode(), etree.HTMLParser(target=reader, encoding="utf-8", no_network=True, huge_tree=True)
        )


class _Reader:
    """A target for lxml's parser, which calls start and end in pairs even where the file leaves tags open."""

    def __init__(
        self, manuscript: Manuscript, sheet: StyleSheet, name: str, reason: str, on_archive: bool
    ) -> None:
        self._manuscript, self._sheet, self._name, self._on_archive = manuscript, sheet, name, on_archive
        self._open = [_Element(Context(reason=reason), frozenset())]
        self._ancestry: list[Features] = []
        self._pieces: list[str] = []
        self._aside: list[str] = []
        self._taken: dict[str, list[str]] = {}  # out of this block's line, by reason
        self._anchors: list[str] = []  # those that wait for the next block
        self._link: str | None = None  # where all of the block's words lead; None before the first
        self._finished = self._level = 0
        self._is_speaker = False
        self._number = ""  # of the list's item whose text comes next

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        outer, features = self._open[-1].context, features_of(tag, attributes)
        self._ancestry.append(features)
        meanings, look = meanings_of(features, self._on_archive), self._sheet.look(self._ancestry)
        is_bare = not (attributes or meanings or look or self._on_archive)
        if is_bare and tag == "p" and not (outer.in_heading or outer.is_aside):  # most of any book
            self._finish_block()
            self._open.append(_Element(outer, meanings, is_block=True, finished=self._finished))
            return
        if style := attributes.get("style"):
            look = {**look, **look_of(style)}
        is_block = tag in _BLOCKS and not (outer.in_heading or outer.is_aside)
        is_line = not is_block and (tag in _BLOCKS or tag in ("td", "th") or look.get("line", False))
        is_line |= Kind.VERSE_LINE in meanings and not is_block
        if is_block:
            self._finish_block()
        elif is_line or tag == "br":
            self._write("\n" if tag == "br" else LINE_END)
        is_plain = (
            not (meanings or look or self._on_archive) and tag in _NEUTRAL and "hidden" not in attributes
        )
        inner = (
            outer
            if is_plain
            else context_of(outer, Page(self._name, self._on_archive), tag, attributes, look, is_block)
        )
        anchor = attributes.get("id") or (attributes.get("name") if tag == "a" else "") if attributes else ""
        anchor = anchor and f"{self._name}#{anchor}"
        self._open.append(
            _Element(inner, meanings, is_block, is_line, anchor or "", self._finished, len(self._pieces))
        )
        if anchor:
            self._anchors.append(anchor)
        if not inner.is_aside:
            self._level = self._level or HEADINGS.get(tag, 0)
        if not is_plain:
            self._note(tag, attributes)

    def _note(self, tag: str, attributes: Mapping[str, str]) -> None:
        manuscript, context = self._manuscript, self._open[-1].context
        if tag == "html":
            manuscript.language = (
                manuscript.language or attributes.get("lang") or attributes.get("xml:lang", "")
            )
        elif tag == "meta" and attributes.get("name", "").lower() in ("author", "dc.creator"):
            manuscript.author = manuscript.author or attributes.get("content", "")
        elif tag == "img":
            alt = attributes.get("alt", "")
            # A heading, an initial letter or an emoji may be a picture.
            if context.in_heading or (0 < len(alt) < 3 and not alt.islower() and not alt.isdecimal()):
                self._open[-1].context = (
                    replace(context, reason="", is_aside=False) if len(alt) == 1 else context
                )
                self.data(alt)
            elif alt:
                self._taken.setdefault(Reason.PICTURE, []).append(alt)
        elif tag == "hr" and context.role is Role.PARAGRAPH and not context.reason:
            manuscript.add_rule()
        elif tag == "ol":
            self._open[-1].numbers = _Numbers(attributes.get("type", ""), whole(attributes.get("start"), 1))
        elif tag == "li" and (numbers := self._open[-2].numbers):
            number = whole(attributes.get("value"), numbers.next)
            self._number, numbers.next = f"{numeral(number, numbers.form)}. ", number + 1
        elif tag == "q":
            self.data("“")
        elif tag == "sup" and len(self._open) > 1 and context.link:
            self._open[-2].meanings |= {Kind.NOTE_MARK}
        elif tag == "a" and GOOGLE_COMMENT.fullmatch(attributes.get("id", "")):
            for element in self._open[
                -3:
            ]:  # the link, its paragraph, and the division that holds the replies
                element.context = replace(element.context, reason=Reason.COMMENT)

    def _write(self, marked: str) -> None:
        (self._aside if self._open[-1].context.is_aside else self._pieces).append(marked)

    def data(self, text: str) -> None:
        context = self._open[-1].context
        if not (self._pieces or context.is_aside or context.preformatted) and text.isspace():
            return
        if context.is_code or context.is_aside:
            self._aside.append(
                text if context.is_code else styled(_WHITESPACE.sub(" ", text), context.italic)
            )
            return
        if not context.keeps_lines and ("\n" in text or "\t" in text or "\r" in text):
            text = _WHITESPACE.sub(" ", text)
        if self._link != "" and any(map(str.isalpha, text)):
            self._link = context.link and (self._link or context.link)
        self._pieces.append(styled(text, context.italic, context.bold) if text != " " else text)

    def end(self, tag: str) -> None:
        element, outer = self._open[-1], self._open[-2].context
        context, finished = element.context, element.finished
        if tag == "q":
            self.data("”")
        if Kind.SPEAKER in element.meanings and (element.is_block or element.is_line):
            self._is_speaker = True
        if context.is_code and not outer.is_code:
            self._sheet.add("".join(self._aside) if tag == "style" else "")
            self._aside.clear()
        elif context.is_aside and not outer.is_aside:
            self._finish_aside(tag, context)
        elif element.is_block:
            had_text = self._finish_block()
            if not had_text or self._finished > finished + 1:
                self._manuscript.end_stanza()
            if place := self._manuscript.anchors.get(element.anchor):
                self._manuscript.anchors[element.anchor] = range(place.start, len(self._manuscript.pieces))
        elif element.is_line:
            self._write(LINE_END)
        elif tag == "a" and context.link and self._finished == finished and not context.is_aside:
            self._mark_note(element)
        if tag == "li":
            self._number = ""
        self._open.pop()
        self._ancestry.pop()

    def _mark_note(self, link: _Element) -> None:
        held = link.held
        label = plain("".join(self._pieces[held:]))
        is_marked = Kind.NOTE_MARK in link.meanings or (link.context.raised and len(label) <= 5)
        if not link.context.link.endswith("#") and (is_marked or _NOTE_LABEL.fullmatch(label)):
            self._pieces[held:] = [reference(link.context.link, label)]

    def _finish_aside(self, tag: str, context: Context) -> None:
        text = "".join(self._aside)
        self._aside.clear()
        if tag == "title":
            self._manuscript.window_title = plain(text)
        elif context.reason:
            self._taken.setdefault(context.reason, []).append(text)
        else:
            self._pieces.append(self._manuscript.add_note(text))

    def comment(self, text: str) -> None:
        """LibreOffice exports a writer's comments so. Those with tags are a program's."""
        if (
            "<" not in text
            and not text.startswith(("[", "?"))
            and any("body" in each for each in self._ancestry[:3])
        ):
            self._taken.setdefault(Reason.COMMENT, []).append(" ".join(text.split()))

    def close(self) -> None:
        self._finish_block()

    def _finish_block(self) -> bool:
        """Returns whether there was any text."""
        if not (self._pieces or self._taken or self._level):
            return False
        manuscript, context, text = self._manuscript, self._open[-1].context, "".join(self._pieces)
        if has_text := bool(text.strip()):
            for anchor in self._anchors:
                manuscript.add_anchor(anchor)
            self._anchors.clear()
            self._finished += 1
            self._add(text, context)
        for reason, parts in self._taken.items():
            if any(map(str.isalnum, taken := " ".join(parts))):
                manuscript.add(taken, reason=reason)
        self._taken.clear()
        self._pieces.clear()
        self._level, self._link, self._is_speaker = 0, None, False
        return has_text

    def _add(self, text: str, context: Context) -> None:
        manuscript = self._manuscript
        if self._link:
            manuscript.contents.append(Entry(plain(text), self._link))
        if self._number and context.role is Role.PARAGRAPH and not context.reason:
            text, self._number = self._number + text, ""
        if context.reason == Reason.SITE and self._level == 1:
            manuscript.title = manuscript.title or plain(text)
        elif context.reason == Reason.SITE and ".byline" in self._ancestry[-1]:
            manuscript.author = plain(text).removeprefix("by ")
        if context.reason:
            manuscript.add(text, reason=context.reason)
        elif context.preformatted:
            add_text(manuscript, text)
        elif self._level or context.role is not Role.PARAGRAPH:
            is_front = context.front_matter and context.role is Role.PARAGRAPH
            is_part = self._level and ".part" in self._ancestry[-1]  # as Curator's own exports have it
            level = 1 if is_part else self._level
            manuscript.add(text, Role.SUBHEADING if is_front else context.role, level=level)
        else:
            name = plain(text) if self._is_speaker else ""
            is_speaker = 0 < len(name) <= 40 and "\n" not in name
            is_speaker = is_speaker and (not has_stop(name) or is_title_case(name))
            hint = Hint.LINK if self._link else Hint.VERSE_LINE if context.in_verse else Hint.NONE
            for paragraph in (
                _BLANK_LINE.split(text) if "\n" in text else [text]
            ):  # <br><br> parts paragraphs in older pages
                manuscript.add(paragraph, hint=Hint.SPEAKER if is_speaker else hint)
