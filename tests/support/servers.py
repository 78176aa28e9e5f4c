"""Stand-ins for OpenAI-compatible servers, after their source, their manuals and their bug reports."""

import base64
import io
import json
import math
from http.server import BaseHTTPRequestHandler

from PIL import Image

from curator.scoring.trial import QUESTION

CHANCES = {"Yes": 0.5, " yes": 0.1, "No": 0.2, "The": 0.01}


def picture_in(request):
    url = request["messages"][0]["content"][0].get("image_url", {}).get("url")
    return url and Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


def is_trial(request):
    return request["messages"][0]["content"][-1]["text"] == QUESTION


def set_up(host, **settings):
    """`fault(request)` may give a status, "drop" to hang up, or (status, headers). The trial meets none."""
    usual = {"models": ["Org/Model"], "chances": CHANCES, "word": "Yes", "lines": (), "sees": True}
    vars(host).update(usual | {"fault": lambda request: None, "requests": [], "trials": []} | settings)
    return host


class Vllm(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/v1/models":
            self.answer(200, {"data": [{"id": name} for name in self.server.models]})
        else:
            self.other_page()

    def other_page(self):
        self.answer(404, {"detail": "Not Found"})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen = self.server.trials if is_trial(request) else self.server.requests
        seen.append(request | {"key": self.headers["Authorization"]})
        if fault := not is_trial(request) and self.server.fault(request):
            if fault != "drop":
                status, headers = fault if isinstance(fault, tuple) else (fault, {})
                self.refuse(status, f"no luck with {self.headers['Authorization']}", headers)
        else:
            self.chat(request)

    def chat(self, request):
        picture = picture_in(request)
        if picture and not self.server.sees:
            self.refuse(400, f"{request['model']} is not a multimodal model")
        elif not is_trial(request):
            self.say(request, self.server.chances, self.server.word, self.server.lines)
        elif picture and picture.getpixel((128, 128))[0] > 200:
            self.say(request, {"Yes": 0.9, "No": 0.05}, "Yes", ["Yes."])
        else:
            self.say(request, {"No": 0.9, "Yes": 0.05}, "No", ["No."])

    def say(self, request, chances, word, lines, field="content"):
        if request.get("stream"):
            events = [json.dumps({"choices": [{"delta": {field: line}}]}) for line in lines]
            self.answer(200, "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"]))
            return
        top = [{"token": token, "logprob": chance and math.log(chance)} for token, chance in chances.items()]
        logprobs = {"content": [{**top[0], "top_logprobs": top}]} if top else None
        self.answer(200, {"choices": [{"message": {field: word}, "logprobs": logprobs}]})

    def refuse(self, status, message, headers=None):
        self.answer(status, {"error": {"message": message}}, headers)

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *arguments):
        pass


class OlderVllm(Vllm):
    def chat(self, request):
        if request.get("reasoning_effort", "low") not in ("low", "medium", "high"):
            self.refuse(400, "[{'loc': ('body', 'reasoning_effort'), 'msg': \"Input should be 'low'\"}]")
        else:
            super().chat(request)


class VllmWithoutReasoningParser(Vllm):
    """The template has opened the thought, so nothing marks its start."""

    def chat(self, request):
        chances = {"So": 0.7, "Got": 0.29, "Yes": 1e-5, "No": 1e-6}
        self.say(request, chances, "So", ["So, let me look.", "</think>", "Yes"])


class Ollama(Vllm):
    """A model thinks unless `reasoning_effort` is "none". Without an -instruct tag, qwen3-vl always does."""

    def other_page(self):
        self.answer(
            *(200, {"version": "0.24.0"}) if self.path == "/api/version" else (404, "404 page not found")
        )

    def chat(self, request):
        if request.get("reasoning_effort") != "none":
            self.say(request, {"Okay": 0.9}, "Okay", ["Okay"], "reasoning")
        elif request["model"] == "qwen3-vl:8b":
            self.say(request, {"<think>": 0.99}, "", ["Okay"])
        elif not self.server.sees:  # it drops the picture without a word
            self.say(request, CHANCES, "Yes", ["Yes."])
        else:
            super().chat(request)


class LmStudio(Vllm):
    def other_page(self):
        self.answer(200, {"error": f"Unexpected endpoint or method. (GET {self.path})"})

    def refuse(self, status, message, headers=None):
        self.answer(status, {"error": "Model does not support images. Please use a model that does."})

    def say(self, request, chances, *rest):
        super().say(request, {}, *rest)
