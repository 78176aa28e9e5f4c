"""OpenDocument text, as LibreOffice writes it, with tracked changes accepted."""

from pathlib import Path
from typing import NamedTuple

from lxml import etree

from curator.formats.readers.archive import Damaged, attribute, local_name, opened, text_of
from curator.formats.readers.inline import ANY_MARK, LINE_END, reference, styled
from curator.formats.readers.manuscript import Manuscript, Reason
from curator.formats.readers.numerals import numeral, whole
from curator.formats.readers.word_processor import Line, heading_level, in_font, shown_bullet

_SIGNS = {"s": " ", "tab": " ", "line-break": LINE_END}
_REASONS = {
    "annotation": Reason.COMMENT,
    "tracked-changes": Reason.DELETED,
    "ruby-text": Reason.READING,
    "hidden-text": Reason.HIDDEN,
    **dict.fromkeys(("title", "desc"), Reason.PICTURE),
    **dict.fromkeys(("table-of-content", "illustration-index", "alphabetical-index"), Reason.CONTENTS),
}
# These hold settings. The text of any other element is kept, whether or not it is known here.
_SETTINGS = {
    "note-citation",
    "change-info",
    "binary-data",
    "number",
    "creator-initials",
    "table-of-content-source",
}
_SIGNATURE = ("{http://purl.org/dc/elements/1.1/}creator", "{http://purl.org/dc/elements/1.1/}date")


class _Look(NamedTuple):
    name: str = ""
    italic: bool = False
    bold: bool = False
    font: str | None = None
    reason: Reason | None = None


_Inner = tuple[etree._Element, Reason | None]


def read(path: Path) -> Manuscript:
    manuscript = Manuscript()
    with opened(path, "OpenDocument") as archive:
        content = archive.xml("content.xml")
        if (body := content.find("{*}body")) is None:
            raise Damaged("it holds no text")
        styles = archive.xml("styles.xml") if "styles.xml" in archive else content
        reader = _Reader(manuscript, [styles, content])
        reader.read(body, _Look())
        for key, note, reason in reader.notes:
            start = len(manuscript.pieces)
            reader.read(note, _Look(reason=reason))
            manuscript.make_note(key, start)
        for page in styles.iter("{*}master-page"):
            reader.read(page, _Look(reason=Reason.MARGIN))
        for default in styles.iterfind(".//{*}default-style/{*}text-properties"):
            manuscript.spelling_language = attribute(default, "language") or ""
        if "meta.xml" in archive:
            properties = archive.xml("meta.xml")
            manuscript.window_title = text_of(properties, "title")
            manuscript.author = text_of(properties, "initial-creator") or text_of(properties, "creator")
    return manuscript


