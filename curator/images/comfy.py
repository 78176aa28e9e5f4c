"""Find the positive prompt and the seed in a ComfyUI graph.

The graph maps ids to nodes. Each of a node's inputs is a value or a link, `[node id, output number]`.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

Graph = dict[str, dict[str, Any]]  # each node's inputs

_TEXT_INPUT = re.compile(r"text|prompt|string|positive|^value$|^clip_[lg]$|^t5xxl$", re.IGNORECASE)
# Links that lead to a model or a picture lead away from the prompt.
_OTHER_INPUT = re.compile(r"neg|^(model|clip|vae|control_net|mask|pixels|samples)$|image|latent", re.I)
_SEED_INPUTS = ("seed", "noise_seed")


def prompt_and_seed(text: str) -> tuple[str, str]:
    """Each is empty if it can't be found."""
    try:
        nodes = json.loads(text)
        graph = {key: dict(node["inputs"]) for key, node in nodes.items() if "inputs" in node}
        # Plain samplers and CFG guiders take "positive"; the guider for Flux takes "conditioning".
        samplers = [inputs for inputs in graph.values() if "model" in inputs]
        starts = [
            inputs[name] for name in ("positive", "conditioning") for inputs in samplers if name in inputs
        ]
        prompts = ("\n".join(dict.fromkeys(_texts(graph, start, set()))) for start in starts)
        prompt = next(filter(None, prompts), "")
        # JSON can spell half of a surrogate pair, which no database or file will take.
        return prompt.encode(errors="replace").decode(), _seed(graph)
    except (ValueError, TypeError, AttributeError, RecursionError):
        return "", ""


def _linked(graph: Graph, value: Any) -> dict[str, Any]:
    return graph.get(str(value[0]), {}) if isinstance(value, list) and len(value) == 2 else {}


def _texts(graph: Graph, value: Any, visited: set[int]) -> Iterator[str]:
    if isinstance(value, str) and value.strip():
        yield value.strip()
    inputs = _linked(graph, value)
    if not inputs or id(inputs) in visited:
        return
    visited.add(id(inputs))
    for name, source in inputs.items():
        wanted = isinstance(source, list) or _TEXT_INPUT.search(name)
        if wanted and not _OTHER_INPUT.search(name):
            yield from _texts(graph, source, visited)


def _seed(graph: Graph) -> str:
    # Other nodes have seeds too, for wildcards; the sampler's made the picture.
    for inputs in sorted(
        graph.values(), key=lambda node: "latent_image" not in node and "noise_seed" not in node
    ):
        for name in _SEED_INPUTS:
            source = _linked(graph, inputs.get(name))
            for value in (inputs.get(name), *(source.get(key) for key in (*_SEED_INPUTS, "value"))):
                if type(value) is int:
                    return str(value)
    return ""
