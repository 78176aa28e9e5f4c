"""Chapters and what else a story is made of, and the guesses that must not take ordinary text for them."""

import textwrap

import pytest

from curator.book.story import Role
from curator.formats.story import numbering_gaps
from tests.support.stories import left_out, others, outline, prose, texts, titles

A, B, C, D = prose(4)
SNOW = "雪下了三天，客栈里没有一个客人，老板只好坐在火边数柴。"
TYPED = ["story.txt", "story.md"]


def parted(*blocks):
    return "\n\n".join(blocks)


@pytest.mark.parametrize(
    "headings",
    [
        ("The First Chapter", "The Second Chapter"),
        ("Chapter the Twentieth", "Chapter the Twenty-First"),
        ("Einundzwanzigstes Kapitel.", "Zweiundzwanzigstes Kapitel."),
        ("1. Kapitel", "2. Kapitel"),
        ("Chapitre premier", "Chapitre deuxième"),
        ("CHAPITRE DIX-NEUF", "CHAPITRE VINGT"),
        ("Capítulo vigésimo noveno", "Capítulo treinta"),
        ("Capitolo decimo", "Capitolo undicesimo"),
        ("Capítulo primeiro", "Capítulo segundo"),
        ("Eerste hoofdstuk", "Tweede hoofdstuk"),
        ("Första kapitlet", "Andra kapitlet"),
        ("Rozdział dwunasty", "Rozdział trzynasty"),
        ("Глава тридцать девятая", "Глава сороковая"),
        ("第十九章 山口", "第二十章解冻"),
        ("第一百零九回", "第一一〇回"),
        ("第１話 雪", "第２話 春"),
        ("楔子", "番外 小猫"),
        ("プロローグ", "最終章"),
        ("ACT I", "ACT II"),
        ("Erster Aufzug", "Zweiter Aufzug"),
        ("Ensimmäinen luku", "Toinen luku"),
        ("One", "Two"),
        ("一", "二"),
        ("Day 1", "Day 2"),
        (
            "Chapter 1",
            "Chapter 2. " + "In which the goose is lost, and found, and lost again, " * 4 + "at sea.",
        ),
    ],
)
@pytest.mark.parametrize("name", TYPED)
def test_chapters_in_many_languages(read, headings, name):
    story = read(parted(headings[0], A, headings[1], B), name)
    assert (outline(story), titles(story), numbering_gaps(story)) == ([(1, A), (2, B)], list(headings), [])


def test_a_gap_in_the_numbering_is_reported(read):
    headings = ["Erstes Kapitel", "Zweites Kapitel", "Fünftes Kapitel", "Fünftes Kapitel"]
    gap, repeat = numbering_gaps(read(parted(*(f"{each}\n\n{A}" for each in headings))))
    assert "3, 4" in gap and "“Fünftes Kapitel”" in gap and "from 5 to 5" in repeat


def test_a_number_in_an_unknown_word_leaves_no_gap(read):
    story = read(parted("Første kapitel", A, "Andet kapitel", B, "Tredje kapitel", C))
    assert (outline(story), numbering_gaps(story)) == ([(1, A), (2, B), (3, C)], [])


@pytest.mark.parametrize("signs", [("", ""), ("# ", "## ")])
def test_parts_hold_chapters_whose_numbers_may_start_again(read, signs):
    part, chapter = (f"{sign}{word} " for sign, word in zip(signs, ("Book", "Chapter"), strict=True))
    story = read(
        parted(part + "One", chapter + "1", A, chapter + "2", B, part + "Two", chapter + "1", C), "a.md"
    )
    assert titles(story) == ["Book One · Chapter 1", "Book One · Chapter 2", "Book Two · Chapter 1"]
    assert (others(story, Role.PART), numbering_gaps(story)) == (["Book One", "Book Two"], [])


