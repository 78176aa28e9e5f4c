"""What Word, OpenDocument and RTF share: paragraphs with named styles, page breaks and symbol fonts."""

import re
from collections import defaultdict
from functools import lru_cache

from curator.book.story import Role
from curator.formats.readers.inline import has_stop, plain
from curator.formats.readers.labels import label_of
from curator.formats.readers.manuscript import Hint, Manuscript, Reason

PAGE_BREAK = "\f"
# Older versions of Word write an annotated word as a field: EQ \o\ad(\s\up 9(reading),word)
RUBY_FIELD = re.compile(r"\\o\\?\w*\(\\s\\up ?\d+\(([^()]*)\)[,;]([^()]*)\)")

# Word stores the names of its own styles in English, whatever language it shows them in.
_HEADING_STYLE = re.compile(r"heading ([1-9])")
_STYLES: dict[str, Role | Reason | Hint] = {
    "title": Role.TITLE,
    "sub-?(?:title|head|heading)|date ?line": Role.SUBHEADING,
    r"(?:toc|contents) (?:\d|heading)|table of figures": Reason.CONTENTS,
    "illustrator|publisher|(?:copyright|dedication) page": Reason.IMPRINT,
    "(?:image |table )?caption|illustration|figure": Reason.PICTURE,
    "(?:annotation|comment) text|comment": Reason.COMMENT,
    "speaker|character(?: name)?": Hint.SPEAKER,
    r"(?:verse|poem|poetry)\b.*": Hint.VERSE_LINE,
}
_SYMBOL_FONTS = {
    "symbol": dict(
        zip(
            "ABCDEFGHIKLMNOPQRSTUWXYZabcdefghijklmnopqrstuwxyz£¥§¨©ª«¬\xad®¯°±³´·¸¹»¼¾ÒÓÔàÖ*-",
            "ΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖαβχδεφγηιϕκλμνοπθρστυωξψζ≤∞♣♦♥♠↔←↑→↓°±≥×•÷≠≈…—®©™◊√∗−",
            strict=True,
        )
    ),
    "wingdings": dict(
        zip(
            '"&(*6?ABCDEFGHJKLMNQRSTVXYZ[lnoquv{|§¨«Øßàáâçèéêïðóûüýþ\x96\x97\x98\x99\x9a\x9b\x9f',
            "✂📖☎✉⌛✍✌👌👍👎☜☞☝☟☺😐☹💣☠✈☼💧❄✞✠✡☪☯●■□❑◆❖❀✿▪◻★➢←→↑↓←→↑↓⇦⇨⇔✗✓☒☑❧❧☙☙❧❧•",
            strict=True,
        )
    ),
}


def in_font(text: str, font: str | None) -> str:
    """Symbol fonts draw pictures in place of letters, or of a private range of Unicode."""
    if not font or (signs := _SYMBOL_FONTS.get(font.lower())) is None:
        return text
    letters = (chr(ord(sign) - 0xF000) if "\uf020" <= sign <= "\uf0ff" else sign for sign in text)
    keeps_ascii = font.lower() == "symbol"
    return "".join(
        signs.get(letter) or (letter if keeps_ascii and letter.isascii() else sign)
        for letter, sign in zip(letters, text, strict=True)
    )


def heading_level(style: str) -> int:
    heading = _HEADING_STYLE.fullmatch(style)
    return int(heading[1]) if heading else 0


def shown_bullet(sign: str) -> str:
    """A word processor makes a list of any dialogue typed with a dash, so a dash is kept."""
    return sign if sign in ("-", "–", "—", "―") else ""


@lru_cache(maxsize=256)
def _meaning(style: str) -> Role | Reason | Hint | None:
    return next((meaning for name, meaning in _STYLES.items() if re.fullmatch(name, style)), None)


class Line:
    """One paragraph's text as it is gathered, and what is taken out of it on the way."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.taken: defaultdict[Reason, list[str]] = defaultdict(list)

    def write(self, marked: str, reason: Reason | None = None) -> None:
        (self.taken[reason] if reason else self.pieces).append(marked)

    def add_to(
        self,
        manuscript: Manuscript,
        style: str = "",
        level: int = 0,
        reason: str = "",
        hint: Hint = Hint.NONE,
    ) -> None:
        if style == "horizontal line" and not reason:
            manuscript.add_rule()
        meaning = _meaning(style)
        role = meaning if isinstance(meaning, Role) else Role.PARAGRAPH
        if role is Role.TITLE and manuscript.has_title:
            role, level = Role.PARAGRAPH, 1
        for marked in _pages("".join(self.pieces), is_heading=level > 0):
            manuscript.add(
                marked,
                role,
                level=level,
                hint=meaning if isinstance(meaning, Hint) else hint,
                reason=reason or (meaning if isinstance(meaning, Reason) else ""),
            )
        for why, parts in self.taken.items():
            manuscript.add("".join(parts), reason=why)


def _pages(marked: str, *, is_heading: bool) -> list[str]:
    """A page break parts two paragraphs, unless it falls in mid-sentence."""
    first, *others = marked.split(PAGE_BREAK)
    pages, last = [[first]], plain(first) if others else ""
    for page in others:
        text = plain(page)
        is_over = (has_stop(last) and not text[:1].islower()) or label_of(last) or label_of(text)
        if text and is_over and not is_heading:
            pages.append([])
        pages[-1].append(page)
        last = text or last
    return [" ".join(parts) for parts in pages]
