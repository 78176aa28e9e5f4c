"""The little of a style sheet that bears on the text: italics, bold, and what is a line or is hidden."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

Features = frozenset[str]  # of an element: its tag, ".class", "#id" and "[role"
Look = dict[str, bool]

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_DECLARATION = re.compile(r"(?<![\w-])(font-style|font-weight|display|float|white-space)\s*:\s*([\w-]+)")
_COMPOUND = re.compile(r"(?:[.#]?[\w-]+|\[role [^\]]+\]|\*)+")
_FEATURE = re.compile(r"\[role ([^\]]+)\]|([.#]?[\w-]+)")
_ROLE = re.compile(r"\[epub\\?[|:]type~?=[\"']?([\w:-]+)[\"']?\]")
_FARTHEST_ANCESTOR, _MOST_RULES_A_FEATURE = 12, 50


def look_of(declarations: str) -> Look:
    values = dict(_DECLARATION.findall(declarations.lower()))
    look = {}
    if slant := values.get("font-style"):
        look["italic"] = slant in ("italic", "oblique")
    if weight := values.get("font-weight"):
        look["bold"] = weight in ("bold", "bolder", "600", "700", "800", "900")
    if spacing := values.get("white-space"):
        look["keeps_lines"] = spacing.startswith("pre")
    if display := values.get("display"):
        look["hidden"] = display == "none"
        look["line"] = display == "block" and values.get("float", "none") == "none"  # not a drop cap
    return look


class _Rule(NamedTuple):
    precedence: tuple[int, int, int]
    compounds: list[Features | None]  # from the element outwards; None is the sign of a child
    look: Look


class StyleSheet:
    """Selectors of tags, classes, ids and EPUB's roles, nested or not. Any other rule is passed over."""

    def __init__(self) -> None:
        self._rules: defaultdict[str, list[_Rule]] = defaultdict(list)
        self._count = 0
        self._looks: dict[tuple[Features, ...], Look] = {}

    def add(self, css: str) -> None:
        self._looks.clear()
        depth = 0
        for rule in _COMMENT.sub("", css).split("}"):
            selectors, brace, declarations = rule.rpartition("{")
            depth = max(0, depth + selectors.count("{") - (not brace))
            # Inside @media, it holds only for some screens or for print.
            if not depth and (look := look_of(declarations)):
                for selector in selectors.rpartition(";")[2].split(","):
                    self._add_rule(selector, look)

    def _add_rule(self, selector: str, look: Look) -> None:
        parts = _ROLE.sub(lambda role: f"[role\0{role[1]}]", selector).replace(">", " > ").split()
        parts = [part.replace("\0", " ") for part in reversed(parts)]
        if not 0 < len(parts) < 10 or not all(part == ">" or _COMPOUND.fullmatch(part) for part in parts):
            return
        compounds = [
            None if part == ">" else frozenset(name or f"[{role}" for role, name in _FEATURE.findall(part))
            for part in parts
        ]
        if own := compounds[0]:
            self._count += 1
            named = sum(not feature[0].isalpha() for compound in compounds for feature in compound or ())
            rules = self._rules[min(own)]
            rules.append(_Rule((named, len(parts), self._count), compounds, look))
            del rules[:-_MOST_RULES_A_FEATURE]

    def look(self, ancestry: Sequence[Features]) -> Mapping[str, bool]:
        """For the last of these elements."""
        nearest = tuple(ancestry[-_FARTHEST_ANCESTOR:])
        if (look := self._looks.get(nearest)) is None:
            look = self._looks[nearest] = {}
            rules = [rule for feature in nearest[-1] for rule in self._rules.get(feature, ())]
            for rule in sorted(rules, key=lambda rule: rule.precedence):
                if _matches(rule.compounds, nearest):
                    look |= rule.look
        return look


def _matches(compounds: Sequence[Features | None], ancestry: Sequence[Features]) -> bool:
    own, *outer = compounds
    if own is None or not ancestry or not own <= ancestry[-1]:
        return False
    if outer and outer[0] is None:
        return len(outer) > 1 and _matches(outer[1:], ancestry[:-1])
    # The nearest ancestor that fits is taken, so that no selector can make the search long.
    fitting = (end for end in range(len(ancestry) - 1, 0, -1) if outer[0] and outer[0] <= ancestry[end - 1])
    return not outer or _matches(outer, ancestry[: next(fitting, 0)])
