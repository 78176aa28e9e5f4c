"""Binding the batches of pages that Typst draws into one tagged PDF.

Typst holds a whole document in memory with all its pictures, and can neither report nor be stopped. So it
draws a few dozen pages at a time, with no pictures, and each batch goes straight to the file.
"""

import re
import zlib
from collections.abc import Mapping, Sequence

from curator.formats.writers.pages import Entry
from curator.formats.writers.pdf.layout import PrintLayout
from curator.formats.writers.pdf.objects import (
    ObjectWriter,
    PdfObject,
    read_objects,
    reference_list,
    references_in,
    renumbered,
    string,
)


class Binder:
    def __init__(self, writer: ObjectWriter, layout: PrintLayout) -> None:
        self._writer, self._layout = writer, layout
        self._page_tree, self._structure, self._document, self._metadata, self._info = (
            writer.reserve() for _ in range(5)
        )
        self._pages = [writer.reserve() for _ in layout.pages]
        self._bound = 0
        self._elements: list[int] = []  # the document's children, in reading order
        self._parents: list[int] = []  # the structure's parent tree, by key
        self._roles = b""

    def add(self, pdf: bytes) -> None:
        """The next pages. The colour of a one-pixel image is the number of the object that replaces it."""
        objects, trailer = read_objects(pdf)
        catalog = objects.pop(trailer.reference(b"Root"))
        page_tree, structure = catalog.reference(b"Pages"), catalog.reference(b"StructTreeRoot")
        pages, root = references_in(objects.pop(page_tree).array(b"Kids")), objects.pop(structure)
        (document,) = references_in(root.array(b"K"))
        elements = _reading_order(references_in(objects.pop(document).array(b"K")), objects, pages)
        metadata, info = objects.pop(catalog.reference(b"Metadata")), objects.pop(trailer.reference(b"Info"))
        if not self._bound:
            self._describe(metadata.stream or b"", info)

        numbers = {page_tree: self._page_tree, structure: self._structure, document: self._document}
        numbers |= zip(pages, self._pages[self._bound : self._bound + len(pages)], strict=True)
        for number, content in list(objects.items()):
            if content.stream and b"/Subtype/Image" in content.syntax and b"/Width 1/" in content.syntax:
                numbers[number] = int.from_bytes(zlib.decompress(objects.pop(number).stream or b""))
            elif number not in numbers:
                numbers[number] = self._writer.reserve()
        for number, content in objects.items():
            moved = content._replace(syntax=renumbered(content.syntax, numbers))
            self._writer.write(numbers[number], self._linked(self._rekeyed(moved)))

        self._bound += len(pages)
        self._elements += (numbers[each] for each in elements)
        self._parents += (numbers[each] for each in references_in(root.array(b"Nums")))
        self._roles = re.findall(rb"/RoleMap<<.*?>>", root.syntax)[0]

    def _describe(self, xmp: bytes, info: PdfObject) -> None:
        """As Typst described the first batch, but for its length."""
        xmp = re.sub(rb"(?<=<xmpTPg:NPages>)\d+", b"%d" % len(self._pages), xmp)
        syntax = b"<</Type/Metadata/Subtype/XML/Length %d>>" % len(xmp)
        self._writer.write(self._metadata, PdfObject(syntax, stream=xmp))
        self._writer.write(self._info, info)

    def _rekeyed(self, content: PdfObject) -> PdfObject:
        return content.with_syntax(
            rb"(/StructParents? )(\d+)", lambda key: b"%b%d" % (key[1], int(key[2]) + len(self._parents))
        )

    def _linked(self, content: PdfObject) -> PdfObject:
        """The template links to the address page:N, since that page may be in another batch."""
        if b"/Subtype/Link" not in content.syntax:
            return content
        index = int(content.strings[0].strip(b"(page:)"))
        return (
            content._replace(strings=())
            .with_syntax(rb"/A<<.*?>>", self._destination(index))
            .with_syntax(rb"\(\)", string(self._layout.folio(index)))
        )

    def _destination(self, index: int) -> bytes:
        return b"/Dest[%d 0 R/Fit]" % self._pages[index]

    def finish(self) -> None:
        writer, layout = self._writer, self._layout
        assert self._bound == len(self._pages), "Typst broke the pages otherwise than they were planned"
        parents = b" ".join(b"%d %d 0 R" % entry for entry in enumerate(self._parents))
        for number, syntax in (
            (self._page_tree, b"/Type/Pages/Count %d/Kids[%b]" % (self._bound, reference_list(self._pages))),
            (
                self._document,
                b"/Type/StructElem/S/Document/P %d 0 R/K[%b]"
                % (self._structure, reference_list(self._elements)),
            ),
            (
                self._structure,
                b"/Type/StructTreeRoot%b/K[%d 0 R]/ParentTree<</Nums[%b]>>/ParentTreeNextKey %d"
                % (self._roles, self._document, parents, len(self._parents)),
            ),
        ):
            writer.write(number, PdfObject(b"<<%b>>" % syntax))
        outline = writer.reserve()
        writer.write(
            outline, PdfObject(b"<</Type/Outlines%b>>" % self._bookmarks(layout.book.contents, outline))
        )
        cover = b"0<</P%b>>1<<>>" % string(layout.book.labels.cover) if layout.cover_pages else b""
        catalog = [
            b"/Type/Catalog/Pages %d 0 R/Metadata %d 0 R" % (self._page_tree, self._metadata),
            b"/StructTreeRoot %d 0 R/MarkInfo<</Marked true>>/Outlines %d 0 R" % (self._structure, outline),
            b"/PageLabels<</Nums[%b%d<</S/r>>%d<</S/D>>]>>" % (cover, layout.cover_pages, layout.front_pages),
            b"/PageLayout/TwoPageRight/ViewerPreferences<</DisplayDocTitle true",
            b"/Direction/R2L>>" if layout.design.direction == "rtl" else b"/Direction/L2R>>",
            b"/Lang%b" % string(layout.book.language) if layout.book.language else b"",
        ]
        writer.finish(writer.add(b"<<%b>>" % b"".join(catalog)), self._info)

    def _bookmarks(self, entries: Sequence[Entry], parent: int) -> bytes:
        """Write them. Returns the keys by which their parent leads to them."""
        numbers = [self._writer.reserve() for _ in entries]
        for position, entry in enumerate(entries):
            keys = [
                b"/Title%b/Parent %d 0 R" % (string(entry.title), parent),
                self._destination(self._layout.places[entry.anchor]),
                b"/Prev %d 0 R" % numbers[position - 1] if position else b"",
                b"/Next %d 0 R" % numbers[position + 1] if position + 1 < len(numbers) else b"",
                self._bookmarks(entry.children, numbers[position]),
            ]
            self._writer.write(numbers[position], PdfObject(b"<<%b>>" % b"".join(keys)))
        if not entries:
            return b""
        return b"/First %d 0 R/Last %d 0 R/Count %d" % (numbers[0], numbers[-1], _count(entries))


def _count(entries: Sequence[Entry]) -> int:
    return sum(1 + _count(entry.children) for entry in entries)


def _reading_order(elements: list[int], objects: Mapping[int, PdfObject], pages: list[int]) -> list[int]:
    """Typst tags what floats where its span begins. It belongs on its page, and footnotes at its end."""
    order = {number: index for index, number in enumerate(pages)}

    def first_page(number: int) -> int:
        children = references_in(objects[number].array(b"K"))
        known = [order[each] for each in (objects[number].reference(b"Pg"), *children) if each in order]
        return min(known) if known else first_page(children[0]) if children else 0

    return sorted(elements, key=lambda number: (first_page(number), b"/S/L/" in objects[number].syntax))
