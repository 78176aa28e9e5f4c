import os
import queue
import shutil
import time

import pytest

from curator.book.errors import Cancelled, CuratorError
from curator.book.progress import no_progress
from curator.images import scan
from curator.project import FolderWatcher, Project, commands
from curator.project.ingest import scan as scanning
from curator.project.ingest.watch import RESCAN_SECONDS
from tests.support.books import candidate, figures, material, picks, picture, placement


def test_unreadable_files_are_listed_and_stop_nothing(project, images):
    (images / "1/empty.png").touch()
    (images / "1/cut.png").write_bytes((images / "1/a.png").read_bytes()[:500])
    picture(images / "1/d.png", 1)
    notices = project.import_images()
    assert {"  1/cut.png: the file is incomplete or damaged", "  1/empty.png: the file is empty"} < set(
        notices
    )
    assert len(project.rank(1)) == 4


def test_a_file_that_was_only_locked_is_read_next_time(project, images):
    path = picture(images / "1/d.png", 1)
    content, status = path.read_bytes(), path.stat()
    for data in (bytes(len(content)), content):  # unreadable and then readable, with one size and time
        path.write_bytes(data)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        with Project.open(project.path) as sitting:
            sitting.import_images()
    assert "1/d.png" in placement(project)[1]


def test_a_half_written_file_appears_once_it_is_complete(project, images, tmp_path):
    content, path = picture(tmp_path / "whole.png", 1).read_bytes(), images / "1/d.png"
    for end in (0, 300, len(content) - 4):
        path.write_bytes(content[:end])
        os.utime(path, (time.time() - 9,) * 2)  # the generator has stalled
        project.scanner.scan(live=True)
        assert len(project.rank(1)) == 3
    path.write_bytes(content)
    assert project.import_images() == ["Matched 1 image: 1 by folder."]
    assert project.import_images() == []
    assert len(project.rank(1)) == 4


def test_the_watcher_misses_no_file_saved_right_after_a_scan(project, images):
    reports = queue.SimpleQueue()

    def scanned(report):
        if not (images / "5").exists():
            picture(images / "5/a.png", 1)
        reports.put(report)

    watcher = FolderWatcher(project.scanner, no_progress, scanned)
    watcher.start()
    try:
        while not reports.get(timeout=RESCAN_SECONDS * 0.8).placed:
            pass
    finally:
        watcher.stop()
    assert placement(project)[5] == {"5/a.png"}


def test_the_watcher_notices_a_drive_that_comes_back(project, images, tmp_path):
    reports, away = queue.SimpleQueue(), images.rename(tmp_path / "away")
    watcher = FolderWatcher(project.scanner, no_progress, reports.put)
    watcher.start()
    try:
        assert reports.get(timeout=RESCAN_SECONDS).missing == 12
        away.rename(images)
        while (report := reports.get(timeout=RESCAN_SECONDS)).offline:
            pass
    finally:
        watcher.stop()
    assert (report.missing, report.failure) == (0, "")


def test_a_cancelled_import_carries_on(tmp_path):
    story, images = material(
        tmp_path, [f"1/{index}x.png" for index in range(20)] + ["ch1-1.5-nocrop-0001.jpg"]
    )

    def progress(stage, done, total):
        if done:
            raise Cancelled

    with Project.create(tmp_path / "b.curator", story, images) as project, pytest.raises(Cancelled):
        project.import_images(progress)
    with Project.open(tmp_path / "b.curator") as project:
        assert 0 < len(project.rank()) < 21
        project.import_images()
        assert len(project.book.ballots[0].images) == 21


def test_a_renamed_file_keeps_its_pick_and_scores(scored, images):
    scored.pick(1, "a.png")
    before = scored.rank(1)
    (images / "1/a.png").rename(images / "best of 3.png")
    assert scored.import_images() == ["Followed 1 renamed or moved file."]
    assert scored.rank(1) == [row | {"filename": "best of 3.png"} if row["picked"] else row for row in before]


def test_a_file_put_in_another_paragraphs_folder_goes_there(project, images):
    project.pick(1, "a.png")
    (images / "5").mkdir()
    (images / "1/a.png").rename(images / "5/picked.png")
    (images / "2/a.png").rename(images / "5/misfiled.png")
    project.import_images()
    assert placement(project)[5] == {"5/picked.png", "5/misfiled.png"}
    assert placement(project)[2] == {"2/b.png", "2/c.png"}
    assert picks(project) == [(1, "5/picked.png")]


