"""Word documents as Word shows them, with tracked changes accepted. The pictures are never unpacked."""

import io
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from lxml import etree

from curator.formats.readers.archive import SAFE_XML, Archive, attribute, local_name, opened, text_of
from curator.formats.readers.docx_numbering import Numbering, setting
from curator.formats.readers.docx_styles import Format, read_styles
from curator.formats.readers.inline import ANY_MARK, plain, reference, styled
from curator.formats.readers.manuscript import Entry, Hint, Manuscript, Reason
from curator.formats.readers.word_processor import PAGE_BREAK, RUBY_FIELD, Line, in_font

_SIGNS = {"tab": " ", "ptab": " ", "cr": "\n", "noBreakHyphen": "-"}
_REASONS = {"del": Reason.DELETED, "moveFrom": Reason.DELETED, "rt": Reason.READING}
# These hold settings. The text of any other element is kept, whether or not it is known here.
_SETTINGS = {"pPr", "rPr", "sdtPr", "sdtEndPr", "rubyPr", "fldData", "posOffset", "align", "binData"}
_SETTINGS |= {"pctWidth", "pctHeight", "pctPosHOffset", "pctPosVOffset"}
_OTHER_PARTS = {
    "comments": Reason.COMMENT,
    "header": Reason.MARGIN,
    "footer": Reason.MARGIN,
    "diagramData": Reason.PICTURE,
}


def read(path: Path) -> Manuscript:
    manuscript = Manuscript()
    with opened(path, "Word") as archive:
        main = _related(archive, "").get("officeDocument", ["word/document.xml"])[0]
        archive.check_size([main])
        parts, nothing = _related(archive, main), etree.Element("nothing")
        styles, numbering = (
            archive.xml(name) if (name := parts.get(kind, [f"word/{kind}.xml"])[0]) in archive else nothing
            for kind in ("styles", "numbering")
        )
        reader = _Reader(manuscript, read_styles(styles), Numbering(numbering))
        reader.read(_paragraphs(archive.read(main)))
        for kind in ("footnote", "endnote"):
            for name in parts.get(f"{kind}s", ()):
                for note in archive.xml(name).iterfind(f"{{*}}{kind}"):
                    start = len(manuscript.pieces)
                    reader.read(_own_paragraphs(note))
                    manuscript.make_note(f"{kind} {attribute(note, 'id')}", start)
        for kind, reason in _OTHER_PARTS.items():
            for name in parts.get(kind, ()):
                reader.read(_paragraphs(archive.read(name)), reason)
        for name in parts.get("aFChunk", ()):
            manuscript.add(posixpath.basename(name), reason=Reason.EMBED)
        manuscript.spelling_language = setting(styles, "{*}docDefaults//{*}lang") or ""
        if "docProps/core.xml" in archive:
            properties = archive.xml("docProps/core.xml")
            manuscript.window_title = text_of(properties, "title")
            manuscript.author = text_of(properties, "creator")
            manuscript.language = text_of(properties, "language")
    return manuscript


def _related(archive: Archive, part: str) -> dict[str, list[str]]:
    """The parts that this one refers to, by kind."""
    folder, name = posixpath.split(part)
    listing, found = posixpath.join(folder, "_rels", f"{name}.rels"), dict[str, list[str]]()
    for each in archive.xml(listing).iter("{*}Relationship") if listing in archive else ():
        target = posixpath.normpath(posixpath.join(folder, each.get("Target", ""))).lstrip("/")
        if target in archive:
            found.setdefault(posixpath.basename(each.get("Type", "")), []).append(target)
    return found


def _paragraphs(part: bytes) -> Iterable[etree._Element]:
    """The outermost ones, each forgotten once it has been read."""
    for _, paragraph in etree.iterparse(io.BytesIO(part), tag="{*}p", **SAFE_XML):
        outer = {local_name(each.tag) for each in paragraph.iterancestors("{*}p", "{*}Fallback")}
        if "p" not in outer:
            if not outer:
                yield paragraph
            paragraph.clear()


def _own_paragraphs(holder: etree._Element) -> list[etree._Element]:
    """Not those of a text box inside it."""
    return [each for each in holder.iter("{*}p") if next(each.iterancestors(holder.tag, "{*}p")) is holder]


