"""“New files go to this paragraph”, for other generators."""

from tests.support.books import TEXTS, picture, placement, tray, write_story


def test_new_files_go_to_the_chosen_paragraph_whatever_their_names(project, tmp_path):
    images = tmp_path / "images"
    picture(images / "1" / "before.png", 1)
    project.send_new_files_to(5)
    project.reload_story(
        write_story(tmp_path / "story.md", ["A wholly new opening was put before the rest.", *TEXTS])
    )
    picture(images / "00002-991.png", 2)
    picture(images / "3" / "stray.png", 3)
    (images / "4" / "a.png").rename(images / "4" / "renamed.png")
    project.import_images()
    picture(images / "last moment.png", 4)
    project.send_new_files_to(None)
    picture(images / "after.png", 5)
    project.import_images()
    found = placement(project)
    assert found[6] == {"00002-991.png", "3/stray.png", "last moment.png"}
    assert ("1/before.png" in found[2], "4/renamed.png" in found[5], list(tray(project))) == (
        True,
        True,
        ["after.png"],
    )


def test_a_folder_that_is_added_meanwhile_is_matched_as_usual(project, tmp_path):
    project.send_new_files_to(5)
    picture(tmp_path / "more" / "2" / "old.png", 1)
    assert "Turned off" in project.add_folder(tmp_path / "more")[0]
    project.import_images()
    assert "2/old.png" in placement(project)[2]
