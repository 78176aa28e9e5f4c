"""The markup inside one paragraph of Markdown."""

import re
from collections.abc import Iterable

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference

from curator.formats.readers.inline import BOLD_OFF, BOLD_ON, ITALIC_OFF, ITALIC_ON, LINE_END, reference
from curator.formats.readers.manuscript import Manuscript, Reason

_HAS_MARKUP = re.compile(r"[*_`\[<&\\^]")
_NOTE = re.compile(r"\[\^([^\[\]\s]+)\]|\^\[((?:[^\[\]]|\[[^\[\]]*\])+)\]")
_BLOCK_ID = re.compile(r" \^([A-Za-z0-9-]{4,})$")
# Signs that a novelist does not mean as markup: “f**k”, “Mr. B***”, “5*3”, and “`Well,' she said”.
_LITERAL = re.compile(r"(?<=[^\W_])\*+(?=[^\W_])|(?<=\b[^\W\d_])\*{3,}|`(?=[^`]*['’](?!\w))")
# Other tags stay as the text they are: a story may well mention <something>.
_TAG = re.compile(
    r"<(/?)(?:(i|em)|(b|strong)|(br)|u|sup|sub|small|mark|div|center|p|span|a|img"
    r"|font)(?: [\w-]+=[^<>]*| ?/)?>"
    r"|\\(?:newpage|pagebreak)\b",
    re.I,
)
_SIGNS = {
    "em_open": ITALIC_ON,
    "em_close": ITALIC_OFF,
    "strong_open": BOLD_ON,
    "strong_close": BOLD_OFF,
    "hardbreak": "\n",
    "softbreak": "\n",
}
_PROTECTED = {ord("*"): "\ufdd8", ord("`"): "\ufdd9", ord("<"): "\ufddb", ord("\\"): "\ufddc"}
_RESTORED = {ord(stand_in): sign for sign, stand_in in _PROTECTED.items()}


def _tag_sign(tag: re.Match[str]) -> str:
    closes, italic, bold, line_break = tag.groups()
    signs = (ITALIC_ON, ITALIC_OFF) if italic else (BOLD_ON, BOLD_OFF) if bold else ("", "")
    return LINE_END if line_break else signs[bool(closes)]


def _protected(match: re.Match[str]) -> str:
    source, start = match.string, match.start()
    # An even number of stars in a word is emphasis, as is any in a script without spaces.
    word = (
        source[max(0, start - 30) : start].rpartition(" ")[2] + source[start : start + 30].partition(" ")[0]
    )
    is_markup = match[0] != "`" and (len(re.findall(r"\*+", word)) > 1 or max(word) >= "\u2e80")
    return match[0] if is_markup else match[0].translate(_PROTECTED)


class Inline:
    def __init__(self, manuscript: Manuscript, addresses: Iterable[str]) -> None:
        self._manuscript = manuscript
        self._parser = MarkdownIt("commonmark", {"html": False}).disable("text_join")
        self._links = {
            "references": {normalizeReference(name): {"href": "", "title": ""} for name in addresses}
        }

    def marked(self, source: str) -> str:
        # Most paragraphs have no markup, and looking for it is most of the parser's time.
        if not _HAS_MARKUP.search(source):
            return source
        if name := _BLOCK_ID.search(source):
            self._manuscript.add(name[1], reason=Reason.PROPERTIES)
            source = source[: name.start()]
        marks: list[str] = []

        def set_aside(note: re.Match[str]) -> str:
            is_inline = note[1] is None
            marks.append(
                self._manuscript.add_note(self.marked(note[2]))
                if is_inline
                else reference(f"^{note[1]}", note[0])
            )
            return "\ufdda"

        source = _LITERAL.sub(_protected, _NOTE.sub(set_aside, source.replace("\ufdda", "")))
        pieces = self._parsed(source.replace(LINE_END, "\n")).translate(_RESTORED).split("\ufdda")
        # A mark inside a picture's description or a link's address has no place in the text.
        marks += [""] * len(pieces)
        return "".join([*map(str.__add__, pieces, marks), *marks[len(pieces) :]])

    def _parsed(self, source: str) -> str:
        pieces = []
        for token in self._parser.parseInline(source, self._links)[0].children or ():
            address = self._parser.normalizeLinkText(str(token.attrGet("href") or token.attrGet("src") or ""))
            title = token.attrGet("title") or ""
            if token.type == "image":
                name = "" if address.startswith("data:") else address
                self._manuscript.add(f"{token.content} {title} {name}", reason=Reason.PICTURE)
            elif token.type == "link_open" and token.markup != "autolink" and not address.startswith("#"):
                self._manuscript.add(f"{address} {title}", reason=Reason.LINK)
            elif token.type in ("code_inline", "text_special"):  # quoted or escaped, so no tag
                pieces.append(token.content.translate(_PROTECTED))
            else:
                pieces.append(_SIGNS.get(token.type) or token.content)
        return _TAG.sub(_tag_sign, "".join(pieces))
