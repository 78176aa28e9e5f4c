"""Find the positive prompt and the seed in a ComfyUI graph.

There are thousands of custom nodes, so they are told apart by the names of their inputs. One walk follows the
picture back from the node that saved it. Another follows each sampler on that way back to its text.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from curator.images.generators import NOTHING, Found, seed_text


class Node(NamedTuple):
    kind: str
    inputs: dict[str, Any]  # each a value, or a link: [node id, output number]
    title: str = ""


Graph = dict[str, Node]
Input = tuple[str, str]  # a node's id, and the name of one of its inputs

_POSITIVE = re.compile(r"positive|(^|_)pos($|_)")
_GUIDANCE = re.compile(r"positive|(^|_)pos($|_)|cond|guider|prompt|text_embeds|pipe|context|ctx|tuple")
_TEXT = re.compile(
    r"(?<!on)text(?!ure)|prompt|string|positive|caption|^(value|str|pos|replace|clip_[lg]|t5xxl|llama)$"
)
_PICTURE = re.compile(r"image|latent|pixels|samples")
_UNUSED = re.compile(
    r"neg|uncond|empty|system|delimiter|separator|regex|file|path|mask|control_?net|width|height|seed|sigmas"
    r"|(^|_)(model|unet|clip|vae|name|mode|type|method|normalization|interpretation)$"
)
_FOR_LANGUAGE_MODEL = re.compile(r"system.?(prompt|message|instruction)", re.IGNORECASE)
SEED_NAMES = ("seed", "noise_seed", "seed_value")
SEED_HOLDERS = (*SEED_NAMES, "value", "int", "number")  # in a node that a seed is linked to
MAX_ID_LENGTH = 200  # a longer one, named by many links, would make a small file slow
MAX_HOPS = 8  # from an input to the node that holds its number


def read_graph(nodes: dict[str, Any]) -> Graph:
    """The form that ComfyUI runs, and saves under the name "prompt". Empty for any other JSON."""
    graph = {}
    for key, node in nodes.items():
        if isinstance(node, dict) and isinstance(node.get("inputs"), dict):
            title = node["_meta"].get("title", "") if isinstance(node.get("_meta"), dict) else ""
            graph[key] = Node(str(node.get("class_type", "")), node["inputs"], str(title))
    return graph


def prompt_and_seed(graph: Graph, filename: str = "") -> Found:
    """The prompts of each pass that made the picture, from the first on, and the first's seed."""
    graph = {key: _simplified(graph, node) for key, node in graph.items()}
    makers = _makers_of_file(graph, filename)
    if samplers := list(filter(_is_sampler, makers)):
        starts = [value for node in samplers for value in _guidance(node)]
        seeds = (_seed(graph, node) for node in (*samplers, *makers, *graph.values()))
        return _text(graph, starts), next(filter(None, seeds), "")
    return NOTHING if any(map(_is_sampler, graph.values())) else _only_encoder(graph)


def positive_inputs(graph: Graph, filename: str = "") -> tuple[list[Input], list[Input]]:
    """Where positive texts are typed, even empty ones: those of the picture's first pass, and all of them."""
    inputs = [
        (key, name)
        for key, node in graph.items()
        for name, value in node.inputs.items()
        if isinstance(value, str) and _TEXT.search(name.lower())
    ]
    graph = {key: node._replace(inputs=dict(node.inputs)) for key, node in graph.items()}
    for number, (key, name) in enumerate(inputs):  # a prompt then reads as a list of these numbers
        graph[key].inputs[name] = str(number)
    graph = {key: _simplified(graph, node) for key, node in graph.items()}
    samplers = list(filter(_is_sampler, (*_makers_of_file(graph, filename), *graph.values())))

    def feeding(some: list[Node]) -> list[Input]:
        starts = [value for node in some for value in _guidance(node)]
        numbers = _text(graph, starts) if some else _only_encoder(graph)[0]
        return [inputs[int(number)] for number in numbers.split()]

    return feeding(samplers[:1]), feeding(samplers)


def _makers_of_file(graph: Graph, filename: str) -> list[Node]:
    seen = set[str]()
    ways = ([graph[key] for key in _makers(graph, output, seen)] for output in _outputs(graph, filename))
    return next((makers for makers in ways if any(map(_is_sampler, makers))), [])


def source_of(graph: Graph, value: Any) -> str | None:
    """The node that a link comes from, or None if the value is no link."""
    match value:
        case [str() | int() as key, int()] if len(str(key)) <= MAX_ID_LENGTH and str(key) in graph:
            return str(key)
    return None


def _constant(graph: Graph, value: Any, names: Iterable[str]) -> Any:
    """An input's value, which may come through a few other nodes."""
    for _ in range(MAX_HOPS):
        if (key := source_of(graph, value)) is None:
            break
        inputs = graph[key].inputs
        value = next((inputs[name] for name in names if name in inputs), None)
    return value


def _simplified(graph: Graph, node: Node) -> Node:
    """With plain names, and without the inputs that had no part in the picture."""
    kind = node.kind.lower()
    inputs = {name.lower().removeprefix("model."): value for name, value in node.inputs.items()}
    if "zeroout" in kind or _FOR_LANGUAGE_MODEL.search(node.title):
        inputs = {}
    elif "switch" in kind or "on_true" in inputs:
        inputs = _switched(graph, inputs)
    elif "show" in kind or "display" in kind:  # what these hold is left from the run before
        inputs = {name: value for name, value in inputs.items() if isinstance(value, list)} or inputs
    elif "guider" in kind:
        inputs.pop("cond2", None)  # the middle term of a dual guider is usually the negative text
    elif inputs.get("populated_text"):
        inputs.pop("wildcard_text", None)
    return Node(kind, inputs, node.title.lower())


