"""Typewriter quotes, dashes and dots, as a printer of the language sets them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from curator.book.languages import for_language
from curator.book.quotations import Mark, Use, marks_in
from curator.book.story import Run

NO_BREAK = "\u00a0"


class Customs(NamedTuple):
    quotes: str  # opening and closing; then the same for a quotation within one
    dash: str = " – "  # with the spaces that it takes between two words
    speech_dash: str = "–"  # at the start of a line
    spaced: str = ""  # the signs that stand apart from their word
    ellipsis: str = "…"


_ENGLISH = Customs("“”‘’", "—", "—")
_CUSTOMS = {
    tag: customs
    for tags, customs in {
        "en-GB en-AU en-IE en-NZ nl cy ga tr": Customs("“”‘’"),
        "pt": Customs("“”‘’", " — ", "—"),
        "de cs sk sl is bg et lt": Customs("„“‚‘"),
        "hr sr lv": Customs("„”‘’"),
        "pl ro": Customs("„”«»", speech_dash="—"),
        "hu": Customs("„”»«"),
        "da": Customs("»«›‹"),
        "sv fi": Customs("””’’"),
        "no": Customs("«»‘’"),
        "de-CH de-LI": Customs("«»‹›"),
        "fr": Customs("«»“”", speech_dash="—", spaced="«»:;!?"),
        "fr-CA": Customs("«»“”", speech_dash="—", spaced="«»:"),
        "es ca": Customs("«»“”", "—", "—"),
        "it el pt-PT": Customs("«»“”", speech_dash="—"),
        "ru uk be": Customs("«»„“", " — ", "—"),
        "ar fa": Customs("«»‹›"),
        "ur": Customs("”“’‘"),
        "he": Customs("””’’"),
        "zh": Customs("“”‘’", "——", "——", ellipsis="……"),
        "zh-Hant": Customs("「」『』", "——", "——", ellipsis="……"),
        "ja": Customs("「」『』", "――", "――", ellipsis="……"),
    }.items()
    for tag in tags.split()
}
# For a straight mark whose other end the author has set.
_CLOSING = dict(zip("“„«»‘‚‹›「『”", "”“»«’‘›‹」』”", strict=True))
_OPENING = dict(zip("”“»«’‘›‹」』", "“„«»‘‚‹›「『", strict=True))
_SIGNS = re.compile(
    r"(?P<address>(?:https?://|www\.)[^\s\"'“”«»]+)"
    r"|(?P<dots>(?<!\.)\.\.\.(?!\.))|(?P<spaced_dots>\.(?: \.){2,})"
    r"|(?P<dash>-{2,}|(?<!\S)-(?!\S))|(?<![\w./-])(?P<first>\d{1,4})-(?P<last>\d{1,4})(?![\w/-])"
)
_TOUCHES_WORDS = re.compile(r"""(?:.?[\w,.!?]|\S["'”’»])\0(?:\w.?|["'“‘„«]\w)""", re.S)
_Edit = tuple[int, int, str]


def typeset(paragraphs: Sequence[Sequence[Run]], language: str) -> list[list[Run]]:
    """Paragraphs that follow one another. Marks that the author has already set are kept."""
    customs = for_language(_CUSTOMS, language, _ENGLISH)
    texts = ["".join(run.text for run in runs) for runs in paragraphs]
    finished = []
    for runs, text, marks in zip(paragraphs, texts, marks_in(texts), strict=True):
        edits = sorted([*_quotes(text, marks, customs), *_dashes(text, customs)])
        runs = _edited(runs, edits)
        finished.append(_edited(runs, list(_spaces(runs, customs.spaced))) if customs.spaced else runs)
    return finished


def typeset_line(text: str, language: str) -> str:
    return typeset([[Run(text, False, False, ())]], language)[0][0].text


def _is_inner(opening: Mark) -> bool:
    """A double mark after one that is never closed opens the same speech again, or follows a slip."""
    outer = opening.within
    return opening.is_single or bool(outer and outer.partner and not outer.is_single)


def _quotes(text: str, marks: list[Mark], customs: Customs) -> Iterator[_Edit]:
    for mark in (each for each in marks if each.sign in "\"'"):
        start, end, other = mark.at, mark.at + 1, mark.partner
        if mark.use in (Use.OPENS, Use.CLOSES):
            closes = mark.use is Use.CLOSES
            sign = customs.quotes[2 * _is_inner(other if closes and other else mark) + closes]
            if other:
                openings, closings = customs.quotes[::2], customs.quotes[1::2]
                own = zip(openings, closings, strict=True) if closes else zip(closings, openings, strict=True)
                sign = ((_CLOSING if closes else _OPENING) | dict(own)).get(other.sign, sign)
        elif mark.use is Use.PRIME:
            sign = "′" if mark.is_single else "″"
        elif "א" <= text[start - 1 : start] <= "ת":
            sign = "׳" if mark.is_single else "״"
        else:
            sign = "’"
        yield start, end, sign


def _dashes(text: str, customs: Customs) -> Iterator[_Edit]:
    for match in _SIGNS.finditer(text):
        start, end = match.span()
        before, after = text[start - 1 : start], text[end : end + 1]
        if match["dots"]:
            yield start, end, customs.ellipsis
        elif match["spaced_dots"]:
            yield start, end, match[0].replace(" ", NO_BREAK)
        elif match["first"] and _is_range(match["first"], match["last"]):
            yield match.end("first"), match.start("last"), "–"
        elif not match["dash"]:
            continue
        elif len(match[0]) > 3:  # a name withheld, or a rule
            yield start, end, "—" * (len(match[0]) // 2)
        elif before in ("", "\n"):
            yield start, end, customs.speech_dash
        elif before.isdigit() and after.isdigit():
            yield start, end, "–"
        elif len(match[0]) > 1 or not text[max(start - 2, 0) : end + 2].replace(" - ", "").isdigit():
            is_between_words = _TOUCHES_WORDS.fullmatch(
                f"{text[max(start - 2, 0) : start]}\0{text[end : end + 2]}"
            )
            yield start, end, customs.dash if is_between_words else customs.dash.strip()


def _is_range(first: str, last: str) -> bool:
    """Pages 12-15 and the years 1914-18, but not the telephone's 555-1234."""
    whole = first[: max(len(first) - len(last), 0)] + last
    return int(first) < int(whole) and (len(last) < 4 or len(first) == 4) and not first.startswith("0")


def _spaces(runs: Sequence[Run], spaced: str) -> Iterator[_Edit]:
    """French puts a space there, at which no line may break."""
    text, closing = "".join(run.text for run in runs), spaced.replace("«", "")
    pattern = rf"(?<=«) ?(?=\S)|(?<=[^\s(\[«!?]) ?(?=[{closing}](?![\w/]))|(?<=[!?]) ?(?=»)"
    return ((*match.span(), NO_BREAK) for match in re.finditer(pattern, text))


def _edited(runs: Sequence[Run], edits: Sequence[_Edit]) -> list[Run]:
    """An edit goes to the run in which it starts, though it may reach into the next."""
    if not edits:
        return list(runs)
    signs = list("".join(run.text for run in runs))
    for start, end, new in edits:
        if start == end:
            signs[start] = new + signs[start]
        else:
            signs[start:end] = [new, *[""] * (end - start - 1)]
    edited, start = [], 0
    for run in runs:
        edited.append(run._replace(text="".join(signs[start : (start := start + len(run.text))])))
    return edited
