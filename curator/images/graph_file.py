"""Reading a graph that ComfyUI can run, from a workflow file or from a picture that it made."""

import json
from pathlib import Path
from typing import Any

from curator.book.errors import CuratorError
from curator.images.comfy import read_graph
from curator.images.decode import UnreadableImage, opened, read_trailing_chunks
from curator.images.embedded import documents_in
from curator.images.metadata import texts_in
from curator.images.recipe import Recipe

MAX_FILE_BYTES, MAX_NODES = 16_000_000, 2000
_EXPORT = "choose Export (API) in the Workflow or File menu, and use that file"


def read_recipe(path: Path) -> Recipe:
    if not path.is_file():
        raise CuratorError(f"There is no file at {path}.")
    try:
        with opened(path) as file:
            read_trailing_chunks(file)
            documents, is_picture = documents_in(texts_in(file)), True
    except UnreadableImage as error:
        documents, is_picture = documents_in([("workflow", _json_in(path, str(error)))]), False
    graphs = (graph for graph in map(read_graph, documents) if any(node.kind for node in graph.values()))
    if (graph := next(graphs, None)) is None:
        raise CuratorError(_why_no_graph(path.name, documents, is_picture))
    if len(graph) > MAX_NODES:
        raise CuratorError(f"The graph in {path.name} has more than {MAX_NODES:,} nodes.")
    if nameless := [key for key, node in graph.items() if not node.kind]:
        raise CuratorError(
            f"Node #{nameless[0]} in {path.name} has no type, as it was missing when the file was saved. "
            f"Install or delete it in ComfyUI, {_EXPORT}."
        )
    return Recipe(graph, path.name, is_picture)


def _json_in(path: Path, why_no_picture: str) -> Any:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    try:
        if len(data) > MAX_FILE_BYTES:
            raise ValueError(f"over {MAX_FILE_BYTES // 1_000_000} MB")
        return json.loads(data, strict=False)
    except (ValueError, RecursionError) as error:
        reason = f"its JSON cannot be read ({error})" if path.suffix.lower() == ".json" else why_no_picture
        raise CuratorError(
            f"{path.name} is neither a ComfyUI workflow nor a picture that holds one: {reason}."
        ) from error


def _why_no_graph(name: str, documents: list[dict[str, Any]], is_picture: bool) -> str:
    if any(isinstance(each.get("nodes"), list) for each in documents):
        return (
            f"{name} holds a workflow as ComfyUI's editor saves it, which only the editor can run. "
            f"Open it in ComfyUI, {_EXPORT}. A PNG that the workflow made will also do."
        )
    if is_picture:
        return (
            f"{name} holds no ComfyUI graph. It was made by another generator, or saved again without it. "
            "Use a picture as ComfyUI saved it, or a workflow file."
        )
    return f"{name} is not a ComfyUI workflow. In ComfyUI, {_EXPORT}."
