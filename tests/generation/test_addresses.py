from http.server import BaseHTTPRequestHandler

import pytest

from curator.book.errors import CuratorError
from curator.project.generation.comfyui import checked_address, is_nearby
from tests.support.generated import graph
from tests.support.loopback import free_port, serving


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("localhost", "http://localhost:8188"),
        (" 127.0.0.1:8000/ ", "http://127.0.0.1:8000"),
        ("HTTP://Studio:8188/#a-workflow", "http://studio:8188"),
        ("http://0.0.0.0:8188", "http://127.0.0.1:8188"),
        ("[::1]", "http://[::1]:8188"),
        ("studio:80", "http://studio"),
        ("https://studio.example/comfy/", "https://studio.example/comfy"),
    ],
)
def test_an_address_is_taken_as_people_type_it(typed, meant):
    assert checked_address(typed) == meant


@pytest.mark.parametrize(
    "typed", ["", "ftp://studio", "studio:99999", "studio:port", "my studio", "me:word@studio"]
)
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(CuratorError, match="address"):
        checked_address(typed)


def test_no_proxy_stands_between_curator_and_a_comfyui_nearby(project, comfy, monkeypatch):
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    assert project.generator.reach(comfy.address.removeprefix("http://")) == comfy.address
    assert all(map(is_nearby, ["localhost", "::1", "192.168.1.20", "studio", "studio.local"]))
    assert not is_nearby("studio.example")


def test_another_program_at_the_address_is_sent_no_graph(project, workflow):
    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"<html>")

    with serving(Page) as server, pytest.raises(CuratorError, match="does not answer as ComfyUI does"):
        project.generate(5, server.address, workflow=workflow(graph()))
    assert project.generator.open_orders() == []
