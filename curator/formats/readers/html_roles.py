"""What the tags, classes and roles of web pages and e-books say about the text inside them."""

import re
from enum import IntEnum, auto
from functools import lru_cache

from curator.formats.readers.css import Features
from curator.formats.readers.manuscript import Reason


class Kind(IntEnum):
    CODE = auto()  # scripts and styles, which are no text at all
    FOOTNOTE = auto()
    NOTE_MARK = auto()
    FRONT_MATTER = auto()
    SUBHEADING = auto()
    SPEAKER = auto()
    VERSE = auto()
    VERSE_LINE = auto()
    ITALIC = auto()
    BOLD = auto()


Meanings = frozenset[Kind | Reason]


def _table(features: dict[Kind | Reason, str]) -> dict[str, Kind | Reason]:
    return {feature.lower(): meaning for meaning, text in features.items() for feature in text.split()}


_MEANINGS = _table(
    {
        Kind.CODE: "script style",
        Kind.FOOTNOTE: ".footnote .footnotes .endnote .endnotes .sdfootnote .sdendnote .MsoFootnoteText "
        "[footnote [footnotes [endnote [endnotes [rearnote [rearnotes",
        Kind.NOTE_MARK: ".fnanchor .noteref .footnote-ref .sdfootnoteanc .sdendnoteanc [noteref",
        Kind.FRONT_MATTER: "[frontmatter",
        Kind.SUBHEADING: ".dateline .subtitle .subhead .subheading .MsoSubtitle [subtitle [bridgehead "
        "[se:letter.dateline",
        Kind.SPEAKER: "dt .speaker .persona .character [z3998:persona",
        Kind.VERSE: ".stanza .verse .poem .poetry .lg .linegroup .line-block [z3998:verse [z3998:poem "
        "[z3998:song",
        Kind.VERSE_LINE: ".line .l .verse-line .verseline",
        Kind.ITALIC: "i em cite dfn var",
        Kind.BOLD: "b strong",
        Reason.COMMENT: ".comment .comments .annotation .msocomtxt .msocomanchor .MsoCommentText .cm-comment "
        ".MsoCommentReference .critic .comment-start [annotation",
        Reason.CONTENTS: "nav .toc .MsoToc1 .MsoToc2 .MsoToc3 [toc [loi [landmarks [page-list [backlink",
        Reason.DELETED: "del .msoDel .deletion",
        Reason.EMBED: "iframe object audio video .internal-embed",
        Reason.GUTENBERG: ".pg-boilerplate .transnote .tnote",
        Reason.HIDDEN: "template noscript select button textarea",
        Reason.IMPRINT: ".book-author .draft-notice [cover [titlepage [halftitlepage [imprint [colophon "
        "[copyright-page .book-illustrator .book-publisher .book-copyright .book-dedication",
        Reason.MARGIN: ".pagenum .pageno [pagebreak",
        Reason.PICTURE: "figcaption svg .caption .figcenter .figleft .figright .MsoCaption",
        Reason.PROPERTIES: ".frontmatter-container",
        Reason.READING: "rt rp",
        Reason.SITE: ".tags .tag-list .author-note .authors-note .author-note-portlet #kudos #feedback",
    }
)
# The Archive of Our Own, whose names are too common to trust on any other page.
_ARCHIVE_MEANINGS = _MEANINGS | _table(
    {
        Reason.SITE: "#preface #afterword #header #footer #endnotes .meta .meta1 .toc-heading "
        ".landmark .notes "
        ".summary .message .navigation"
    }
)


def is_archive_page(html: str) -> bool:
    return "userstuff" in html and re.search(r"class=[\"']?[\w -]{0,40}userstuff", html) is not None


@lru_cache(maxsize=512)
def meanings_of(features: Features, on_archive: bool) -> Meanings:
    if not features.isdisjoint(("html", "body", "main")):  # a page's classes tell what it has, not what it is
        features = frozenset(feature for feature in features if feature[0] != ".")
    table = _ARCHIVE_MEANINGS if on_archive else _MEANINGS
    return frozenset(table[name] for feature in features if (name := feature.lower()) in table)
