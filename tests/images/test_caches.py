import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from curator.book.locations import cache_folder
from curator.images.decode import UnreadableImage
from curator.images.disk_cache import DiskCache
from curator.images.facts import content_id_of
from curator.images.thumbnails import ThumbnailStore, thumbnail_side


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_any_key_is_kept_inside_the_folder_for_the_next_run(tmp_path):
    DiskCache(tmp_path / "cache", 1000).put("../../剣", b"sword")
    cache = DiskCache(tmp_path / "cache", 1000)
    assert (cache.get("../../剣"), cache.get("other")) == (b"sword", None)
    assert len(files(tmp_path / "cache")) == 1


def test_the_entry_unused_for_longest_goes_first(tmp_path):
    for age, key in enumerate("abc"):
        DiskCache(tmp_path, 1000).put(key, b"x" * 300)
        os.utime(max(files(tmp_path), key=os.path.getmtime), (age, age))
    cache = DiskCache(tmp_path, 1000)
    cache.get("a")
    cache.put("d", b"x" * 300)
    cache.put("too large", b"x" * 1001)
    assert [key for key in ("a", "b", "d", "too large") if cache.get(key)] == ["a", "d"]


def test_threads_see_whole_entries_and_keep_to_the_cap(tmp_path):
    cache = DiskCache(tmp_path, 50_000)

    def use(number):
        cache.put(str(number % 100), bytes([number % 100]) * 1000)
        return cache.get(str(number % 7)) in (None, bytes([number % 7]) * 1000)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(use, range(400)))
    assert 20_000 < sum(path.stat().st_size for path in files(tmp_path)) <= 54_000


def test_a_disk_that_takes_nothing_is_only_a_miss(tmp_path):
    (tmp_path / "file").touch()
    cache = DiskCache(tmp_path / "file" / "cache", 1000)
    cache.put("a", b"1")
    assert cache.get("a") is None


def test_a_thumbnail_outlives_its_file(picture, tmp_path):
    picture(1).save(tmp_path / "a.png")
    identity = content_id_of(tmp_path / "a.png")
    first = ThumbnailStore().get(identity, tmp_path / "a.png", 256)
    (tmp_path / "a.png").unlink()
    second = ThumbnailStore().get(identity, tmp_path / "a.png", 256)
    assert (second.mode, second.size) == (first.mode, first.size) == ("RGB", (256, 171))
    assert np.abs(np.asarray(first, float) - np.asarray(second)).mean() < 8
    with pytest.raises(UnreadableImage, match="missing"):
        ThumbnailStore().get(identity, tmp_path / "a.png", 128)


def test_a_damaged_thumbnail_is_made_again(picture, tmp_path):
    picture(1).save(tmp_path / "a.png")
    identity = content_id_of(tmp_path / "a.png")
    first = ThumbnailStore().get(identity, tmp_path / "a.png", 128)
    (cached,) = files(cache_folder())
    cached.write_bytes(cached.read_bytes()[:900])
    assert ThumbnailStore().get(identity, tmp_path / "a.png", 128) == first


def test_an_overwritten_file_leaves_no_thumbnail_under_the_old_id(picture, tmp_path):
    picture(1).save(tmp_path / "old.png")
    picture(2).save(tmp_path / "new.png")
    identity = content_id_of(tmp_path / "old.png")
    ThumbnailStore().get(identity, tmp_path / "new.png", 512)
    assert ThumbnailStore().get(identity, tmp_path / "old.png", 512) == picture(1)


def test_sizes_round_up():
    assert [thumbnail_side(pixels) for pixels in (1, 320, 320.5, 9000)] == [128, 320, 512, 1536]
