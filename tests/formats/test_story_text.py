import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.book.errors import CuratorError
from curator.book.limits import MAX_STORY_BYTES
from curator.formats.story import read_story
from tests.support.stories import emphasised, prose, texts, titles

A, B, C, D = prose(4)


def chapters(story):
    return [paragraph.chapter for paragraph in story.paragraphs]


@pytest.mark.parametrize("width", [None, 40, 72, 100])
@pytest.mark.parametrize(
    ("between", "indent"), [("\n\n", ""), ("\n\n", "    "), ("\n", "\t"), ("\n", "  "), ("\n \n\n", "")]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_layout_gives_the_same_paragraphs(read, width, between, indent, newline):
    paragraphs = prose(12)
    laid_out = [textwrap.fill(text, width or 9999, initial_indent=indent) for text in paragraphs]
    story = read(between.join(laid_out).replace("\n", newline))
    assert texts(story) == paragraphs
    assert chapters(story) == [1] * 12


@pytest.mark.parametrize(
    "lines",
    [
        [A, B, C],
        ["“No.”", "He ran.", "It was dark."],
        ["A red car", "A black dog", "Two cats on the grass", "A blue bird"],
        ["a red car at night", "a black dog asleep", "two cats on the grass"],
        ["1. A red car", "2. A black dog", "3. Two cats"],
        ["Paragraph 1", "Paragraph 2", "Paragraph 3"],
    ],
)
@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_one_line_a_paragraph(read, lines, between):
    assert texts(read(between.join(lines) + "\n")) == lines


def test_one_line_a_paragraph_with_blank_lines_only_at_headings(read):
    story = read(f"Chapter 1\n\n{A}\n{B}\n\nChapter 2\n{C}\n{D}")
    assert (texts(story), chapters(story)) == ([A, B, C, D], [1, 1, 2, 2])


@pytest.mark.parametrize(
    "text",
    [
        "The gate was shut and the\nwatch asleep.\n\nShe climbed.",
        "The gate was shut and the watch\nasleep.\n\nShe climbed.",
        "The gate was shut\nand the watch asleep.\n\nShe\nclimbed.",
    ],
)
def test_a_very_short_wrapped_story(read, text):
    assert texts(read(text)) == ["The gate was shut and the watch asleep.", "She climbed."]


def test_wrapping_before_capitals_is_still_wrapping(read):
    lines = ["The ship came in on the evening tide, and on her deck stood", "Maren of the Isles."]
    assert texts(read("\n".join(lines) + "\n\nNobody cheered.")) == [" ".join(lines), "Nobody cheered."]


@pytest.mark.parametrize("width", [70, 9999])
def test_verse_keeps_its_lines(read, width):
    verse = "The tide goes out,\nThe tide comes in,\nAnd salt is all we own."
    parts = [textwrap.fill(A, width), textwrap.indent(verse, "    "), textwrap.fill(B, width)]
    assert texts(read("\n\n".join(parts))) == [A, verse, B]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "mac_roman"])
def test_western_encodings(read, encoding):
    text = "“The mêlée is over,” she said — and the naïve boy in the café didn’t believe her."
    assert texts(read(text, encoding=encoding)) == [text]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Он вышел из дома и долго смотрел на реку. Было холодно.", "cp1251"),
        ("Wyszedł z domu i długo patrzył na rzekę. Było zimno, śnieg padał.", "cp1250"),
        ("彼は家を出て、長い間川を見ていた。寒かった。", "shift_jis"),
        ("Character set encoding: ISO-8859-1, but the café is saved as UTF-8.", "utf-8"),
    ],
)
def test_other_encodings(read, text, encoding):
    assert texts(read(text, encoding=encoding)) == [text]


