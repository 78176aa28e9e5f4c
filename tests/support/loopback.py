"""Servers on this machine: the real ones that are installed, and a place for stand-ins."""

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
import psutil
import pytest

_TOOLS = Path(__file__).resolve().parents[2] / ".tools"
_CHATML = "<|im_start|>user\n{{ .Prompt }}<|im_end|>\n<|im_start|>assistant\n"


def program(name):
    return shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, _TOOLS.glob("*/bin"))]))


def needs_program(name):
    return pytest.mark.skipif(not program(name), reason=f"{name} is not installed")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def llama_server(*options):
    """Yields its address. conda-forge's build has no AVX and takes minutes an image with a real model."""
    port = free_port()
    command = [program("llama-server"), "--offline", "--port", str(port), *options]
    with _running(command, f"http://127.0.0.1:{port}/health"):
        yield f"http://127.0.0.1:{port}"


@contextmanager
def ollama(folder, **models):
    """Yields its address. Each model is given as its GGUF files."""
    address = f"http://127.0.0.1:{free_port()}"
    settings = {"OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1", "OLLAMA_MODELS": str(folder / "ollama")}
    environment = os.environ | settings | {"HOME": str(folder)}
    with _running([program("ollama"), "serve"], address, environment):
        for name, files in models.items():
            lines = [
                *(f"FROM {path}" for path in files),
                f'TEMPLATE """{_CHATML}"""',
                "PARAMETER num_thread 1",
            ]
            (folder / "Modelfile").write_text("\n".join(lines))
            command = [program("ollama"), "create", name, "--file", folder / "Modelfile"]
            subprocess.run(command, env=environment, check=True, capture_output=True, timeout=120)
        yield address


@contextmanager
def _running(command, health, environment=None):
    with psutil.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment
    ) as server:
        try:
            while not _healthy(health):
                assert server.poll() is None, f"{command[0]} did not start"
                time.sleep(0.1)
            yield
        finally:
            with suppress(psutil.NoSuchProcess):
                for each in (server, *server.children(recursive=True)):  # each model has a process
                    with suppress(psutil.NoSuchProcess):
                        each.kill()


def _healthy(address):
    with suppress(httpx.TransportError):
        return httpx.get(address, trust_env=False).is_success
    return False


@contextmanager
def serving(handler, tls=None):
    """Yields an HTTP server, which has its `address`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.address = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
