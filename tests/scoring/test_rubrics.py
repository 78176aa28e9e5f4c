import pytest

from curator.book.errors import CuratorError
from curator.book.rubric import Category, Rubric
from curator.scoring.rubrics import load_rubric, preset_names, save_preset

ONE = '[[category]]\nname = "Mood"\nquestion = "Is it sombre?"\n'


def test_the_presets_differ_in_two_categories():
    general, sword = load_rubric(), load_rubric(" Sword & Sorcery")
    assert preset_names() == ["general", "sword-and-sorcery"]
    assert [
        (a.name, b.name) for a, b in zip(general.categories, sword.categories, strict=True) if a != b
    ] == [
        ("Emotion", "Sexiness"),
        ("Appeal to Readers", "Appeal to Conan Fans"),
    ]


@pytest.mark.parametrize("name", ["Märchen", "../up/and away", "v1.2", "notes.toml", "絵本"])
def test_a_saved_preset_reads_back_the_same(name):
    rubric = Rubric(name, (Category('The "mood"', "Is it\nsombre \\ grim?", True),))
    path = save_preset(rubric)
    assert load_rubric(path) == load_rubric(preset_names()[-1]) == load_rubric(name) == rubric


def test_a_built_in_preset_is_not_replaced():
    with pytest.raises(CuratorError, match="built-in"):
        save_preset(load_rubric())


def test_a_file_from_notepad_reads_the_same(tmp_path):
    (tmp_path / "mine.toml").write_text(ONE, encoding="utf-8-sig", newline="\r\n")
    assert load_rubric(str(tmp_path / "mine.toml")) == Rubric("mine", (Category("Mood", "Is it sombre?"),))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has 0"),
        ("name = ", "mine.toml: Invalid value"),
        (ONE + "read_passage = true", "unknown field “read_passage”"),
        (ONE + 'reads_passage = "no"', "true or false"),
        (ONE + ONE, "Two categories"),
        ('category = ["Mood"]', "not a"),
        ('[[category]]\nname = "Mood"', "no question"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(CuratorError, match=message):
        load_rubric(tmp_path / "mine.toml")


def test_an_unknown_name_lists_the_presets():
    with pytest.raises(CuratorError, match="general, sword-and-sorcery"):
        load_rubric("gothic")


def test_a_preset_that_was_edited_by_hand_is_not_replaced():
    path = save_preset(rubric := Rubric("Mine", (Category("Mood", "Is it sombre?"),)))
    assert save_preset(rubric) == path
    path.write_text(ONE)
    with pytest.raises(CuratorError, match="in the way"):
        save_preset(rubric)
    assert path.read_text() == ONE


def test_a_no_break_space_in_a_name_reads_as_a_space(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        'name = "My\xa0own"\n[[category]]\nname = "Light\u202fand\xa0shade"\nquestion = "Lit?"', "utf-8"
    )
    rubric = load_rubric(path)
    assert (rubric.name, rubric.categories[0].name) == ("My own", "Light and shade")
