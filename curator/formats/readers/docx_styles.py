"""Word's styles, and the formatting that a paragraph or a run gives itself."""

from typing import NamedTuple

from lxml import etree

from curator.formats.readers.archive import attribute, local_name
from curator.formats.readers.docx_numbering import setting
from curator.formats.readers.numerals import whole
from curator.formats.readers.word_processor import heading_level

_SWITCHES = {"i": "italic", "b": "bold", "vanish": "hidden"}


class Format(NamedTuple):
    name: str = ""
    level: int = 0
    list_name: str | None = None
    list_depth: int | None = None
    italic: bool = False
    bold: bool = False
    hidden: bool = False
    font: str | None = None

    def with_run(self, properties: etree._Element | None) -> "Format":
        changes: dict[str, object] = {}
        for child in () if properties is None else properties.iterchildren(etree.Element):
            if (name := local_name(child.tag)) in _SWITCHES:
                changes[_SWITCHES[name]] = attribute(child, "val") not in ("0", "false", "off")
            elif name == "rFonts":
                changes["font"] = attribute(child, "ascii") or self.font
        return self._replace(**changes) if changes else self  # type: ignore[arg-type]

    def with_paragraph(self, properties: etree._Element | None) -> "Format":
        own = self
        for child in () if properties is None else properties.iterchildren("{*}outlineLvl", "{*}numPr"):
            if local_name(child.tag) == "outlineLvl":
                own = own._replace(level=(whole(attribute(child, "val"), 9) + 1) % 10)  # 9 is body text
            else:
                name, depth = setting(child, "{*}numId"), setting(child, "{*}ilvl")
                own = own._replace(
                    list_name=name or own.list_name, list_depth=whole(depth, 0) if depth else None
                )
        return own


def read_styles(root: etree._Element) -> dict[str | None, Format]:
    elements = {attribute(style, "styleId"): style for style in root.iter("{*}style")}

    def resolve(key: str | None, depth: int = 0) -> Format:
        if key is None or key not in elements or depth > 20:
            return Format()
        style = elements[key]
        inherited = resolve(setting(style, "{*}basedOn"), depth + 1)
        own = inherited.with_run(style.find("{*}rPr")).with_paragraph(style.find("{*}pPr"))
        name = (setting(style, "{*}name") or "").lower()
        return own._replace(name=name, level=heading_level(name) or own.level)

    return {key: resolve(key) for key in elements}
