"""The model's own chat template, reduced to the text that goes around an image and a prompt."""

import re
from dataclasses import dataclass
from datetime import datetime

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from curator.book.errors import CuratorError

_IMAGE, _PROMPT = "\ue000", "\ue001"


@dataclass(frozen=True)
class Frame:
    opening: str  # before the image
    closing: str  # after the prompt, up to the first token of the answer

    @property
    def thinks_first(self) -> bool:
        return self.closing.rfind("<think>") > self.closing.rfind("</think>")


def frame_of(template: str, first_token: str, last_token: str) -> Frame:
    """Render one user turn. The user's own text never passes through the template."""
    if not template:
        raise CuratorError("This model has no chat template. Use its Instruct variant.")
    jinja = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    # This tag only marks the answer for training, and Jinja does not know it.
    template = re.sub(r"(\{%[-+]?\s*(?:end)?)generation(?=\s*[-+]?%\})", r"\1with", template)
    cause = "it leaves out the message"
    # Some templates take a message as text, and others only as a list of parts.
    for content in (_IMAGE + _PROMPT, [{"type": "text", "text": _IMAGE + _PROMPT}]):
        try:
            text = jinja.from_string(template).render(
                messages=[{"role": "user", "content": content}],
                add_generation_prompt=True,
                enable_thinking=False,
                bos_token=first_token,
                eos_token=last_token,
                # A date in the prompt would make scores drift from day to day.
                strftime_now=datetime(2025, 1, 1).strftime,
            )
        except (TemplateError, TypeError) as error:
            cause = str(error)
            continue
        opening, found, closing = text.partition(_IMAGE + _PROMPT)
        if found:
            return Frame(opening, closing)
    raise CuratorError(f"This model's chat template cannot be used: {cause}.")
