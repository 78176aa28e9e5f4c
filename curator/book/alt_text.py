"""What is read out in place of a picture."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from curator.book.quotations import Mark, Use, marks_in
from curator.book.wording import opening

LONGEST_DEFAULT, LONGEST_DRAFT = 140, 250
_SPEECH = "\0"
_SPEECH_LINE = re.compile(r"^ *[-–—―].*", re.M)
_SENTENCE_END = re.compile(
    r"(?<=[.!?؟।])(?<!\bM[rs]\.)(?<!\bMrs\.)(?<!\b[DS][rt]\.)(?<!\b[A-Z]\.)\s+|(?<=[。！？])"
)
# Small models begin so, and a screen reader has already said that it is a picture.
_PREAMBLE = re.compile(
    r"(?:in (?:this|the) (?:image|picture),?(?: we can see| i can see| there is| there are)?"
    r"|(?:this|the) (?:image|picture|illustration) (?:shows|depicts|features|is of|is)"
    r"|(?:this is )?an? (?:image|picture) of|alt text:)(?!\w)\s*",
    re.I,
)


class AltSource(StrEnum):
    USER = "reviewed"
    MODEL = "draft"
    STORY = "default"


class AltText(NamedTuple):
    text: str
    source: AltSource


def narration(paragraphs: Sequence[str]) -> str:
    """The first sentences without speech, from the last paragraph that has any."""
    for text, marks in reversed(list(zip(paragraphs, marks_in(paragraphs), strict=True))):
        sentences = _SENTENCE_END.split(_SPEECH_LINE.sub(_SPEECH, "".join(_without_speech(text, marks))))
        told = [each for each in sentences if _SPEECH not in each and sum(map(str.isalpha, each)) > 5]
        if told:
            return _whole_sentences(told, LONGEST_DEFAULT)
    return ""


def _without_speech(text: str, marks: list[Mark]) -> Iterator[str]:
    start, depth = 0, 0
    for mark in marks:
        if mark.use is Use.OPENS:
            yield "" if depth else text[start : mark.at]
            depth += 1
        elif mark.use is Use.CLOSES and not (depth := max(depth - 1, 0)):
            # After any other ending, the sentence goes on to say who spoke.
            yield f"{_SPEECH}." if text[mark.at - 1] == "." else _SPEECH
            start = mark.at + 1
    yield _SPEECH if depth else text[start:]


def _whole_sentences(sentences: Sequence[str], length: int) -> str:
    kept = sentences[0].strip()
    for sentence in sentences[1:]:
        if len(kept) + len(sentence) >= length:
            break
        kept += sentence if kept.endswith(("。", "！", "？")) else f" {sentence}"
    return opening(kept, length)


def tidied_draft(answer: str) -> str:
    """A model's answer as alt text. Empty if it said nothing."""
    text = " ".join(re.sub(r"[*#`]", "", answer).split())
    text = text[1:-1] if re.fullmatch(r'["“][^"“”]*["”]', text) else text
    text = text[preamble.end() :] if (preamble := _PREAMBLE.match(text)) else text
    sentences = list(dict.fromkeys(filter(None, _SENTENCE_END.split(text[:1].upper() + text[1:]))))
    return _whole_sentences(sentences, LONGEST_DRAFT) if any(map(str.isalpha, text)) else ""