def test_a_pick_follows_its_picture_when_names_are_swapped(project, images):
    project.pick(1, "a.png")
    for old, new in ("at", "ba", "tb"):
        (images / f"1/{old}.png").rename(images / f"1/{new}.png")
    project.import_images()
    assert (picks(project), len(project.rank(1))) == ([(1, "1/b.png")], 3)


def test_an_overwritten_winner_is_not_replaced_by_the_new_picture(project, images, tmp_path):
    project.pick(1, "a.png")
    saved = shutil.copy(images / "1/a.png", tmp_path)
    picture(images / "1/a.png", 1)
    picture(images / "1/b.png", 2)
    with pytest.raises(CuratorError, match="missing or has been overwritten"):
        project.export(tmp_path / "out.html")
    [(_, name)] = picks(project)
    assert not candidate(project, 1, name).present
    assert placement(project)[1] == {name, "1/a.png", "1/b.png", "1/c.png"}
    shutil.copy(saved, images / "1/back.png")
    project.import_images()
    assert picks(project) == [(1, "1/back.png")]


def test_a_book_moves_with_its_images(make, tmp_path):
    with make(folder=tmp_path / "here") as project:
        project.pick(1, "a.png")
        before = figures(project)
    there = tmp_path / ("thére #1%" if os.name == "nt" else "thére #1?")
    shutil.copytree(tmp_path / "here", there, copy_function=shutil.copyfile)
    shutil.rmtree(tmp_path / "here")
    with Project.open(there / "book.curator") as moved:
        assert moved.import_images() == []
        assert figures(moved) == before
        assert candidate(moved, 1, "1/a.png").path.is_file()


@pytest.mark.parametrize("way_back", ["plugged in", "located", "imported"])
def test_a_missing_drive_deletes_nothing(scored, images, tmp_path, way_back):
    scored.pick(1, "a.png")
    before, away = figures(scored), images.rename(tmp_path / "away")
    assert scored.scanner.scan().offline == [images]
    assert not candidate(scored, 1, "1/a.png").present
    assert figures(scored) == before
    if way_back == "plugged in":
        away.rename(images)
    elif way_back == "located":
        with pytest.raises(CuratorError, match="holds none"):
            scored.submit(
                commands.locate_folder(images, picture(tmp_path / "namesakes/1/a.png", 1).parents[1])
            )
        scored.submit(commands.locate_folder(images, away))
    else:
        assert scored.add_folder(away) == [f"Found the missing folder {images} at {away}."]
    assert scored.import_images() == []
    assert candidate(scored, 1, "1/a.png").present
    assert figures(scored) == before


def test_too_many_images_are_refused_before_anything_is_stored(project, tmp_path, monkeypatch):
    for module in (scan, scanning):
        monkeypatch.setattr(module, "MAX_IMAGES", 13)
    story, more = material(tmp_path / "more", ["1/x.png", "1/y.png"])
    with pytest.raises(CuratorError, match="at most 13 images; its folders would have 14"):
        project.add_folder(more)
    assert project.import_images() == []
    with pytest.raises(CuratorError, match="more than 13 images"):
        Project.create(tmp_path / "large.curator", story, tmp_path)
    assert not list(tmp_path.glob("*large*"))


@pytest.mark.parametrize("decoy", [False, True])
def test_a_folder_that_stays_behind_is_found_after_the_book_moves(tmp_path, decoy):
    story, images = material(tmp_path)
    with Project.create(tmp_path / "books/b.curator", story, images) as project:
        project.import_images()
        project.pick(1, "a.png")
    (tmp_path / "far/away").mkdir(parents=True)
    if decoy:  # where the relative path now leads
        picture(tmp_path / "far/images/1/a.png", 1)
    with Project.open(project.path.rename(tmp_path / "far/away/b.curator")) as moved:
        assert (moved.import_images(), moved.book.story_file) == ([], story)
        assert candidate(moved, 1, "1/a.png").path == images / "1/a.png"


def test_a_drive_that_goes_during_an_import_is_told_and_blames_no_file(tmp_path):
    story, images = material(tmp_path, [f"1/{index}x.png" for index in range(20)])

    def unplug(stage, done, total):
        if done and images.exists():
            images.rename(tmp_path / "away")

    with Project.create(tmp_path / "b.curator", story, images) as project:
        assert project.import_images(unplug) == [
            "Matched 12 images: 12 by folder.",
            "Not imported: 8 files went away during the import.",
            f"The image folder {images} is missing.",
        ]
        (tmp_path / "away").rename(images)
        assert project.import_images() == ["Matched 8 images: 8 by folder."]
