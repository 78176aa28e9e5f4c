"""Fetch a catalog model from its publisher. An interrupted download carries on where it stopped."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import httpx
from filelock import FileLock, Timeout
from huggingface_hub import constants, hf_hub_url, try_to_load_from_cache

from curator.book.errors import CuratorError
from curator.book.progress import Progress, no_progress
from curator.scoring.catalog import INDEX, MB, Model, installed_files, model_files, model_named
from curator.scoring.child import Child
from curator.scoring.device import probe_device
from curator.scoring.index import archive
from curator.scoring.messages import Convert, Finished
from curator.scoring.repack import SOURCE_FILES, repack
from curator.scoring.web import open_client, retry_after

T = TypeVar("T")
RETRY_SECONDS = (0.5, 2.0, 5.0)


@dataclass(frozen=True)
class _Remote:
    name: str
    url: str
    size: int
    etag: str  # the SHA-256, for large files


def install_model(name: str, progress: Progress = no_progress) -> tuple[Path, ...]:
    """Download the model unless it is installed, and return its files."""
    model, targets = model_named(name), model_files(name)
    if installed_files(name):
        return targets
    folder = targets[0].parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / f".{model.name}.lock", blocking=False):
            _install(model, targets, progress)
    except Timeout as error:
        raise CuratorError(f"Another Curator is already downloading {model.title}.") from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise CuratorError(f"Cannot download {model.title}: {_cause(error)}") from error
    except OSError as error:
        raise CuratorError(f"Cannot save {model.title} in {folder}: {error.strerror or error}.") from error
    return targets


def _install(model: Model, targets: tuple[Path, ...], progress: Progress) -> None:
    scratch = targets[0].parent / "download"
    scratch.mkdir(exist_ok=True)
    if model.gguf_files:
        files = _download(model, model.gguf_files, scratch, progress)
        for target in targets:
            files[target.name].replace(target)
    elif model is INDEX:
        _convert_index(_source(model, archive.SOURCE_FILES, scratch, progress), scratch, progress).replace(
            *targets
        )
    else:
        source = _source(model, SOURCE_FILES, scratch, progress)
        try:
            repack(source, targets[0], targets[1], model.title, _has_fast_bf16(), progress)
        except (KeyError, ValueError) as error:
            shutil.rmtree(scratch)
            raise CuratorError(f"The files of {model.repository} are not as expected: {error}.") from error
    shutil.rmtree(scratch, ignore_errors=True)


def _has_fast_bf16() -> bool:
    """BF16 is the faster only with instructions for it; elsewhere F16 is faster and more exact."""
    try:
        return probe_device().fast_bf16
    except CuratorError:  # the files may be wanted for a server
        return False


def _convert_index(source: dict[str, Path], scratch: Path, progress: Progress) -> Path:
    """In a process of its own: it takes a gigabyte, and long calls that would hold up the window."""
    with Child() as child:
        child.send(Convert(source, scratch / "converted.zip"))
        while isinstance(reply := child.receive(), int):
            progress(f"Preparing {INDEX.title}", reply, archive.PARTS)
        if not isinstance(reply, Finished):
            raise CuratorError(f"Cannot prepare {INDEX.title}: {child.cause_of_death()}.")
    return scratch / "converted.zip"


def _source(model: Model, names: tuple[str, ...], scratch: Path, progress: Progress) -> dict[str, Path]:
    """The publisher's files, from the hub's cache where another program has already fetched them all."""
    found = {name: try_to_load_from_cache(model.repository, name) for name in names}
    files = {name: Path(path).absolute() for name, path in found.items() if isinstance(path, str)}
    return files if len(files) == len(found) else _download(model, names, scratch, progress)


def _download(model: Model, names: tuple[str, ...], scratch: Path, progress: Progress) -> dict[str, Path]:
    stage = f"Downloading {model.title}"
    progress(stage, 0, model.download_bytes)
    timeout = max(30, constants.HF_HUB_DOWNLOAD_TIMEOUT)
    # Sizes and ranges must count the file's own bytes, not compressed ones.
    headers = {"Accept-Encoding": "identity"}
    if token := os.environ.get("HF_TOKEN", "").strip():
        headers["Authorization"] = f"Bearer {token}"  # httpx drops it on the way to the storage host
    with open_client(httpx.Client, follow_redirects=True, timeout=timeout, headers=headers) as web:
        waiting = partial(progress, stage, 0, model.download_bytes)
        remotes = [_retried(partial(_look_up, web, model, name), waiting) for name in names]
        # The etag is in the name, so that a part of an older version is never continued.
        files = {remote.name: scratch / f"{remote.etag[:16]}-{remote.name}" for remote in remotes}
        total = sum(remote.size for remote in remotes)
        missing = total - sum(_size(path) for path in files.values())
        _check_space(model, scratch, missing if model.gguf_files else missing + total)
        done = 0

        def show(path: Path) -> None:
            progress(stage, done + _size(path), total)

        for remote in remotes:
            path = files[remote.name]
            _retried(partial(_fetch, web, remote, path, show), partial(show, path))
            _verify(remote, files[remote.name])
            done += remote.size
    return files


def _retried(attempt: Callable[[], T], waiting: Callable[[], None]) -> T:
    """`waiting` is called often between attempts, so that it can cancel them."""
    for pause in RETRY_SECONDS:
        try:
            return attempt()
        except httpx.HTTPStatusError as error:
            if not (error.response.is_server_error or error.response.status_code in {408, 429}):
                raise
            pause = retry_after(error.response) or pause
        except (httpx.TimeoutException, httpx.NetworkError, httpx.RemoteProtocolError):
            pass
        for _ in range(round(10 * pause)):
            waiting()
            time.sleep(0.1)
    return attempt()


def _look_up(web: httpx.Client, model: Model, name: str) -> _Remote:
    url = hf_hub_url(model.repository, name, endpoint=os.environ.get("HF_ENDPOINT", "").rstrip("/") or None)
    reply = web.head(url).raise_for_status()
    # The hub describes a large file in its redirect to the storage host.
    headers = {key: value for step in (*reply.history, reply) for key, value in step.headers.items()}
    size = headers.get("x-linked-size") or reply.headers.get("content-length")
    etag = headers.get("x-linked-etag") or headers.get("etag")
    if not size or not etag:
        raise CuratorError(f"{url} did not answer with a file. A proxy or sign-in page may be in the way.")
    return _Remote(name, url, int(size), re.sub(r"^W/|\W", "", etag))


def _check_space(model: Model, folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise CuratorError(
            f"{model.title} needs {needed // MB:,} MB of disk space in {folder.parent}, "
            f"and {free // MB:,} MB is free."
        )


def _fetch(web: httpx.Client, remote: _Remote, path: Path, grown: Callable[[Path], None]) -> None:
    """Complete the file."""
    have = _size(path)
    if have >= remote.size:
        return
    with web.stream("GET", remote.url, headers={"Range": f"bytes={have}-"} if have else {}) as reply:
        resumed = reply.raise_for_status().status_code == httpx.codes.PARTIAL_CONTENT
        with path.open("ab" if resumed else "wb") as file:
            for block in reply.iter_bytes(MB):
                file.write(block)
                file.flush()
                grown(path)


def _verify(remote: _Remote, path: Path) -> None:
    whole = _size(path) == remote.size
    if whole and len(remote.etag) == 64:
        with path.open("rb") as file:
            whole = hashlib.file_digest(file, "sha256").hexdigest() == remote.etag
    if not whole:
        path.unlink()
        raise CuratorError(
            f"{remote.name} was damaged on the way: it differs from the publisher's. Try again."
        )


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _cause(error: httpx.HTTPError | httpx.InvalidURL) -> str:
    if isinstance(error, httpx.InvalidURL | httpx.UnsupportedProtocol):
        return f"HF_ENDPOINT is not a web address ({error})."
    host = error.request.url.host
    if isinstance(error, httpx.HTTPStatusError):
        is_token = error.response.status_code == 401 and "authorization" in error.request.headers
        advice = " Check the token in HF_TOKEN." if is_token else ""
        return f"{host} answered {error.response.status_code} {error.response.reason_phrase}.{advice}"
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return f"no connection to {host} ({error}). Check the network and try again."
    return f"the connection to {host} was lost ({error}). Try again to carry on from there."