def _switched(graph: Graph, inputs: dict[str, Any]) -> dict[str, Any]:
    selector = next((name for name in ("switch", "boolean", "select", "input") if name in inputs), "")
    choice = _constant(graph, inputs.get(selector), ("value", "boolean"))
    if isinstance(choice, int) and 0 <= choice < 100:
        ending = re.compile(rf"(?<!\d){choice}$", re.IGNORECASE)  # on_true, text2
        chosen = [value for name, value in inputs.items() if ending.search(name)]
        return {"value": chosen[0]} if chosen else inputs
    first = min(inputs, default="")  # a switch with no selector takes the first that is connected
    return {"value": inputs[first]} if first.startswith("any_") else inputs


def _outputs(graph: Graph, filename: str) -> list[str]:
    """The nodes that may have written this file, the likeliest first."""

    def shows_picture(key: str) -> bool:
        inputs = graph[key].inputs
        return any("image" in name and source_of(graph, value) for name, value in inputs.items())

    def prefix_length(key: str) -> int:
        prefix = _constant(graph, graph[key].inputs.get("filename_prefix"), ("value", "text", "string"))
        stem = re.split(r"[/\\]", prefix[-255:])[-1] if isinstance(prefix, str) else ""
        return len(stem) if filename.startswith(stem) else 0

    savers = [key for key, node in graph.items() if "save" in node.kind or "filename_prefix" in node.inputs]
    used = {source_of(graph, value) for node in graph.values() for value in node.inputs.values()}
    ends = sorted((key for key in graph if key not in used), key=shows_picture, reverse=True)
    return sorted(filter(shows_picture, savers), key=prefix_length, reverse=True) or ends


def _walk(
    graph: Graph, starts: list[Any], follow: Callable[[Node], list[Any]], seen: set[str]
) -> Iterator[Any]:
    """Depth first: each value that is reached, and each link after all that lies behind it."""
    stack = [(value, False) for value in reversed(starts)]
    while stack:
        value, is_done = stack.pop()
        if is_done or (key := source_of(graph, value)) is None:
            yield value
        elif key not in seen:
            seen.add(key)
            stack += [(value, True), *((each, False) for each in reversed(follow(graph[key])))]


def _makers(graph: Graph, output: str, seen: set[str]) -> list[str]:
    """The nodes that the picture went through, in order."""

    def follow(node: Node) -> list[Any]:
        links = {
            name: value
            for name, value in node.inputs.items()
            if isinstance(value, list) and not _UNUSED.search(name)
        }
        pictures = [value for name, value in links.items() if _PICTURE.search(name)]
        if pictures or not _is_sampler(node):
            return pictures or list(links.values())
        return [value for name, value in links.items() if not _GUIDANCE.search(name)]

    links = _walk(graph, [[output, 0]], follow, seen)
    return [key for link in links if (key := source_of(graph, link)) is not None]


def _is_sampler(node: Node) -> bool:
    draws = "sampler" in node.kind or node.inputs.keys() & {"model", "unet", "guider", "steps", *SEED_NAMES}
    return bool(draws and "save" not in node.kind and "loader" not in node.kind and _guidance(node))


def _guidance(node: Node) -> list[Any]:
    return _prompt_inputs(node._replace(inputs={n: v for n, v in node.inputs.items() if _GUIDANCE.search(n)}))


def _prompt_inputs(node: Node) -> list[Any]:
    inputs = {
        name: value
        for name, value in node.inputs.items()
        if value and (isinstance(value, list) or (isinstance(value, str) and _TEXT.search(name)))
        if not _UNUSED.search(name) and not _PICTURE.search(name)
    }
    # A node's own positive input overrides what a pipe brings.
    is_overridden = any(map(_POSITIVE.search, inputs))
    return [
        value
        for name, value in inputs.items()
        if not is_overridden or _POSITIVE.search(name) or _TEXT.search(name)
    ]


def _text(graph: Graph, starts: list[Any]) -> str:
    texts = dict.fromkeys(
        each for each in _walk(graph, starts, _prompt_inputs, set()) if isinstance(each, str)
    )
    return "\n".join(dict.fromkeys(filter(None, map(str.strip, texts))))


def _seed(graph: Graph, node: Node) -> str:
    seeds = (
        seed_text(_constant(graph, node.inputs.get(name), SEED_HOLDERS)) for name in (*SEED_NAMES, "noise")
    )
    return next(filter(None, seeds), "")


def _only_encoder(graph: Graph) -> Found:
    """Where no link reaches a sampler, as when nodes broadcast their outputs, one text may still be clear."""
    negatives = [value for node in graph.values() for name, value in node.inputs.items() if "neg" in name]
    ruled_out = {source_of(graph, link) for link in _walk(graph, negatives, _prompt_inputs, set())}
    encoders = [
        key
        for key, node in graph.items()
        if "textencode" in node.kind and "neg" not in node.title and key not in ruled_out
    ]
    return (_text(graph, [[encoders[0], 0]]), "") if len(encoders) == 1 else NOTHING
