"""A screen of thumbnails on two threads, against Qt's full decode and smooth scale on one.

python -m tests.benchmarks.thumbnails [DATA_FOLDER]

The 1024-pixel images are mosaics of four smaller ones from the folder (by default the demo's), so that
they have real detail at full size.
"""

import os
import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image, ImageOps
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from curator.book.locations import RESOURCES
from curator.images.decode import load_image
from curator.images.facts import content_id_of
from curator.images.scan import list_images
from curator.images.thumbnails import ThumbnailStore

SCREEN = 24
SIDE = 320
ROUNDS = 5
FIRST_TIME_TARGETS = {"jpg": 3.0, "png": 1.6}
CACHED_TARGET = 20


def make_screen(source, folder):
    pictures = [source / file.name for file in list_images(source)]
    choose = random.Random(0).choice
    for number in range(SCREEN):
        mosaic = Image.new("RGB", (1024, 1024))
        for corner in ((0, 0), (512, 0), (0, 512), (512, 512)):
            mosaic.paste(ImageOps.fit(load_image(choose(pictures)), (512, 512)), corner)
        mosaic.save(folder / f"{number}.jpg", quality=92)
        mosaic.save(folder / f"{number}.png")


def full_decode(path):
    smooth = Qt.TransformationMode.SmoothTransformation
    return QImage(str(path)).scaled(SIDE, SIDE, Qt.AspectRatioMode.KeepAspectRatio, smooth)


def milliseconds_each(mapper, function, paths):
    start = time.perf_counter()
    list(mapper(function, paths))
    return (time.perf_counter() - start) * 1000 / len(paths)


def one_round(paths, pool, home):
    os.environ["CURATOR_HOME"] = tempfile.mkdtemp(dir=home)
    store = ThumbnailStore()
    ids = {path: content_id_of(path) for path in paths}

    def thumbnail(path):
        return store.get(ids[path], path, SIDE)

    plain = milliseconds_each(map, full_decode, paths)
    return plain, *(milliseconds_each(pool.map, thumbnail, paths) for _ in ("first time", "cached"))


def main():
    source = Path(sys.argv[1]) / "appeal" / "images" if len(sys.argv) > 1 else RESOURCES / "demo" / "images"
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
        folder = Path(scratch)
        make_screen(source, folder)
        for ending, target in FIRST_TIME_TARGETS.items():
            paths = sorted(folder.glob(f"*.{ending}"))
            rounds = [one_round(paths, pool, folder) for _ in range(ROUNDS)]
            plain, first, cached = map(statistics.median, zip(*rounds, strict=True))
            print(f"{ending}: full decode and scale {plain:.1f} ms an image")
            print(f"  first time {first:.2f} ms: {plain / first:.1f}x (target {target}x)")
            print(f"  cached     {cached:.2f} ms: {plain / cached:.1f}x (target {CACHED_TARGET}x)")


if __name__ == "__main__":
    main()
