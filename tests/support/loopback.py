"""Servers on this machine: a real llama-server, and a scripted one for the faults that it cannot show."""

import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import ThreadingHTTPServer
from pathlib import Path

import httpx

_TOOLS = Path(__file__).resolve().parents[2] / ".tools" / "llama" / "bin"


def llama_server_program():
    return shutil.which("llama-server", path=os.pathsep.join([os.environ["PATH"], str(_TOOLS)]))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def llama_server(model, mmproj, *options):
    """Yields its address. conda-forge's build has no AVX and takes minutes an image with a real model."""
    port = free_port()
    address = f"http://127.0.0.1:{port}"
    command = [llama_server_program(), "-m", model, "--mmproj", mmproj, "--port", str(port), *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not _healthy(address):
                assert process.poll() is None, "llama-server did not start"
                time.sleep(0.1)
            yield address
        finally:
            process.kill()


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
