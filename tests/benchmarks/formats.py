"""Time the readers, the matchers and the exports: python -m tests.benchmarks.formats [DATA_FOLDER]"""

import multiprocessing
import random
import shutil
import sys
import tempfile
import threading
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from curator.book.errors import CuratorError
from curator.formats.export import Illustration, export_book
from curator.formats.names import MatchRule, NameMatcher
from curator.formats.prompt_match import PromptMatcher
from curator.formats.realign import realign
from curator.formats.story import read_story
from curator.formats.tables import VOTE_COLUMNS, read_scores, read_votes, write_csv
from tests.support.manuscripts import make_docx, para
from tests.support.stories import prose, story_of


def timed(title, work, target=""):
    start = time.perf_counter()
    result = work()
    print(f"{title:<58}{time.perf_counter() - start:7.2f} s  {target and f'(target {target})'}", flush=True)
    return result


def place_all(story, names):
    matcher = NameMatcher(story, MatchRule(), names)
    return [matcher.place(name) for name in names]


def names(story):
    generator = random.Random(0)
    kinds = {
        "spans": lambda i, n: f"{1747561806 + i}_t_t_f_{n:04}-{n + 3:04}.png",
        "folders": lambda i, n: f"{n:03}/ComfyUI_{i:05}_.png",
        "hashes": lambda i, n: f"{generator.getrandbits(128):032x}.png",
    }
    for kind, name in kinds.items():
        files = [name(i, 1 + i % 990) for i in range(50_000)]
        timed(f"place 50,000 names: {kind}", lambda files=files: place_all(story, files), "about 0.2 s")


def tables(story, folder):
    votes = (
        dict(
            zip(
                VOTE_COLUMNS, ["Ann", i // 50, "pick", 1 + i // 300, f"{i}.png", i % 50 == 0, ""], strict=True
            )
        )
        for i in range(300_000)
    )
    timed("write 300,000 votes", lambda: write_csv(folder / "votes.csv", VOTE_COLUMNS, votes))
    timed("read 300,000 votes", lambda: read_votes(folder / "votes.csv", story))
    header = ",".join(["paragraph", "filename", *"ABCDEFGHIJ"])
    rows = (f"{1 + i // 300},{i}.png" + f",{i % 997 / 100}" * 10 for i in range(300_000))
    (folder / "scores.csv").write_text("\n".join([header, *rows]))
    timed("read 300,000 rows of ten scores", lambda: read_scores(folder / "scores.csv", story))


def edited(texts):
    """A tenth of the paragraphs deleted, and a tenth of the words of the rest; with the true alignment."""
    generator = random.Random(0)
    kept = [index for index in range(len(texts)) if generator.random() > 0.1]
    new = [" ".join(word for word in texts[index].split() if generator.random() > 0.1) for index in kept]
    return new, list(map({old: index for index, old in enumerate(kept)}.get, range(len(texts))))


def tally(title, found, truth):
    right = sum(one == other for one, other in zip(found, truth, strict=True))
    wrong = sum(one is not None and one != other for one, other in zip(found, truth, strict=True))
    print(f"  {title}: {right} right, {wrong} wrong, {len(truth) - right - wrong} unplaced")


def real_stories(folder):
    for path in sorted(folder.iterdir()):
        story = timed(f"read {path.name}", lambda path=path: read_story(path))
        print(f"  {len(story.paragraphs)} paragraphs, {story.chapters[-1].number} chapters")
    story = read_story(folder / "conan-stories.epub")
    texts = [paragraph.text for paragraph in story.paragraphs]
    new, truth = edited(texts)
    tally(
        "edits",
        timed(f"realign {len(texts):,} real paragraphs, all edited", lambda: realign(texts, new)),
        truth,
    )
    prompts = [
        f"oil painting, {' '.join(texts[max(0, i - 3) : i + 1])}, masterpiece" for i in range(len(texts))
    ]

    def match():
        matcher = PromptMatcher(story)
        return [matcher.place(prompt).paragraph for prompt in prompts]

    tally(
        "prompts",
        timed(f"place {len(prompts):,} prompts of four paragraphs", match),
        range(1, len(texts) + 1),
    )


def large_stories(folder):
    for count in (2_000, 20_000):
        texts = prose(count)
        new = edited(texts)[0]
        timed(f"realign {count:,} made-up paragraphs, all edited", lambda a=texts, b=new: realign(a, b))
    (folder / "large.txt").write_text("\n\n".join(texts * 6)[:19_900_000])
    timed(
        f"read {(folder / 'large.txt').stat().st_size / 1e6:.0f} MB of text",
        lambda: read_story(folder / "large.txt"),
    )
    make_docx(folder / "large.docx", *map(para, texts))
    timed(f"read {len(texts):,} paragraphs of Word", lambda: read_story(folder / "large.docx"))
    with zipfile.ZipFile(folder / "bomb.epub", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("META-INF/container.xml", b" " * 100_000_000)

    def refuse():
        try:
            read_story(folder / "bomb.epub")
        except CuratorError:
            return
        raise AssertionError("the limit was not enforced")

    timed("refuse an EPUB that unpacks to 100 MB", refuse)


def export_measured(count, folder, name):
    """Runs in a process of its own. Returns the seconds taken and the most memory held, in MB."""
    story = story_of(*[100] * 10)
    winners = [Illustration(1 + 2 * i, folder / f"{i % 10}.png") for i in range(count)]
    worker = threading.Thread(target=export_book, args=(story, winners, folder / "out" / name))
    start, peak = time.perf_counter(), 0
    worker.start()
    while worker.is_alive():
        peak = max(peak, psutil.Process().memory_info().rss)
        worker.join(0.02)
    seconds = time.perf_counter() - start
    shutil.rmtree(folder / "out" / name) if name == "folder" else (folder / "out" / name).unlink()
    return seconds, peak / 1e6


def exports(folder):
    generator = np.random.default_rng(0)
    for index in range(10):
        smooth = Image.fromarray(generator.integers(0, 240, (48, 48, 3), np.uint8)).resize((1024, 1024))
        grain = generator.integers(0, 8, (1024, 1024, 3), np.uint8)
        Image.fromarray(np.minimum(smooth, 247) + grain).save(folder / f"{index}.png", compress_level=1)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in ("book.epub", "book.html", "book.docx", "book.pdf", "folder"):
            small, large = (pool.submit(export_measured, count, folder, name).result() for count in (50, 500))
            print(
                f"{f'export {name}, 50 and 500 winners of 1024 px':<58}"
                f"{small[0]:7.2f} s and {large[0]:.2f} s; "
                f"{small[1]:.0f} MB and {large[1]:.0f} MB  (target: memory flat)"
            )


def main():
    story = story_of(["Text."] * 1000)
    with tempfile.TemporaryDirectory() as scratch:
        names(story)
        tables(story, Path(scratch))
        if len(sys.argv) > 1:
            real_stories(Path(sys.argv[1]) / "stories")
        large_stories(Path(scratch))
        exports(Path(scratch))


if __name__ == "__main__":
    main()
