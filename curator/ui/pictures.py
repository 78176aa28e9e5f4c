"""Decoded pictures for painting: loaded on threads, kept in a cache of bounded size."""

import threading
from collections import OrderedDict, deque
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QGuiApplication, QImage

from curator.book.candidate import Candidate
from curator.book.log import explain
from curator.images.decode import load_image
from curator.images.thumbnails import SIDES, ThumbnailStore, thumbnail_side

SCREENS_KEPT, LEAST_BYTES, MOST_BYTES = 8, 60_000_000, 220_000_000
THREADS = 2
ALWAYS_KEPT = 6  # however large: a comparison shows four at once


class Request(NamedTuple):
    content_id: str  # or, for a file that is in no book yet, anything that names its contents
    side: int
    folder: Path
    name: str

    @classmethod
    def of(cls, image: Candidate, side: int) -> "Request":
        # An overwritten file holds another picture now, which must not be cached as this one.
        return cls(image.content_id, side, image.folder, image.name if image.present else "")

    @classmethod
    def thumbnail(cls, image: Candidate, pixels: float) -> "Request":
        return cls.of(image, thumbnail_side(pixels))


def fitted(width: float, height: float, box: QRectF) -> QRectF:
    """The largest rectangle of that shape, centred in the box."""
    rect = QRectF(box.topLeft(), QSizeF(width, height).scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio))
    rect.moveCenter(box.center())
    return rect


class Pictures(QObject):
    arrived = Signal(str)  # a content id
    _loaded = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self._store = ThumbnailStore()
        self._cache: OrderedDict[tuple[str, int], QImage] = OrderedDict()
        screen = QGuiApplication.primaryScreen()
        pixels = screen.size().width() * screen.size().height() * screen.devicePixelRatio() ** 2
        self._bytes, self._capacity = 0, min(MOST_BYTES, max(LEAST_BYTES, 4 * pixels * SCREENS_KEPT))
        self._failures: dict[Request, str] = {}
        self._wishes: dict[tuple[int, str], deque[Request]] = {}
        self._loading: set[tuple[str, int]] = set()
        self._changed = threading.Condition()
        self._closed = False
        self._loaded.connect(self._keep, Qt.ConnectionType.QueuedConnection)
        self._threads = [
            threading.Thread(target=self._run, name="curator-pictures", daemon=True) for _ in range(THREADS)
        ]
        for thread in self._threads:
            thread.start()

    def has(self, request: Request) -> bool:
        return request[:2] in self._cache

    def get(self, request: Request) -> QImage | None:
        """The picture at this size or, until that arrives, at any other that is at hand."""
        for side in (request.side, *reversed(SIDES)):
            if (key := (request.content_id, side)) in self._cache:
                self._cache.move_to_end(key)
                return self._cache[key]
        return None

    def failure(self, request: Request) -> str:
        return self._failures.get(request, "")

    def forget_failures(self) -> None:
        self._failures.clear()

    def want(self, who: str, requests: Iterable[Request], urgency: int = 0) -> None:
        """Replace what `who` waits for. A lower urgency number goes first."""
        missing = deque(each for each in requests if not self.has(each) and each not in self._failures)
        with self._changed:
            self._wishes.pop((urgency, who), None)
            if missing:
                self._wishes[urgency, who] = missing
                self._changed.notify_all()

    def _next(self) -> Request | None:
        with self._changed:
            while not self._closed:
                for _, wishes in sorted(self._wishes.items()):
                    while wishes:
                        request = wishes.popleft()
                        if request[:2] not in self._loading and not self.has(request):
                            self._loading.add(request[:2])
                            return request
                self._changed.wait()
        return None

    def _run(self) -> None:
        while request := self._next():
            try:
                self._loaded.emit(request, self._load(request))
            except Exception as error:
                self._loaded.emit(request, explain(error) if request.name else "the file is missing")

    def _load(self, request: Request) -> QImage:
        path = request.folder / request.name
        if request.side in SIDES:
            picture = self._store.get(request.content_id, path, request.side)
        else:
            picture = load_image(path, request.side)
        data = picture.tobytes()
        image = QImage(data, picture.width, picture.height, 3 * picture.width, QImage.Format.Format_RGB888)
        return image.convertToFormat(
            QImage.Format.Format_RGB32
        )  # what Qt paints fastest; also owns its bytes

    def _keep(self, request: Request, outcome: QImage | str) -> None:
        if isinstance(outcome, str):
            self._failures[request] = outcome
        else:
            self._cache[request[:2]] = outcome
            self._bytes += outcome.sizeInBytes()
            while self._bytes > self._capacity and len(self._cache) > ALWAYS_KEPT:
                self._bytes -= self._cache.popitem(last=False)[1].sizeInBytes()
        self._loading.discard(request[:2])
        self.arrived.emit(request.content_id)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()
        self._cache.clear()
        self.deleteLater()
