"""Word documents, with tracked changes accepted. Only the text parts are unpacked, never the pictures."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from curator.formats.readers.archive import SAFE_XML, Archive, opened, text_of
from curator.formats.readers.manuscript import ITALIC_OFF, ITALIC_ON, Manuscript

_SIGNS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_WRAPPERS = {
    "hyperlink",
    "ins",
    "moveTo",
    "smartTag",
    "sdt",
    "sdtContent",
    "fldSimple",
    "customXml",
    "dir",
    "bdo",
}
# Word stores the names of its own styles in English, whatever language it shows them in.
_HEADING_STYLE = re.compile(r"heading ([1-9])")
_SKIPPED_STYLE = re.compile(r"toc (?:\d|heading)|caption|table of figures|subtitle")


class _Format(NamedTuple):
    """None where the style or run does not say."""

    name: str = ""
    level: int | None = None
    italic: bool | None = None
    bold: bool | None = None


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attribute(element: etree._Element, name: str) -> str | None:
    """Whichever of Word's two namespaces it is in."""
    return next((value for key, value in element.items() if _local(key) == name), None)


def _setting(element: etree._Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else _attribute(found, "val") or "1"


def _own_format(element: etree._Element, inherited: _Format) -> _Format:
    """The format of a style or a run: what it sets itself, and otherwise what it inherits."""
    italic, bold = (_setting(element, path) for path in ("{*}rPr/{*}i", "{*}rPr/{*}b"))
    return inherited._replace(
        italic=inherited.italic if italic is None else italic not in ("0", "false", "off"),
        bold=inherited.bold if bold is None else bold not in ("0", "false", "off"),
    )


def _outline_level(element: etree._Element, inherited: int | None) -> int | None:
    outline = _setting(element, "{*}pPr/{*}outlineLvl") or ""
    return (int(outline) + 1) % 10 if outline.isdecimal() else inherited  # 9 is body text


def _styles(archive: Archive) -> dict[str | None, _Format]:
    if "word/styles.xml" not in archive:
        return {}
    elements = {
        _attribute(style, "styleId"): style for style in archive.xml("word/styles.xml").iter("{*}style")
    }

    def resolve(key: str | None, depth: int = 0) -> _Format:
        if key is None or key not in elements or depth > 20:
            return _Format()
        style = elements[key]
        inherited = resolve(_setting(style, "{*}basedOn"), depth + 1)
        name = (_setting(style, "{*}name") or "").lower()
        heading = _HEADING_STYLE.fullmatch(name)
        level = int(heading[1]) if heading else _outline_level(style, inherited.level)
        return _own_format(style, inherited)._replace(name=name, level=level)

    return {key: resolve(key) for key in elements}


def _runs(parent: etree._Element) -> Iterator[etree._Element]:
    for child in parent.iterchildren(etree.Element):
        if _local(child.tag) == "r":
            yield child
        elif _local(child.tag) in _WRAPPERS:
            yield from _runs(child)


def _add_paragraph(
    manuscript: Manuscript, paragraph: etree._Element, styles: dict[str | None, _Format]
) -> None:
    style = styles.get(_setting(paragraph, "{*}pPr/{*}pStyle"), _Format())
    pieces, all_bold = [], True
    for run in _runs(paragraph):
        text = "".join(
            child.text or "" if _local(child.tag) == "t" else _SIGNS.get(_local(child.tag), "")
            for child in run.iterchildren(etree.Element)
        )
        look = style
        if run.find("{*}rPr") is not None:
            if _setting(run, "{*}rPr/{*}vanish") in ("1", "true", "on"):
                continue
            character = styles.get(_setting(run, "{*}rPr/{*}rStyle"), _Format())
            look = _own_format(
                run,
                _Format(
                    italic=bool(style.italic) != bool(character.italic), bold=style.bold or character.bold
                ),
            )
        all_bold &= bool(look.bold) or not text.strip()
        pieces.append(ITALIC_ON + text + ITALIC_OFF if look.italic else text)
    if style.name == "title" and not manuscript.title:
        manuscript.title = "".join(pieces).replace(ITALIC_ON, "").replace(ITALIC_OFF, "")
    elif not _SKIPPED_STYLE.fullmatch(style.name):
        level = _outline_level(paragraph, style.level) or int(style.name == "title")
        manuscript.add("".join(pieces), level, set_apart=all_bold)


def read(path: Path) -> Manuscript:
    manuscript = Manuscript()
    with opened(path, "Word") as archive:
        relationships = archive.xml("_rels/.rels")
        main = next(
            (r.get("Target", "") for r in relationships if r.get("Type", "").endswith("/officeDocument")), ""
        )
        document = archive.read(main.lstrip("/") or "word/document.xml")
        styles = _styles(archive)
        for _, paragraph in etree.iterparse(io.BytesIO(document), tag="{*}p", **SAFE_XML):
            if next(paragraph.iterancestors("{*}txbxContent"), None) is None:
                _add_paragraph(manuscript, paragraph, styles)
            paragraph.clear()
        if "docProps/core.xml" in archive:
            properties = archive.xml("docProps/core.xml")
            manuscript.window_title = text_of(properties, "title")
            manuscript.author = text_of(properties, "creator")
            manuscript.language = text_of(properties, "language")
    return manuscript