class _Reader:
    def __init__(self, manuscript: Manuscript, roots: list[etree._Element]) -> None:
        self._manuscript = manuscript
        self._styles = {attribute(each, "name"): each for root in roots for each in root.iter("{*}style")}
        self._lists = {attribute(each, "name"): each for root in roots for each in root.iter("{*}list-style")}
        self._outline = next(roots[0].iter("{*}outline-style"), None)
        self._looks: dict[tuple[str | None, _Look], _Look] = {}
        self._counts: dict[etree._Element | None, dict[int, int]] = {}  # by list style
        self.notes: list[tuple[str, etree._Element, Reason | None]] = []  # read after the text
        self._number = ""  # of the list item that is being read

    def _look(self, name: str | None, outer: _Look, depth: int = 0) -> _Look:
        if (name, outer) not in self._looks:
            if (style := self._styles.get(name)) is None or depth > 20:
                return outer
            look = self._look(attribute(style, "parent-style-name"), outer, depth + 1)
            own = {
                local_name(key): value
                for each in style.iter("{*}text-properties")
                for key, value in each.items()
            }
            is_named = (
                attribute(style, "family") == "paragraph" and local_name(style.getparent().tag) == "styles"
            )
            self._looks[name, outer] = _Look(
                (name or "").replace("_20_", " ").lower() if is_named else look.name,
                own["font-style"] != "normal" if "font-style" in own else look.italic,
                own["font-weight"] in ("bold", "600", "700") if "font-weight" in own else look.bold,
                own.get("font-name", look.font),
                look.reason or (Reason.HIDDEN if own.get("display") == "none" else None),
            )
        return self._looks[name, outer]

    def read(
        self, parent: etree._Element, look: _Look, lists: tuple[etree._Element | None, ...] = ()
    ) -> None:
        """Blocks. `lists` has the style of each list that they are inside."""
        loose = " ".join(filter(None, [parent.text, *(child.tail for child in parent)]))
        if loose.strip():
            self._manuscript.add(loose, reason=look.reason or "")
        for child in parent.iterchildren(etree.Element):
            name = local_name(child.tag)
            if name in ("p", "h") or (child.text or "").strip():
                if name not in _SETTINGS and child.tag not in _SIGNATURE:
                    self._paragraph(child, look)
            elif name == "list":
                style = self._lists.get(attribute(child, "style-name"), lists[-1] if lists else None)
                if not lists and not (
                    attribute(child, "continue-list") or attribute(child, "continue-numbering")
                ):
                    self._counts.pop(style, None)
                self.read(child, look, (*lists, style))
            elif name not in _SETTINGS:
                if name == "list-item" and lists:
                    self._number = self._count(lists[-1], len(lists))
                self.read(child, look._replace(reason=look.reason or _REASONS.get(name)), lists)

    def _count(self, style: etree._Element | None, depth: int) -> str:
        levels = () if style is None else style.iterchildren(etree.Element)
        if (level := next((each for each in levels if attribute(each, "level") == str(depth)), None)) is None:
            return ""
        counts = self._counts[style] = {
            key: n for key, n in self._counts.get(style, {}).items() if key <= depth
        }
        counts[depth] = counts.get(depth, whole(attribute(level, "start-value"), 1) - 1) + 1
        if not (form := attribute(level, "num-format")):
            return shown_bullet(attribute(level, "bullet-char") or "")
        before, after = (attribute(level, f"num-{side}") or "" for side in ("prefix", "suffix"))
        return before + numeral(counts[depth], form) + after

    def _paragraph(self, paragraph: etree._Element, outer: _Look) -> None:
        look, line, inner = self._look(attribute(paragraph, "style-name"), outer), Line(), list[_Inner]()
        level = heading_level(look.name)
        if local_name(paragraph.tag) == "h":
            level = whole(attribute(paragraph, "outline-level"), 1)
            is_counted = attribute(paragraph, "is-list-header") != "true" and not look.reason
            self._number = self._number or (self._count(self._outline, level) if is_counted else "")
        line.write(f"{self._number} ")
        self._number = ""
        self._walk(paragraph, look._replace(reason=None), line, inner)
        line.add_to(self._manuscript, look.name, level, look.reason or "")
        for element, reason in inner:
            self.read(element, _Look(reason=look.reason or reason))

    def _walk(self, parent: etree._Element, look: _Look, line: Line, inner: list[_Inner]) -> None:
        """`inner` gets the comments and text boxes, which are read after their paragraph."""

        def write(text: str | None) -> None:
            if text:
                text = in_font(ANY_MARK.sub("", text).replace("\n", " "), look.font)
                line.write(styled(text, look.italic, look.bold), look.reason)

        write(parent.text)
        for child in parent:
            name = local_name(child.tag) if isinstance(child.tag, str) else "number"
            is_field = name == "title" and "svg" not in child.tag  # which shows the document's title
            reason = look.reason or (None if is_field else _REASONS.get(name))
            if name == "note-body":
                key = f"note {len(self.notes)}"
                self.notes.append((key, child, look.reason))
                line.write(reference(key), look.reason)
            elif (
                name == "annotation" or next(child.iterchildren("{*}p", "{*}h", "{*}list"), None) is not None
            ):
                inner.append((child, reason))
            elif name not in _SETTINGS:
                write(_SIGNS.get(name))
                self._walk(
                    child,
                    self._look(attribute(child, "style-name"), look._replace(reason=reason)),
                    line,
                    inner,
                )
                if reason and not look.reason:
                    line.write(" ", reason)
            write(child.tail)
