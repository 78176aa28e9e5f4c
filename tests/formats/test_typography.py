from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.book.story import Run
from curator.book.typography import typeset, typeset_line

LANGUAGES = st.sampled_from(["en", "en-GB", "de", "fr", "es", "ru", "sv", "ja", "he", ""])
TYPED = st.text("ab T1\"'“”«»’-.,!?:\n(語א", max_size=40)


def plain(text):
    return Run(text, False, False, ())


def paragraphs(language, *texts):
    return [runs[0].text for runs in typeset([[plain(text)] for text in texts], language)]


@pytest.mark.parametrize(
    ("language", "typed", "expected"),
    [
        ("en", '"It\'s late," she said. "Go."', "“It’s late,” she said. “Go.”"),
        ("en", "\"He said 'no' to the boys' plan.\"", "“He said ‘no’ to the boys’ plan.”"),
        ("en", "\"'Go,' he said, 'now.'\"", "“‘Go,’ he said, ‘now.’”"),
        ("en", '"A "true" tale."', "“A ‘true’ tale.”"),
        ("en", '"Hello, said he. "Bye."', "“Hello, said he. “Bye.”"),
        ("en", "'Twas the '90s, rock 'n' roll; get 'em!", "’Twas the ’90s, rock ’n’ roll; get ’em!"),
        ("en", "\"'Tis 'im, goin' 'ome.\"", "“’Tis ’im, goin’ ’ome.”"),
        ("en", "'The boys' hats are goin' cheap,' he said.", "‘The boys’ hats are goin’ cheap,’ he said."),
        ("en", "'Tell 'em \"no\",' I said.", "‘Tell ’em “no”,’ I said."),
        ("en", "'Er, no,' I said.", "‘Er, no,’ I said."),
        ("en", '"Wait--" he said--"I--I can\'t..."', "“Wait—” he said—“I—I can’t…”"),
        ("en", '"Go"--he pointed--"there."', "“Go”—he pointed—“there.”"),
        ("en", '"...and then?" ("Yes.")', "“…and then?” (“Yes.”)"),
        ("en", 'He is 5\'10" and "only 19".', "He is 5′10″ and “only 19”."),
        ("en", "Mr. B---- (1914-18), pp. 12-15", "Mr. B—— (1914–18), pp. 12–15"),
        ("en", "555-1234, 2020-01-02, 5 - 3, well-worn", "555-1234, 2020-01-02, 5 - 3, well-worn"),
        ("en", '"See https://a.example/b--c...d"', "“See https://a.example/b--c...d”"),
        ("en-GB", "Wait--what - now?", "Wait – what – now?"),
        ("de", '"Wie geht\'s, \'Chef\'?" -- "Gut."', "„Wie geht’s, ‚Chef‘?“ – „Gut.“"),
        ("de", '„Ja", sagte er. »Nein", sie.', "„Ja“, sagte er. »Nein«, sie."),
        ("de", "»Bleibt ›so‹«", "»Bleibt ›so‹«"),
        ("de", '"Ja"--nein--"oder--" "--doch"', "„Ja“ – nein – „oder–“ „–doch“"),
        ("de-CH", '"Grüezi"', "«Grüezi»"),
        ("fr", '"Qu\'est-ce?" dit-il: " l\'eau ! "', "«~Qu’est-ce~?~» dit-il~: «~l’eau~!~»"),
        ("fr", '- À 10:30, l\'"ami" vient?!', "— À 10:30, l’«~ami~» vient~?!"),
        ("fr", '« Un "mot" »', "«~Un “mot”~»"),
        ("es", '--¿Y "eso"? --dijo.', "—¿Y «eso»? —dijo."),
        ("it", "Un po' d'acqua, \"l'altra\"", "Un po’ d’acqua, «l’altra»"),
        ("nl", "'s Morgens zei hij: 'Ja.'", "’s Morgens zei hij: ‘Ja.’"),
        ("ru", '"Он - "гений"", - сказал я.', "«Он — „гений“», — сказал я."),
        ("pl", '"Tak"', "„Tak”"),
        ("ar", 'قال: "نعم"، ثم ذهب', "قال: «نعم»، ثم ذهب"),
        ("he", 'צה"ל וג\'ון "כן"', "צה״ל וג׳ון ”כן”"),
        ("ja", "彼は\"これは'本'だ\"と言った", "彼は「これは『本』だ」と言った"),
        ("zh", '他说："好。"她说"不"。', "他说：“好。”她说“不”。"),
    ],
)
def test_a_line(language, typed, expected):
    assert typeset_line(typed, language) == expected.replace("~", "\u00a0")


def test_a_speech_runs_through_paragraphs():
    assert paragraphs("en", "\"One 'odd' thing.", '"Two.', '"Three," he said.') == [
        "“One ‘odd’ thing.",
        "“Two.",
        "“Three,” he said.",
    ]
    assert paragraphs("en", "'One.", "'Two.'") == ["‘One.", "‘Two.’"]
    assert paragraphs("de", '"Eins.', "Zwei.", 'Drei 3", sagte er.') == [
        "„Eins.",
        "Zwei.",
        "Drei 3“, sagte er.",
    ]
    assert paragraphs("ja", '"一。', '二。"と言った') == ["「一。", "二。」と言った"]


@given(TYPED, st.lists(st.integers(0, 40)), LANGUAGES)
def test_italics_make_no_difference(text, cuts, language):
    edges = sorted({0, len(text), *(min(cut, len(text)) for cut in cuts)})
    runs = [Run(text[a:b], bool(i % 2), False, (i,)) for i, (a, b) in enumerate(pairwise(edges))]
    [done] = typeset([runs], language)
    assert "".join(run.text for run in done) == typeset_line(text, language)
    assert [run[1:] for run in done] == [run[1:] for run in runs]


@given(TYPED, LANGUAGES)
def test_no_word_changes_and_no_straight_mark_is_left(text, language):
    done = typeset_line(text, language)
    assert list(filter(str.isalnum, done)) == list(filter(str.isalnum, text))
    assert not {'"', "'"} & set(done)


WORDS = st.lists(st.sampled_from(["salt", "don’t", "Iron", "o’clock", "road,"]), min_size=1, max_size=3).map(
    " ".join
)
INNER = st.builds("{} ‘{}{}’".format, WORDS, WORDS, st.sampled_from(["", ".", "!"]))
SPEECH = st.builds("“{}{}”".format, WORDS | INNER, st.sampled_from(["", "?", "—", "…"]))


@given(st.lists(st.lists(WORDS | SPEECH, min_size=1, max_size=4).map(" ".join), min_size=1, max_size=3))
def test_a_printed_text_comes_back_from_the_typewriter(printed):
    typewriter = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "—": "--", "…": "..."})
    assert paragraphs("en", *(text.translate(typewriter) for text in printed)) == printed
    assert paragraphs("en", *printed) == printed
