"""One ComfyUI server."""

import ipaddress
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from curator.book.errors import CuratorError
from curator.book.wording import opening
from curator.project.generation.errors import Refused, Unreachable
from curator.scoring.web import open_client

USUAL_PORT = 8188
MAX_PICTURE_BYTES = 500_000_000
_CONNECT_SECONDS, _ANSWER_SECONDS = 5.0, 60.0
_GATEWAY_ERRORS = (502, 503, 504)  # a proxy's way to say that ComfyUI is down
_LONGEST_DETAIL = 400  # one about a missing model lists all that are installed


class Queue(NamedTuple):
    running: set[str]
    pending: set[str]


class Output(NamedTuple):
    node: str
    filename: str
    subfolder: str
    type: str  # "output" if it was saved, "temp" for a preview


class Ending(NamedTuple):
    outputs: list[Output]
    error: str
    was_interrupted: bool


def checked_address(typed: str) -> str:
    """From what people type, or copy from the browser or from ComfyUI's console."""
    text = typed.strip()
    try:
        url = httpx.URL(text if "://" in text else f"http://{text}").copy_with(fragment=None)
        is_valid = url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        is_valid = False
    if "@" in text or "?" in text:
        raise CuratorError("ComfyUI's address must hold no password or key.")
    if not is_valid or " " in text:
        raise CuratorError(f"“{text}” is not an address of ComfyUI, such as http://127.0.0.1:{USUAL_PORT}.")
    if "://" not in text and not url.port and not text.rstrip("/").endswith(":80"):
        url = url.copy_with(port=USUAL_PORT)
    if url.host in ("0.0.0.0", "::"):  # what it prints with --listen, and Windows cannot connect to
        url = url.copy_with(host="127.0.0.1")
    return str(url).rstrip("/")


def is_nearby(host: str) -> bool:
    """On this computer or its own network, where a proxy for the internet has no business."""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".lan", ".home.arpa"))


class ComfyUI:
    def __init__(self, address: str) -> None:
        self.address = address
        self._web = open_client(
            httpx.Client,
            base_url=address,
            timeout=httpx.Timeout(_ANSWER_SECONDS, connect=_CONNECT_SECONDS),
            trust_env=not is_nearby(httpx.URL(address).host),
        )

    def close(self) -> None:
        self._web.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except httpx.HTTPStatusError as error:
            reply = error.response
            said = f"{reply.status_code} {reply.reason_phrase}"
            if reply.status_code in _GATEWAY_ERRORS:
                raise Unreachable(f"ComfyUI does not answer at {self.address} ({said}).") from error
            moved = f", and points to {reply.headers['location']}" if reply.has_redirect_location else ""
            raise Unreachable(
                f"{self.address} answers “{said}”{moved}. Is that ComfyUI's address?"
            ) from error
        except httpx.HTTPError as error:
            cause = re.sub(r"^\[\w+ -?\d+\] ", "", str(error)) or "no reply in time"
            raise Unreachable(
                f"ComfyUI does not answer at {self.address} ({cause}). Is it running?"
            ) from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise Unreachable(
                f"{self.address} does not answer as ComfyUI does. Check the address."
            ) from error

    def queue(self) -> Queue:
        with self._errors():
            reply = self._web.get("queue").raise_for_status().json()
            return Queue(
                *({entry[1] for entry in reply[part]} for part in ("queue_running", "queue_pending"))
            )

    def send(self, graph: Mapping[str, Any], prompt_id: str) -> tuple[str, str]:
        """Returns the job's id, which an older ComfyUI chooses itself, and why any part will not run."""
        body = json.dumps(
            {"prompt": graph, "prompt_id": prompt_id, "client_id": "curator"}
        )  # it may hold NaN
        with self._errors():
            reply = self._web.post("prompt", content=body, headers={"Content-Type": "application/json"})
            if reply.status_code in _GATEWAY_ERRORS:
                reply.raise_for_status()
            if not reply.is_success:
                raise Refused(f"ComfyUI refused the graph: {_refusal(reply)}")
            answer = reply.json()
            left_out = "\n".join(_node_errors(answer))
            return str(answer["prompt_id"]), left_out and f"ComfyUI left out part of the graph:\n{left_out}"

    def ending(self, prompt_id: str) -> Ending | None:
        """None until the job has ended, and once ComfyUI has forgotten it."""
        with self._errors():
            entry = self._web.get(f"history/{prompt_id}").raise_for_status().json().get(prompt_id)
            if not entry:
                return None
            outputs = [
                Output(node, each["filename"], each.get("subfolder", ""), each.get("type", "output"))
                for node, shown in entry["outputs"].items()
                for each in shown.get("images") or ()
                if isinstance(each, dict) and "filename" in each  # custom nodes put other things here too
            ]
            status = entry.get("status") or {}
            messages = dict(status.get("messages", ()))
            was_interrupted = "execution_interrupted" in messages
            has_failed = status.get("status_str") == "error" and not was_interrupted
            return Ending(outputs, _failure(messages) if has_failed else "", was_interrupted)

    def download(self, output: Output, target: Path) -> None:
        query = {"filename": output.filename, "subfolder": output.subfolder, "type": output.type}
        with self._errors(), self._web.stream("GET", "view", params=query) as reply:
            if not reply.is_success and reply.status_code not in _GATEWAY_ERRORS:
                raise Refused(
                    f"ComfyUI would not hand over a picture: {reply.status_code} {reply.reason_phrase}."
                )
            with target.open("wb") as file:
                for piece in reply.raise_for_status().iter_bytes():
                    file.write(piece)
                    if file.tell() > MAX_PICTURE_BYTES:
                        raise Refused(f"ComfyUI made a file of over {MAX_PICTURE_BYTES // 1_000_000} MB.")

    def withdraw(self, prompt_ids: Sequence[str]) -> None:
        with self._errors():
            self._web.post("queue", json={"delete": prompt_ids}).raise_for_status()
            # An older ComfyUI ignores the id, and stops whichever job is running.
            for running in self.queue().running.intersection(prompt_ids):
                self._web.post("interrupt", json={"prompt_id": running}).raise_for_status()


def _worded(error: Mapping[str, Any]) -> str:
    parts = (opening(str(error.get(name) or ""), _LONGEST_DETAIL) for name in ("message", "details"))
    return ": ".join(filter(None, parts)).replace(".: ", ". ")


def _node_errors(answer: Mapping[str, Any]) -> list[str]:
    return [
        f"{node.get('class_type', 'Node')} #{key}: {_worded(error)}"
        for key, node in (answer.get("node_errors") or {}).items()
        for error in node["errors"]
    ]


def _refusal(reply: httpx.Response) -> str:
    try:
        answer = reply.json()
        return "\n".join([_worded(answer["error"]), *_node_errors(answer)])
    except (ValueError, LookupError, TypeError, AttributeError):
        return f"{reply.status_code} {reply.reason_phrase}. {opening(reply.text, _LONGEST_DETAIL)}"


def _failure(messages: Mapping[str, Any]) -> str:
    if not (error := messages.get("execution_error")):
        return "ComfyUI failed, and did not say why."
    said = opening(str(error.get("exception_message") or error.get("exception_type")), 2 * _LONGEST_DETAIL)
    return f"ComfyUI failed in {error.get('node_type')} #{error.get('node_id')}: {said}"
