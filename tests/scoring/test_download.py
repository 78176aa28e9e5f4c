"""Installing models, from a stand-in for the hub."""

import hashlib
import os
import random
import ssl
import subprocess
import sys
from http.server import BaseHTTPRequestHandler
from socketserver import StreamRequestHandler

import certifi
import pytest

from curator.book.errors import Cancelled, CuratorError
from curator.scoring import download
from curator.scoring.catalog import MB, installed_files, model_for, remove_model
from curator.scoring.download import install_model
from tests.support.loopback import free_port, serving

NAME = "qwen3-vl-2b"
CONTENT = random.Random(0).randbytes(3 * MB)


class Hub(BaseHTTPRequestHandler):
    """Redirects to its storage, as the real one does for large files."""

    def do_HEAD(self):
        hub = self.server
        hub.tokens.append(self.headers["Authorization"])
        if hub.faults:
            self.send_response(hub.faults.pop())
            self.end_headers()
            return len(CONTENT)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.ranges else 0
        if self.path == "/storage":
            self.send_response(hub.status or (206 if start else 200))
            self.send_header("Content-Length", len(CONTENT) - start)
            self.send_header("ETag", '"storage"')
        else:
            self.send_response(302)
            self.send_header("Location", "/storage")
            self.send_header("X-Linked-Size", len(CONTENT))
            self.send_header("X-Linked-Etag", f'"{hashlib.sha256(CONTENT).hexdigest()}"')
        self.end_headers()
        return start

    def do_GET(self):
        start = self.do_HEAD()
        if self.path == "/storage":
            self.server.starts.append(start)
            self.wfile.write(self.server.body[start:])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with serving(Hub) as hub:
        hub.body, hub.status, hub.ranges, hub.starts = CONTENT, None, True, []
        hub.faults, hub.tokens = [], []
        monkeypatch.setattr(download, "RETRY_SECONDS", ())
        monkeypatch.setenv("HF_ENDPOINT", hub.address)
        monkeypatch.setenv("CURATOR_MODELS", str(tmp_path / "models"))
        yield hub


def contents():
    return [path.read_bytes() for path in installed_files(NAME)]


def test_a_model_is_installed_with_progress_and_removed(hub):
    steps = []
    install_model(NAME, lambda stage, done, total: steps.append((done, total)))
    assert contents() == [CONTENT, CONTENT]
    assert steps[1:] == [(done * MB, 6 * MB) for done in range(1, 7)]
    remove_model(NAME)
    assert installed_files(NAME) is None


@pytest.mark.parametrize("ranges", [True, False])
def test_a_lost_connection_is_named_and_a_retry_carries_on(hub, ranges):
    hub.body, hub.ranges = CONTENT[: 2 * MB + 5], ranges
    with pytest.raises(CuratorError, match="was lost"):
        install_model(NAME)
    assert installed_files(NAME) is None
    hub.body = CONTENT
    install_model(NAME)
    assert contents() == [CONTENT, CONTENT]
    assert hub.starts == [0, 2 * MB * ranges, 0]


def test_a_busy_hub_and_a_lost_connection_are_tried_again(hub, monkeypatch):
    def mend(stage, done, total):
        if done:
            hub.body = CONTENT

    monkeypatch.setattr(download, "RETRY_SECONDS", (0.1, 0.1))
    hub.body, hub.faults = CONTENT[: 2 * MB + 5], [503, 429]
    install_model(NAME, mend)
    assert (contents(), hub.starts) == ([CONTENT, CONTENT], [0, 2 * MB, 0])


def test_the_users_token_is_sent_and_named_if_refused(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    hub.faults = [401]
    with pytest.raises(CuratorError, match=r"401.*HF_TOKEN"):
        install_model(NAME)
    assert hub.tokens == ["Bearer hf_made_up"]


class Socks(StreamRequestHandler):
    """A SOCKS 5 proxy that is itself the hub, whichever host is asked for."""

    rbufsize = 0

    def handle(self):
        self.rfile.read(3)
        self.wfile.write(bytes([5, 0]))
        self.rfile.read(10)
        self.wfile.write(bytes([5, 0, 0, 1, *[0] * 6]))
        Hub(self.request, self.client_address, self.server.hub)


def test_a_socks_proxy_is_used_and_an_unknown_kind_is_named(hub, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    with serving(Socks) as proxy:
        proxy.hub = hub
        monkeypatch.setenv("ALL_PROXY", proxy.address.replace("http", "socks4"))
        with pytest.raises(CuratorError, match="socks5://"):
            install_model(NAME)
        monkeypatch.setenv("ALL_PROXY", proxy.address.replace("http", "socks5"))
        install_model(NAME)
    assert contents() == [CONTENT, CONTENT]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a test cannot add to the system's store")
def test_a_certificate_that_only_the_system_knows_is_trusted(hub, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "company.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=company -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with serving(Hub, context) as secure:
        vars(secure).update(body=CONTENT, status=None, ranges=True, starts=[], faults=[], tokens=[])
        monkeypatch.setenv("HF_ENDPOINT", secure.address)
        monkeypatch.setenv("SSL_CERT_FILE", certifi.where())
        monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
        with pytest.raises(CuratorError, match="CERTIFICATE_VERIFY_FAILED"):
            install_model(NAME)
        name = subprocess.check_output(["openssl", "x509", "-noout", "-hash", "-in", certificate], text=True)
        certificate.rename(tmp_path / f"{name.strip()}.0")
        install_model(NAME)
    assert contents() == [CONTENT, CONTENT]


def test_a_cancelled_download_keeps_what_it_has(hub):
    def cancel(stage, done, total):
        if done > 3 * MB:
            raise Cancelled

    with pytest.raises(Cancelled):
        install_model(NAME, cancel)
    install_model(NAME)
    assert hub.starts == [0, 0, MB]


def test_a_damaged_download_is_not_installed(hub):
    hub.body = CONTENT[::-1]
    with pytest.raises(CuratorError, match="damaged"):
        install_model(NAME)
    hub.body = CONTENT
    install_model(NAME)
    assert contents() == [CONTENT, CONTENT]


def test_other_causes_are_named(hub, monkeypatch):
    with pytest.raises(CuratorError, match="already downloading"):
        install_model(NAME, lambda *progress: install_model(NAME))
    usage = download.shutil.disk_usage(".")
    monkeypatch.setattr(download.shutil, "disk_usage", lambda folder: usage._replace(free=MB))
    with pytest.raises(CuratorError, match="needs 6 MB of disk space"):
        install_model(NAME)
    hub.status = 403
    with pytest.raises(CuratorError, match=r"Qwen3-VL 2B.*403 Forbidden"):
        install_model(NAME)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(CuratorError, match="no connection to 127"):
        install_model(NAME)


@pytest.mark.parametrize(
    ("gpu_gb", "cores", "model"),
    [
        (0, 2, "smolvlm-500m"),
        (2, 4, "smolvlm-500m"),
        (0, 16, NAME),
        (4, 4, NAME),
        (6, 4, "qwen3-vl-4b"),
        (10, 4, "qwen3-vl-8b"),
    ],
)
def test_the_recommendation_fits_the_machine(gpu_gb, cores, model):
    assert model_for(gpu_gb * 1000 * MB, cores, 32_000 * MB) == model


def test_an_index_that_cannot_be_converted_is_named_and_not_installed(hub, monkeypatch):
    monkeypatch.setattr(download, "try_to_load_from_cache", lambda *_: None)
    with pytest.raises(CuratorError, match="Cannot prepare SigLIP 2"):
        install_model("siglip2-base")
    assert not download.model_files("siglip2-base")[0].exists()
