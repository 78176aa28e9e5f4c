import zipfile

import docx
import pytest

from curator.book.errors import CuratorError
from curator.book.limits import MAX_STORY_BYTES
from curator.formats.story import read_story


def outline(story):
    return [(paragraph.chapter, paragraph.text) for paragraph in story.paragraphs]


def italics(story):
    return [text for paragraph in story.paragraphs for text, italic in paragraph.runs() if italic]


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


def make_epub(path, bodies, *, labels=(), prolog="", extra=None):
    names = [f"text/part {index}.xhtml" for index in range(len(bodies))]
    links = [name.replace(" ", "%20") for name in names]
    items = "".join(
        f'<item id="i{i}" href="{link}" media-type="application/xhtml+xml"/>' for i, link in enumerate(links)
    )
    spine = "".join(f'<itemref idref="i{index}"/>' for index in range(len(names)))
    points = "".join(
        f'<navPoint><navLabel><text>{label}</text></navLabel><content src="{link}"/></navPoint>'
        for label, link in zip(labels, links, strict=False)
    )
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
        "OPS/book.opf": f'{prolog}<package xmlns:dc="dc"><metadata>'
        f"<dc:title>Salt{'&x;' if prolog else ''}</dc:title>"
        f"<dc:creator>Ann Other</dc:creator></metadata><manifest>{items}"
        '<item id="c" href="s.css" media-type="text/css"/>'
        f'<item id="n" href="toc.ncx" media-type="application/x-dtbncx+xml"/></manifest>'
        f"<spine>{spine}</spine></package>",
        "OPS/s.css": "p { margin: 0 } .slant { font-style: italic }",
        "OPS/toc.ncx": f"<ncx><navMap>{points}</navMap></ncx>",
    }
    for name, body in reversed(list(zip(names, bodies, strict=True))):
        files[f"OPS/{name}"] = (
            f'<?xml version="1.0"?>{prolog}<html><head><title/></head><body>{body}</body></html>'
        )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in (files | (extra or {})).items():
            archive.writestr(name, text)
    return path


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
