"""Whatever a file is made of, each of its words is in exactly one block of the story."""

import re
from collections import Counter
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curator.book.story import Role
from curator.formats.readers import docx, epub, html, markdown, odt, rtf, text
from curator.formats.readers.chapters import assemble
from tests.support.manuscripts import make_docx, make_epub, make_odt, para, run

# Each @ becomes a word that stands nowhere else.
LINES = [
    *(
        "@",
        "@ @.",
        "“@,” @.",
        "Chapter 1",
        "Chapter 2. @",
        "Erstes Kapitel",
        "第一章 @",
        "ACT I",
        "Part One",
        "I.",
    ),
    *("2. @", "Contents", "@ 12", "by @ @", "* * *", "MIRA", "TAM.", "[Illustration: @]", "@[1]", "[1] @"),
    *(
        "Rating: @",
        "Fandom: @",
        "Words: @",
        "*** START OF THE PROJECT GUTENBERG EBOOK @ ***",
        "Produced by @",
    ),
    "*** END OF THE PROJECT GUTENBERG EBOOK @ ***",
]
TYPED = [
    *LINES,
    *(
        "",
        "",
        "",
        "---",
        "===",
        "~~~",
        "```",
        "```@",
        "# @",
        "### @ #",
        "- @",
        "      - @",
        "> @",
        "| @ | @ |",
    ),
    *("[@]: @", "[@]: http://a.b/@", "@[^a]", "[^a]: @", "    @", "@^[@]", "%% @", "@ %%", "<!-- @", "@ -->"),
    *(
        "[[@|@]]",
        "![[@]]",
        "![@](@)",
        "[@](@ '@')",
        "[@](#a)",
        "*@",
        "@**",
        "_@_",
        "<@>",
        "{>>@<<}",
        "{~~@~>@~~}",
    ),
    *("#@", "@:: @", "> [!note] @", "title: @", "<b>@", "@  ", "@ " * 12, "字《じ》@"),
]


def trees(leaves, wrappers):
    """Markup nested in any way. A wrapper has a $ where its inside goes."""

    def wrapped(inner):
        parts = st.tuples(st.sampled_from(wrappers), st.lists(inner, max_size=4))
        return parts.map(lambda each: each[0].replace("$", "".join(each[1])))

    return st.recursive(st.sampled_from(leaves), wrapped, max_leaves=8)


def several(strategy, between=""):
    return st.lists(strategy, min_size=1, max_size=12).map(between.join)


def tags(*starts):
    return [f"<{start}>$</{start.split()[0]}>" for start in starts]


PAGES = several(
    trees(
        [
            *(f" {line} " for line in LINES),
            "<br>",
            "<hr>",
            '<img alt=" @ ">',
            '<a href="#n"><sup>1</sup></a>',
        ],
        tags("p", "p", "div", "h1", "h2", "b", "unknown", "nav", "pre", "li", "td", "del", "rt", "p hidden")
        + tags('a href="#n"', "p id=n", "aside class=footnote", "span class=footnote", "div class=stanza")
        + tags("span class=pagenum", "p class=speaker", "figure", "figcaption", "hgroup", "q"),
    )
)
WORD_RUNS = trees(
    [
        *(run(f" {line} ") for line in LINES),
        *(run(" @ ", "<w:vanish/>"), run(" @ ", "<w:b/>"), "<x:new> @ </x:new>"),
        *('<w:r><w:br w:type="page"/></w:r>', '<w:r><w:footnoteReference w:id="1"/></w:r>'),
    ],
    [
        *tags("w:ins", "w:del", "x:unknown", 'w:hyperlink w:anchor="a"', "w:rt"),
        "<w:txbxContent><w:p>$</w:p></w:txbxContent>",
    ],
)
WORD_PARAGRAPHS = several(
    st.builds(
        para,
        several(WORD_RUNS),
        st.sampled_from(["", "", '<w:framePr w:dropCap="drop"/>', "<w:rPr><w:del/></w:rPr>"]),
        st.sampled_from(["", "", "heading 1", "heading 2", "Title", "toc 1", "Verse", "Speaker"]),
    )
)
OPEN_DOCUMENTS = several(
    trees(
        [f"<text:p> {line} </text:p>" for line in LINES] + ["<text:span> @ </text:span>", " @ "],
        tags(
            "text:p",
            "text:h",
            "text:list",
            "text:list-item",
            "x:unknown",
            "office:annotation",
            "draw:text-box",
        )
        + tags("text:note-body", "text:ruby-text", "text:tracked-changes"),
    )
)
RICH_TEXTS = several(
    trees(
        [f" {line} " for line in LINES if line.isascii()]
        + [r"\par ", r"\par ", r"\page ", r"\line ", r"\b "],
        [rf"{{{word} $}}" for word in ("", r"\i", r"\v", r"\deleted", r"\footnote", r"\header", r"\unknown")]
        + [r"{\*\annotation $}", r"{\shp{\*\shpinst{\shptxt $}}}"],
    )
)


def written(path, source):
    path.write_text(source, encoding="utf-8")
    return path


def word_file(path, source):
    body, note, comment = source.split("\0")
    return make_docx(path, body, footnotes=f'<w:footnote w:id="1">{note}</w:footnote>', comments=comment)


KINDS = {
    "txt": (text, several(st.sampled_from(TYPED), "\n") | several(st.sampled_from(TYPED), "\n\n"), written),
    "md": (
        markdown,
        several(st.sampled_from(TYPED), "\n") | several(st.sampled_from(TYPED), "\n\n"),
        written,
    ),
    "html": (html, PAGES, written),
    "epub": (
        epub,
        st.tuples(PAGES, PAGES).map("\0".join),
        lambda to, it: make_epub(to, it.split("\0"), labels="AB"),
    ),
    "docx": (docx, st.tuples(*[WORD_PARAGRAPHS] * 3).map("\0".join), word_file),
    "odt": (odt, OPEN_DOCUMENTS, make_odt),
    "rtf": (rtf, RICH_TEXTS, lambda path, source: written(path, rf"{{\rtf1 {source}}}")),
}


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=100)
@given(data=st.data())
def test_every_word_is_in_one_block(tmp_path_factory, kind, data):
    reader, sources, write = KINDS[kind]
    numbers, initial = count(), data.draw(st.sampled_from("wW"))
    source = re.sub("@", lambda _: f"{initial}q{next(numbers)}z", data.draw(sources))
    story = assemble(reader.read(write(tmp_path_factory.getbasetemp() / f"any.{kind}", source)), "")
    blocks = story.blocks()
    words = re.compile(r"q\d+z")
    assert Counter(words.findall(" ".join(block.text for block in blocks))) == Counter(words.findall(source))
    assert all(bool(block.reason) == (block.role is Role.LEFT_OUT) for block in blocks)
    # What is taken for the title page is shown there.
    on_title_page = words.findall(" ".join(block.text for block in blocks if block.role is Role.TITLE))
    assert set(on_title_page) <= set(words.findall(f"{story.title} {story.author}"))
    for block in blocks:
        assert block.text == block.text.strip() != ""
        assert not re.search("[\ufdd0-\ufdef]", block.text)
        assert "".join(each.text for each in block.style.runs(block.text)) == block.text
    assert story.with_blocks(blocks) == story
