"""The user's own pattern for file names, which must not be able to hang the program."""

import re
import time

from curator.book.errors import CuratorError

_WILDCARDS = {
    "{paragraph}": r"(?<!\d)(?P<paragraph>\d{1,9})(?!\d)",
    "{chapter}": r"(?<!\d)(?P<chapter>\d{1,9})(?!\d)",
    "*": "[^/]*?",
    "?": "[^/]",
}
# A sound pattern takes microseconds a name.
_SECONDS_IN_ALL, _SECONDS_A_NAME = 0.5, 0.0002
# Runs of one kind of character set off backtracking, as a generator's prompt in a name would.
_TRIAL_PIECES = ("a", "1", "ab_", "ab ", "a1-", "ab/")
_TRIAL_LENGTHS, _SECONDS_A_TRIAL = range(1, 33), 0.05


class NamePattern:
    def __init__(self, pattern: str) -> None:
        import regex  # unlike `re`, it can be given a time limit

        self._pattern, self._seconds_left = pattern, _SECONDS_IN_ALL
        try:
            self._plain = re.compile(_expression(pattern), re.IGNORECASE)
            self._compiled = regex.compile(_expression(pattern), regex.IGNORECASE)
        except (re.error, regex.error, OverflowError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise CuratorError(f"The pattern “{pattern}” cannot be used: {cause}.") from error
        if "paragraph" not in self._compiled.groupindex:
            raise CuratorError(f"The pattern “{pattern}” must say where the number is, with {{paragraph}}.")

    @property
    def gave_up(self) -> bool:
        return self._seconds_left <= 0

    def numbers_in(self, name: str) -> dict[str, int] | None:
        """None for a name that does not fit, and for all names once the time is used up."""
        if self.gave_up:
            return None
        started = time.thread_time()
        try:
            match = self._compiled.search(name, timeout=_SECONDS_IN_ALL)
        except TimeoutError:
            self._seconds_left = 0
            return None
        self._seconds_left += _SECONDS_A_NAME - (time.thread_time() - started)
        return match and {key: int(text) for key, text in match.groupdict("").items() if text.isdecimal()}

    def check_speed(self) -> None:
        """Refuse a pattern that ran out of time on the names so far, or that soon would on others."""
        # The trials grow by one character, so the first slow one is still short.
        trials = (f"{(piece * length)[:length]}!" for length in _TRIAL_LENGTHS for piece in _TRIAL_PIECES)
        if self.gave_up or any(map(self._backtracks_on, trials)):
            raise CuratorError(
                f"The pattern “{self._pattern}” takes too long on some names, as one repeat inside another "
                "does. Write it more simply, such as *_p{paragraph}."
            )

    def _backtracks_on(self, name: str) -> bool:
        started = time.thread_time()
        self._plain.search(name)
        return time.thread_time() - started > _SECONDS_A_TRIAL


def _expression(pattern: str) -> str:
    expression = re.sub(r"\(\?<(?=\w)", "(?P<", pattern)  # as most other languages name a group
    if "(?P<" in expression:
        return expression
    pieces = re.split(r"(\{\w+\}|\*|\?)", re.sub(r"\*+", "*", pattern.strip().replace("\\", "/")))
    for piece in pieces[1::2]:
        if piece.lower() not in _WILDCARDS:
            raise CuratorError(f"A pattern may use {{paragraph}} and {{chapter}}, but not {piece}.")
    body = "".join(_WILDCARDS.get(piece.lower()) or re.escape(piece) for piece in pieces)
    return rf"(?:^|/){body}(?:\.\w+$|$|/|(?<=/))"
