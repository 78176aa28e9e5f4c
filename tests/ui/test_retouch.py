import subprocess
import sys
from pathlib import Path, PureWindowsPath

import pytest
from PIL import PngImagePlugin
from PySide6.QtWidgets import QApplication, QMessageBox

from curator.book.errors import CuratorError
from curator.images.decode import load_image
from curator.ui import desktop, version_actions
from curator.ui.dialogs.editor import EditorDialog, chosen_editor
from curator.ui.grid.tile_painter import version_word
from tests.support import retouches
from tests.support.books import picture
from tests.support.retouches import retouch


@pytest.fixture
def won(desk):
    """The winner's tile is selected."""
    desk.click(0)
    desk.grid.select([next(iter(desk.grid.marks.winners))])
    return desk.settle()


@pytest.fixture
def started(monkeypatch):
    commands = []

    def start(program, arguments, folder):
        commands.append([program, *arguments])
        return True, 1

    monkeypatch.setattr(desktop.QProcess, "startDetached", start)
    return commands


def winner(desk):
    return next(tile for tile in desk.grid.tiles if tile.key in desk.grid.marks.winners)


def until_told(desk, banner):
    desk.session.watcher.rescan()
    desk.wait_until(banner.isVisible)
    desk.settle()


def test_a_winner_that_is_saved_over_stays_and_the_banner_undoes_it(won):
    before, banner = winner(won).candidate, won.workspace.versions.kept
    retouch(before.path)
    until_told(won, banner)
    assert f"{before.name} was retouched" in banner.text.text()
    assert len(won.grid.tiles) == 6 and not any(tile.warning for tile in won.grid.tiles)
    assert version_word(winner(won)) == "Retouched" and winner(won).candidate.width > before.width
    assert won.session.overview.winners[before.paragraph] == [winner(won).candidate]
    banner.action.click()
    won.wait_until(banner.isHidden)
    assert winner(won.settle()).warning == "File missing"
    won.press("Ctrl+Z")
    assert winner(won).candidate.present


def test_a_version_stacks_is_swapped_in_and_is_compared_with_its_original(won):
    before, banner = winner(won).candidate, won.workspace.versions.stacked
    path = retouch(before.path, before.folder / "final.png", retouches.cropped)
    until_told(won, banner)
    assert [each.path for each in winner(won).beneath] == [path]
    won.press("K")
    won.click(won.names().index("final.png"))
    won.press("Return")
    assert won.picked() == [before.filename] and version_word(won.grid.current) == "Version"
    won.press("Shift+U")
    won.wait_until(banner.isHidden)
    assert won.grid.current == winner(won)
    assert won.picked() == ["final.png"] and not winner(won).beneath
    won.press("Shift+C")
    assert [each.path for each in won.image_pane.loupe.panes.images] == [before.path, path]
    won.choose("Go back to the original")
    assert won.picked() == [before.filename] and len(won.image_pane.loupe.panes.images) == 1


def test_the_winners_key_takes_its_newest_version(won):
    before = winner(won).candidate
    for name in ("first.png", "second.png"):
        retouch(before.path, before.folder / name, seed=len(name))
        won.project.import_images()
    won.settle().press("Shift+U")
    assert won.picked() == ["second.png"] and [each.name for each in winner(won).beneath] == ["first.png"]


def test_any_file_replaces_the_winner(won, tmp_path, monkeypatch):
    before = won.picked()
    monkeypatch.setattr(version_actions, "ask_for_file", lambda *_: picture(tmp_path / "Desktop/x.png", 1))
    won.choose("Replace with a file…")
    (box := won.dialog(QMessageBox)).close()
    assert "Copied it to" in box.text()
    assert won.picked() == ["x.png"] and version_word(winner(won)) == "Replaced"
    won.press("Ctrl+Z")
    assert won.picked() == before


def test_the_editor_is_asked_for_once(won, started, tmp_path):
    won.choose("Open in editor")
    dialog = won.dialog(EditorDialog)
    for program, is_refused in ((tmp_path / "story.md", True), (sys.executable, False)):
        dialog.program.edit.setText(f'"{program}"')
        dialog.buttons.buttons()[0].click()
        assert dialog.isVisible() == is_refused
    won.settle().choose("Open in editor")
    assert started == [[chosen_editor(), str(winner(won).candidate.path)]] * 2
    assert Path(chosen_editor()).samefile(sys.executable)


def test_the_prompt_and_seed_outlast_an_editor_that_drops_them(desk, material):
    written, path = PngImagePlugin.PngInfo(), material / "images/1/new.png"
    written.add_text("parameters", "a <b>red</b> fox\nSteps: 20, Sampler: Euler, Seed: 42, Size: 96x72")
    picture(path, 3, pnginfo=written)
    desk.session.watcher.rescan()
    desk.wait_until(lambda: "1/new.png" in desk.names())
    desk.settle().click(desk.names().index("1/new.png"))
    desk.project.import_images()
    retouches.save(load_image(path).resize((192, 144)), path)
    until_told(desk, desk.workspace.versions.kept)
    desk.grid.select([winner(desk).key])
    for action, text in {
        "Copy path": str(path),
        "Copy prompt": "a <b>red</b> fox",
        "Copy seed": "42",
    }.items():
        desk.settle().choose(action)
        assert QApplication.clipboard().text() == text


def test_the_folder_is_opened_where_no_file_manager_can_select(won, monkeypatch):
    opened = []
    monkeypatch.setattr(desktop, "SYSTEM", "linux")
    monkeypatch.setattr(subprocess, "run", lambda command, **_: subprocess.CompletedProcess(command, 1))
    monkeypatch.setattr(desktop.QDesktopServices, "openUrl", lambda url: not opened.append(url.toLocalFile()))
    won.choose("Show in folder")
    won.wait_until(lambda: bool(opened))
    assert Path(opened[0]) == winner(won).candidate.path.parent


def test_each_system_is_given_an_odd_name_whole(monkeypatch, tmp_path, started):
    path, bundle = tmp_path / "a,b &é.png", tmp_path / "Paint Box.app"
    monkeypatch.setattr(desktop, "SYSTEM", "win32")
    assert (
        desktop.reveal_command(PureWindowsPath("C:/art/a,b.png")) == r'explorer.exe /select,"C:\art\a,b.png"'
    )
    (tmp_path / "edit.bat").touch(0o755)
    with pytest.raises(CuratorError, match="no program"):
        desktop.find_editor(str(tmp_path / "edit.bat"))
    monkeypatch.setattr(desktop, "SYSTEM", "linux")
    assert desktop.reveal_command(path)[-2].endswith("/a%2Cb%20%26%C3%A9.png")
    monkeypatch.setattr(desktop, "SYSTEM", "darwin")
    assert desktop.reveal_command(path) == ["/usr/bin/open", "-R", str(path)]
    bundle.mkdir()
    desktop.open_in_editor(str(bundle), path)
    assert started == [["/usr/bin/open", "-a", str(bundle), str(path)]]


def test_a_picture_named_like_a_program_is_not_given_to_the_system(tmp_path, monkeypatch):
    monkeypatch.setattr(desktop.QDesktopServices, "openUrl", lambda url: True)
    desktop.open_in_editor("", tmp_path / "picture.PNG")
    with pytest.raises(CuratorError, match="Choose an editor"):
        desktop.open_in_editor("", tmp_path / "picture.hta")
