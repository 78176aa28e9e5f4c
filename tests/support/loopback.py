"""Servers on this machine: a real llama-server, and a scripted one for the faults that it cannot show."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import ThreadingHTTPServer
from pathlib import Path

import gguf
import httpx

from curator.scoring.device import usable_cores

_TOOLS = Path(__file__).resolve().parents[2] / ".tools" / "llama" / "bin"


def llama_server_program():
    return shutil.which("llama-server", path=os.pathsep.join([os.environ["PATH"], str(_TOOLS)]))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def llama_server(model, mmproj, *options):
    """Serve SmolVLM at its smallest image size, and yield the address."""
    port = free_port()
    address = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder:
        command = [llama_server_program(), "-m", model, "--mmproj", _smallest(mmproj, folder)]
        command += ["--port", str(port), "--threads", str(usable_cores()), *options]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                while not _healthy(address):
                    assert process.poll() is None, "llama-server did not start"
                    time.sleep(0.1)
                yield address
            finally:
                process.kill()


def _smallest(mmproj, folder):
    """A copy that makes 2 tiles, not 17. Older servers ignore --image-max-tokens for this model."""
    copy = shutil.copy(mmproj, folder)
    field = gguf.GGUFReader(copy, "r+").fields["clip.vision.preproc_image_size"]
    field.parts[field.data[0]][0] = 512
    return copy


def _healthy(address):
    with suppress(httpx.TransportError):
        return httpx.get(f"{address}/health", trust_env=False).is_success
    return False


@contextmanager
def serving(handler):
    """Yields an HTTP server, which has its `address`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.address = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
