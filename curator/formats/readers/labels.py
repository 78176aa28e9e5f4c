"""Lines that name a division of a book: “Chapter 3: The Crag”, “Erstes Kapitel”, “第一章”, “Epilogue”."""

import re
from enum import Enum, auto
from typing import NamedTuple

from curator.formats.readers.inline import ends_sentence, has_stop
from curator.formats.readers.numbers import CHINESE_DIGITS, folded, number_of

LONGEST_HEADING, _LONGEST_NAMED = 500, 140


class Division(Enum):
    PART = auto()
    CHAPTER = auto()
    ACT = auto()
    SCENE = auto()
    NAMED = auto()  # a prologue or the like
    NUMBER = auto()  # with no word, such as “IV.” or “4. The Crag”


_WORDS = {
    Division.CHAPTER: "chapter chap stave canto episode chapitre chant kapitel capitel kapittel kapitlet "
    "capítulo capítol capitolo capitolul hoofdstuk rozdział kapitola luku fejezet poglavlje bölüm "
    "глава розділ "
    "κεφάλαιο 章 回 話 话 장 화",
    Division.PART: "part book volume vol partie livre tome teil theil buch band parte libro livro tomo "
    "deel boek "
    "del delen bok boken część księga tom část kniha часть книга том частина μέρος 部 卷 巻 篇 編 부",
    Division.ACT: "act acte akt akten aufzug acto atto ato jornada bedrijf действие акт дія 幕",
    Division.SCENE: "scene szene auftritt escena scena cena scen toneel сцена явление 場 场 节 節",
}
_DIVISIONS = {folded(word): division for division, words in _WORDS.items() for word in words.split()}
_SPELLINGS = {
    word + end for word in [*" ".join(_WORDS.values()).split(), *_DIVISIONS] for end in ("", ".", ":")
}
_NAMED = re.compile(
    r"(?:the )?(?:pr[oó]l[oó]g(?:ue|o)?|[eé]p[ií]l[oó]g(?:ue|o)?|proloog|epiloog|pr[eé]fa(?:ce|cio"
    r"|zione)|prefácio"
    r"|foreword|afterword|introduc(?:tion|ción)|introdução|introduzione|interlud(?:e|io)|avant-propos|postface"
    r"|vor(?:wort|rede)|nachwort|einleitung|voorwoord|nawoord|f[oö]rord|wstęp|przedmowa|posłowie"
    r"|пролог|эпилог|епілог|(?:преди|после)словие|вступление)(?=\.?$|\s*[:–—\n-]|\. )"
    r"|(?:楔子|引子|序[章言幕]?|前言|[终終]章|最[终終][章話话回]|尾[声聲]|[后後][记記]|[间間]章|幕間|プロローグ|エピローグ"
    rf"|あとがき|まえがき|番外[篇編]?[\d{CHINESE_DIGITS}]*)(?=$|[\s:：·・—（(-])",
    re.I,
)
_EASTERN = re.compile(
    rf"[第제]\s?(?P<count>[\d{CHINESE_DIGITS}]{{1,8}})\s?(?P<word>\w)(?!合)"
    rf"|(?P<first>[卷巻])(?P<then>[\d{CHINESE_DIGITS}]{{1,4}})"
)
_TOKEN = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*°?")
_ARTICLES = frozenset({"the", "das", "der", "le", "la", "el", "il", "het"})
_LAST = re.compile(r"last|final|letzte[sr]?|dernier|derniere|ultim[oa]|последняя")
_MINOR_WORDS = frozenset(
    "a an and as at but by for from in into nor of off on or over the to up upon with "  # noqa: SIM905
    "de du des la le les et el y del di e der die und von im".split()
)
_ADDRESS = re.compile(
    r"(?:My )?(?:Dear|Dearest|Liebe[r]?|Ch[eè]re?|Querid[oa]|Car[oa]|Дорог[ао][яй])\b"
    r"|(?:For|To|Für|Pour|Para|Per|Voor) (?:(?:my|our|all|mein\w*|m[aoi]\w?|mes) |\w+$)|For (?!Whom )|Or, "
)
_THE_END = re.compile(r"\W*(?:the end|end|finis|fin|fine|ende|конец)\W*", re.I)


class Label(NamedTuple):
    division: Division
    number: int | None
    name: str  # what follows the number
    is_sure: bool  # or else it could be a sentence, and only its place in the numbering tells


