"""A ComfyUI graph that can be run again, with other seeds and another prompt."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from curator.book.errors import CuratorError
from curator.images.comfy import MAX_HOPS, SEED_HOLDERS, Graph, Input, Node, positive_inputs, source_of

SEED_RANGE = 2**31  # some nodes take no more
_SEED = re.compile(r"(^|[_. ])seed(_?(value|num|number|\d+))?$", re.IGNORECASE)
_INTEGER = re.compile(r"-?[0-9]+")
_STYLE = re.compile(r"style|quality|prefix|suffix|trigger|lora", re.IGNORECASE)
_ONE_PROMPT = re.compile(r"encode|wildcard", re.IGNORECASE)  # nodes whose texts are forms of one prompt
_WEIGHT_MARK = re.compile(r"[()]")


class PromptField(NamedTuple):
    """One positive text, and every input in which it is typed."""

    label: str
    text: str
    inputs: tuple[Input, ...]


@dataclass(frozen=True)
class Recipe:
    graph: Graph
    name: str = ""  # of the file that it came from
    is_from_picture: bool = False

    @cached_property
    def seeds(self) -> list[Input]:
        named = (
            (key, name)
            for key, node in self.graph.items()
            for name, value in node.inputs.items()
            if _SEED.search(name) and (_is_integer(value) or source_of(self.graph, value))
        )
        return list(dict.fromkeys(map(self._holder, named)))

    def _holder(self, seed: Input) -> Input:
        """Where a linked seed is typed. One that is calculated is replaced where it is used."""
        key, name = seed
        for _ in range(MAX_HOPS):
            value = self.graph[key].inputs.get(name)
            if (source := source_of(self.graph, value)) is None:
                return (key, name) if _is_integer(value) else seed
            key, name = source, next((each for each in SEED_HOLDERS if each in self.graph[source].inputs), "")
        return seed

    @cached_property
    def fields(self) -> list[PromptField]:
        """The positive texts, with the one that is likeliest to describe the scene first."""
        by_node: dict[object, list[Input]] = {}
        first_pass, everywhere = positive_inputs(self.graph, self.name)
        for key, name in everywhere:
            is_whole = _ONE_PROMPT.search(self.graph[key].kind)
            by_node.setdefault(key if is_whole else (key, name), []).append((key, name))
        by_text: defaultdict[str, list[Input]] = defaultdict(list)
        for inputs in by_node.values():
            used = [each for each in inputs if self._value(each).strip()] or inputs
            by_text[max(map(self._value, used), key=len)] += used
        fields = [self._field(text, inputs) for text, inputs in by_text.items()]

        def unlikeliness(field: PromptField) -> tuple[bool, bool, int]:
            return field.inputs[0] not in first_pass, bool(_STYLE.search(field.label)), -len(field.text)

        return sorted(fields, key=unlikeliness)

    def _field(self, text: str, inputs: list[Input]) -> PromptField:
        key, name = inputs[0]
        node = self.graph[key]
        if "wildcard_text" in node.inputs:  # ComfyUI fills the text in from this again
            inputs = [*inputs, (key, "wildcard_text")]
        return PromptField(f"{node.title or node.kind} #{key}, {name}", text, tuple(inputs))

    def _value(self, at: Input) -> Any:
        return self.graph[at[0]].inputs[at[1]]

    def with_values(self, values: dict[Input, Any]) -> "Recipe":
        graph = {key: node._replace(inputs=dict(node.inputs)) for key, node in self.graph.items()}
        for (key, name), value in values.items():
            graph[key].inputs[name] = value
        return replace(self, graph=graph)

    def with_prompt(self, text: str, field: int = 0) -> "Recipe":
        if not self.fields:
            raise CuratorError(
                f"Curator finds no positive prompt to replace in the graph of {self.name}. "
                "Run it as it is, or type the prompt into a text node in ComfyUI and export it again."
            )
        chosen = self.fields[field]
        return self if text == chosen.text else self.with_values(dict.fromkeys(chosen.inputs, text))

    def with_seed(self, seed: int) -> "Recipe":
        """Seeds that were equal stay equal, and the others stay apart."""
        offsets: dict[str, int] = {}
        values: dict[Input, Any] = {}
        for each in self.seeds:
            old = self._value(each)
            new = (seed + offsets.setdefault(str(old), len(offsets))) % SEED_RANGE
            values[each] = str(new) if isinstance(old, str) else new
        return self.with_values(values)

    @cached_property
    def seeded_nodes(self) -> set[str]:
        """Those whose output changes with the seeds."""
        users = defaultdict(list)
        for key, node in self.graph.items():
            for value in node.inputs.values():
                users[source_of(self.graph, value)].append(key)
        found, waiting = set(), [key for key, _ in self.seeds]
        while waiting:
            if (key := waiting.pop()) not in found:
                found.add(key)
                waiting += users[key]
        return found

    @property
    def batch_size(self) -> int:
        sizes = (node.inputs.get("batch_size") for node in self.graph.values())
        return max((each for each in sizes if isinstance(each, int)), default=1)

    def document(self) -> dict[str, Any]:
        """The form that ComfyUI takes, without what it noted of an earlier run."""
        return {key: _entry(node) for key, node in self.graph.items()}


def _entry(node: Node) -> dict[str, Any]:
    title = {"_meta": {"title": node.title}} if node.title else {}
    return {"class_type": node.kind, "inputs": node.inputs, **title}


def _is_integer(value: object) -> bool:
    return value.is_integer() if isinstance(value, float) else bool(_INTEGER.fullmatch(str(value)))


def as_prompt(prose: str) -> str:
    """ComfyUI would take what is in brackets for emphasis."""
    return _WEIGHT_MARK.sub(r"\\\g<0>", " ".join(prose.split()))
