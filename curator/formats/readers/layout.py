"""What the ends of lines mean in typed text: wrapping, verse, or the ends of paragraphs."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from curator.formats.readers.inline import LINE_END, ends_sentence, has_stop
from curator.formats.readers.labels import label_of

Lines = Sequence[str]  # with no blank one between them

_NARROWEST_WRAP, _WIDEST_WRAP = 30, 135
_LONGEST_VERSE_LINE = 80
_WIDE = re.compile("[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60]")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")
_LATIN = re.compile("[A-Za-z]")
_JOINS_TIGHT = re.compile(r"\S[-—]$")
_SPEECH = re.compile(r"\s*(?:[\"“„«»‘「『—–―]|- )")
_TURN = re.compile(r"\s*(?:[—–―]|- |[*_\[<]*[^\W\d_][\w .'’-]{0,24}[*_\]]*[:：>][*_]*\s|[A-ZÀ-ÞА-Я]{3,}\. )")
_DASH_LINE = re.compile(r"\n *[—–―]")
_INNER_STOP = re.compile(r"[a-zà-ÿа-я]{3}[.!?][\"”’]? +\S|[。！？]")


def _columns(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_WIDE.findall(line))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _continues(line: str) -> bool:
    return line.lstrip(" \t*_")[:1].islower()


def _is_speaker(line: str) -> bool:
    name = line.strip(" \t*_.:" + LINE_END)
    return 1 < len(name) <= 30 and name.isupper() and name[0].isalpha() and name[-1] not in ",!?"


def _is_heading(line: str) -> bool:
    label = label_of(line.strip())
    return label is not None and label.is_sure


def _had_room(line: str, following: str, width: int, ease: float = 0.88) -> bool:
    """Whether the next word would have fitted with ease, so that the line was ended on purpose."""
    word = following.split(maxsplit=1)[0]
    return _columns(line) + 1 + (2 if _UNSPACED.match(word) else _columns(word)) <= ease * width


def _wrap_width(runs: Sequence[Lines]) -> int:
    """The column at which the text was wrapped, or 0 if its lines end where the writer ended them."""
    pairs = [pair for lines in runs if len(lines) > 1 for pair in pairwise(lines)]
    pairs = pairs[:: len(pairs) // 2000 + 1]
    if len(pairs) < 2:
        return 0
    lengths = sorted(_columns(line) for line, _ in pairs)
    width = lengths[len(lengths) * 9 // 10]
    # A program breaks lines in mid-sentence, and only when they are full.
    unfinished = [
        (line, following)
        for line, following in pairs
        if not ends_sentence(line) and not any(map(str.isupper, following.lstrip()[:2]))
    ]
    full = sum(not _had_room(line, following, width) for line, following in unfinished)
    # A list of prompts may have neither capitals nor full stops; wrapped prose has sentences.
    is_prose = any(has_stop(line) for lines in runs[:200] for line in lines[:200])
    is_regular = full >= max(2, 0.2 * len(pairs), 0.7 * len(unfinished))
    # Short lines of like length may be verse, unless sentences end inside them.
    is_wide = width >= 55 or any(_INNER_STOP.search(line[:-1]) for pair in pairs for line in pair)
    return width if is_prose and is_regular and is_wide and _NARROWEST_WRAP <= width <= _WIDEST_WRAP else 0


def _is_sentences(lines: Lines) -> bool:
    """Whether most lines end where a sentence does, or are too long to have been wrapped."""
    ended = sum(
        has_stop(line.rstrip()) or (len(line) > _WIDEST_WRAP and ends_sentence(line)) for line in lines[:-1]
    )
    return ended >= 0.6 * (len(lines) - 1)


def _is_paragraphs(lines: Lines) -> bool:
    """Whether such lines are plainly more than the sentences of one paragraph."""
    return len(lines) > 12 or any(
        _columns(line) > 100 or _INNER_STOP.search(line) or _SPEECH.match(line) for line in lines
    )


class Layout:
    """The habits of one file, by which each of its runs of lines is read."""

    def __init__(self, runs: Sequence[Lines], *, is_markdown: bool = False, has_gaps: bool = True) -> None:
        """`has_gaps` is whether any two runs have only blank lines between them."""
        self._is_markdown = is_markdown
        self._width = _wrap_width(runs)
        # Where blank lines part the paragraphs, most of the text is in short runs.
        longest = 25 if self._width else 1
        sizes = [(len(lines) <= longest, sum(map(len, lines))) for lines in runs]
        self._is_parted = len(runs) > 1 and 2 * sum(n for short, n in sizes if short) >= sum(
            n for _, n in sizes
        )
        several = [] if self._width else [lines for lines in runs if len(lines) > 1]
        self._has_stanzas = len(several) > 1
        plain = sum(
            len(lines)
            for lines in several
            if _is_sentences(lines) and (_is_paragraphs(lines) or len(runs) == 1 or not has_gaps)
        )
        self.is_line_by_line = not self._is_parted and 2 * plain >= sum(map(len, several)) > 0

    def paragraphs(self, lines: Lines) -> Iterator[str]:
        """With a newline wherever the writer meant one."""
        if len(lines) == 1:
            yield lines[0]
        elif self._width:
            yield from map(self._unwrapped, self._wrapped(lines))
        elif _continues(lines[1]) and not ends_sentence(lines[0]):  # a long heading may be wrapped
            yield from self._as_typed(lines)
        else:
            for is_heading, group in groupby(lines, key=_is_heading):
                some = list(group)
                yield from some if is_heading or len(some) == 1 else self._as_typed(some)

    def _as_typed(self, lines: Lines) -> Lines:
        widest, verse = max(map(_columns, lines)), ["\n".join(lines)]
        if all(_TURN.match(line) for line in lines):
            return lines
        is_indented = all(line[0] in "\t\u3000" and not _continues(line) for line in lines)
        if is_indented and not self._is_parted and 2 * sum(map(has_stop, lines)) > len(lines):
            return lines
        if _is_speaker(lines[0]) and not any(map(_is_speaker, lines[1:])) and self._has_stanzas:
            speech = self._as_typed(lines[1:]) if len(lines) > 2 else lines[1:]
            if widest <= 100:
                return ["\n".join([lines[0], *speech])]
        if self._is_markdown and widest <= 100 and all(line.endswith(LINE_END) for line in lines[:-1]):
            return verse
        if _is_sentences(lines):
            if self.is_line_by_line or any(_SPEECH.match(line) for line in lines[1:]):
                return lines
            if self._is_markdown:
                return [join_lines(lines)]
            return verse if self._is_parted and widest < _LONGEST_VERSE_LINE else lines
        if widest <= _WIDEST_WRAP or self._is_markdown:
            breaks = [(line, following) for line, following in pairwise(lines) if not has_stop(line)]
            carried = sum(_continues(following) for _, following in breaks)
            has_tail = len(lines) == 2 and 3 * len(lines[1]) < 2 * len(lines[0])
            is_long = widest >= 50 and (2 * carried >= len(breaks) or has_tail)
            # Wrapping leaves no line half empty, though a writer of Markdown may.
            is_long &= self._is_markdown or 2 * min(map(_columns, lines[:-1])) > widest
            is_cut = len(lines) == 2 and carried and not ends_sentence(lines[0])
            if ends_sentence(lines[-1]) and (is_long or is_cut) and (carried or not ends_sentence(lines[-2])):
                return [join_lines(lines)]
        is_stanza = self._is_parted or (self._has_stanzas and len(lines) <= 24 and not self.is_line_by_line)
        return verse if is_stanza and widest < _LONGEST_VERSE_LINE else lines

    def _is_verse(self, lines: Lines) -> bool:
        if len(lines) > 1 and len(lines[0]) > 0.65 * self._width and _continues(lines[1]):
            return False  # the usual case, told at a glance
        pairs = list(pairwise(lines))
        if any(_continues(following) for _, following in pairs):
            return all(_had_room(line, following, self._width, 0.65) for line, following in pairs)
        is_cased = len(pairs) > 2 and all(line.lstrip()[0].isupper() for line in lines)
        roomy = sum(_had_room(line, following, self._width) for line, following in pairs)
        return roomy == len(pairs) or (is_cased and 2 * roomy >= len(pairs))

    def _unwrapped(self, lines: Lines) -> str:
        if len(lines) > 2 and _is_speaker(lines[0]) and not _is_speaker(lines[1]):
            return f"{lines[0]}\n{self._unwrapped(lines[1:])}"
        return "\n".join(lines) if self._is_verse(lines) else join_lines(lines)

    def _wrapped(self, lines: Lines) -> Iterator[Lines]:
        if len(lines) > 1 and ends_sentence(lines[-2]) and _is_heading(lines[-1]) and not has_stop(lines[-1]):
            yield from self._wrapped_prose(lines[:-1])
            yield lines[-1:]
        else:
            yield from self._wrapped_prose(lines)

    def _wrapped_prose(self, lines: Lines) -> Iterator[Lines]:
        width, parted = self._width, self._is_parted
        if parted and self._is_verse(lines) and not _is_heading(lines[0]):
            yield from ([line] for line in lines) if all(map(_TURN.match, lines)) else [lines]
            return
        indents = list(map(_indent, lines))
        margin = min(indents)
        indented = len(lines) - indents.count(margin)
        uses_indents = 0 < indented < len(lines) - (indents[0] == margin)
        if parted and not (uses_indents or _is_heading(lines[0]) or _DASH_LINE.search("\n".join(lines))):
            yield lines
            return
        start = 0
        for index, (line, following) in enumerate(pairwise(lines), 1):
            has_room, opens = _had_room(line, following, width), not _continues(following)
            if uses_indents and indents[index] > margin:
                parts = not parted or (opens and (has_room or ends_sentence(line)))
            elif has_room and opens and index == start + 1 and _is_heading(line):
                parts = True
            else:
                has_room = has_room or (has_stop(line) and _had_room(line, following, width, ease=1))
                parts = has_room and opens and (not parted or following.lstrip()[0] in "—–―")
            if parts:
                yield lines[start:index]
                start = index
        yield lines[start:]


def join_lines(lines: Lines) -> str:
    """Undo wrapping: a space at each line's end, except after a dash and in scripts that use none."""
    pieces = [lines[0]]
    for line, following in pairwise(lines):
        following = following.lstrip()
        edge = line[-1:] + following[:1]
        is_unspaced = not edge.isascii() and _UNSPACED.search(edge) and not _LATIN.search(edge)
        is_tight = is_unspaced or (edge[:1] in "-—" and _JOINS_TIGHT.match(line[-2:]))
        pieces.append(following if is_tight else " " + following)
    return "".join(pieces)