class _Reader:
    def __init__(
        self, manuscript: Manuscript, styles: dict[str | None, Format], numbering: Numbering
    ) -> None:
        self._manuscript, self._styles, self._numbering = manuscript, styles, numbering
        self._line = Line()
        self._boxes: list[
            tuple[etree._Element, Reason | None]
        ] = []  # read after the paragraph that holds them
        self._field = ""
        self._link: str | None = (
            None  # the bookmark that all of the line leads to; None before its first word
        )

    def read(self, paragraphs: Iterable[etree._Element], reason: str = "") -> None:
        for paragraph in paragraphs:
            properties = paragraph.find("{*}pPr")
            style = None if properties is None else setting(properties, "{*}pStyle")
            look = self._styles.get(style, Format()).with_paragraph(properties)
            self._walk(paragraph, look, None, "")
            if properties is None or not _runs_on(properties):
                self._finish(look, style, reason)
            if not (reason or look.level) and _has_rule(paragraph, properties):
                self._manuscript.add_rule()
        self._finish(Format(), None, reason)

    def _finish(self, look: Format, style: str | None, reason: str) -> None:
        line, boxes, link = self._line, self._boxes, self._link
        self._line, self._boxes, self._link = Line(), [], None
        number = self._numbering.next(look.list_name, look.list_depth, style)
        if number and (look.level or any(map(str.isalpha, number)) or plain("".join(line.pieces))):
            line.pieces.insert(0, f"{number} ")
        if link:
            self._manuscript.contents.append(Entry(plain("".join(line.pieces)).rstrip("0123456789"), link))
        hint = Hint.LINK if link and not look.level else Hint.NONE
        line.add_to(self._manuscript, look.name, look.level, reason, hint)
        for box, why in boxes:
            self.read(_own_paragraphs(box), reason or why or "")

    def _write(self, text: str, look: Format, reason: Reason | None, link: str) -> None:
        reason = reason or (Reason.HIDDEN if look.hidden else None)
        if not reason and self._link != "" and any(map(str.isalpha, text)):
            self._link = link and (self._link or link)
        text = in_font(text if text.isascii() else ANY_MARK.sub("", text), look.font)
        self._line.write(styled(text, look.italic, look.bold), reason)

    def _walk(self, parent: etree._Element, look: Format, reason: Reason | None, link: str) -> None:
        for child in parent.iterchildren(etree.Element):
            match name := local_name(child.tag):
                case "t" | "delText":
                    self._write((child.text or "").replace("\n", " "), look, reason, link)
                case "r":
                    self._walk(child, self._look_of_run(child, look), reason, link)
                case _ if name in _SETTINGS:
                    pass
                case "br":
                    self._line.write(
                        PAGE_BREAK if attribute(child, "type") in ("page", "column") else "\n", reason
                    )
                case "sym" | "symEx":
                    code = attribute(child, "char") or ""
                    sign = (
                        chr(int(code, 16))
                        if re.fullmatch(r"0*(?:10|[\da-f])?[\da-f]{1,4}", code, re.I)
                        else ""
                    )
                    self._write(sign, look._replace(font=attribute(child, "font")), reason, link)
                case "footnoteReference" | "endnoteReference":
                    self._line.write(
                        reference(f"{name.removesuffix('Reference')} {attribute(child, 'id')}"), reason
                    )
                case "instrText" | "delInstrText":
                    self._field = self._field[-500:] + (child.text or "")
                case "fldChar":
                    if ruby := RUBY_FIELD.search(self._field):
                        self._write(ruby[2], look, reason, link)
                        self._line.write(f"{ruby[1]} ", Reason.READING)
                    self._field = ""
                case "bookmarkStart":
                    self._manuscript.add_anchor(f"#{attribute(child, 'name')}")
                case "hyperlink":
                    anchor = None if attribute(child, "id") else attribute(child, "anchor")
                    self._walk(child, look, reason, f"#{anchor}" if anchor else "")
                case "txbxContent":
                    self._boxes.append((child, reason))
                case "textpath":  # WordArt
                    self._write(child.get("string", ""), look, reason, link)
                case "docPr":
                    self._line.write(f"{child.get('descr', '')} ", Reason.PICTURE)
                case "AlternateContent":
                    self._walk_alternatives(child, look, reason, link)
                case _:
                    if text := _SIGNS.get(name) or (child.text or "").strip():
                        self._write(text, look, reason, link)
                    self._walk(child, look, reason or _REASONS.get(name), link)
                    if name in _REASONS:
                        self._line.write(" ", reason or _REASONS[name])

    def _walk_alternatives(
        self, parent: etree._Element, look: Format, reason: Reason | None, link: str
    ) -> None:
        """One thing, written for new and for old versions of Word. The first with any text will do."""
        before = len(self._line.pieces), len(self._boxes), sum(map(len, self._line.taken.values()))
        for alternative in parent.iterchildren(etree.Element):
            self._walk(alternative, look, reason, link)
            if (len(self._line.pieces), len(self._boxes), sum(map(len, self._line.taken.values()))) != before:
                return

    def _look_of_run(self, run: etree._Element, look: Format) -> Format:
        properties = run[0] if len(run) and run[0].tag is not etree.Entity else None
        if properties is None or local_name(properties.tag) != "rPr":
            return look
        for name in properties.iterchildren("{*}rStyle"):
            style = self._styles.get(attribute(name, "val"), Format())
            look = look._replace(
                italic=look.italic != style.italic,
                bold=look.bold or style.bold,
                hidden=look.hidden or style.hidden,
                font=style.font or look.font,
            )
        return look.with_run(properties)


def _has_rule(paragraph: etree._Element, properties: etree._Element | None) -> bool:
    """Word turns a typed *** or --- into a border below the paragraph; converters draw a line."""
    borders = () if properties is None else properties.iterchildren("{*}pBdr")
    sides = [
        local_name(side.tag)
        for each in borders
        for side in each.iterchildren(etree.Element)
        if attribute(side, "val") not in ("nil", "none")
    ]
    return sides == ["bottom"] or any(attribute(shape, "hr") for shape in paragraph.iter("{*}rect"))


def _runs_on(properties: etree._Element) -> bool:
    """Whether the paragraph is only a drop cap, or its end was deleted under Track Changes."""
    for child in properties.iterchildren("{*}framePr", "{*}rPr"):
        if attribute(child, "dropCap") in ("drop", "margin"):
            return True
        if next(child.iterchildren("{*}del", "{*}moveFrom"), None) is not None:
            return True
    return False
