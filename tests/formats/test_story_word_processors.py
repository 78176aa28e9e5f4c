import pytest

from curator.book.errors import CuratorError
from curator.book.limits import MAX_STORY_BYTES
from curator.book.story import Role
from curator.formats.readers.numerals import numeral
from curator.formats.story import read_story
from tests.support.manuscripts import make_docx, make_odt, para, run
from tests.support.stories import emphasised, left_out, others, outline, texts, titles

PAGE = '<w:r><w:br w:type="page"/></w:r>'


@pytest.fixture
def word(tmp_path):
    return lambda *paragraphs, **parts: read_story(make_docx(tmp_path / "a.docx", *paragraphs, **parts))


def either(new, old):
    return (
        f"<w:r><mc:AlternateContent><mc:Choice>{new}</mc:Choice><mc:Fallback>{old}</mc:Fallback>"
        "</mc:AlternateContent></w:r>"
    )


@pytest.mark.parametrize("place", ["drop", "margin"])
def test_a_drop_cap_belongs_to_its_word(word, place):
    story = word(para("“O", f'<w:framePr w:dropCap="{place}"/>'), para("wls,” she said."), para("None came."))
    assert texts(story) == ["“Owls,” she said.", "None came."]


def test_a_text_box_is_read_once_after_its_paragraph(word):
    box = (
        "<x:shape><x:posOffset>914400</x:posOffset>"
        f"<w:txbxContent>{para('The fox hid.')}{para('It slept.')}</w:txbxContent></x:shape>"
    )
    story = word(para(run("It rained ") + either(box, box) + run("all day.")), para("It cleared."))
    assert texts(story) == ["It rained all day.", "The fox hid.", "It slept.", "It cleared."]


def test_annotated_words_keep_their_base(word):
    ruby = f"<w:r><w:ruby><w:rt>{run('ゆき')}</w:rt><w:rubyBase>{run('雪')}</w:rubyBase></w:ruby></w:r>"
    field = r"<w:r><w:instrText>EQ \* jc2 \o\ad(\s\up 9(やま),山)</w:instrText></w:r><w:r><w:fldChar/></w:r>"
    story = word(para(ruby + run("の") + field + run("だ。")))
    assert (texts(story), left_out(story)) == (["雪の山だ。"], {"pronunciation guides": ["ゆき やま"]})


def test_symbols_and_emoji(word):
    symbols = '<w:r><w:sym w:font="Wingdings" w:char="F04A"/><w:sym w:font="Symbol" w:char="F070"/></w:r>'
    emoji = either('<x:symEx x:font="Segoe UI Emoji" x:char="1F98A"/>', "<w:t>🦊</w:t>")
    typed = run("è", '<w:rFonts w:ascii="Wingdings"/>')
    assert texts(word(para(run("See ") + symbols + emoji + typed + run(".")))) == ["See ☺π🦊→."]


def test_text_in_an_unknown_element_is_kept(word):
    assert texts(
        word(para(run("A ") + f"<x:novelty>{run('new ')}<x:t>thing</x:t></x:novelty>" + run(".")))
    ) == ["A new thing."]


def numbered(list_, depth=0):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_}"/></w:numPr>'


def numbering(*lists):
    level = '<w:lvl w:ilvl="{}"><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'
    return "".join(
        f'<w:abstractNum w:abstractNumId="{n}">'
        f"{''.join(level.format(i, *each) for i, each in enumerate(levels))}"
        f'</w:abstractNum><w:num w:numId="{n}"><w:abstractNumId w:val="{n}"/></w:num>'
        for n, levels in enumerate(lists, 1)
    )


def test_automatic_numbers(word):
    lists = numbering(
        [("cardinalText", "Chapter %1")], [("decimal", "%1."), ("lowerLetter", "%1%2)")], [("bullet", "–")]
    )
    again = (
        '<w:num w:numId="9"><w:abstractNumId w:val="2"/><w:lvlOverride w:ilvl="0">'
        '<w:startOverride w:val="1"/></w:lvlOverride></w:num>'
    )
    story = word(
        para("", style="Head"),
        *(para("Pack.", numbered(2)), para("Salt.", numbered(2, 1)), para("Go.", numbered(2))),
        para("The Road", style="Head"),
        *(para("Who goes?", numbered(3)), para("Rest.", numbered(9)), para("Plain.", numbered(0))),
        numbering=lists + again,
        styles=f'<w:style w:styleId="Head"><w:basedOn w:val="heading 1"/><w:pPr>{numbered(1)}</w:pPr>'
        "</w:style>",
    )
    assert titles(story) == ["Chapter One", "Chapter Two The Road"]
    assert texts(story) == ["1. Pack.", "1a) Salt.", "2. Go.", "– Who goes?", "1. Rest.", "Plain."]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("upperRoman", "I XII XXI XL"),
        ("lowerLetter", "a l u nn"),
        ("ordinal", "1st 12th 21st 40th"),
        ("ordinalText", "First Twelfth Twenty-first Fortieth"),
        ("chineseCounting", "一 十二 二十一 四十"),
        ("unheardOf", "1 12 21 40"),
    ],
)
def test_forms_of_automatic_numbers(form, expected):
    assert [numeral(number, form) for number in (1, 12, 21, 40)] == expected.split()


def test_tracked_changes_are_accepted_and_listed(word):
    gone, cut = "<w:rPr><w:del/></w:rPr>", "<w:del><w:r><w:delText>{}</w:delText></w:r></w:del>"
    story = word(
        para(run("The mule ") + cut.format("never "), gone),
        para(cut.format("All cut."), gone),
        para("stopped."),
    )
    assert (texts(story), left_out(story)) == (
        ["The mule stopped."],
        {"tracked deletions": ["never All cut."]},
    )