def test_a_parts_name_and_marked_datelines_are_subheadings(read):
    typed = read(parted("PART ONE", "The Pass", "Chapter 1", A, "PART TWO", "The Thaw", "Chapter 2", B))
    marked = read(parted("# Pass", "## March 1888", A, "# Thaw", "## May 1888", "## June 1888", B), "a.md")
    assert outline(typed) == outline(marked) == [(1, A), (2, B)]
    assert (others(typed, Role.SUBHEADING), titles(marked)) == (["The Pass", "The Thaw"], ["Pass", "Thaw"])


def test_names_that_end_in_a_full_stop(read):
    names = ["Der alte Steg.", "Was die Gans sah.", "Im Moor.", "Wer stahl das Brot?"]
    story = read(parted(*(f"Kapitel {n}.\n\n{name}\n\n{A} {B}" for n, name in enumerate(names, 1))))
    assert titles(story) == [f"Kapitel {n}. {name}" for n, name in enumerate(names, 1)]


@pytest.mark.parametrize("sign", ["", "# "])
@pytest.mark.parametrize(
    "openings",
    [
        ["For Anna from Uncle T.", "This is a goose called Bess, and she has seen a fox!", "It was dark."]
        * 2,
        ["For the children of the mill", "For Ann and Tom"],
        ["A harvest tale for two boys", "Nan’s little book"],
        ["Poor Tom!", "Run, Peter!"],
        ["Dear Diary", "Dear Mum"],
        ["To my sister", "For Anna"],
        ["the cat sat on the mat", "and then it slept"],
    ],
)
def test_a_short_first_paragraph_is_not_the_chapters_name(read, openings, sign):
    chapters = list(enumerate(openings, 1))
    story = read(parted(*(f"{sign}Chapter {n}\n\n{line}\n\n{A} {B}" for n, line in chapters)), "a.md")
    assert outline(story) == [(n, text) for n, line in chapters for text in (line, f"{A} {B}")]
    assert titles(story) == [f"Chapter {n}" for n, _ in chapters]


@pytest.mark.parametrize(
    "blocks",
    [
        ["# Chapter 1", "Night Fell", A, "# Chapter 2", "Tom Ran", B],
        ["# Gate", "In 1914, we left for France", A, "# Road", "*1888, and still it snowed*", B],
        ["# Part One", "Snow on Snow", "## Chapter 1", A, "# Part Two", "Thaw", "## Chapter 2", B],
        ["Once there was a mule", "# Gate", A, "# Road", B],
        ["# Gate", A, "Part One", B, "Part Two", C, "# Road", D],
        ["# Gate", A, "Contents:", "Rope", "Salt", B, "# Road", "Rope", C, "Salt", D],
    ],
)
def test_where_headings_are_marked_the_rest_are_paragraphs(read, blocks):
    assert texts(read(parted(*blocks), "a.md")) == [each.strip("*") for each in blocks if each[0] != "#"]


@pytest.mark.parametrize("line", ["London, 1888", "Paris, le 3 mai 1888", "Wien, den 2. März 1901"])
def test_italics_mark_a_dateline(read, line):
    story = read(parted("# Gate", f"*{line}*", A, "# Road", B), "a.md")
    assert (texts(story), others(story, Role.SUBHEADING)) == ([A, B], [line])


def test_hyphens_below_a_line_are_a_break_where_hashes_mark_headings(read):
    story = read(parted("## Gate", A, "She looked up\n---", B, "## Road", C), "a.md")
    assert outline(story) == [(1, A), (1, "She looked up"), (1, B), (2, C)]


def test_a_subtitle_does_not_hide_unmarked_chapters(read):
    story = read(parted("# Salt", "## A Tale", "Prologue", A, "Chapter 1", B, "Chapter 2", C), "a.md")
    assert (texts(story), titles(story)) == ([A, B, C], ["Prologue", "Chapter 1", "Chapter 2"])


