import docx
import pytest

from curator.book.errors import CuratorError
from curator.book.limits import MAX_STORY_BYTES
from curator.formats.story import read_story
from tests.support.manuscripts import make_epub
from tests.support.stories import emphasised as italics
from tests.support.stories import left_out, outline, texts, titles


def read_html(tmp_path, html):
    (tmp_path / "story.html").write_text(html, encoding="utf-8")
    return read_story(tmp_path / "story.html")


def test_html(tmp_path):
    story = read_html(
        tmp_path,
        """<html lang=fr><head><title>Site</title><style>.c3 { font-style: italic }</style></head><body>
        <nav><p>Home</nav><h1>Salt</h1><p><a href="#a">The Gate</a><p><a href="#b">The Road</a>
        <h2>The <br>Gate</h2><p>She <em>would
        not</em> wait<span class=pagenum>[4]</span> &amp; ran.<p hidden>Never.<script>alert("x")</script>
        <figure><img src=a.png><figcaption>A gate</figcaption></figure><p>* * *
        <h2>The Road</h2><div>One,<br>two.<br><br>The <span class=c3>Wife</span> sailed.</div>""",
    )
    assert (story.title, story.language) == ("Salt", "fr")
    assert [chapter.title for chapter in story.chapters] == ["The Gate", "The Road"]
    assert outline(story) == [(1, "She would not wait & ran."), (2, "One,\ntwo."), (2, "The Wife sailed.")]
    assert italics(story) == ["would not", "Wife"]


def test_html_with_tags_never_closed_loses_no_text(tmp_path):
    story = read_html(tmp_path, "".join(f"<div><font size=2>Line {n}." for n in range(3000)))
    assert [paragraph.text for paragraph in story.paragraphs] == [f"Line {n}." for n in range(3000)]


def test_epub_follows_its_spine(tmp_path):
    bodies = [
        '<section epub:type="titlepage"><h1>Salt</h1><p>Ann Other</p></section>',
        '<section epub:type="frontmatter"><h2>Dedication</h2><p>For the crew.</p></section>',
        '<hgroup><h2>I</h2><p>The Gate</p></hgroup><p><a id="x"/>It was <span class="slant">shut</span>.</p>',
        "<p>It stayed shut.</p>",
        "<h2>II</h2><p>They left.</p>",
    ]
    story = read_story(make_epub(tmp_path / "a.epub", bodies))
    assert (story.title, story.author, italics(story)) == ("Salt", "Ann Other", ["shut"])
    assert outline(story) == [
        (0, "For the crew."),
        (1, "It was shut."),
        (1, "It stayed shut."),
        (2, "They left."),
    ]
    assert [chapter.title for chapter in story.chapters] == ["", "I. The Gate", "II"]


def test_epub_without_headings_takes_chapters_from_its_contents(tmp_path):
    bodies = ["<p>The gate</p><p>It was shut.</p>", "<p>They left.</p>"]
    story = read_story(make_epub(tmp_path / "a.epub", bodies, labels=["The gate", "The road"]))
    assert outline(story) == [(1, "It was shut."), (2, "They left.")]


@pytest.mark.parametrize("definition", ['"expanded"', 'SYSTEM "{secret}"'])
def test_entities_are_not_expanded(tmp_path, definition):
    (secret := tmp_path / "secret.txt").write_text("expanded")
    prolog = f"<!DOCTYPE html [<!ENTITY x {definition.format(secret=secret.as_uri())}>]>"
    story = read_story(make_epub(tmp_path / "a.epub", ["<p>Safe &x; here.</p>"], prolog=prolog))
    assert "expanded" not in repr(story)
    assert outline(story) == [(1, "Safe &x; here.")]


