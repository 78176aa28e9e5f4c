"""Seconds an image, for ten categories and a passage, beside the stock handler and llama-server.

python -m tests.benchmarks.scoring_speed DATA_FOLDER [CHARACTERS]

It times the llama-server on PATH, if any. Build that for this processor: conda-forge's has no AVX.
"""

import os
import shutil
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import gguf
import httpx
import llama_cpp
from llama_cpp import mtmd_cpp
from llama_cpp.llama_chat_format import MTMDChatHandler

from curator.book.rubric import Category
from curator.formats.story import read_story
from curator.images.decode import load_image
from curator.scoring.catalog import DEFAULT_MODEL
from curator.scoring.device import usable_cores
from curator.scoring.download import install_model
from curator.scoring.jobs import ScorerSpec
from curator.scoring.native import start_llama
from curator.scoring.passage import MAX_CHARACTERS, passage_for
from curator.scoring.rubrics import load_rubric
from curator.scoring.scorers import open_scorer
from curator.scoring.server import data_url
from tests.support.loopback import llama_server
from tests.support.scoring_jobs import job_for

CATEGORIES = load_rubric().categories
ANSWER = "\n".join(f"- {category.name}: 7" for category in CATEGORIES)
SMALLEST = 64  # tokens an image; mtmd then makes two tiles


def seconds_each(work, items):
    started = time.perf_counter()
    work(items)
    return (time.perf_counter() - started) / len(items)


def through(scorer, images, passage, categories=CATEGORIES):
    def work(images):
        for future in [scorer.submit(job_for(path, passage, categories)) for path in images]:
            assert None not in future.result().scores

    return seconds_each(work, images)


def chat(image, passage, answer_tokens):
    """The small model would stop early or ramble, so the answer is held to the length of ten scores."""
    questions = "\n".join(f"{category.name}: {category.question}" for category in CATEGORIES)
    text = f'Passage: "{passage}"\n{questions}\nList "- Category: n" for each, from 1 to 10.'
    parts = [
        {"type": "image_url", "image_url": {"url": data_url(load_image(image))}},
        {"type": "text", "text": text},
    ]
    return {"messages": [{"role": "user", "content": parts}], "max_tokens": answer_tokens, "temperature": 0}


def stock(files, images, passage, smallest):
    """Always with every core; at its smallest, also with flash attention."""
    options = mtmd_cpp.mtmd_context_params_default()
    if smallest:
        options.image_max_tokens = SMALLEST
    handler = MTMDChatHandler(str(files[1]), verbose=False)
    settings = {"n_ctx": 4096, "n_gpu_layers": -1, "flash_attn": smallest}
    settings |= dict.fromkeys(("n_threads", "n_threads_batch"), usable_cores())
    start_llama()  # only to silence the log
    with closing(llama_cpp.Llama(str(files[0]), chat_handler=handler, verbose=False, **settings)) as model:
        with patch.object(mtmd_cpp, "mtmd_context_params_default", lambda: options):
            handler._init_mtmd_context(model)
        length = len(model.tokenize(ANSWER.encode()))
        model.eval([0])  # pages the weights in

        def work(images):
            for image in images:
                reply = model.create_chat_completion(
                    **chat(image, passage, length), logit_bias={model.token_eos(): -99}
                )
                assert reply["usage"]["completion_tokens"] >= length

        return seconds_each(work, images), length


def two_tiles(mmproj, folder):
    """The same weights at their smallest image size. Older servers ignore --image-max-tokens for SmolVLM."""
    copy = shutil.copy(mmproj, folder)
    field = gguf.GGUFReader(copy, "r+").fields["clip.vision.preproc_image_size"]
    field.parts[field.data[0]][0] = 512
    return copy


def served(files, images, passage, length):
    """Writing ten scores, and then answering Curator's own questions from log-probabilities."""
    with (
        tempfile.TemporaryDirectory() as folder,
        llama_server(
            "-m", files[0], "--mmproj", two_tiles(files[1], folder), "-t", str(usable_cores())
        ) as address,
    ):

        def work(images):
            for image in images:
                body = chat(image, passage, length) | {"ignore_eos": True}
                reply = httpx.post(f"{address}/v1/chat/completions", json=body, timeout=600, trust_env=False)
                assert reply.json()["usage"]["completion_tokens"] == length

        writing = seconds_each(work, images[:1])
        with closing(open_scorer(ScorerSpec("", servers=(address,)))) as scorer:
            return writing, through(scorer, images[2:3], passage)


def main(data, characters=MAX_CHARACTERS):
    files = install_model(DEFAULT_MODEL)
    paragraphs = read_story(data / "alice" / "story.md").paragraphs
    passages = [passage_for(paragraphs, index) for index in range(len(paragraphs))]
    passage = min(passages, key=lambda text: abs(len(text) - characters))
    warm_up, *images = sorted((data / "appeal" / "images").iterdir())[:5]
    with tempfile.TemporaryDirectory() as home:
        empty_cache = {"CURATOR_HOME": home, "CURATOR_MODELS": str(files[0].parents[1])}
        with patch.dict(os.environ, empty_cache), closing(open_scorer(ScorerSpec())) as scorer:
            through(scorer, [warm_up], passage)
            ours = through(scorer, images, passage)
            added = through(scorer, images, "", [Category("Mood", "Is the mood of this image sombre?")])
    print(
        f"{scorer.label} on {scorer.device}, {usable_cores()} threads, a passage of {len(passage)} characters"
    )
    print(f"Curator: {ours:.2f} s")
    print(f"one added category: {added:.2f} s, {added / ours:.2f} of that (target: at most 0.20)", flush=True)

    def compare(label, seconds, target):
        print(f"{label}: {seconds:.1f} s, {seconds / ours:.1f}x (target: {target})", flush=True)

    smallest, length = stock(files, images[:2], passage, smallest=True)
    compare(f"stock handler at its smallest, writing {length} tokens", smallest, "2.5x")
    compare("stock handler at its defaults", stock(files, images[:1], passage, smallest=False)[0], "10x")
    if shutil.which("llama-server"):
        writing, reading = served(files, images, passage, length)
        compare("llama-server at its smallest, writing the same", writing, "2.5x")
        compare("llama-server at its smallest, through --server", reading, "none")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
