"""llama-cpp-python's source, without the web app whose paths pass Windows' limit of 260 characters.

pip cannot fetch the archive without unpacking all of it.
"""

import hashlib
import html
import io
import re
import tarfile
from pathlib import Path

import httpx

from curator.book.errors import CuratorError
from curator.book.progress import Progress, no_progress
from curator.scoring.llama import NAME, PACKAGE, VERSION
from curator.scoring.llama_setup.pip import package_index
from curator.scoring.web import open_client

ARCHIVE = f"llama_cpp_python-{VERSION}.tar.gz"
SHA256 = "0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f"
_UNWANTED = re.compile(r"vendor/llama\.cpp/(ui|docs|examples|models|benches)/|(.*/)?\.git(/|$)")


def fetch_source(folder: Path, progress: Progress = no_progress) -> None:
    try:
        data = _download(progress)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise CuratorError(f"Cannot download the source of {NAME} ({error}).") from error
    if hashlib.sha256(data).hexdigest() != SHA256:
        raise CuratorError(f"{ARCHIVE} was damaged on the way: it differs from its makers'. Try again.")
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        for member in archive:
            member.name = member.name.partition("/")[2]
            if member.isfile() and not _UNWANTED.match(member.name):
                archive.extract(member, folder, filter="data")


def _download(progress: Progress) -> bytes:
    index = package_index().rstrip("/")
    with open_client(httpx.Client, follow_redirects=True, timeout=60) as web:
        page = web.get(f"{index}/{PACKAGE}/", headers={"Accept": "text/html"}).raise_for_status()
        link = re.search(rf'href="([^"]*{re.escape(ARCHIVE)})', page.text)
        if not link:
            raise CuratorError(f"{page.url.host} does not have {ARCHIVE}.")
        data = bytearray()
        with web.stream("GET", page.url.join(html.unescape(link[1]))) as reply:
            for block in reply.raise_for_status().iter_bytes(1_000_000):
                data += block
                progress(f"Downloading {NAME}", len(data), int(reply.headers.get("content-length", 0)))
    return bytes(data)
