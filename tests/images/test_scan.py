import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.book.errors import CuratorError
from curator.images import scan


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"123")


def names(folder):
    return [file.name for file in scan.list_images(folder)]


def test_finds_whatever_may_be_an_image_in_natural_order(tmp_path):
    expected = ["2/a.PNG", "2/B.jpeg", "2 old/a.png", "10/épée", "img9.png", "img10.dat", "txt"]
    make(tmp_path, *expected)
    assert names(tmp_path) == expected
    assert scan.list_images(tmp_path)[-1] == ("txt", 3, (tmp_path / "txt").stat().st_mtime_ns)


def test_counts_what_it_skips(tmp_path):
    make(tmp_path, "a.png", "._a.png", ".git/b.png", "Thumbnails/a.png", "@eaDir/a.png", "c.png.crdownload")
    make(tmp_path, "a.TXT", "Thumbs.db", "book.curator", "book.curator-wal")
    listing = scan.scan_folder(tmp_path)
    assert [file.name for file in listing.files] == ["a.png"]
    assert listing.skipped == {scan.HIDDEN: 2, scan.THUMBNAILS: 2, scan.PARTIAL: 1, scan.NOT_AN_IMAGE: 4}


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
def test_links_are_followed_but_never_round_a_loop_or_upward(tmp_path):
    make(tmp_path, "images/z/1.png", "elsewhere/2.png", "private/3.png")
    images = tmp_path / "images"
    for name, target in {
        "a": "z",
        "z/loop": "..",
        "up": "..",
        "more": "../elsewhere",
        "x.png": "gone",
    }.items():
        (images / name).symlink_to(target)
    (images / "self").symlink_to("self")
    os.mkfifo(images / "pipe.png")
    assert names(images) == ["more/2.png", "z/1.png"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_text_is_counted(tmp_path):
    make(tmp_path, os.fsdecode(b"caf\xe9.png"))
    assert scan.scan_folder(tmp_path) == scan.Listing([], {scan.BAD_NAME: 1})


def test_refusals(tmp_path, monkeypatch):
    with pytest.raises(CuratorError, match="nowhere"):
        scan.list_images(tmp_path / "nowhere")
    monkeypatch.setattr(scan, "MAX_IMAGES", 2)
    make(tmp_path, "a.png", "b/a.png")
    assert len(names(tmp_path)) == 2
    make(tmp_path, "b/b.png")
    with pytest.raises(CuratorError, match="more than 2 images"):
        scan.list_images(tmp_path)


@given(st.lists(st.tuples(st.integers(0, 10**20), st.integers(0, 999))))
def test_numbers_sort_by_value(pairs):
    assert sorted(pairs, key=lambda pair: scan.natural_key("ch{}/{}.png".format(*pair))) == sorted(pairs)