def test_a_page_break_parts_paragraphs_but_not_a_sentence(word):
    story = word(
        para(run("It went") + PAGE + run("on.") + PAGE + run("It ended.") + PAGE), para(PAGE + run("Last."))
    )
    assert texts(story) == ["It went on.", "It ended.", "Last."]


def test_the_border_that_word_makes_of_three_stars_is_a_scene_break(word):
    story = word(para("It rained.", '<w:pBdr><w:bottom w:val="dotted"/></w:pBdr>'), para("It cleared."))
    assert [block.role for block in story.blocks()] == [Role.PARAGRAPH, Role.BREAK, Role.PARAGRAPH]


def test_words_structure_and_apparatus(word):
    mark = '<w:r><w:footnoteReference w:id="2"/></w:r><w:r><w:commentReference w:id="0"/></w:r>'
    story = word(
        *(para("Salt", style="Title"), para("A tale", style="Subtitle"), para("The Gate 1", style="toc 1")),
        *(
            para("The Gate", style="heading 1"),
            para(run("It was ") + run("shut", "<w:b/>") + run(".") + mark),
        ),
        *(
            para("Dawn", style="heading 2"),
            para("The tide goes out", style="Verse"),
            para("And in", style="Verse"),
        ),
        *(para("The Road", style="heading 1"), para("Mira", style="Speaker"), para("Go on.")),
        footnotes=f'<w:footnote w:id="0">{para("")}</w:footnote>'
        f'<w:footnote w:id="2">{para(" As ever.")}</w:footnote>',
        comments=f"<w:comment>{para('Cut this?')}</w:comment>",
        header=para("Other / SALT"),
    )
    assert outline(story) == [(1, "It was shut."), (1, "The tide goes out\nAnd in"), (2, "Mira\nGo on.")]
    assert (story.title, others(story, Role.SUBHEADING)) == ("Salt", ["A tale", "Dawn"])
    assert (emphasised(story, "bold"), others(story, Role.FOOTNOTE)) == (["shut"], ["As ever."])
    assert story.paragraphs[0].style.notes == ((12, 1),)
    assert list(left_out(story).values()) == [["The Gate 1"], ["Cut this?"], ["Other / SALT"]]


def test_open_document(tmp_path):
    styles = (
        '<style:style style:name="T"><style:text-properties fo:font-style="italic"/></style:style>'
        '<text:outline-style><text:outline-level-style text:level="1" style:num-format="I" '
        'style:num-prefix="Chapter "/></text:outline-style>'
    )
    body = (
        "<text:tracked-changes><text:deletion><text:p>Cut.</text:p></text:deletion></text:tracked-changes>"
        '<text:h text:outline-level="1"/>'
        '<text:p>It<text:s/>was <text:span text:style-name="T">shut</text:span>.'
        "<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>As ever.</text:p>"
        "</text:note-body></text:note><office:annotation><text:p>Why?</text:p></office:annotation></text:p>"
        '<text:h text:outline-level="1">The Road</text:h><text:p>One,<text:line-break/>two.'
        "<draw:frame><draw:text-box><text:p>Boxed.</text:p></draw:text-box></draw:frame></text:p>"
    )
    story = read_story(make_odt(tmp_path / "a.odt", body, styles))
    assert outline(story) == [(1, "It was shut."), (2, "One,\ntwo."), (2, "Boxed.")]
    assert (titles(story), emphasised(story)) == (["Chapter I", "Chapter II The Road"], ["shut"])
    assert others(story, Role.FOOTNOTE) == ["As ever."]
    assert left_out(story) == {"tracked deletions": ["Cut."], "comments": ["Why?"]}


def test_rich_text(read):
    story = read(
        r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Times;}{\f1\fcharset204 Times Cyr;}}{\colortbl;\red0;}"
        r"{\stylesheet{\s1\b heading 1;}}{\info{\author Ann Other}}{\header Page\par}{\*\generator Any;}"
        r"\pard\s1 The Gate\par\pard The caf\'e9 was {\i shut}.{\footnote\pard\chftn  As ever.}\par "
        r"\pard\s1 The Road\par\pard {\f1 \'e4\'e0} \u-10178?\u-8822? \{so\}{\deleted  cut}\emdash"
        r"{\*\annotation Why?}{\pict\bin3 }}}}ok.}",
        "story.rtf",
    )
    assert outline(story) == [(1, "The café was shut."), (2, "да 🦊 {so}—ok.")]
    assert (story.author, emphasised(story), others(story, Role.FOOTNOTE)) == (
        "Ann Other",
        ["shut"],
        ["As ever."],
    )
    assert list(left_out(story).values()) == [["Page"], ["Why?"], ["cut"]]


@pytest.mark.parametrize(
    ("name", "cause"), [("a.rtf", "not a readable RTF"), ("a.odt", "not a readable OpenD")]
)
def test_a_misnamed_file_is_refused(read, name, cause):
    with pytest.raises(CuratorError, match=cause):
        read("Plain words.", name)


@pytest.mark.parametrize("start", [b"", b"\\bin%d " % MAX_STORY_BYTES])
def test_the_pictures_in_rich_text_do_not_count_towards_the_limit(tmp_path, start):
    path, data = tmp_path / "story.rtf", b"0f" * (MAX_STORY_BYTES // 2)
    path.write_bytes(rb"{\rtf1 Before.\par{\pict\pngblip " + start + data + rb"}After.\par}")
    assert texts(read_story(path)) == ["Before.", "After."]
    path.write_bytes(rb"{\rtf1 " + data + b"}")
    with pytest.raises(CuratorError, match="20 MB"):
        read_story(path)
