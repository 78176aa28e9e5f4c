"""The story pane, and the list in which the user says what each block is."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from curator.book.story import Role
from curator.ui.dialogs.new_book import NewBookDialog
from curator.ui.dialogs.structure import StructureDialog
from curator.ui.story_layout import MARGIN

pytestmark = pytest.mark.usefixtures("no_models")
LEFT = Qt.MouseButton.LeftButton


def shown(view):
    return [(text, top) for top, stretch in view._visible_blocks() for text in stretch.texts]


def point(view, words):
    """Where these words start on the screen."""
    text, top = next(each for each in shown(view) if words in each[0].setting.text)
    position = text.setting.places[text.setting.text.index(words)]
    line = text.setting.layout.lineForTextPosition(position)
    return QPoint(round(MARGIN + line.cursorToX(position)[0]), round(top + text.top + line.y() + 8))


def give(desk, structure, words, role):
    model = structure.table.model()
    desk.wait_until(lambda: structure.story is not None)
    row = next(row for row in range(model.rowCount()) if words in model.index(row, 1).data())
    structure.table.clearSelection()
    structure.table.selectRow(row)
    before = structure.story
    QTest.mouseClick(structure.buttons[role], LEFT)
    desk.wait_until(lambda: structure.story is not before)
    return model.index(row, 0).data()


def test_story_text_is_selected_by_dragging_and_copied(desk):
    view = desk.workspace.story.story
    QTest.mousePress(view.viewport(), LEFT, pos=point(view, "red desert"))
    QTest.mouseMove(view.viewport(), point(view, " was dark"))
    QTest.mouseRelease(view.viewport(), LEFT, pos=point(view, " was dark"))
    desk.press("Ctrl+C")
    assert (QApplication.clipboard().text(), desk.session.number) == ("red desert.\n\nThe city's harbour", 1)
    QTest.mouseDClick(view.viewport(), LEFT, pos=point(view, "ity's"))
    assert view.selected_text() == "city's"
    QTest.mouseClick(view.viewport(), LEFT, pos=point(view, "serpent"))
    desk.settle().press("Ctrl+C")
    assert (QApplication.clipboard().text(), desk.session.number) == ("A serpent rose from the sea.", 4)


def test_the_pane_shows_what_is_no_paragraph(desk, material):
    story = (
        (material / "story.md")
        .read_text()
        .replace("Nothing to", "* * *\n\n### Dusk\n\nNothing^[Or 🦊 little.] to")
    )
    (material / "story.md").write_text(f"{story}\n%% private %%", "utf-8")
    desk.project.reload_story()
    view = desk.settle().workspace.story.story
    assert [text.setting.layout.text() for text, _ in shown(view)][3:] == [
        *("* * *", "Dusk", "Nothing1 to see in this one.", "1. Or 🦊 little."),
        *("Second chapter", "A serpent rose from the sea."),
    ]


def test_changing_roles_and_the_language_later(desk):
    desk.choose("The story's structure…")
    dialog = desk.dialog(StructureDialog)
    assert give(desk, dialog.structure, "harbour", Role.CHAPTER) == "Chapter heading"
    assert dialog.structure.summary.text() == "3 paragraphs in 3 chapters. Nothing was left out."
    dialog.structure.language.show_tag("sv")
    QTest.mouseClick(dialog.apply, LEFT)
    book = desk.settle().session.book
    assert (book.chapters[1].title, book.story.language) == ("The city's harbour was dark.", "sv")
    desk.press("Ctrl+Z")
    assert len(desk.session.book.paragraphs) == 4


def test_the_new_book_preview_shows_what_is_left_out_and_takes_choices(empty_desk, material):
    story = material / "story.md"
    story.write_text(story.read_text().replace("A rider", "<!-- An <b>opening</b>? -->\n\nA rider"))
    empty_desk.window.new_book()
    dialog = empty_desk.dialog(NewBookDialog)
    dialog.story.set_path(story)
    dialog.matching.folder.set_path(material / "images")
    empty_desk.wait_until(lambda: "1 left out" in dialog.tabs.tabText(1))
    dialog.tabs.setCurrentIndex(1)
    assert give(empty_desk, dialog.structure, "An <b>opening</b>?", Role.PARAGRAPH) == "Paragraph 1"
    empty_desk.wait_until(dialog.create_button.isEnabled)
    assert dialog.matching.summary.text().startswith("5 paragraphs")
    QTest.mouseClick(dialog.create_button, LEFT)
    project = empty_desk.attend().project
    project.reload_story()
    assert project.paragraphs()[0] == {
        "paragraph": 1,
        "chapter": 1,
        "text": "An <b>opening</b>?",
        "candidates": 6,
    }
