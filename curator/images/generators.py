"""The ways in which generators write down a prompt and a seed, other than as a graph."""

import json
import re
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

Found = tuple[str, str]  # the prompt and the seed; either may be empty
NOTHING = ("", "")

_FIELD_LINE = re.compile(r"^[ \t]*+[A-Z][\w ]{1,30}: .*", re.MULTILINE)
_LAST_LINES = 50  # extensions add lines of their own below the settings
_SETTING = re.compile(r"(?:^|, ?)(Steps|Sampler|Seed|CFG scale|Guidance Scale|Size|Model): ([^,]*)", re.I)
_NEGATIVE = re.compile(r"^[ \t]*+Negative prompt:", re.MULTILINE | re.IGNORECASE)
_RAW_PROMPT = re.compile(r', Raw prompt: ("(?:[^"\\]|\\.)*+"|[^,]*)')

_JOB_ID = re.compile(r"\bJob ID: ?[0-9a-f]{8}-[0-9a-f-]{27}", re.IGNORECASE)
_MIDJOURNEY_ONLY = re.compile(r"\s--(?:(?:ar|aspect) \d+:\d|v \d(?:\.\d)?(?!\S)|niji\b|stylize \d|sref )")
_MIDJOURNEY_END = re.compile(r"(?:^|\s)--[a-z]|\bJob ID:", re.IGNORECASE)
_MIDJOURNEY_SEED = re.compile(r"--seed (\d+)")
_IMAGE_LINKS = re.compile(r"\A(?:<?https?://\S+\s*)+")

_DREAM = re.compile(r'"(.*)"(?= -[a-zA-Z])', re.DOTALL)
_DREAM_SEED = re.compile(r" -S ?(\d+)")
_DREAM_NEGATIVE = re.compile(r"\[[^\[\]]*\]")

_SIGNATURE = re.compile("NovelAI|Midjourney|Draw Things", re.IGNORECASE)


def from_text(name: str, text: str) -> Found:
    """Only text in a generator's own form counts, so a caption or an editor's comment does not."""
    if name == "Dream" and (command := _DREAM.match(text)):  # InvokeAI 1 and 2
        seed = _DREAM_SEED.search(text, command.end())
        return _DREAM_NEGATIVE.sub("", command[1]), seed[1] if seed else ""
    found = _from_parameters(name, text)
    return _from_midjourney(text) if found == NOTHING else found


def from_record(record: Mapping[str, Any]) -> Found:
    """The JSON of InvokeAI, Fooocus, SwarmUI, NovelAI, Draw Things and their like."""
    fields = {re.sub("[ _]", "", key).lower(): value for key, value in record.items()}
    prompt: object
    match fields:
        case {"v4prompt": {"caption": {"base_caption": str(scene), "char_captions": list(figures)}}}:
            captions = [each.get("char_caption") for each in figures if isinstance(each, dict)]
            prompt = "\n".join(
                each for each in (scene or fields.get("prompt"), *captions) if each and isinstance(each, str)
            )
        case {"v4prompt": {"caption": {"base_caption": str(scene)}}} if scene:
            prompt = scene
        case {"prompt": [{"prompt": str(weighted)}, *_]}:  # InvokeAI 2
            prompt = _DREAM_NEGATIVE.sub("", weighted)
        case {"c": str(drawn), "uc": _}:
            prompt = drawn
        case _:
            prompt = fields.get("positiveprompt") or fields.get("prompt")
    if not isinstance(prompt, str) or '"class_type"' in prompt:  # ComfyUI calls its graph a prompt
        prompt = ""
    return prompt, seed_text(fields.get("seed"))


def from_fields(texts: list[tuple[str, str]]) -> Found:
    """A bare prompt: under its own name, or as the description in a file that a generator has signed."""
    fields = {name.lower(): text for name, text in texts}
    prompt, seed = from_record({name: text for name, text in fields.items() if text[:1] not in "{["})
    if not prompt and any(_SIGNATURE.search(fields.get(name, "")) for name in ("software", "creatortool")):
        prompt = fields.get("description") or fields.get("imagedescription", "")
    return prompt, seed


def seed_text(value: object) -> str:
    """Empty unless it is a seed; -1 only asks for a random one."""
    text = str(value) if isinstance(value, int | str) else ""
    return text if re.fullmatch("[0-9]{1,40}", text) else ""


def _from_parameters(name: str, text: str) -> Found:
    """A1111's form, which many others copy: the prompt, perhaps the negative prompt, a line of settings."""
    negative = _NEGATIVE.search(text)
    for line in reversed(deque(_FIELD_LINE.finditer(text), maxlen=_LAST_LINES)):
        settings = {key.lower(): value.strip() for key, value in reversed(_SETTING.findall(line[0].strip()))}
        if len(settings) > 1 and settings.keys() & {"steps", "sampler"}:
            break
    else:
        return text[: negative.start()] if negative else "", ""
    prompt = text[: min(line.start(), negative.start() if negative else len(text))]
    if raw := _RAW_PROMPT.search(line[0]):  # Fooocus, before it added its styles
        with suppress(ValueError):
            prompt = (json.loads(raw[1]) if raw[1].startswith('"') else raw[1]) or prompt
    elif not negative and "cfg scale" not in settings and "description" in name.lower():
        prompt = f"\n{prompt}".rsplit("\n-", 1)[0]  # Draw Things marks the negative prompt with a dash
    return prompt, seed_text(settings.get("seed"))


def _from_midjourney(text: str) -> Found:
    """Links to images, the prompt, parameters such as `--ar 2:3`, then the job's id."""
    if not (_JOB_ID.search(text) or _MIDJOURNEY_ONLY.search(text)):
        return NOTHING
    seed = _MIDJOURNEY_SEED.search(text)
    return _IMAGE_LINKS.sub("", _MIDJOURNEY_END.split(text, maxsplit=1)[0]), seed[1] if seed else ""
