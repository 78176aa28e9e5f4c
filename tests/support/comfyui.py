"""A stand-in for ComfyUI 0.3.64. tests/generation/test_protocol.py holds it to the real one."""

import io
import json
import threading
import uuid
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from curator.images.graph_review import standard_nodes
from tests.support.books import placement
from tests.support.generated import node
from tests.support.loopback import serving

_FOLDERS = {"SaveImage": "output", "PreviewImage": "temp"}
_SLOW_BLURS = 300


def noise(batch_size=1, **nodes):
    """A graph with a seed, which the real one can run without a model."""
    return {
        "empty": node("EmptyImage", width=24, height=16, batch_size=batch_size, color=0x808080),
        "noise": node("ImageAddNoise", image=["empty", 0], seed=1, strength=0.5),
        "save": node("SaveImage", filename_prefix="ComfyUI", images=["noise", 0]),
    } | nodes


def slow():
    """One that runs until it is interrupted, or for minutes."""
    graph = noise(empty=node("EmptyImage", width=256, height=256, batch_size=1, color=0))
    for number in range(_SLOW_BLURS):
        before = f"blur{number - 1}" if number else "noise"
        graph[f"blur{number}"] = node("ImageBlur", image=[before, 0], blur_radius=20, sigma=1.0)
    return graph | {"save": node("SaveImage", filename_prefix="slow", images=[f"blur{_SLOW_BLURS - 1}", 0])}


def generated(project, number):
    return sorted(name for name in placement(project).get(number, ()) if "seed-" in name)


def _behind(graph, key):
    found, waiting = {}, [key]
    while waiting:
        if (key := waiting.pop()) not in found:
            found[key] = graph[key]
            waiting += [value[0] for value in graph[key]["inputs"].values() if isinstance(value, list)]
    return found


def _error(kind, message, details=""):
    return {"type": kind, "message": message, "details": details, "extra_info": {}}


class StandIn:
    """Each job ends as soon as it is first in line. While `held`, that takes a call of `finish`."""

    def __init__(self):
        self.address, self.lock = "", threading.RLock()
        self.queue, self.history, self.files = [], {}, {}
        self.accepted, self.requests = [], []  # graphs, and each method and path
        self.nodes, self.models = {*standard_nodes()}, ["ink.safetensors"]
        self.held = self.is_down = self.is_old = False  # an old one ignores the ids that it is given

    def restart(self):
        with self.lock:
            self.queue, self.history = [], {}

    def finish(self, count=1):
        with self.lock:
            for _ in range(count):
                self._end(*self._run(*self.queue[0][2:]))

    def release(self):
        with self.lock:
            self.held = False
            self._work()

    def _work(self):
        while self.queue and not self.held and len(self.queue[0][2]) < _SLOW_BLURS:
            self.finish()

    def _end(self, outputs, kind, message):
        entry, is_well = self.queue.pop(0), kind == "execution_success"
        messages = [["execution_start", {}], [kind, message]]
        status = {"status_str": "success" if is_well else "error", "completed": is_well, "messages": messages}
        self.history[entry[1]] = {"prompt": entry, "outputs": outputs, "status": status}

    def _run(self, graph, _, savers):
        outputs = {}
        for saver in savers:
            used = _behind(graph, graph[saver]["inputs"]["images"][0])
            values = {name: value for each in used.values() for name, value in each["inputs"].items()}
            if values.get("blur_radius", 0) > values.get("height", 512):
                key = next(key for key, each in used.items() if each["class_type"] == "ImageBlur")
                said = "Argument #4: Padding size should be less than the corresponding input dimension\n"
                return (
                    outputs,
                    "execution_error",
                    {"node_id": key, "node_type": "ImageBlur", "exception_message": said},
                )
            count = values.get("batch_size", 1)
            outputs[saver] = {"images": [self._save(graph, saver, (used, each)) for each in range(count)]}
        return outputs, "execution_success", {}

    def _save(self, graph, saver, cause):
        blots = np.random.default_rng(zlib.crc32(repr(cause).encode())).integers(0, 256, (6, 8, 3), np.uint8)
        (info := PngInfo()).add_text("prompt", json.dumps(graph))
        Image.fromarray(blots).resize((96, 72)).save(data := io.BytesIO(), "PNG", pnginfo=info)
        subfolder, _, prefix = graph[saver]["inputs"].get("filename_prefix", "ComfyUI_temp").rpartition("/")
        place = f"{prefix}_{len(self.files) + 1:05}_.png", subfolder, _FOLDERS[graph[saver]["class_type"]]
        self.files[place] = data.getvalue()
        return dict(zip(("filename", "subfolder", "type"), place, strict=True))

    def _prompt(self, body):
        graph, errors, good = body["prompt"], {}, []
        for key, each in graph.items():
            if each["class_type"] not in self.nodes:
                said = f"Cannot execute because node {each['class_type']} does not exist."
                return 400, {"error": _error("invalid_prompt", said, f"Node ID '#{key}'"), "node_errors": {}}
        if not (savers := [key for key, each in graph.items() if each["class_type"] in _FOLDERS]):
            return 400, {"error": _error("prompt_no_outputs", "Prompt has no outputs"), "node_errors": {}}
        for saver in savers:
            models = {key: each["inputs"].get("ckpt_name") for key, each in _behind(graph, saver).items()}
            missing = {key: name for key, name in models.items() if name and name not in self.models}
            good += [] if missing else [saver]
            for key, name in missing.items():
                error = _error(
                    "value_not_in_list", "Value not in list", f"ckpt_name: '{name}' not in {self.models}"
                )
                errors[key] = {"errors": [error], "class_type": graph[key]["class_type"]}
        if not good:
            error = _error("prompt_outputs_failed_validation", "Prompt outputs failed validation")
            return 400, {"error": error, "node_errors": errors}
        prompt_id = (not self.is_old and body.get("prompt_id")) or str(uuid.uuid4())
        self.accepted.append(graph)
        self.queue.append([len(self.accepted), prompt_id, graph, {}, good])
        return 200, {"prompt_id": prompt_id, "number": len(self.accepted), "node_errors": errors}

    def answer(self, method, path, query, body):
        self.requests.append((method, path))
        if self.is_down:
            return 502, b"Bad Gateway"
        match method, path.strip("/").split("/"):
            case "POST", ["prompt"]:
                return self._prompt(body)
            case "GET", ["queue"]:
                return 200, {"queue_running": self.queue[:1], "queue_pending": self.queue[1:]}
            case "POST", ["queue"]:
                self.queue[1:] = [each for each in self.queue[1:] if each[1] not in body["delete"]]
                return 200, b""
            case "POST", ["interrupt"]:
                if self.queue and (self.is_old or body.get("prompt_id") in (None, self.queue[0][1])):
                    self._end({}, "execution_interrupted", {})
                return 200, b""
            case "GET", ["history", job]:
                return 200, {job: self.history[job]} if job in self.history else {}
            case "GET", ["view"] if data := self.files.get(
                (query["filename"], query["subfolder"], query["type"])
            ):
                return 200, data
        return 404, b""


@contextmanager
def stand_in():
    comfy = StandIn()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = dict(parse_qsl(url.query, keep_blank_values=True))
            with comfy.lock:
                code, reply = comfy.answer(self.command, url.path, query, json.loads(sent or "{}"))
                data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
                comfy._work()
            self.send_response(code)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with serving(Handler) as server:
        comfy.address = server.address
        yield comfy
