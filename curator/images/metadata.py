"""The texts in an image file: PNG chunks, JPEG comments, EXIF and XMP."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from xml.parsers import expat

from PIL import ExifTags, Image

from curator.images.decode import read_exif

_LONGEST = 16_000_000  # parsed JSON can take thirty times the memory of its text
_EXIF_TAGS = ("UserComment", "ImageDescription", "Make", "Model", "DocumentName", "XPComment", "Software")
_NOT_TEXT = ("exif", "icc_profile", "transparency", "xmp", "XML:com.adobe.xmp")
_CHARACTER_SET = re.compile(rb"UNICODE\0|ASCII\0\0\0|\0{8}")  # how a UserComment may begin
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")


def texts_in(file: Image.Image) -> list[tuple[str, str]]:
    """Names and texts. One whose encoding is in doubt is given in each reading."""
    fields = [(str(name), value) for name, value in file.info.items() if name not in _NOT_TEXT]
    fields += [("comment", value) for marker, value in getattr(file, "applist", ()) if marker == "COM"]
    fields += _exif_fields(file)
    texts = [(name, text) for name, value in fields for text in _readings(value)]
    for packet in _readings(file.info.get("xmp") or file.info.get("XML:com.adobe.xmp")):
        texts += _xmp_fields(packet)
    return list(dict.fromkeys((name, text.strip("\0\ufeff \t\r\n")) for name, text in texts))


def _exif_fields(file: Image.Image) -> Iterator[tuple[str, object]]:
    if not (exif := read_exif(file)):
        return
    with suppress(SyntaxError, ValueError, TypeError, OSError, OverflowError, struct.error):
        yield from ((name, exif.get(ExifTags.Base[name])) for name in _EXIF_TAGS)
        yield "UserComment", exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.UserComment)


def _readings(value: object) -> list[str]:
    if not isinstance(value, str | bytes) or len(value) > _LONGEST:
        return []
    try:
        # Pillow reads tEXt and EXIF as Latin-1, as their standards say, but many programs write UTF-8.
        data = value.encode("latin-1") if isinstance(value, str) else value
    except UnicodeEncodeError:
        return [str(value)]
    if marked := _CHARACTER_SET.match(data):
        data = data[marked.end() :]
    if b"\0" in data.strip(b"\0"):
        # Writers disagree on the byte order, and the wrong reading looks like no generator's text.
        return [data.decode(encoding, "ignore") for encoding in ("utf-16-be", "utf-16-le")]
    try:
        return [data.decode()]
    except UnicodeDecodeError:
        return [data.decode("latin-1")]


def _xmp_fields(packet: str) -> list[tuple[str, str]]:
    """Each property, written as an element or as an attribute, up to the first fault in the XML."""
    if "<!ENTITY" in packet or "<!ATTLIST" in packet:  # these multiply text, and XMP has neither
        return []
    fields: list[tuple[str, list[str]]] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        # RDF's own elements only wrap the values of the property around them.
        name = fields[-1][0] if tag.startswith("rdf:") and fields else tag.rpartition(":")[2][:80]
        fields.extend((key.rpartition(":")[2], [value]) for key, value in attributes.items())
        fields.append((name, []))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.CharacterDataHandler = lambda text: fields[-1][1].append(text)
    with suppress(expat.ExpatError):
        parser.Parse(_NOT_IN_XML.sub("", packet).lstrip(), True)
    return [(name, text) for name, parts in fields if (text := "".join(parts).strip())]
