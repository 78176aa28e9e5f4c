"""The numbers that Word puts before paragraphs by itself."""

import re
from typing import NamedTuple

from lxml import etree

from curator.formats.readers.archive import attribute
from curator.formats.readers.numerals import numeral, whole
from curator.formats.readers.word_processor import in_font, shown_bullet


def setting(element: etree._Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else "1" if (value := attribute(found, "val")) is None else value


class _Level(NamedTuple):
    start: int = 1
    form: str = "none"
    pattern: str = ""
    style: str | None = None


def _levels(parent: etree._Element) -> dict[int, _Level]:
    return {
        whole(attribute(level, "ilvl"), 0): _Level(
            whole(setting(level, "{*}start"), 1),
            setting(level, ".//{*}numFmt") or "decimal",
            (setting(level, "{*}lvlText") or "")[:100],
            setting(level, "{*}pStyle"),
        )
        for level in parent.iter("{*}lvl")
    }


class Numbering:
    def __init__(self, root: etree._Element) -> None:
        abstracts = {attribute(each, "abstractNumId"): each for each in root.iterfind("{*}abstractNum")}
        linked = {setting(each, "{*}styleLink"): key for key, each in abstracts.items()}
        self._lists: dict[str | None, tuple[str | None, dict[int, _Level]]] = {}
        self._restarts: dict[str | None, dict[int, int]] = {}
        self._counts: dict[str | None, dict[int, int]] = {}  # lists of one definition count together
        for each in root.iterfind("{*}num"):
            name, key = attribute(each, "numId"), setting(each, "{*}abstractNumId")
            if key in abstracts:
                link = setting(abstracts[key], "{*}numStyleLink")
                key = linked.get(link, key) if link else key
                self._lists[name] = key, _levels(abstracts[key]) | _levels(each)
                self._restarts[name] = {
                    whole(attribute(start.getparent(), "ilvl"), 0): whole(attribute(start, "val"), 1)
                    for start in each.iter("{*}startOverride")
                }

    def next(self, name: str | None, depth: int | None, style: str | None) -> str:
        """Count a paragraph of this list, and give what Word shows before it."""
        if name not in self._lists:
            return ""
        key, levels = self._lists[name]
        if depth is None:
            depth = next((index for index, level in levels.items() if style and level.style == style), 0)
        level = levels.get(depth, _Level())
        counts = {index: count for index, count in self._counts.get(key, {}).items() if index <= depth}
        counts[depth] = self._restarts[name].pop(depth, counts.get(depth, level.start - 1) + 1)
        self._counts[key] = counts
        if level.form == "bullet":
            return shown_bullet(in_font(level.pattern, "symbol").replace("−", "-"))

        def number(place: re.Match[str]) -> str:
            outer = levels.get(index := int(place[1]) - 1, _Level())
            return numeral(counts.get(index, outer.start), outer.form)

        return re.sub(r"%([1-9])", number, level.pattern)
