"""A disposable store of bytes on disk, which several threads and processes can share."""

import hashlib
import os
import secrets
import threading
import time
from contextlib import suppress
from pathlib import Path

# Keys spread evenly over the shelves, so each keeps its own share of the cap and no sweep is long.
_MOST_SHELVES = 64
_LEAST_SHELF_BYTES = 32_000_000
_SWEEP_DOWN_TO = 0.8
_REFRESH_AFTER_SECONDS = 3600


class DiskCache:
    """Entries appear whole, those unused for longest go first, and a failing disk is only a miss."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        count = max(1, min(_MOST_SHELVES, max_bytes // _LEAST_SHELF_BYTES))
        self._shelves = [folder / f"{index:02}" for index in range(count)]
        self._shelf_bytes = max_bytes // count
        self._used: dict[Path, int] = {}
        self._lock = threading.Lock()

    def get(self, key: str) -> bytes | None:
        shelf, name = self._place(key)
        try:
            with (shelf / name).open("rb", buffering=0) as file:
                written = os.fstat(file.fileno())
                data = file.read(written.st_size)
        except OSError:
            return None
        if time.time() - written.st_mtime > _REFRESH_AFTER_SECONDS:
            with suppress(OSError):
                os.utime(shelf / name)
        # A power cut can leave a renamed file without its content.
        return data or None

    def put(self, key: str, data: bytes) -> None:
        if len(data) > self._shelf_bytes:
            return
        shelf, name = self._place(key)
        draft = shelf / f"{name}.{secrets.token_hex(4)}"
        try:
            shelf.mkdir(parents=True, exist_ok=True)
            self._make_room(shelf, len(data))
            draft.write_bytes(data)
            draft.replace(shelf / name)
        except OSError:
            with suppress(OSError):
                draft.unlink()

    def _place(self, key: str) -> tuple[Path, str]:
        digest = hashlib.blake2b(key.encode(errors="surrogatepass"), digest_size=16)
        return self._shelves[digest.digest()[0] % len(self._shelves)], digest.hexdigest()

    def _make_room(self, shelf: Path, needed: int) -> None:
        with self._lock:
            if shelf not in self._used or self._used[shelf] + needed > self._shelf_bytes:
                self._used[shelf] = _sweep(shelf, self._shelf_bytes - needed)
            self._used[shelf] += needed


def _sweep(shelf: Path, allowed: int) -> int:
    """Delete the oldest files if they take more than `allowed` bytes. Returns the bytes left."""
    files = []
    for entry in os.scandir(shelf):
        with suppress(OSError):
            files.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.name))
    used = sum(size for _, size, _ in files)
    if used > allowed:
        for _, size, name in sorted(files):
            with suppress(OSError):
                (shelf / name).unlink()
            used -= size
            if used <= allowed * _SWEEP_DOWN_TO:
                break
    return used
