"""What a graph would run, for the user to read before it is sent."""

import hashlib
import json
import re
from functools import cache
from typing import Any

from curator.book.locations import RESOURCES
from curator.book.wording import counted
from curator.images.comfy import source_of
from curator.images.recipe import Recipe

_ENCODED = re.compile(r"(data:[\w/]+;base64,)?[A-Za-z0-9+/]{10000,}+=*")  # a whole picture, in some graphs


@cache
def standard_nodes() -> frozenset[str]:
    """Those of ComfyUI's own that only load models, and make and save pictures."""
    return frozenset((RESOURCES / "comfyui_nodes.txt").read_text("utf-8").split())


def unfamiliar_nodes(recipe: Recipe) -> list[str]:
    return sorted({node.kind for node in recipe.graph.values()} - standard_nodes())


def fingerprint(recipe: Recipe) -> str:
    """Equal for graphs that one review covers. An unfamiliar node might run a prompt's text as code."""
    blanks: dict[tuple[str, str], Any] = dict.fromkeys(recipe.seeds)
    if not unfamiliar_nodes(recipe):
        blanks |= dict.fromkeys(each for field in recipe.fields for each in field.inputs)
    program = {key: (node.kind, node.inputs) for key, node in recipe.with_values(blanks).graph.items()}
    return hashlib.sha256(json.dumps(program, sort_keys=True).encode()).hexdigest()


def verdict(recipe: Recipe) -> str:
    nodes = counted(len(recipe.graph), "node")
    if not unfamiliar_nodes(recipe):
        return f"It has {nodes}, all among ComfyUI's own for making pictures."
    count = sum(node.kind not in standard_nodes() for node in recipe.graph.values())
    return (
        f"Curator does not know {count:,} of its {nodes}, marked with ! and listed first. A custom node can "
        "do anything on ComfyUI's computer, and an API node can spend credits."
    )


def listing(recipe: Recipe) -> str:
    """Every node, with every value that can be read. Titles are left out, as they can say anything."""
    graph, standard, lines = recipe.graph, standard_nodes(), []
    for key, node in sorted(graph.items(), key=lambda each: each[1].kind in standard):
        lines.append(f"{'' if node.kind in standard else '! '}{_visible(node.kind)} #{_visible(key)}")
        links = {name: source for name, value in node.inputs.items() if (source := source_of(graph, value))}
        lines += [
            f"    {_visible(name)}: {_shown(value)}"
            for name, value in node.inputs.items()
            if name not in links
        ]
        if links:
            taken = (f"{_visible(name)} from #{_visible(source)}" for name, source in links.items())
            lines.append(f"    takes {', '.join(taken)}")
    return "\n".join(lines)


def _shown(value: object) -> str:
    if isinstance(value, str) and _ENCODED.fullmatch(value):
        return f"{len(value):,} characters of Base64"
    return repr(value)


def _visible(text: str) -> str:
    """Line breaks and invisible characters could disguise what is listed."""
    return text if text.isprintable() else repr(text)
