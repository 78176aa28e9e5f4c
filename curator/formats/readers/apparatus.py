"""What writing programs leave in typed text: comments, wiki links, embeds and tracked changes."""

import re

from curator.formats.readers.manuscript import Manuscript, Reason

# Nothing spans its own opening, so a sign that is never closed costs one look and takes no text.
_APPARATUS = re.compile(
    r"""(?=[<%{!\[+=［`-])(?:
      <!--(?P<comment>(?:(?!<!--).)*?)-->
    | %%(?P<comment_inline>(?:(?!%%)[^\n])+)%%(?!%)                           # Obsidian
    | (?<!%)%%(?P<comment_block>(?:(?!%%).)+)%%(?=[ \t]*(?:\n|\Z))
    | (?<![^\n])-[ ]\[[ xX]\][ ](?P<comment_task>[^\n]+)
    | ```(?:dataview(?:js)?|query|tasks)\n(?P<embed_query>[^`]*)```
    | (?<![^\n])%%[ ](?P<comment_line>[^\n]+)                                 # Ulysses
    | (?<![\w+])\+\+(?P<comment_plus>\w[^+\n]*(?<!\s))\+\+(?![\w+])
    | ［＃(?P<comment_setting>[^［］\n]+)］                                   # Aozora Bunko
    | \{>>(?P<comment_critic>[^{}]*)<<\}                                      # CriticMarkup
    | \{--(?P<deleted>[^{}]*)--\}
    | \{~~(?P<deleted_for>[^{}~]*)~>(?P<kept_instead>[^{}]*)~~\}
    | \{[+=]{2}(?P<kept>[^{}]*)[+=]{2}\}
    | (?<![\w=])==(?P<kept_marked>[^\s=][^=\n]*(?<!\s))==(?![\w=])
    | !\[\[(?P<embed>[^\[\]\n]+)\]\]
    | \[\[(?P<link>[^\[\]|\n]*)\|(?P<kept_alias>[^\[\]\n]+)\]\]
    | \[\[\#?(?P<kept_page>[^\[\]|\n\#]+)(?:\#(?P<link_part>[^\[\]|\n]*))?\]\](?!\()
    )""",
    re.S | re.X,
)
_SIGNS = ("<!--", "%%", "++", "{>>", "{--", "{~~", "==", "[[", "［＃", "- [", "```")
_REASONS = {"comment": Reason.COMMENT, "deleted": Reason.DELETED, "embed": Reason.EMBED, "link": Reason.LINK}


def without_apparatus(text: str) -> tuple[list[str], dict[int, list[tuple[str, Reason]]]]:
    """The text's lines, and by the index of a line what was taken out of it."""
    if not any(sign[0] in text and sign in text for sign in _SIGNS):
        return text.split("\n"), {}
    taken: dict[int, list[tuple[str, Reason]]] = {}
    pieces: list[str] = []
    line = end = 0
    for match in _APPARATUS.finditer(text):
        parts = [(name.partition("_")[0], part) for name, part in match.groupdict().items() if part]
        if not any(sign.isalnum() for sign in match[0]):  # an ornament
            continue
        before, kept = text[end : match.start()], "".join(part for kind, part in parts if kind == "kept")
        line, end = line + before.count("\n"), match.end()
        taken.setdefault(line, []).extend((part, _REASONS[kind]) for kind, part in parts if kind != "kept")
        is_whole_line = text[match.start() - 1 : match.start()] in ("", "\n") and text[end : end + 1] == "\n"
        end += is_whole_line and not kept  # so that it does not part a paragraph
        is_before_stop = not kept and text[end : end + 1] in tuple(".,")
        pieces += before.rstrip(" ") if is_before_stop else before, kept
        line += kept.count("\n")
    return "".join([*pieces, text[end:]]).split("\n"), taken


class Asides:
    """Hands what `without_apparatus` took to a manuscript, in step with the lines that are read."""

    def __init__(self, manuscript: Manuscript, taken: dict[int, list[tuple[str, Reason]]]) -> None:
        self._manuscript, self._waiting = manuscript, sorted(taken.items(), reverse=True)

    def add_before(self, line: float) -> None:
        while self._waiting and self._waiting[-1][0] < line:
            for text, reason in self._waiting.pop()[1]:
                self._manuscript.add(text, reason=reason)
