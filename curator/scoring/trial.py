"""A trial picture, which shows whether a server's scores would mean anything before a book gets any."""

import asyncio
import math
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from PIL import Image, ImageDraw, ImageOps

from curator.book.errors import CuratorError
from curator.book.rubric import Category
from curator.scoring.jobs import Ask
from curator.scoring.prompts import NO, YES, question_prompt, thinking_refusal
from curator.scoring.server import WRITTEN_ADVICE, Refused, Server, Unavailable, data_url
from curator.scoring.web import LONGEST_WAIT_SECONDS

T = TypeVar("T")
QUESTION = question_prompt(Ask(Category("Trial", "Is the circle red?")))
RETRY_SECONDS = (0.2, 1.0)
_QUICK_FAULT_SECONDS = 30  # a slower one, such as a time-out, is not waited for again
_LEAST_YES_OR_NO = 0.1  # below this share of first words, their odds are those of two slips of the pen
_ROUNDING, _MOST_ROUNDING = 0.005, 0.2  # of a log-probability, between two runs of one prompt
_TOKENS_TO_SEE_THINKING = 400
_SAME_ANSWER = "Its answer was the same for a trial picture in other colours."


async def patiently(ask: Callable[[], Awaitable[T]], pauses: tuple[float, ...] = ()) -> T:
    """Wait for a server that says when to come back, and after other faults try again after each pause."""
    start, left = time.monotonic(), list(pauses)
    while True:
        try:
            return await ask()
        except (Unavailable, Refused) as error:
            waited = time.monotonic() - start
            if isinstance(error, Unavailable) and error.wait and waited < LONGEST_WAIT_SECONDS:
                await asyncio.sleep(error.wait)
            elif left and waited < _QUICK_FAULT_SECONDS:
                await asyncio.sleep(left.pop(0))
            else:
                raise


async def run_trial(server: Server, method: str) -> None:
    """Raises a CuratorError with the reason, unless the server can score by this method."""
    picture = Image.new("RGB", (256, 256), "white")
    ImageDraw.Draw(picture).circle((128, 128), 96, fill="red")
    # Of one size, so that to a model that is not shown them the prompts are the same.
    colourings = (picture, ImageOps.invert(picture), Image.merge("RGB", picture.split()[::-1]))
    images = list(map(data_url, colourings))
    try:
        await (_try_writing if method == "written" else _try_first_word)(server, images)
    except Refused as refusal:
        with suppress(Refused, Unavailable):
            await server.written(None, QUESTION, 1)
            raise CuratorError(f"{_blind(server)} {refusal}") from refusal
        raise


async def _answers(ask: Callable[[str], Awaitable[T]], images: list[str]) -> dict[str, T]:
    """To the first two images that get one: llama-server refuses an answer that is half a character."""
    answers: dict[str, T] = {}
    for image in images:
        try:
            answers[image] = await patiently(partial(ask, image), RETRY_SECONDS)
        except Refused:
            if not answers and image == images[-1]:
                raise
        if len(answers) == 2:
            break
    return answers


async def _try_first_word(server: Server, images: list[str]) -> None:
    ask = partial(server.first_word, prompt=QUESTION)
    answers = await _answers(ask, images)
    picture = next(iter(answers))
    share = max(each.chance_of(YES) + each.chance_of(NO) for each in answers.values())
    if not math.isfinite(share):
        raise CuratorError(
            f"{_named(server)} gives log-probabilities that are not numbers. Its files may be damaged, or "
            "its arithmetic too coarse: try another quantisation."
        )
    said = ""
    if share < _LEAST_YES_OR_NO:
        said = await patiently(
            lambda: server.written(picture, QUESTION, _TOKENS_TO_SEE_THINKING), RETRY_SECONDS
        )
        # A template that opens the thought itself leaves only the closing tag in the answer.
        if "</think>" in said:
            raise CuratorError(thinking_refusal(_named(server)))
    if len(answers) == 2:
        first, second = answers.values()
        # Asked again, it shows how far its answer moves by rounding alone, once the prompt is cached.
        again = await patiently(partial(ask, picture), RETRY_SECONDS)
        if again.distance_to(second) <= _ROUNDING + min(first.distance_to(again), _MOST_ROUNDING):
            raise CuratorError(f"{_blind(server)} {_SAME_ANSWER}")
    if share < _LEAST_YES_OR_NO:
        raise CuratorError(
            f"{_named(server)} does not begin its answer with yes or no, but with "
            f"“{' '.join(said.split())[:60]}”. It may be thinking first, or lack its chat template. "
            f"Choose an Instruct variant. {WRITTEN_ADVICE}"
        )


async def _try_writing(server: Server, images: list[str]) -> None:
    answers = await _answers(partial(server.written, prompt=QUESTION, tokens=_TOKENS_TO_SEE_THINKING), images)
    words, *others = (
        re.findall(r"\w+", said.rpartition("</think>")[2].casefold()) for said in answers.values()
    )
    if words in others and {YES, NO} & set(words):
        raise CuratorError(f"{_blind(server)} {_SAME_ANSWER}")


def _named(server: Server) -> str:
    return f"{server.model_name} on {server.name}"


def _blind(server: Server) -> str:
    return (
        f"{_named(server)} cannot see images. Choose a vision model, such as Qwen3-VL Instruct; "
        "llama-server also needs --mmproj."
    )