def test_the_limit_holds_for_all_parts_unpacked(tmp_path):
    with pytest.raises(CuratorError, match="20 MB"):
        read_story(make_epub(tmp_path / "a.epub", ["a" * (MAX_STORY_BYTES // 2)] * 2))


def test_pictures_do_not_count_towards_the_limit(tmp_path):
    path = make_epub(tmp_path / "a.epub", ["<p>Hi.</p>"], extra={"OPS/a.png": "a" * (MAX_STORY_BYTES + 1)})
    assert outline(read_story(path)) == [(1, "Hi.")]


def test_a_locked_epub_says_so(tmp_path):
    lock = {"META-INF/encryption.xml": '<e><CipherReference URI="OPS/text/part%200.xhtml"/></e>'}
    with pytest.raises(CuratorError, match="DRM"):
        read_story(make_epub(tmp_path / "a.epub", ["<p>Hi.</p>"], extra=lock))


def test_docx(tmp_path):
    document = docx.Document()
    document.add_heading("Salt", 0)
    document.add_heading("The Gate", 1)
    paragraph = document.add_paragraph("It was ")
    paragraph.add_run("quite ").italic = True
    paragraph.add_run("shut", style="Emphasis")
    paragraph.add_run(".").italic = False
    paragraph.add_run(" Hidden.").font.hidden = True
    document.add_paragraph("")
    document.add_paragraph("A gate", style="Caption")
    document.add_heading("The Road", 1)
    document.add_paragraph("One,\ntwo.")
    document.save(tmp_path / "a.docx")
    story = read_story(tmp_path / "a.docx")
    assert (story.title, italics(story)) == ("Salt", ["quite shut"])
    assert outline(story) == [(1, "It was quite shut."), (2, "One,\ntwo.")]


def test_docx_with_bold_lines_for_headings(tmp_path):
    document = docx.Document()
    for heading, text in [("The Gate", "It was shut."), ("The Road", "They left.")]:
        document.add_paragraph().add_run(heading).bold = True
        document.add_paragraph(text)
    document.save(tmp_path / "a.docx")
    assert outline(read_story(tmp_path / "a.docx")) == [(1, "It was shut."), (2, "They left.")]


def test_docx_accepts_tracked_changes(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("It was ")._p
    for change, word in [("del", "open."), ("ins", "shut.")]:
        wrapper = docx.oxml.OxmlElement(f"w:{change}")
        paragraph.append(wrapper)
        wrapper.append(document.paragraphs[0].add_run(word)._r)
    document.save(tmp_path / "a.docx")
    assert outline(read_story(tmp_path / "a.docx")) == [(1, "It was shut.")]


def test_contents_that_point_at_anchors(tmp_path):
    body = (
        '<p id="a">The gate</p><p>It was shut.</p><p><a id="b"/>They left.</p><div id="c"><p>III</p>'
        "<p>Home.</p></div>"
    )
    labels, targets = ["The gate", "The road", "III"], ["#a", "#b", "#c"]
    story = read_story(make_epub(tmp_path / "a.epub", [body], labels=labels, targets=targets))
    assert (outline(story), titles(story)) == ([(1, "It was shut."), (2, "They left."), (3, "Home.")], labels)


@pytest.mark.parametrize(
    "stanza",
    [
        "<p class=v><span>Out</span> <span>And in</span></p>",
        "<p class=v><span>Out</span><br>\n<span>And in</span></p>",
        "<p><span class=line>Out</span><span class=line>And in</span></p>",
        "<div class=stanza>\n<p>Out</p>\n<p>And in</p>\n</div>",
        "<div><div class=line>Out</div><div class=line>And in</div></div>",
        '<p style="white-space: pre-line">Out\nAnd in</p>',
        "<table><tr><td>Out</td><td>And in</td></tr></table>",
    ],
)
def test_verse_however_it_is_set(tmp_path, stanza):
    sheet = (
        "@media print { p { display: none } } p.v > span { display: block } .cap { display: block; "
        "float: left }"
    )
    story = read_html(
        tmp_path, f"<style>{sheet}</style><p><span class=cap>S</span>he sang.</p>{stanza * 2}<p>Hush."
    )
    assert texts(story) == ["She sang.", "Out\nAnd in", "Out\nAnd in", "Hush."]


def test_a_fiction_sites_page(tmp_path):
    story = read_html(
        tmp_path,
        """<div id="preface"><dl class="tags"><dt>Rating:<dd>General</dl><h1>Salt</h1>
        <div class="byline">by wren</div></div><div id="chapters" class="userstuff">
        <div class="meta"><h2 class="heading">Chapter 1</h2><p>Chapter Notes</p></div><p>It was shut.</p>
        <div id="endnotes1"><p>Thanks for reading!</p></div>
        <div class="meta"><h2 class="heading">Chapter 2</h2></div><p>They left.</p></div>""",
    )
    assert (story.title, story.author, outline(story)) == (
        "Salt",
        "wren",
        [(1, "It was shut."), (2, "They left.")],
    )
    assert "Thanks for reading!" in left_out(story)["a fiction site’s tags"]


def test_an_ordinary_preface_and_a_readers_choice_are_story(tmp_path):
    page = '<div id="preface"><p>It began at sea.</p></div><p><a href="#cave">Go into the cave.</a></p>'
    assert texts(read_html(tmp_path, page)) == ["It began at sea.", "Go into the cave."]


def test_an_ordered_list_keeps_its_numbers(read):
    items = "<li>Eggs<li><p>Milk<p>Fresh.<ol type=a><li>Cow<li>Goat</ol><li value=9>Salt<li></ol><ul><li>Tea"
    story = read(f"<p>Buy these.<ol start=3>{items}", "a.html")
    assert texts(story)[1:] == ["3. Eggs", "4. Milk", "Fresh.", "a. Cow", "b. Goat", "9. Salt", "Tea"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('<p>Turn to <a href="#b">[12]</a>.<p id=b>It is dark.', ["Turn to [12].", "It is dark."]),
        ("<p class=character>Mira was tall.<p>Tam was not.", ["Mira was tall.", "Tam was not."]),
        ('<body class="post comments"><p>It was shut.', ["It was shut."]),
    ],
)
def test_links_and_classes_that_only_look_like_apparatus(read, source, expected):
    assert texts(read(source, "a.html")) == expected


def test_tasks_and_queries_are_left_out_and_listed(tmp_path):
    (tmp_path / "s.md").write_text(
        "She left.\n\n- [ ] fix this\n- [x] dates\n\n```dataview\nlist\n```\n\nHe stayed.\n"
    )
    story = read_story(tmp_path / "s.md")
    assert [each.text for each in story.paragraphs] == ["She left.", "He stayed."]
    assert [each.text for each in story.blocks() if each.reason] == ["fix this", "dates", "list"]


@pytest.mark.parametrize("written", ["`<img src=x>`", "\\<img src=x>", "&lt;img src=x&gt;"])
def test_a_tag_that_markdown_quotes_stays_text(tmp_path, written):
    (tmp_path / "story.md").write_text(f'She typed {written} and <a href="a&amp;b">left</a> at once.')
    assert texts(read_story(tmp_path / "story.md")) == ["She typed <img src=x> and left at once."]
