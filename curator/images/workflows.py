"""Turn other records of nodes into the graph that `comfy.py` reads: ComfyUI's editor's, and InvokeAI's."""

import re
from itertools import pairwise
from typing import Any

from curator.images.comfy import MAX_ID_LENGTH, Graph, Node

_MUTED, _BYPASSED = 2, 4
_SUBGRAPH_INPUTS, _SUBGRAPH_OUTPUTS = -10, -20
_MAX_EXPANSION = 8_000_000  # characters; subgraphs within subgraphs can grow exponentially
_AFTER_SEED = ("fixed", "increment", "decrement", "randomize")
_WIDGET_TYPES = ("STRING", "INT", "FLOAT", "BOOLEAN", "COMBO")
# The editor saves a node's values in order, without their names.
_WIDGETS = {
    "CLIPTextEncode": ("text",),
    "CLIPTextEncodeFlux": ("clip_l", "t5xxl"),
    "CLIPTextEncodeSD3": ("clip_l", "clip_g", "t5xxl"),
    "CLIPTextEncodeSDXL": (*[""] * 6, "text_g", "text_l"),
    "ComfySwitchNode": ("switch",),
    "ImpactWildcardEncode": ("wildcard_text", "populated_text"),
    "ImpactWildcardProcessor": ("wildcard_text", "populated_text"),
    "SaveImage": ("filename_prefix",),
    "StringConcatenate": ("string_a", "string_b"),
    "StringReplace": ("string", "find", "replace"),
}
_HOLDS_TEXT = re.compile("(?<!on)text|string|prompt", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(\*/|\Z)|//[^\n]*", re.DOTALL)  # the editor removes these before a run
_FILE_NAME = re.compile(r"\.(safetensors|ckpt|gguf|pth?|png|jpe?g|webp|txt)\b")


def read_workflow(document: dict[str, Any]) -> Graph:
    """Empty if it is no workflow, or a damaged one."""
    try:
        if isinstance(document["nodes"], dict):
            return _from_invoke(document)
        expansion = _Expansion(document.get("definitions", {}).get("subgraphs", []))
        expansion.add(document, "", {})
        return expansion.graph
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
        return {}


def _from_invoke(document: dict[str, Any]) -> Graph:
    graph = {key: Node(str(node["type"]), dict(node)) for key, node in document["nodes"].items()}
    for edge in document["edges"]:
        end = edge["destination"]
        graph[end["node_id"]].inputs[str(end["field"])] = [edge["source"]["node_id"], 0]
    return graph


class _Expansion:
    """A workflow with each subgraph's nodes in its place, under ids such as "57:3"."""

    def __init__(self, subgraphs: list[dict[str, Any]]) -> None:
        self.graph: Graph = {}
        self._subgraphs = {each["id"]: each for each in subgraphs}
        self._size = 0

    def add(self, workflow: dict[str, Any], prefix: str, given: dict[int, Any]) -> None:
        """`given` holds what a subgraph's inputs receive, by their number."""
        instances = {node["id"] for node in workflow["nodes"] if node.get("type") in self._subgraphs}
        sources = {}
        for link in workflow.get("links") or []:
            key, origin, output, target, slot = _ends(link)
            if origin == _SUBGRAPH_INPUTS:
                sources[key] = given.get(output)
            else:
                sources[key] = [f"{prefix}{origin}" + (f":out{output}" if origin in instances else ""), 0]
            if target == _SUBGRAPH_OUTPUTS:
                self.graph[f"{prefix}out{slot}"] = Node("", {"value": sources[key]})
        for node in workflow["nodes"]:
            if node.get("mode") != _MUTED:
                self._add_node(node, f"{prefix}{node['id']}", sources)

    def _add_node(self, node: dict[str, Any], key: str, sources: dict[int, Any]) -> None:
        kind = str(node.get("type"))
        wired = [each for each in node.get("inputs") or [] if sources.get(each.get("link")) is not None]
        links = {str(each["name"]): sources[each["link"]] for each in wired}
        if node.get("mode") == _BYPASSED:
            passed = {each.get("type") for each in node.get("outputs") or []}
            through = {str(each["name"]): sources[each["link"]] for each in wired if each["type"] in passed}
            self.graph[f"{key}:out0" if kind in self._subgraphs else key] = Node("", through)
        elif subgraph := self._subgraphs.get(kind):
            self._size += len(str(subgraph))
            if self._size > _MAX_EXPANSION or len(key) > MAX_ID_LENGTH:
                raise ValueError("too many subgraphs")
            values = _promoted(node, subgraph) | links
            inputs = subgraph.get("inputs", [])
            self.add(subgraph, f"{key}:", {n: values.get(each["name"]) for n, each in enumerate(inputs)})
        elif kind == "GetNode":
            self.graph[key] = Node("", {"value": [f"set {node['widgets_values'][0]}", 0]})
        elif kind == "SetNode":
            self.graph[key] = self.graph[f"set {node['widgets_values'][0]}"] = Node("", links)
        else:
            self.graph[key] = Node(kind, _widgets(node, kind, links) | links, str(node.get("title", "")))


def _ends(link: Any) -> list[Any]:
    if isinstance(link, dict):
        return [link[name] for name in ("id", "origin_id", "origin_slot", "target_id", "target_slot")]
    return link[:5]


def _promoted(node: dict[str, Any], subgraph: dict[str, Any]) -> dict[str, Any]:
    """The values typed on a subgraph's own node."""
    names = [name for _, name, *_ in node.get("properties", {}).get("proxyWidgets", [])] or [
        each["name"] for each in subgraph.get("inputs", []) if each["type"] in _WIDGET_TYPES
    ]
    return dict(zip(names, node.get("widgets_values") or [], strict=False))


def _widgets(node: dict[str, Any], kind: str, links: dict[str, Any]) -> dict[str, Any]:
    values = node.get("widgets_values") or []
    if isinstance(values, dict):
        return values
    if "Encode" in kind or "Prompt" in kind:
        values = [_COMMENT.sub("", each) if isinstance(each, str) else each for each in values]
    if names := ("value",) if kind.startswith("Primitive") else _WIDGETS.get(kind):
        return dict(zip(names, values, strict=False))
    seeds = [value for value, following in pairwise(values) if following in _AFTER_SEED]
    named = {"seed": seeds[0]} if seeds else {}
    if not any(map(_HOLDS_TEXT.search, links)):
        texts = [each for each in values if isinstance(each, str) and not _FILE_NAME.search(each)]
        # Unlike the name of an option, a prompt has several words.
        prose = [each for each in texts if each.count(" ") > 2 or not each.isascii()]
        if found := prose or (texts if _HOLDS_TEXT.search(kind) else []):
            named["prompt"] = found[0]
    return named