@pytest.mark.parametrize(
    "headings",
    [
        ("Chapter 1", "Chapter 2"),
        ("CHAPTER I. THE GATE", "CHAPTER II. THE ROAD"),
        ("Chapter One: The gate", "Chapter Twenty-Two: Who goes there?"),
        ("1. The Gate", "2. The Road"),
        ("I", "II"),
        ("THE GATE", "THE ROAD"),
        ("Prologue", "Chapter 1"),
        ("Глава 1", "Глава 2"),
    ],
)
@pytest.mark.parametrize(
    "title",
    ["", "The Salt Road\n\n", "THE SALT ROAD\n\nby Ann Other\n\n", "THE SALT ROAD\n\nBY\n\nA. OTHER\n\n"],
)
def test_chapters_in_plain_text(read, headings, title):
    story = read(f"{title}{headings[0]}\n\n{A}\n\n* * *\n\n{B}\n\n{headings[1]}\n\n{C}")
    assert (texts(story), chapters(story), titles(story)) == ([A, B, C], [1, 1, 2], list(headings))
    assert story.title.lower() == ("the salt road" if title else "story")


@pytest.mark.parametrize("between", ["\n", "\n\n"])
@pytest.mark.parametrize("width", [70, 9999])
def test_a_chapters_name_below_its_number(read, between, width):
    one, two = textwrap.fill(A, width), textwrap.fill(B, width)
    story = read(f"CHAPTER I.{between}The Gate\n\n{one}\n\nCHAPTER II.{between}The Long Road\n\n{two}")
    assert (texts(story), titles(story)) == ([A, B], ["CHAPTER I. The Gate", "CHAPTER II. The Long Road"])


@pytest.mark.parametrize(
    "sentence",
    ["Chapter 3 was the worst.", "Part of him knew.", "I ran.", "NO!", "“…”", "1984.", "Book one, she said."],
)
def test_sentences_are_not_headings(read, sentence):
    assert texts(read(f"{A}\n\n{sentence}\n\n{B}")) == [A, sentence, B]


@pytest.mark.parametrize(
    "contents",
    [
        "CONTENTS\n\nChapter 1. The Gate\nChapter 2. The Road",
        "Contents\n\n  I. The Gate ..... 1\n\n II. The Road ..... 9",
        "Contents\n\nThe Gate\nThe Road",
        "Chapter 1. The Gate\n\nChapter 2. The Road",
    ],
)
def test_contents_are_not_paragraphs(read, contents):
    story = read(f"The Salt Road\n\n{contents}\n\nChapter 1. The Gate\n\n{A}\n\nChapter 2. The Road\n\n{B}")
    assert (texts(story), chapters(story)) == ([A, B], [1, 2])


def test_gutenberg_wrapping_is_left_out(read):
    story = read(
        "The Project Gutenberg eBook of The Salt Road\n\nTitle: The Salt Road\n\nAuthor: Ann Other\n\n"
        "Language: English\n\n*** START OF THE PROJECT GUTENBERG EBOOK THE SALT ROAD ***\n\n"
        f"Produced by volunteers\n\nThe Salt Road\n\n{A}\n\n[Illustration: A gate]\n\n{B}\n\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK THE SALT ROAD ***\n\nThe full licence follows."
    )
    assert (story.title, story.author, story.language) == ("The Salt Road", "Ann Other", "en")
    assert texts(story) == [A, B]


@pytest.mark.parametrize("name", ["story.txt", "story.md"])
def test_text_that_touches_a_gutenberg_marker_is_kept(read, name):
    start, end = (f"*** {edge} OF THE PROJECT GUTENBERG EBOOK\nSALT ***" for edge in ("START", "END"))
    story = read(f"Title: Salt\n{start}\nShe ran.\n\nIt was shut.\n{end}\nThe licence.", name)
    assert (story.title, texts(story)) == ("Salt", ["She ran.", "It was shut."])


def test_no_break_spaces_stay_unless_they_are_all_there_is(read):
    story = read("«\xa0Non\xa0!\xa0»\n\n" + A.replace(" ", "\xa0"))
    assert texts(story) == ["«\xa0Non\xa0!\xa0»", A]


def test_underscores_make_italics_only_around_words(read):
    story = read("It was _her_ ship, the _Salt Wife_, in file_name_one.")
    (paragraph,) = story.paragraphs
    assert emphasised(story) == ["her", "Salt Wife"]
    assert paragraph.text == "It was her ship, the Salt Wife, in file_name_one."


