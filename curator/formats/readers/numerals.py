"""Writing an automatic number in the form that a word processor names."""

_ROMAN = "M 1000 CM 900 D 500 CD 400 C 100 XC 90 L 50 XL 40 X 10 IX 9 V 5 IV 4 I 1"
_SMALL = (
    "- one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "- - twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINAL_ENDINGS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "ve": "fth",
    "t": "th",
    "nine": "ninth",
    "y": "ieth",
}


def whole(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 7 else default


def numeral(number: int, form: str) -> str:
    """Digits stand in for a form that is not known, and for words past 99."""
    if form == "none":
        return ""
    if form in ("upperRoman", "I", "lowerRoman", "i") and 0 < number < 4000:
        return _roman(number) if form in ("upperRoman", "I") else _roman(number).lower()
    if form in ("upperLetter", "A", "lowerLetter", "a") and 0 < number < 800:
        rounds, place = divmod(number - 1, 26)
        return chr(ord("A" if form in ("upperLetter", "A") else "a") + place) * (rounds + 1)
    if form == "ordinal":
        last = 0 if 10 < number % 100 < 14 else number % 10
        return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(last, "th")
    if 0 < number < 100 and form in ("cardinalText", "ordinalText"):
        return _words(number, is_ordinal=form == "ordinalText").capitalize()
    if 0 < number < 100 and form.startswith(("chinese", "japanese", "taiwanese", "ideograph")):
        tens, ones = ("零一二三四五六七八九"[digit] for digit in divmod(number, 10))
        return (f"{tens}十".removeprefix("一") if number > 9 else "") + ones.strip("零")
    return f"{number:02}" if form == "decimalZero" else str(number)


def _roman(number: int) -> str:
    letters, table = "", _ROMAN.split()
    for letter, value in zip(table[::2], table[1::2], strict=True):
        count, number = divmod(number, int(value))
        letters += letter * count
    return letters


def _words(number: int, *, is_ordinal: bool) -> str:
    small, tens = _SMALL.split(), _TENS.split()
    words = small[number] if number < 20 else f"{tens[number // 10]}-{small[number % 10]}".rstrip("-")
    ending = next(filter(words.endswith, _ORDINAL_ENDINGS), "")
    return words.removesuffix(ending) + _ORDINAL_ENDINGS.get(ending, "th") if is_ordinal else words