def label_of(text: str) -> Label | None:
    if len(text) > LONGEST_HEADING:
        return None
    if len(text) <= _LONGEST_NAMED:
        text = text.lstrip("【[—–-*_ ")
        if named := _NAMED.match(text):
            label = _label(Division.NAMED, None, text[named.end() :])
            return label if label and label.is_sure else None
        if eastern := _EASTERN.match(text):
            return _eastern(eastern, text[eastern.end() :])
    if _SPELLINGS.isdisjoint(text[:40].lower().split()):  # this runs on every paragraph
        return None
    tokens = list(_TOKEN.finditer(text[:80]))[:6]
    if not tokens or tokens[0].start():
        return None
    words = [folded(token[0]) for token in tokens]
    if words[0] in _DIVISIONS:
        first = 1 + (len(words) > 2 and words[1] in _ARTICLES)
        for last in reversed(tokens[first:]):
            count = text[tokens[first].start() : last.end()]
            if (number := number_of(count)) is not None or _LAST.fullmatch(folded(count)):
                return _label(_DIVISIONS[words[0]], number, text[last.end() :])
    first = int(words[0] in _ARTICLES)
    for word, token in list(zip(words, tokens, strict=True))[first + 1 :]:
        if word in _DIVISIONS:
            count = text[tokens[first].start() : token.start()].rstrip(". ")
            if (number := number_of(count)) is not None or _LAST.fullmatch(folded(count)):
                label = _label(_DIVISIONS[word], number, text[token.end() :])
                # “Ein Buch.” and “One chapter.” are no headings.
                return label and label._replace(
                    is_sure=label.is_sure and (len(count) > 4 or count[0].isdecimal())
                )
    # A number in a word that is not known here.
    is_pair = len(tokens) == 2 and text[0].isupper() and text[tokens[1].end() :] in ("", ".")
    has_word = any(_DIVISIONS.get(word) is Division.CHAPTER for word in words)
    return Label(Division.CHAPTER, None, "", False) if is_pair and has_word else None


def _label(division: Division, number: int | None, rest: str) -> Label | None:
    name = rest.lstrip(" \n.:：–—-)]】·・\u3000\xa0").rstrip("—–-*_ ")
    if rest.lstrip(" ")[:1] in tuple(",;'’!?") or (rest[:1] == " " and rest[1:2].islower()):
        return None if ends_sentence(rest) or len(rest) > 160 else Label(division, number, name, False)
    if division is Division.PART and len(name) > 160:
        return None
    is_set_off = not rest[:2].strip().isalpha() and not name[:1].islower()
    is_brief = len(name) <= 120 and (not has_stop(name) or (is_set_off and len(name.split()) <= 7))
    return Label(division, number, name, is_brief or is_title_case(name))


def _eastern(match: re.Match[str], rest: str) -> Label | None:
    division = _DIVISIONS.get(folded(match["word"] or match["first"]))
    name, runs_on = rest.lstrip(" \n\u3000:：·・、.—-】"), rest[:1].isalpha()
    if (
        division is None
        or len(name) > 60
        or rest[:1] in ("，", ",")
        or (runs_on and re.search("[，。！？、]", name))
    ):
        return None
    return Label(division, number_of(match["count"] or match["then"]), name, not runs_on and "。" not in name)


_COUNTED = "day|night|week|letter|page|spread|jour|lettre|tag|brief|día|carta|giorno|день|письмо"
_NUMBER = re.compile(
    rf"(?:(?i:{_COUNTED}) (?=\d|[IVX]+\.)|[—–(（\[ -]*)(\d{{1,3}}|[IVXLC]{{1,8}}"
    rf"|[{CHINESE_DIGITS}]{{1,4}})"
    r"(?:[.．)）\] —–-]*$|[.):]\s+|、|\s+[-–—]\s+|[\n\u3000])"
)


def number_label(text: str) -> Label | None:
    """For a line such as “IV.”, “Seven”, “Day 2” or “4. Scent of Black Lotus”."""
    if len(text) > 120:
        return None
    if match := _NUMBER.match(text):
        name, number = text[match.end() :], number_of(match[1])
        is_sentence = ends_sentence(name or text) and (name or match.start(1) > 2) and not is_title_case(name)
        is_sure = not is_sentence or text.isupper()
        return Label(Division.NUMBER, number, name, is_sure) if number is not None else None
    number = number_of(text) if len(text) < 20 and text[0].isupper() and text[-1].isalpha() else None
    return Label(Division.NUMBER, number, "", True) if number else None


def is_title_case(text: str) -> bool:
    words = re.findall(r"[^\W\d_][\w'’-]*", text)
    return (
        bool(words) and not words[0][0].islower() and all(w[0].isupper() or w in _MINOR_WORDS for w in words)
    )


def is_name(text: str) -> bool:
    """Short, on one line, and punctuated neither as a sentence nor as speech."""
    is_speech = text[0] in "\"“„«»‘'「『—–-(["
    return len(text) <= 80 and not (
        ends_sentence(text) or is_speech or "\n" in text or _THE_END.fullmatch(text)
    )


def is_address(text: str) -> bool:
    """Whether it opens as a letter, a dedication or a subtitle does, or in lower case."""
    return text[0].islower() or _ADDRESS.match(text) is not None


def looks_like_title(text: str) -> bool:
    return is_name(text) and is_title_case(text)