def test_space_between_a_picture_books_pages_makes_no_headings(read):
    pages = ["Tom has a hat", "The hat is red.", "It blew off", "He ran.", "Up it went", "Down it came."]
    assert texts(read("\n\n\n\n".join(pages))) == pages


@pytest.mark.parametrize("sign", ["xXx", "-x-", "oOoOo"])
def test_scene_breaks_made_of_letters(read, sign):
    story = read(parted(A, sign, B))
    assert (texts(story), others(story, Role.BREAK)) == ([A, B], [sign])


@pytest.mark.parametrize(
    ("lower", "names"),
    [
        (["## Gate", A, "# Chapter 2", "## Road", B], ["Chapter 1. Gate", "Chapter 2. Road"]),
        (["## Paris, 1888", A, "# Chapter 2", "## Rome, 1889", B], ["Chapter 1", "Chapter 2"]),
        (["## Dawn", A, "## Noon", B, "# Chapter 2", "## Dusk", C], ["Chapter 1", "Chapter 2"]),
    ],
)
def test_a_lower_heading_names_its_chapter_unless_it_is_a_dateline_or_a_section(read, lower, names):
    assert titles(read(parted("# Chapter 1", *lower), "a.md")) == names


def test_a_book_set_in_bold_has_no_headings(read):
    pages = ["Tom has a hat", "The hat is red.", "Up it goes", "Down it comes."]
    assert texts(read(parted(*(f"**{page}**" for page in pages)), "a.md")) == pages


def test_a_line_block_is_verse(read):
    story = read(parted(A, "| The wind is up.\n| The sea is grey.", B), "a.md")
    assert texts(story) == [A, "The wind is up.\nThe sea is grey.", B]


def test_a_short_line_is_not_joined_to_a_long_one(read):
    lines = ["Paris, at night", "The mule would go no further, and the dark was coming down,", "so we sat."]
    assert "\n".join(texts(read("\n".join(lines)))) == "\n".join(lines)


def test_a_heading_that_the_writer_forgot_to_style(read):
    story = read(parted("# Chapter 1", A, "Chapter 2", B, "# Chapter 3", C), "a.md")
    assert outline(story) == [(1, A), (2, B), (3, C)]


@pytest.mark.parametrize("name", TYPED)
@pytest.mark.parametrize(
    "blocks",
    [
        ["I ran home", A, B],
        ["Der Hund lief weg", A, B],
        ["Monday", A, "Tuesday", B],
        [A, "Chapter closed", B],
        ["Dear Mum", A, B],
        ["It was late.", "By Monday", A],
        [A, "KEEP OUT", B, "NO ENTRY", C],
        [A, "Contents:", "One brass key", "Two candles", B],
        [A, "Ein Buch.", B, "Part two of the plan was harder", C],
        [
            A,
            "Chapter 7. That was as far as she had ever read, and the ribbon was still there to prove it.",
            B,
        ],
        [A, "The second act", B, "Part one.", C],
        [A, "Step 1: Boil the water", B, "Step 2: Add the goose", C],
        ["One", "One red apple.", "Two", "Two green pears.", "Three", "Three blue plums."],
        [A, "MOO", "said the cow.", "BAA", "said the ewe.", "MOO", "said the cow.", "BAA", "said the ewe."],
        [A, "Act one: get the key.", B, "Act two: run.", C],
        [A, "Epilogue: they all died.", B, "Chapter 3 Was Dull, he said.", C],
        [A, "Contents", "Rope 2", "Candles 12", "Nails 40", B],
        [A, "1. Find the mule", "2. Cross the pass", B, "Find the mule", C, "Cross the pass", D],
        ["THE CAT IS BIG", "THE DOG IS SMALL.", "THE COW IS RED", "THE HEN IS NOT."],
        [A, "Room 12.", B, "...", "—", C],
        [SNOW, "第二回他再去的时候，门已经锁上了。", SNOW, "第三章，他想。", SNOW],
    ],
)
def test_ordinary_lines_stay_paragraphs(read, blocks, name):
    assert outline(read(parted(*blocks), name)) == [(1, block) for block in blocks]


