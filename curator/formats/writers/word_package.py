"""A Word file's parts and elements, where python-docx has no call for them or only a slow one."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import docx
from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part, XmlPart
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn
from jinja2 import Environment

Element = Any  # python-docx makes its classes at run time


def add(parent: Element, tag: str, /, **attributes: object) -> Element:
    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    parent.append(element)
    return element


def add_run(parent: Element, text: str, style: str = "", *, is_rtl: bool = False) -> Element:
    run = add(parent, "r")
    if style or is_rtl:
        properties = add(run, "rPr")
        if style:
            add(properties, "rStyle", val=style)
        if is_rtl:
            add(properties, "rtl")
    for number, line in enumerate(text.split("\n")):
        if number:
            add(run, "br")
        if line:
            run.add_t(line)
    return run


def begin_field(parent: Element, instruction: str) -> None:
    """What follows, up to `end_field`, is shown until Word works the field out."""
    add(add(parent, "r"), "fldChar", fldCharType="begin")
    add(add(parent, "r"), "instrText").text = instruction
    add(add(parent, "r"), "fldChar", fldCharType="separate")


def end_field(parent: Element) -> None:
    add(add(parent, "r"), "fldChar", fldCharType="end")


def new_document(templates: Environment) -> tuple[Document, Element]:
    """With Curator's styles in place of python-docx's, and the root of its footnotes."""
    document = docx.Document()
    part, package = document.part, document.part.package
    for owner, kept in ((part, ("/styles", "/settings")), (package, ("/officeDocument", "/core-properties"))):
        for key in [key for key, each in owner.rels.items() if not each.reltype.endswith(kept)]:
            del owner.rels[key]
    styles, settings, footnotes = (
        parse_xml(templates.get_template(f"word-{name}.xml").render().strip())
        for name in ("styles", "settings", "footnotes")
    )
    document.styles.element[:], document.settings.element[:] = styles, settings
    notes_part = XmlPart(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, footnotes, package)
    part.relate_to(notes_part, RELATIONSHIP_TYPE.FOOTNOTES)
    return document, footnotes


def save_document(document: Document, out: Path) -> None:
    try:
        document.save(str(out))
    except BaseException as error:
        # python-docx leaves its zip open in these frames, and Windows cannot remove an open file.
        traceback.clear_frames(error.__traceback__)
        raise


class _PictureOnDisk(Part):
    """Read only as it is saved, so that memory never holds all of a book's pictures."""

    def __init__(self, file: Path, reading: Callable[[], None]) -> None:
        super().__init__(PackURI(f"/word/media/{file.name}"), CONTENT_TYPE.JPEG)
        self._file, self._reading = file, reading

    @property
    def blob(self) -> bytes:
        self._reading()
        return self._file.read_bytes()


def attach_picture(document: Document, file: Path, reading: Callable[[], None]) -> str:
    """Returns the id by which the text refers to it."""
    return document.part.rels.add_relationship(
        RELATIONSHIP_TYPE.IMAGE, _PictureOnDisk(file, reading), file.stem
    ).rId
