"""Markdown as novelists write it. No construct reaches past a blank line, so none can swallow the story."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby, pairwise
from math import inf
from pathlib import Path

from curator.book.story import Role
from curator.formats.readers.apparatus import Asides, without_apparatus
from curator.formats.readers.inline import LINE_END, ends_sentence
from curator.formats.readers.labels import is_title_case
from curator.formats.readers.layout import Layout, join_lines
from curator.formats.readers.manuscript import Hint, Manuscript, Reason, story_text
from curator.formats.readers.markdown_inline import Inline
from curator.formats.readers.text import underlined_level
from curator.formats.readers.trimming import with_markers_apart

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(\w[\w -]*:.*\n(?:(?:\w[\w -]*:|[ \t#-]).*\n|\n)*?)(?:---|\.\.\.)[ \t]*$", re.M
)
_FIELD = re.compile(r"^(title|author|lang)(?:uage)?:[ \t]*(.*)", re.M | re.I)
_QUOTE = re.compile(r"(?:\s*>(?![_.<:]))+ ?")
_LINE = re.compile(
    r"""\s*(?:
      (?P<heading>\#{1,6})[ \t]+(?=\S)
    | (?P<fence>`{3,}|~{3,}(?=[a-z]+$))(?=[^`]*$)
    | (?P<rule>(?:[-*_~=\#][ \t]*){3,}$|[\#*]$|<hr\ ?/?>$)
    | \[\^(?P<note>[^\]\s]+)\]:[ \t]*
    | \[(?P<remark>//|comment|_?)\]:[ ](?=\#|<>)
    | \[(?P<address>[^\]]+)\]:[ ]+
      (?=(?:<?(?:\w+://|data:|mailto:|\.{0,2}/|\#)\S*|\S+\.\w{2,4})(?:[ ]+["'(].*)?$)
    | (?P<properties>(?=(?:\#[^\W\d][\w/-]*[ ]*)+$|\w[\w ]{0,30}::[ ]|\^[\w-]+$))
    | (?P<callout>(?=\[!(?!quote|cite)\w+\]))
    | (?P<row>(?=\|.*\|$))
    | (?P<verse>\|)[ ]                                                     # pandoc's line block
    | (?P<bullet>[-+]|\*(?![^*]*[ ]\*$))[ \t]+(?=\S)
    | (?P<numbered>(?=\d{1,3}[.)][ ]))
    )""",
    re.X,
)
_HEADING_END = re.compile(r" (?:#+|\{[#.-][^{}]*\})$")
_CONTENTS_LINKS = re.compile(r"(?:(?:\d+\. )?\[[^\]]+\]\(#[^)]*\)\s*)+")


class _Kind(Enum):
    TEXT = auto()
    ITEM = auto()
    HEADING = auto()
    LITERAL = auto()
    RULE = auto()
    NOTE = auto()
    LEFT_OUT = auto()


@dataclass(slots=True)
class _Run:
    kind: _Kind
    lines: list[str]
    start: int
    detail: str = ""  # a heading's signs, an item's indent and bullet, a note's name, or a reason


def read(path: Path) -> Manuscript:
    text, manuscript = with_markers_apart(story_text(path)), Manuscript()
    # A line of chat between two scene breaks has a colon too.
    if (front := _FRONT_MATTER.match(text)) and (front[1][0].islower() or _FIELD.search(front[1])):
        fields = {key.lower(): value.strip("\"' \t") for key, value in _FIELD.findall(front[1])}
        manuscript = Manuscript([], fields.get("title", ""), fields.get("author", ""), fields.get("lang", ""))
        manuscript.add(front[1], reason=Reason.PROPERTIES)
        text = text[front.end() :]
    lines, taken = without_apparatus(text.replace("\0", ""))
    scanner, asides = _Scanner(lines), Asides(manuscript, taken)
    inline = Inline(manuscript, scanner.addresses)
    has_gaps = any(one.kind is two.kind is _Kind.TEXT for one, two in pairwise(scanner.runs))
    texts = [run.lines for run in scanner.runs if run.kind is _Kind.TEXT]
    layout = Layout(texts, is_markdown=True, has_gaps=has_gaps)
    for kind, group in groupby(scanner.runs, key=lambda run: run.kind):
        runs = list(group)
        # Hyphens at the margin open dialogue, unless they are a close list of things that are no sentences.
        is_list = len(runs) > 1 and runs[1].start == runs[0].start + 1
        is_dialogue = all(run.detail == "-" for run in runs) and (
            not is_list or any(ends_sentence(run.lines[-1]) for run in runs)
        )
        for run in runs:
            asides.add_before(run.start)
            if kind is _Kind.TEXT and layout.is_line_by_line and run is not runs[0]:
                manuscript.add_rule()
            if is_dialogue:
                run.lines[0] = f"- {run.lines[0]}"
            _add(manuscript, run, layout, inline)
    asides.add_before(inf)
    return manuscript


def _add(manuscript: Manuscript, run: _Run, layout: Layout, inline: Inline) -> None:
    match run.kind:
        case _Kind.TEXT | _Kind.ITEM:
            is_item = run.kind is _Kind.ITEM and not layout.is_line_by_line
            for source in [join_lines(run.lines)] if is_item else layout.paragraphs(run.lines):
                is_link = "](#" in source and _CONTENTS_LINKS.fullmatch(source.removeprefix("- "))
                manuscript.add(inline.marked(source), hint=Hint.LINK if is_link else Hint.NONE)
        case _Kind.HEADING:
            manuscript.add(inline.marked(_HEADING_END.sub("", run.lines[0].rstrip())), level=len(run.detail))
        case _Kind.LITERAL:
            manuscript.add("\n".join(run.lines))
        case _Kind.RULE:
            manuscript.add("* * *" if run.lines[0].strip("-_<hr/> ") == "" else run.lines[0], Role.BREAK)
        case _Kind.NOTE:
            marked = inline.marked(" ".join(run.lines))
            manuscript.add_anchor(f"^{run.detail}")
            manuscript.add(marked, Role.FOOTNOTE)
        case _Kind.LEFT_OUT:
            manuscript.add("\n".join(run.lines), reason=run.detail)


class _Scanner:
    """Sorts lines into runs."""

    def __init__(self, lines: list[str]) -> None:
        self.runs: list[_Run] = []
        self.addresses: set[str] = set()  # the names that links may refer to
        self._open: _Run | None = None  # the run that the next line may continue
        self._is_fenced = False
        self._fences_left = sum(line.lstrip().startswith("```") for line in lines)
        self._has_hashes = any(line.startswith(("# ", "## ")) for line in lines)
        was_quoted = False
        for index, line in enumerate(lines):
            quote = _QUOTE.match(line) if ">" in line[:8] and not self._is_fenced else None
            if quote and not was_quoted:
                self._open = None
            self._take(line[quote.end() :] if quote else line, index)
            was_quoted = quote is not None

    def _start(
        self, kind: _Kind, line: str, index: int, detail: str = "", *, stays_open: bool = False
    ) -> None:
        self.runs.append(_Run(kind, [line], index, detail))
        self._open = self.runs[-1] if stays_open else None

    def _take(self, source: str, index: int) -> None:
        line, run = source.rstrip(), self._open
        if not line:
            self._open = None
            return
        start = None if line[0].isalpha() and "::" not in line else _LINE.match(line)
        kind = start.lastgroup if start else None
        if start and kind == "fence":
            self._fences_left -= line.lstrip().startswith("```")
            self._is_fenced = not self._is_fenced and self._fences_left > 0 and "`" in start[kind]
            self._start(_Kind.LEFT_OUT, line[start.end() :], index, Reason.PROPERTIES)
            return
        if self._is_fenced:
            start, kind = None, None
        elif start and kind == "verse":
            line, start = line[start.end() :] + LINE_END, None
        elif source.endswith(("  ", "\\")) and not start:
            line = (line.removesuffix("\\") or " ") + LINE_END
        if not line.strip():
            return
        if run and (level := self._underlined_level(run, line)):
            run.kind, run.detail, self._open = _Kind.HEADING, "#" * level, None
        elif start and kind and not self._is_wrapped_onto(kind, line):
            self._start_marked(kind, start[kind], line[: start.start(kind)], line[start.end() :], index)
        elif self.runs and self.runs[-1].kind is _Kind.NOTE and (run or line.startswith(("    ", "\t"))):
            note = self._open = self.runs[-1]
            note.lines.append(line if run else LINE_END + line)
        elif run and not (run.kind is _Kind.ITEM and ends_sentence(run.lines[-1]) and line[0].isupper()):
            run.lines.append(line)
        else:
            self._start(_Kind.LITERAL if self._is_fenced else _Kind.TEXT, line, index, stays_open=True)

    def _underlined_level(self, run: _Run, line: str) -> int:
        if run.kind is not _Kind.TEXT or len(run.lines) > 1:
            return 0
        # A writer who marks headings with # means a scene break by three hyphens.
        is_break = self._has_hashes and line == "---" and not is_title_case(run.lines[0])
        return 0 if is_break else underlined_level(run.lines[0], line)

    def _is_wrapped_onto(self, kind: str, line: str) -> bool:
        """Whether a dash or a number starts the line only because a sentence was wrapped there."""
        run = self._open
        if run and run.kind is _Kind.LEFT_OUT:
            return kind != "heading"
        is_unfinished = (
            run and run.kind is _Kind.TEXT and len(run.lines[-1]) > 50 and not ends_sentence(run.lines[-1])
        )
        return bool(is_unfinished) and kind in ("bullet", "numbered") and line[0] in "-0123456789"

    def _start_marked(self, kind: str, sign: str, indent: str, rest: str, index: int) -> None:
        match kind:
            case "heading":
                self._start(_Kind.HEADING, rest, index, sign)
            case "rule":
                self._start(_Kind.RULE, sign, index)
            case "note":
                self._start(_Kind.NOTE, rest, index, sign, stays_open=True)
            case "remark" | "callout":
                self._start(_Kind.LEFT_OUT, rest, index, Reason.COMMENT, stays_open=kind == "callout")
            case "address":
                self.addresses.add(sign)
                address = "a picture" if "data:image" in rest[:12] else rest
                self._start(_Kind.LEFT_OUT, f"{sign}: {address}", index, Reason.LINK)
            case "properties":
                self._start(_Kind.LEFT_OUT, rest, index, Reason.PROPERTIES)
            case "row":
                self._start(_Kind.ITEM, rest.replace("|", LINE_END) if rest.strip("|-: ") else "", index)
            case _:
                self._start(_Kind.ITEM, rest, index, indent + sign, stays_open=True)