@pytest.mark.parametrize(
    ("opening", "title", "front"),
    [
        (["For my mother"], "story", ["For my mother"]),
        (["La route du sel"], "La route du sel", []),
        (["The Salt Road\nby saltwriter"], "The Salt Road", []),
        (["The Salt\nRoad"], "The Salt Road", []),
        (["雪山客栈", "作者：无名"], "雪山客栈", []),
    ],
)
def test_the_line_above_the_first_chapter(read, opening, title, front):
    story = read(parted(*opening, "Chapter 1", A, "Chapter 2", B))
    assert (story.title, texts(story)) == (title, [*front, A, B])


def test_contents_at_the_end_are_known_by_their_entries(read):
    story = read(parted("Chapitre I", A, "Chapitre II", B, "Table des matières", "Chapitre I", "Chapitre II"))
    assert (texts(story), others(story, Role.CHAPTER)) == ([A, B], ["Chapitre I", "Chapitre II"])


def test_a_play(read):
    turns = ["MIRA", "Close the shutters.", "TAM", "They are closed.", "MIRA", "Then bar them."]
    story = read(parted("ACT I", "Scene 1", *turns, "ACT II", "Scene 1", "TAM", "Morning."))
    assert outline(story) == [
        *((1, f"{speaker}\n{speech}") for speaker, speech in zip(turns[::2], turns[1::2], strict=True)),
        (2, "TAM\nMorning."),
    ]
    assert others(story, Role.SUBHEADING) == ["Scene 1", "Scene 1"]


@pytest.mark.parametrize("name", TYPED)
def test_a_speaker_keeps_a_line_above_wrapped_speech(read, name):
    story = read(parted(*(f"MIRA.\n{textwrap.fill(each, 70)}" for each in (A, B, C))), name)
    assert texts(story) == [f"MIRA.\n{each}" for each in (A, B, C)]


@pytest.mark.parametrize("name", TYPED)
def test_datelines_and_scene_breaks_are_no_paragraphs(read, name):
    story = read(parted("Chapter 1", "_Greywater, March 1888_", A, "~~~", B, "#", f"{C}\n* * *\n{D}"), name)
    assert (texts(story), others(story, Role.SUBHEADING)) == ([A, B, C, D], ["Greywater, March 1888"])
    assert [before for before, block in story.others if block.role is Role.BREAK] == [1, 2, 3]


@pytest.mark.parametrize("name", TYPED)
@pytest.mark.parametrize(
    "lines",
    [
        ["雪が降った", "誰も来ない", "火が消えた。", "春が来た！"],
        ["「来たの？」", "彼女は笑った……", "雪はまだ降っている。", "「寒いね」"],
        [
            "هل جاء أحد إلى النزل في هذا المساء؟",
            "لم يأت أحد منذ ثلاثة أيام يا سيدتي!",
            "أغلقت الباب وجلست قرب النار الصغيرة.",
        ],
        ["बर्फ गिरती रही और कोई नहीं आया।", "उसने दरवाज़ा बंद कर दिया था।", "आग धीरे धीरे बुझने लगी थी।"],
        ["— Qui est là ?", "— Le meunier.", "— Entrez"],
        ["- Qui est là ?", "- Le meunier.", "- Entrez"],
        ["Mira: is it shut", "Tam: it is", "Mira: good."],
    ],
)
def test_short_lines_are_not_taken_as_wrapped(read, lines, name):
    assert "\n".join(texts(read("\n".join(lines), name))) == "\n".join(lines)


