"""One OpenAI-compatible server, such as llama-server or vLLM."""

import base64
import io
import json
import math
import os
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any

import httpx
from PIL import Image

from curator.book.errors import CuratorError
from curator.scoring.jobs import API_KEY_VARIABLE
from curator.scoring.prompts import MAX_WRITTEN_TOKENS, NO, YES, thinking_refusal

ANSWER_SECONDS = 300.0
_GREETING_SECONDS = 10.0
_DEFAULT_SLOTS, _MOST_SLOTS = 8, 32
_TOP_TOKENS = 20  # the most that vLLM gives by default


class Unavailable(CuratorError):
    """The server is down or busy, and may come back."""


class Refused(CuratorError):
    """The server turned down this request, which may be the fault of either."""


class Server:
    def __init__(self, address: str) -> None:
        url = _root(address)
        self.name = url.netloc.decode()
        self.model = ""  # as this server spells it
        key = os.environ.get(API_KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise CuratorError(f"{API_KEY_VARIABLE} holds characters that no key has.")
        self._key = key
        self._web = httpx.AsyncClient(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(ANSWER_SECONDS, connect=_GREETING_SECONDS),
            trust_env=url.host not in {"localhost", "127.0.0.1", "::1"},  # no proxy for this machine
        )

    async def greet(self, wanted: str) -> str:
        """Settle on the model `wanted`, or with "" on the only one served, and return its short name."""
        with self._errors():
            reply = await self._checked(await self._web.get("v1/models", timeout=_GREETING_SECONDS))
            served = {short_name(entry["id"]): entry["id"] for entry in reply.json()["data"]}
        name = short_name(wanted) or (next(iter(served)) if len(served) == 1 else "")
        if name not in served:
            advice = f", not {wanted}" if wanted else ". Name the one to use"
            raise CuratorError(f"{self.name} serves {', '.join(served) or 'no model'}{advice}.")
        self.model = served[name]
        return name

    async def slots(self) -> int:
        """How many images to send at once. Beyond llama-server's slots, they would evict one another."""
        try:
            properties = (await self._web.get("props", timeout=_GREETING_SECONDS)).json()
            if properties.get("modalities", {}).get("vision") is False:
                raise CuratorError(f"{self.name} cannot see images. Start it with --mmproj.")
            return max(1, min(int(properties["total_slots"]), _MOST_SLOTS))
        except (httpx.HTTPError, ValueError, KeyError, TypeError, AttributeError):
            return _DEFAULT_SLOTS

    async def log_odds(self, image: str, prompt: str) -> float | None:
        """Of yes against no, or None when neither is among the likeliest first words."""
        body = self._request(image, prompt, max_tokens=1, logprobs=True, top_logprobs=_TOP_TOKENS)
        with self._errors():
            reply = await self._checked(await self._web.post("v1/chat/completions", json=body))
            choice = reply.json()["choices"][0]
            positions = (choice.get("logprobs") or {}).get("content")
            message = choice["message"]
            thinking = message.get("reasoning_content") or message.get("reasoning")
            if thinking or (positions and positions[0]["token"] == "<think>"):
                raise CuratorError(thinking_refusal(short_name(self.model)))
            if positions and positions[0].get("top_logprobs"):
                return _log_odds(positions[0]["top_logprobs"])
            # llama-server reports nothing for a first token that is only part of a character.
            if (message.get("content") or "").strip("\ufffd"):
                raise CuratorError(f"{self.name} gives no log-probabilities. Use the written method with it.")
            return None

    async def write(self, image: str, prompt: str) -> AsyncIterator[str]:
        body = self._request(image, prompt, max_tokens=MAX_WRITTEN_TOKENS, stream=True)
        with self._errors():
            async with self._web.stream("POST", "v1/chat/completions", json=body) as reply:
                async for line in (await self._checked(reply)).aiter_lines():
                    if not line.startswith("data:"):
                        continue
                    data = line.removeprefix("data:").strip()
                    if data == "[DONE]":
                        return
                    event = json.loads(data)
                    if "error" in event:
                        raise Refused(f"{self.name} gave up: {self._said(data)}")
                    for choice in event["choices"]:
                        yield choice["delta"].get("content") or ""
        raise Unavailable(f"{self.name} broke off its answer.")

    async def close(self) -> None:
        await self._web.aclose()

    def _request(self, image: str, prompt: str, **options: object) -> dict[str, object]:
        parts = [{"type": "image_url", "image_url": {"url": image}}, {"type": "text", "text": prompt}]
        return {
            "model": self.model,
            "messages": [{"role": "user", "content": parts}],
            "temperature": 0,
            "chat_template_kwargs": {"enable_thinking": False},
            **options,
        }

    async def _checked(self, reply: httpx.Response) -> httpx.Response:
        if reply.is_success:
            return reply
        await reply.aread()
        status = reply.status_code
        if status in {401, 403}:
            problem = (
                f"refuses the key in {API_KEY_VARIABLE}"
                if self._key
                else f"needs a key in {API_KEY_VARIABLE}"
            )
            raise CuratorError(f"{self.name} {problem}.")
        said = f"{self.name} answered {status}: {self._said(reply.text) or reply.reason_phrase}"
        if status in {408, 429} or status > 501:
            raise Unavailable(said)
        raise Refused(said)

    def _said(self, body: str) -> str:
        # A reason is stored in the book, so a key that the server echoes must not be in it.
        body = body.replace(self._key, "…") if self._key else body
        found = re.search(r'"message"\s*:\s*"((?:[^"\\]|\\.)*)"', body)
        return " ".join((found[1] if found else body).split())[:200]

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except httpx.TimeoutException as error:
            raise Unavailable(f"{self.name} did not answer in time.") from error
        except httpx.HTTPError as error:
            raise Unavailable(
                f"No connection to {self.name} ({str(error) or type(error).__name__})."
            ) from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise CuratorError(f"{self.name} does not answer like an OpenAI-compatible server.") from error


def short_name(model: str) -> str:
    """llama-server names a model by its path, which differs between machines."""
    return re.split(r"[/\\]", model.strip())[-1].casefold().removesuffix(".gguf")


def data_url(image: Image.Image) -> str:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=95, subsampling=0)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _root(address: str) -> httpx.URL:
    if "@" in address or "?" in address:
        raise CuratorError(
            f"A server's address must hold no password or key. Put the key in {API_KEY_VARIABLE}."
        )
    text = address.strip() if "://" in address else f"http://{address.strip()}"
    try:
        url = httpx.URL(re.sub(r"(/v1(/chat/completions)?)?/*$", "", text))
        if url.scheme in {"http", "https"} and url.host and (url.port or 0) < 2**16:
            return url
    except httpx.InvalidURL:
        pass
    raise CuratorError(f"“{address}” is not a server's address, such as http://localhost:8080.")


def _log_odds(candidates: list[dict[str, Any]]) -> float | None:
    chances = [
        (entry["token"].strip().casefold(), math.exp(entry["logprob"]))
        for entry in candidates
        if entry["logprob"] is not None and entry["logprob"] > -700
    ]
    yes, no = (sum(chance for token, chance in chances if token == word) for word in (YES, NO))
    if not yes and not no:
        return None
    # A word that is not listed is no likelier than the last that is, or than all that is left over.
    left_over = max(1 - sum(chance for _, chance in chances), 1e-9)
    unlisted = min(left_over, *(chance for _, chance in chances))
    return math.log(yes or unlisted) - math.log(no or unlisted)
