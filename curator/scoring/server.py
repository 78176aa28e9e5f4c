"""One OpenAI-compatible server, such as Ollama, LM Studio, llama-server or vLLM."""

import base64
import io
import json
import os
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import httpx
from PIL import Image

from curator.book.errors import CuratorError
from curator.scoring.answers import FirstWord
from curator.scoring.jobs import API_KEY_VARIABLE
from curator.scoring.prompts import MAX_WRITTEN_TOKENS, thinking_refusal
from curator.scoring.web import open_client, retry_after

ANSWER_SECONDS = 300.0
_GREETING_SECONDS = 10.0
_DEFAULT_SLOTS, _MOST_SLOTS = 8, 32
_TOP_TOKENS = 20  # the most that vLLM gives by default, and that Ollama gives
_LOADING_SECONDS = 1.0  # between looks at a server that is loading its model
WRITTEN_ADVICE = "The slow method, in which the model writes its scores (--method written), may work with it."


class Unavailable(CuratorError):
    """The server is down or busy, and may come back."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait  # seconds, where it said or showed that it will be back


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
        # Ollama heeds only the second, and an older vLLM refuses it.
        self._no_thinking: dict[str, object] = {
            "chat_template_kwargs": {"enable_thinking": False},
            "reasoning_effort": "none",
        }
        self._web = open_client(
            httpx.AsyncClient,
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(ANSWER_SECONDS, connect=_GREETING_SECONDS),
            trust_env=url.host not in {"localhost", "127.0.0.1", "::1"},  # no proxy for this machine
        )

    @property
    def model_name(self) -> str:
        return short_name(self.model)

    async def models(self) -> list[str]:
        with self._errors():
            reply = await self._checked(await self._web.get("v1/models", timeout=_GREETING_SECONDS))
            return [entry["id"].strip() for entry in reply.json()["data"] or ()]  # Ollama gives null for none

    async def greet(self, wanted: str) -> str:
        """Settle on the model `wanted`, or with "" on the only one served, and return its short name."""
        served = await self.models()
        spellings = (short_name(wanted), f"{short_name(wanted)}:latest")  # as Ollama completes a name
        fitting = [each for each in served if not wanted or short_name(each) in spellings]
        if wanted in served or len(fitting) == 1:
            self.model = wanted if wanted in served else fitting[0]
            return self.model_name
        advice = ". Name the one to use" if fitting else f", not {wanted}" if wanted else ""
        raise CuratorError(f"{self.name} serves {', '.join(served) or 'no model'}{advice}.")

    async def slots(self) -> int:
        """How many images to send at once. Beyond a server's slots, they would evict one another."""
        # In llama-server's router mode, each model has its own.
        slots = (await self._described("props", model=self.model)).get("total_slots")
        if isinstance(slots, int):
            return max(1, min(slots, _MOST_SLOTS))
        is_ollama = "version" in await self._described("api/version")
        return 1 if is_ollama else _DEFAULT_SLOTS

    async def _described(self, path: str, **query: str) -> dict[str, Any]:
        """A page that only one kind of server has."""
        with suppress(httpx.HTTPError, ValueError, TypeError):
            return dict((await self._web.get(path, params=query, timeout=_GREETING_SECONDS)).json())
        return {}

    async def first_word(self, image: str, prompt: str) -> FirstWord:
        options = {"max_tokens": 1, "logprobs": True, "top_logprobs": _TOP_TOKENS}
        async with self._chat(image, prompt, options) as reply:
            choice = json.loads(await reply.aread())["choices"][0]
            positions = (choice.get("logprobs") or {}).get("content")
            message = choice["message"]
            if _thought(message) or "<think>" in (
                message.get("content"),
                positions and positions[0]["token"],
            ):
                raise CuratorError(thinking_refusal(f"{self.model_name} on {self.name}"))
            if positions and positions[0].get("top_logprobs"):
                return FirstWord.from_reply(positions[0]["top_logprobs"])
            # llama-server reports nothing for a first token that is only part of a character.
            if (message.get("content") or "").strip("\ufffd"):
                raise CuratorError(
                    f"{self.name} gives no log-probabilities, from which Curator reads its scores. "
                    f"{WRITTEN_ADVICE}"
                )
            return FirstWord()

    async def log_odds(self, image: str, prompt: str) -> float | None:
        return (await self.first_word(image, prompt)).log_odds()

    async def write(self, image: str, prompt: str) -> AsyncIterator[str]:
        async for delta in self._stream(image, prompt, MAX_WRITTEN_TOKENS):
            yield delta.get("content") or ""

    async def written(self, image: str | None, prompt: str, tokens: int = MAX_WRITTEN_TOKENS) -> str:
        """The whole answer. A thought that the server sets apart leaves its closing tag, as others do."""
        deltas = [delta async for delta in self._stream(image, prompt, tokens)]
        closing = "</think>" if any(map(_thought, deltas)) else ""
        return closing + "".join(delta.get("content") or "" for delta in deltas)

    async def close(self) -> None:
        await self._web.aclose()

    async def _stream(self, image: str | None, prompt: str, tokens: int) -> AsyncIterator[dict[str, Any]]:
        async with self._chat(image, prompt, {"max_tokens": tokens, "stream": True}) as reply:
            async for line in reply.aiter_lines():
                if not line.startswith("data:"):
                    continue
                data = line.removeprefix("data:").strip()
                if data == "[DONE]":
                    return
                event = json.loads(data)
                if "error" in event:
                    raise Refused(f"{self.name} gave up: {self._said(data)}")
                for choice in event["choices"]:
                    yield dict(choice["delta"])
        raise Unavailable(f"{self.name} broke off its answer.")

    @asynccontextmanager
    async def _chat(
        self, image: str | None, prompt: str, options: Mapping[str, object]
    ) -> AsyncIterator[httpx.Response]:
        pictures = [{"type": "image_url", "image_url": {"url": image}}] if image else []
        message = {"role": "user", "content": [*pictures, {"type": "text", "text": prompt}]}
        body = {"model": self.model, "messages": [message], "temperature": 0, **options}
        with self._errors():
            while True:
                switches = dict(self._no_thinking)
                async with self._web.stream("POST", "v1/chat/completions", json=body | switches) as reply:
                    if reply.status_code in {400, 422} and "reasoning_effort" in switches:
                        await reply.aread()
                        if re.search("reasoning|think", self._said(reply.text, None), re.IGNORECASE):
                            self._no_thinking.pop("reasoning_effort", None)
                            continue
                    yield await self._checked(reply)
                    return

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
            is_loading = "loading" in said.casefold()
            raise Unavailable(said, retry_after(reply) or (_LOADING_SECONDS if is_loading else 0))
        raise Refused(said)

    def _said(self, body: str, most: int | None = 200) -> str:
        # A reason is stored in the book, so a key that the server echoes must not be in it.
        body = body.replace(self._key, "…") if self._key else body
        found = re.search(r'"(?:message|error)"\s*:\s*"((?:[^"\\]|\\.)*)"', body)
        return " ".join((found[1] if found else body).split())[:most]

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except httpx.TimeoutException as error:
            raise Unavailable(f"{self.name} did not answer in time.") from error
        except httpx.HTTPError as error:
            raise Unavailable(
                f"No connection to {self.name} ({str(error) or type(error).__name__}). Is it running?"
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


def _thought(message: dict[str, Any]) -> str:
    return message.get("reasoning_content") or message.get("reasoning") or ""