@pytest.mark.parametrize("name", TYPED)
@pytest.mark.parametrize(
    "stanzas",
    [
        ["The kettle sings,\nThe cat is fed,\nThe house is dark.", "The owl is out,\nThe mice have fled."],
        [
            "the moon is up\nthe cat is fed\nand so to bed.",
            "the owl is out\nthe mice have fled\nand so to bed.",
        ],
        ["山上有雪，\n门前无人。", "炉中有火，\n杯里无酒。"],
    ],
)
def test_a_poem_keeps_its_lines_and_stanzas(read, stanzas, name):
    assert texts(read(parted(*stanzas), name)) == stanzas


def test_a_heading_right_below_wrapped_text(read):
    one, two, three = (textwrap.fill(each, 70) for each in (A, B, C))
    story = read(parted("Chapter 1", one, f"{two}\nChapter 2", three))
    assert outline(story) == [(1, A), (1, B), (2, C)]


def test_wrapped_chinese_is_joined_without_spaces(read):
    assert texts(read(parted(*[textwrap.fill(SNOW * 4, 25)] * 3))) == [SNOW * 4] * 3


@pytest.mark.parametrize("name", TYPED)
def test_one_line_a_paragraph_with_blank_lines_between_scenes(read, name):
    story = read(parted(f"{A}\n“Anyone?”\n“No one.”", f"{B}\nThe mule slept."), name)
    assert (texts(story), len(others(story, Role.BREAK))) == (
        [A, "“Anyone?”", "“No one.”", B, "The mule slept."],
        1,
    )


def test_markdown_with_blank_lines_only_at_headings_has_a_line_a_paragraph(read):
    story = read("# Gate\n\nIt rained.\nShe waited.\n\n# Road\n\nIt cleared.\nShe left.", "a.md")
    assert outline(story) == [(1, "It rained."), (1, "She waited."), (2, "It cleared."), (2, "She left.")]


@pytest.mark.parametrize("name", TYPED)
def test_a_tab_starts_a_paragraph(read, name):
    lines = ["For the children of the mill, and all of their friends", A, "She left."]
    assert texts(read("\n".join(f"\t{line}" for line in lines), name)) == lines


def test_the_title_above_a_line_a_paragraph(read):
    story = read(parted("Salt", "by Ann Other", "Chapter 1", f"{A}\n{B}", "Chapter 2", f"{C}\n{D}"))
    assert (story.title, story.author, texts(story)) == ("Salt", "Ann Other", [A, B, C, D])


def test_a_line_that_was_wrapped_inside_a_name(read):
    lines = ["There was once a goose who lived by the mill, and she was called Mrs.", "Waddle."]
    assert texts(read(parted("\n".join(lines), "She slept."))) == [" ".join(lines), "She slept."]


def test_long_lines_that_end_in_a_colon_are_paragraphs(read):
    lines = [f"{A} {B} She said:", f"{C} {D} He wrote:", "“No.”"]
    assert texts(read("\n".join(lines), "a.md")) == lines


def test_markdown_with_a_sentence_to_a_line(read):
    assert texts(read("It rained.\nShe waited.\n\nIt cleared.\nShe left.", "a.md")) == [
        "It rained. She waited.",
        "It cleared. She left.",
    ]


@pytest.mark.parametrize(
    "line",
    [
        "[Alice]: Hello?",
        "1984. It was a cold year.",
        "- Who is there?",
        "- Bonjour",
        "* sighs *",
        "#1 fan, the badge said.",
        "<Tam> are you there?",
        "“F**k,” said Mr. B***, and did 5*3 in his head.",
        "`Well,' she said, `it is shut.'",
        ">_< was all she wrote.",
        "It was 100%% true, in C++ or C++ alike.",
    ],
)
def test_markdown_that_a_novelist_did_not_mean(read, line):
    assert texts(read(parted(A, line, B), "a.md")) == [A, line, B]


