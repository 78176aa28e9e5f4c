"""Characters that no installed font can show, which must never print as empty boxes."""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from curator.book.errors import CuratorError
from curator.formats.writers.pdf import engine
from curator.formats.writers.pdf.design import PageDesign
from curator.formats.writers.pdf.galley import Galley, caption_of


def with_fonts(design: PageDesign, galley: Galley) -> PageDesign:
    """A symbol can be given by its name, but words that cannot be set make the book useless."""
    texts = [(where, text) for where, text in _texts(galley) if not text.isascii()]
    used = set("".join(text for _, text in texts))
    rare = (
        sign for sign in used if not sign.isascii() and unicodedata.category(sign) not in ("Cf", "Zl", "Zp")
    )
    if not (foreign := engine.missing_glyphs(frozenset(rare), installed=False)):
        return design
    missing = engine.missing_glyphs(foreign)
    if letters := {sign for sign in missing if sign.isalpha()}:
        where, text = next(each for each in texts if not letters.isdisjoint(each[1]))
        sample = "".join(sign for sign in text if sign in letters)[:12]
        script = unicodedata.name(sample[0], "such").split()[0]
        raise CuratorError(
            f"No font on this computer has “{sample}”, in {where}. Install one for {script} letters, "
            "such as Noto, and start Curator again."
        )
    names = ((sign, unicodedata.name(sign, "").lower() or f"U+{ord(sign):04X}") for sign in sorted(missing))
    substitutes = tuple((sign, f"[{name}]") for sign, name in names)
    return replace(design, uses_installed_fonts=True, substitutes=substitutes)


def _texts(galley: Galley) -> Iterator[tuple[str, str]]:
    for division in (*galley.body, *galley.front):
        for item in division.items:
            place = f"chapter {division.section}" if division.section else "the opening pages"
            yield f"paragraph {item.paragraph}" if item.paragraph else place, item.text.plain
            for plate in item.plates:
                yield f"the caption for paragraph {item.paragraph}", caption_of(plate).plain
    for number, note in galley.notes.items():
        yield f"footnote {number}", note.plain