@pytest.mark.parametrize(
    ("markdown", "title", "expected"),
    [
        (f"# Salt\n\n{A}\n\n{B}", "Salt", [1, 1]),
        (f"# Salt\n\n{A}\n\n## Gate\n\n{B}\n\n## Road\n\n{C}", "Salt", [0, 1, 2]),
        (f"# Gate\n\n{A}\n\n# Road\n\n{B}", "story", [1, 2]),
        (f"# Chapter 1\n\n{A}\n\n## Dawn\n\n{B}\n\n# Chapter 2\n\n{C}", "story", [1, 1, 2]),
        (
            f"# Part One\n\n## Gate\n\n{A}\n\n## Road\n\n{B}\n\n# Part Two\n\n## Sea\n\n{C}",
            "story",
            [1, 2, 3],
        ),
        (f"# Salt\n\nChapter 1\n\n{A}\n\n**Chapter 2**\n\n{B}", "Salt", [1, 2]),
        (f"---\ntitle: 'Salt'\ntags:\n  - sea\n---\n\n{A}\n\n---\n\n<!-- to do -->\n\n{B}", "Salt", [1, 1]),
        (f"# Salt\n\n- [Gate](#gate)\n- [Road](#road)\n\n## Gate\n\n{A}\n\n## Road\n\n{B}", "Salt", [1, 2]),
        (f"Salt\n====\n\n    {A}\n\n![a gate](gate.png)\n\n> {B}", "Salt", [1, 1]),
        (f"# Gate\n{A}\n{B}\n# Road\n{C}\n{D}", "story", [1, 1, 2, 2]),
        (f"# Salt\n\n# Chapter 1\n\n{A}\n\n# Chapter 2\n\n{B}", "Salt", [1, 2]),
        (f"# Gate\n\n{A}\n\n# Chapter 2\n\n{B}", "story", [1, 2]),
    ],
)
def test_markdown_structure(read, markdown, title, expected):
    story = read(markdown, "story.MD")
    assert (story.title, chapters(story)) == (title, expected)
    assert texts(story) == [A, B, C, D][: len(expected)]


def test_markdown_inline(read):
    source = "A *very\nold* **bold** [link](x) &amp; <i>tag</i>, <script>x</script>  \nnext \\*line\\*."
    (paragraph,) = (story := read(source, "story.md")).paragraphs
    assert paragraph.text == "A very old bold link & tag, <script>x</script>\nnext *line*."
    assert (emphasised(story), emphasised(story, "bold")) == (["very old", "tag"], ["bold"])


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("story.txt", b" \n", "no paragraphs"),
        ("story.html", b"", "no paragraphs"),
        ("story.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        ("story.pdf", b"%PDF-1.4", "Save it as text"),
        ("story.epub", b"plain words", "not a readable EPUB"),
        ("story.docx", b"", "not a readable Word"),
        ("story.md", None, "Cannot read"),
    ],
)
def test_refusals_name_the_cause(tmp_path, name, data, cause):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(CuratorError, match=cause):
        read_story(tmp_path / name)


def test_too_much_text_is_refused(tmp_path):
    with (tmp_path / "story.txt").open("wb") as file:
        file.truncate(MAX_STORY_BYTES + 1)
    with pytest.raises(CuratorError, match="20 MB"):
        read_story(tmp_path / "story.txt")


PIECES = [
    "\n",
    "\n\n",
    " ",
    "\t",
    "_",
    "*",
    "# ",
    "Chapter 1",
    "I.",
    "2. ",
    "Contents",
    "by A",
    "word",
    "Go.",
]
PIECES += ["<i>", "</i>", "<p>", "<br>", "<h1>", "</h1>", "<pre>", "<title>", "<q>", "\xa0", "é", "---", "-"]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["txt", "md", "html"]))
def test_any_text_gives_a_sound_story_or_a_message(tmp_path_factory, pieces, suffix):
    path = tmp_path_factory.mktemp("story") / f"story.{suffix}"
    path.write_text("".join(pieces), encoding="utf-8")
    try:
        story = read_story(path)
    except CuratorError as error:
        assert "no paragraphs" in str(error)
        return
    assert [paragraph.number for paragraph in story.paragraphs] == list(range(1, len(story.paragraphs) + 1))
    assert [chapter.number for chapter in story.chapters] == sorted(set(chapters(story)))
    for paragraph in story.paragraphs:
        assert paragraph.text == paragraph.text.strip() != ""
        assert "".join(run.text for run in paragraph.style.runs(paragraph.text)) == paragraph.text