@pytest.mark.parametrize("sign", ["~~~", "```", "---", "<!--", "<div>", "%%"])
def test_nothing_left_open_swallows_the_story(read, sign):
    assert [each for each in texts(read(f"{A}\n{sign}\n\n{B}\n\n{C}", "a.md")) if len(each) > 9][1:] == [B, C]


def test_a_deep_list(read):
    items = [f"Item {n}." for n in range(30)]
    story = read(parted("\n".join("  " * n + f"- {item}" for n, item in enumerate(items)), A), "a.md")
    assert texts(story) == [*items, A]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "Shut.[^a] Yes.\n\nNext.\n\n[^a]: As *ever*."),
        ("a.md", "Shut.^[As *ever*.] Yes.\n\nNext."),
        ("a.txt", "Shut.[1] Yes.\n\nNext.\n\n[1] As _ever_."),
        ("a.txt", "Shut.[A] Yes.\n\n[Footnote A: As _ever_.]\n\nNext."),
        (
            "a.html",
            '<p>Shut.<sup><a id=r href="#n">1</a></sup> Yes.<p>Next.<p id=n>'
            '<a href="#r">[1]</a> As <i>ever</i>.',
        ),
        ("a.html", '<p>Shut. <a href="#n">[1]</a> Yes.<p>Next.<ol><li id=n>As <i>ever</i>.</ol>'),
        ("a.html", "<p>Shut.<span class=footnote>As <i>ever</i>.</span> Yes.<p>Next."),
    ],
)
def test_a_footnote_follows_its_paragraph(read, name, source):
    first, note, second = read(source, name).blocks()
    assert (first.text, first.style.notes, second.text) == ("Shut. Yes.", ((5, 1),), "Next.")
    assert (note.role, note.text, note.note, note.style.italics) == (Role.FOOTNOTE, "As ever.", 1, ((3, 7),))


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.md", "It was %%cut this?%% shut."),
        ("a.md", "%%\ncut this?\n%%\n\nIt was shut."),
        ("a.md", "%% cut this?\nIt was shut."),
        ("a.md", "It was {==shut==}{>>cut this?<<}."),
        ("a.md", "It was shut <!-- cut this? -->."),
        ("a.md", "It was [[The gate|shut]].\n\n![[cut this?]]"),
        ("a.md", "It was [[shut]].\n\n[//]: # (cut this?)"),
        ("a.md", "> [!todo] Later\n> cut this?\n\nIt was shut."),
        ("a.md", "status:: cut this?\n#draft #act/one\n\nIt was shut."),
        ("a.txt", "It was shut.［＃cut this?］"),
        ("a.txt", "Rating: T\n\nWords: 3\n\nSummary: cut this?\n\nIt was shut."),
        ("a.txt", "It was shut[a].\n\n[a]cut this?"),
        ("a.txt", "Rating: General\nFandom: Original\nAdditional Tags: cut this?\n\nIt was shut."),
        (
            "a.html",
            '<p>It was shut<sup><a href="#cmnt1">[a]</a></sup>.</p><div><p><a id=cmnt1>[a]</a>Hm</p>'
            "<p>cut this?</div>",
        ),
        (
            "a.html",
            "<p>It was shut<span class=MsoCommentReference>[A1]</span>.<p class=MsoCommentText>cut this?",
        ),
    ],
)
def test_a_writers_apparatus_is_listed_and_is_not_story(read, name, source):
    story = read(source, name)
    assert texts(story) == ["It was shut."]
    assert "cut this?" in str(left_out(story))


@pytest.mark.parametrize(
    ("source", "language"),
    [
        (
            "Der Schnee lag hoch, und niemand kam über den Pass. Der Wirt saß am Feuer und zählte das "
            "letzte Holz.",
            "de",
        ),
        (SNOW * 2, "zh"),
        ("---\nlang: pt_br\n---\n\nSim.", "pt-BR"),
        ("Too short to tell.", ""),
    ],
)
def test_the_language_is_recorded(read, source, language):
    assert read(source, "a.md").language == language
