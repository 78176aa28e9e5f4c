"""The prompt and seed that a generator left in its image."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from curator.images.comfy import prompt_and_seed, read_graph
from curator.images.decode import UnreadableImage, opened, read_trailing_chunks
from curator.images.generators import Found, from_fields, from_record, from_text, seed_text
from curator.images.metadata import texts_in
from curator.images.workflows import read_workflow

MAX_PROMPT_LENGTH = 20_000
_WORKFLOW = re.compile(r"workflow: ?\{", re.IGNORECASE)
_LABEL = re.compile(r"\w{1,20}: ?(?=\{)")  # as in "Prompt: {…}", in a tag that was meant for something else
_WRAPPERS = re.compile("prompt|workflow|comment|parameters|image|sui_image_params|.*metadata", re.IGNORECASE)
_MAX_NESTING = 3
_VARIABLE = re.compile(r"__[\w/*-]{1,80}?__|%\w{1,40}%|\$\{\w{1,40}\}")
_STOCK_WORDS = re.compile(
    r"(?:[\s!-/:-@\[-`{-~…—]|\b(?:unknown|none|null|nan|undefined|n/?a|not?|empty|default|placeholder"
    r"|positive|negative|prompts?|text|string|enter|your|goes|here|found|available|provided)\b)*+",
    re.IGNORECASE,
)
_LABEL_BYTES = 20  # a text that is shorter may be a placeholder in any language


@dataclass(frozen=True, slots=True)
class Embedded:
    prompt: str = ""
    seed: str = ""  # text, as a seed can be larger than SQLite's integers


def read_embedded(path: Path) -> Embedded:
    """Decodes no pixels. Empty where the file has no prompt or is no image."""
    try:
        with opened(path) as file:
            read_trailing_chunks(file)
            return embedded_in(file, path.name)
    except UnreadableImage:
        return Embedded()


def embedded_in(file: Image.Image, filename: str = "") -> Embedded:
    """What follows a PNG's pixels is seen only once they are decoded.

    The file's name tells which of a graph's save nodes wrote it.
    """
    texts = texts_in(file)
    seed = ""
    for found in _readings(texts, filename) if texts else ():
        if _is_prompt(found.prompt):
            return Embedded(found.prompt, found.seed or seed)
        if not found.prompt:  # a placeholder's seed is a placeholder too
            seed = seed or found.seed
    return Embedded("", seed)


def documents_in(fields: Iterable[tuple[str, Any]]) -> list[dict[str, Any]]:
    """The JSON objects among named texts, with those that are wrapped in them."""
    return [value for _, value in _parsed(fields) if isinstance(value, dict)]


def _readings(texts: list[tuple[str, str]], filename: str) -> Iterator[Embedded]:
    """From the most trusted to the least."""
    # The editor's workflow is large and seldom needed, so it is parsed last.
    workflows = {each for each in texts if "workflow" in each[0].lower() or _WORKFLOW.match(each[1])}
    values = list(_parsed(each for each in texts if each not in workflows))
    documents = [value for _, value in values if isinstance(value, dict)]
    records = [_cleaned(from_record(each)) for each in documents]
    notes = [_cleaned(from_text(name, value)) for name, value in values if isinstance(value, str)]
    graphs = list(filter(None, map(read_graph, documents)))

    # What a save node noted beats the graph only if it was made as the graph ran, as from wildcards.
    inputs = (value for graph in graphs for node in graph.values() for value in node.inputs.values())
    typed = {_storable(value) for value in inputs if isinstance(value, str)}
    for each in records + notes:
        if len(each.prompt.encode()) >= _LABEL_BYTES and each.prompt not in typed:
            yield each
    yield from (_cleaned(prompt_and_seed(graph, filename)) for graph in graphs)
    yield from records
    documents += documents_in(sorted(workflows))
    yield from (
        _cleaned(prompt_and_seed(graph, filename)) for graph in map(read_workflow, documents) if graph
    )
    yield from notes
    yield _cleaned(from_fields(texts))


def _parsed(fields: Iterable[tuple[str, Any]], depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each field, as a dictionary if it is JSON, and then those that are wrapped in it."""
    for name, value in fields:
        value = _from_json(value) if isinstance(value, str) else value
        yield name, value
        if isinstance(value, dict) and depth < _MAX_NESTING:
            yield from _parsed((each for each in value.items() if _WRAPPERS.fullmatch(each[0])), depth + 1)


def _from_json(text: str) -> Any:
    body = text[label.end() :] if (label := _LABEL.match(text)) else text
    try:
        return json.loads(body, strict=False) if body.startswith("{") else text
    except (ValueError, RecursionError):
        return text


def _cleaned(found: Found) -> Embedded:
    return Embedded(_storable(found[0]), seed_text(found[1]))


def _storable(text: str) -> str:
    text = text.strip()[:MAX_PROMPT_LENGTH].replace("\r\n", "\n").replace("\0", "")
    # JSON can spell half of a surrogate pair, which no database or file will take.
    return text.encode(errors="replace").decode().strip()


def _is_prompt(text: str) -> bool:
    """Not if it is empty, or only says "unknown", "your prompt here", "%prompt%" or the like."""
    return not _STOCK_WORDS.fullmatch(_VARIABLE.sub("", text))
