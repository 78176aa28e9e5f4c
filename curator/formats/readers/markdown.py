"""Markdown, as CommonMark reads it, except that an indent does not make code."""

import re
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from curator.formats.readers.manuscript import ITALIC_OFF, ITALIC_ON, Manuscript, ends_sentence, story_text
from curator.formats.readers.text import join_lines
from curator.formats.readers.trimming import with_markers_apart

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(\w[\w -]*:.*\n(?:(?:\w[\w -]*:|[ \t#-]).*\n|\n)*?)(?:---|\.\.\.)[ \t]*$", re.M
)
_FIELD = re.compile(r"^(title|author|lang)(?:uage)?:[ \t]*[\"']?(.*?)[\"']?[ \t]*$", re.M | re.I)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)
_HAS_MARKUP = re.compile(r"[*_`\[<&\\]|  \n")
_LAYOUT_ONLY = re.compile(
    r"(?:</?(?:div|center|p|a|span|img|hr|br)\b[^<>]*>\s*)+|\\(?:newpage|pagebreak)", re.I
)
_CONTENTS_LINKS = re.compile(r"(?:\[[^\]]+\]\(#[^)]*\)\s*)+")
_HEADING_ID = re.compile(r"\s\{[#.-][^{}]*\}$")
# Other tags stay as the text they are: a story may well mention <something>.
_TAG = re.compile(r"<(/?(?:i|em)|br) ?/?>", re.I)
_SIGNS = {"em_open": ITALIC_ON, "em_close": ITALIC_OFF, "hardbreak": "\u2028", "softbreak": "\n"}


def read(path: Path) -> Manuscript:
    text = with_markers_apart(story_text(path))
    manuscript = Manuscript()
    if front := _FRONT_MATTER.match(text):
        fields = {key.lower(): value for key, value in _FIELD.findall(front[1])}
        manuscript = Manuscript([], fields.get("title", ""), fields.get("author", ""), fields.get("lang", ""))
        text = text[front.end() :]
    parser = MarkdownIt("commonmark", {"html": False}).disable("code")
    # Most paragraphs have no markup, and looking for it is most of the parser's time.
    structure = MarkdownIt("commonmark", {"html": False}).disable("code")
    structure.core.ruler.disable(["inline", "text_join"])
    references: dict[str, object] = {}
    level, number = 0, ""
    tokens = structure.parse(_COMMENT.sub("", text).replace("\0", ""), references)
    parted = any(
        one.type == "paragraph_close" and two.type == "paragraph_open" for one, two in pairwise(tokens)
    )
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            level = int(token.tag[1]) if token.nesting > 0 else 0
        elif token.type == "list_item_open" and token.info:
            number = f"{token.info}{token.markup} "
        elif token.type == "fence":
            manuscript.add(token.content)
        elif token.type == "inline":
            source = _HEADING_ID.sub("", token.content) if level else token.content
            if not _LAYOUT_ONLY.fullmatch(source) and (level or not _CONTENTS_LINKS.fullmatch(source)):
                has_markup = _HAS_MARKUP.search(source)
                marked = _marked(parser.parseInline(source, references)[0]) if has_markup else source
                for paragraph in _paragraphs(marked, parted):
                    manuscript.add(number + paragraph, level, set_apart=source[:2] == "**" == source[-2:])
            number = ""
    return manuscript


def _paragraphs(marked: str, parted: bool) -> list[str]:
    """One, as in CommonMark, unless the file never uses blank lines and each line is plainly a paragraph."""
    lines = [line.rstrip(" \t") for line in marked.split("\n")]
    if (
        not parted
        and max(map(len, lines)) > 100
        and all(ends_sentence(line.rstrip(ITALIC_OFF)) for line in lines)
    ):
        return lines
    return [join_lines(lines)]


def _tag_sign(tag: re.Match[str]) -> str:
    return {"b": "\u2028", "/": ITALIC_OFF}.get(tag[1][0].lower(), ITALIC_ON)


def _marked(inline: Token) -> str:
    pieces = []
    for token in inline.children or ():
        if token.type == "text":
            pieces.append(_TAG.sub(_tag_sign, token.content))
        else:
            pieces.append(token.content if token.type == "code_inline" else _SIGNS.get(token.type, ""))
    return "".join(pieces)
