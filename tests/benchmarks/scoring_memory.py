"""Both processes' memory over 1,000 distinct images.

python -m tests.benchmarks.scoring_memory [MODEL [IMAGES]]

Without a model it uses a tiny random Qwen3-VL, which takes the same path in a small part of the time.
"""

import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import psutil

from curator.book.locations import models_folder
from curator.scoring.jobs import ScorerSpec
from curator.scoring.rubrics import load_rubric
from curator.scoring.scorers import open_scorer
from tests.support.scoring_jobs import disc, job_for
from tests.support.tiny_qwen import write_tiny_qwen


def main(model="", images="1000"):
    count, parent, categories = int(images), psutil.Process(), load_rubric().categories[2:5]
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(CURATOR_MODELS=str(models_folder()), CURATOR_HOME=home)
        with closing(open_scorer(ScorerSpec(model or str(write_tiny_qwen(Path(home))[0])))) as scorer:
            print(f"{scorer.label} (target: flat)")
            for number in range(1, count + 1):
                path = disc(Path(home), f"#{number:06x}", (200 + number % 7 * 20, 200))
                scorer.submit(job_for(path, f"A ball lay by door {number}.", categories)).result()
                if number in {count // 10, count // 2, count}:
                    ours, child = (each.memory_info().rss / 1e6 for each in (parent, *parent.children()))
                    print(
                        f"after {number} images: {ours:.0f} MB, and {child:.0f} MB in the child", flush=True
                    )


if __name__ == "__main__":
    main(*sys.argv[1:])
