"""Numbers as headings give them: in digits, Roman or Chinese numerals, or words."""

import re
import unicodedata
from functools import lru_cache

_ROMAN = re.compile(r"(?=.)c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,4})")
_ROMAN_VALUES = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
CHINESE_DIGITS = "〇零一二两兩三四五六七八九十百千廿卅壹贰貳叁參肆伍陆陸柒捌玖拾佰壱弐参"

# The stems of cardinals and ordinals, without accents, in the Germanic, Romance and Slavic languages.
# A number is the sum of its stems.
_STEMS = {
    1: "one first ein eins erst een eerst forst først ett premi un um prim primer primeir перв один одн "
    "перш pierwsz "
    "jeden prvn",
    2: "two second twen zwei zwan zwo twee twin andr anden annen annet tva deux segund dos dois due du "
    "втор два "
    "две дві друг drug dwa dwu druh",
    3: "three third thir drei dritt drie derd der tredj tre tret trois tercer terceir terci tres terz "
    "tri трет три "
    "trzec trzy",
    4: "four for vier veer fjard fjerd fyra fire fjor fyr quatr cuart cuatr quart quattr quatt четверт четыр "
    "чотир czwart czter ctvrt ctr",
    5: "five fif funf vijf fem cinq cinqu quint cinc пят piat piet piec pat",
    6: "six sech sechs zes sjatt sjett seks sex sext seis sest sei шест шост шіст szost szes szesc",
    7: "seven sieb sieben zeven sjund sju sjut syv syvend sept septim setim siet sett settim sete седьм "
    "сем сьом сім "
    "siodm siedem sedm",
    8: "eight eigh acht tacht attond atta ottend attend ott huit octav oitav ottav och oit восьм восем "
    "вісім osm osiem",
    9: "nine nin neun negen niond nio niend nit neuf neuv noven non nuev nov девят dziewiat dziewiet devat",
    10: "ten teen zehn tien tiond tio tiend ton dix decim diez diec dieci dez deza deze dezes dezas "
    "dici dicia dician dicias надцат надцят десят "
    "dziesiat nast desat nact",
    11: "eleven elf elva ellev onz once undecim undic одиннадцат одинадцят jedenast jedenact",
    12: "twelve twelf zwolf twaalf tolf tolv douz doce doz duodecim dodic",
    13: "treiz trece trez tredic",
    14: "quatorz catorc catorz quattordic",
    15: "quinz quinc quindic",
    16: "seiz sedic",
    17: "sytten",
    18: "arton atten",
    19: "nitten",
    20: "tjugon vingt veint vigesim vint vent tjug tyv tjue dwadziescia dvacat",
    30: "trent treint trigesim trint tricat dreissig",
    40: "quarant cuarent quarent cuadragesim quadragesim сорок",
    50: "cinquant cincuent cinquent quincuagesim quinquagesim",
    60: "soixant sesent sessant sessent sexagesim",
    70: "setent settant septuagesim",
    80: "eighty quatrevingt attio ochent ottant oitent octogesim tachtig",
    90: "novent novant nonagesim девяност",
    100: "hundred onehundred hundert einhundert honderd cent cien cient сто сот",
}
_VALUES = {stem: value for value, stems in _STEMS.items() for stem in stems.split()}
_TIMES_TEN = re.compile(r"t?(?:y(?<=ty)|ieth|io(?:nd)?)|zig|tig|дц[ая]т|десят|dziest|dziesci|dziesiat")
_ENDING = re.compile(r"(?:th|s?t?e[mnrst]?|de|nde|ieme|ere|esim[oa]|as|[aiouy]|(?:ов)?[аеиоуыьяі]{1,2})?")
_LINKS = ("", "und", "and", "en", "et", "eet", "og", "y", "ay", "e", "ae", "i", "o", "a", "ee", "о", "ь", "и")
_LONGEST_STEM = max(map(len, _VALUES))


def folded(text: str) -> str:
    """In small letters, without accents or apostrophes."""
    if text.isascii():
        return text.lower()
    signs = unicodedata.normalize("NFKD", text.casefold())
    return "".join(sign for sign in signs if not "\u0300" <= sign <= "\u036f" and sign not in "’ʼ")


@lru_cache(maxsize=4096)
def number_of(words: str) -> int | None:
    text = folded(words)
    if digits := re.fullmatch(r"(\d{1,4})(?:st|nd|rd|th|er?|re|ere|eme|[oa°]|-?[аяи]{1,2})?", text):
        return int(digits[1])
    if _ROMAN.fullmatch(text):
        values = [_ROMAN_VALUES[letter] for letter in text]
        return sum(-one if one < two else one for one, two in zip(values, [*values[1:], 0], strict=True))
    if text and not text.strip(CHINESE_DIGITS):
        return _chinese(text)
    return _spelt(re.sub(r"[ '-]", "", text), 0) if len(text) <= 40 else None


def _chinese(text: str) -> int:
    total = digits = 0
    for sign in text:
        value = 2 if sign in "两兩" else int(unicodedata.numeric(sign, 0))
        total, digits = (total + (digits or 1) * value, 0) if value >= 10 else (total, 10 * digits + value)
    return total + digits


def _spelt(text: str, last: int) -> int | None:
    """The value of the rest of a number, after a stem worth `last`."""
    for link in _LINKS if last else ("",):
        rest = text[len(link) :] if text.startswith(link) else ""
        tens = _TIMES_TEN.match(rest) if 1 < last < 10 else None
        stems = [(tens.end(), 9 * last, 10 * last)] if tens else []
        for length in range(min(len(rest), _LONGEST_STEM), 1, -1):
            if value := _VALUES.get(rest[:length]):
                stems.append((length, value, value))
        for length, added, value in stems:
            more = _spelt(rest[length:], value)
            # Two units in a row are “einundzwanzig”, and the second must become tens.
            if more is not None and not (0 < last < 10 and value < 10 and more != 9 * value):
                return added + more
    return 0 if last and _ENDING.fullmatch(text) else None
