"""Find the images under a folder without opening them."""

import os
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from curator.book.errors import CuratorError
from curator.book.limits import MAX_IMAGES

HIDDEN = "hidden"
THUMBNAILS = "thumbnail folder"
PARTIAL = "unfinished download"
NOT_AN_IMAGE = "not an image"
BROKEN_LINK = "broken link"
REPEATED = "link to a folder already listed"
NO_ACCESS = "cannot be opened"
BAD_NAME = "name is not valid Unicode"

_THUMBNAIL_FOLDERS = {"thumbnails", "thumbs", "_thumbnails", "_thumbs", "@eadir", "@__thumb"}
_SYSTEM_FOLDERS = {"__macosx", "$recycle.bin", "system volume information"}
_PARTIAL_ENDINGS = "part partial crdownload download opdownload filepart tmp temp !qb !ut"
_COMPANION_ENDINGS = (
    "txt caption md rst html htm xhtml css js epub docx doc odt rtf pdf csv tsv xlsx xls ods json jsonl "
    "yaml yml toml xml xmp aae ini cfg log db sqlite lnk url py ipynb sh bat zip 7z rar tar gz "
    "pt pth ckpt pkl npy npz safetensors gguf mp4 mov webm mkv avi mp3 wav "
    "curator curator-wal curator-shm curator-journal curator-taste backup damaged"
)
# Any other ending, or none, may be an image: the decoder goes by content, and gives a reason if it is not.
_SKIPPED_ENDINGS = {
    **dict.fromkeys(_PARTIAL_ENDINGS.split(), PARTIAL),
    **dict.fromkeys(_COMPANION_ENDINGS.split(), NOT_AN_IMAGE),
}
_DIGITS = re.compile(r"([0-9]+)")
_UNDECODED_BYTE = re.compile("[\ud800-\udfff]")
_WINDOWS_HIDDEN = 2


class FoundFile(NamedTuple):
    name: str  # relative to the folder, with forward slashes
    size: int
    mtime_ns: int


@dataclass
class Listing:
    files: list[FoundFile] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # by reason; a skipped folder counts once


def list_images(folder: Path) -> list[FoundFile]:
    return scan_folder(folder).files


def scan_folder(folder: Path) -> Listing:
    """Every file that may be an image, in natural order (2 before 10), and a count of the rest."""
    listing = Listing()
    seen: set[str] = set()
    # Links are followed last, so that a folder which is also here under its own name keeps that name.
    pending, linked = [(str(folder), "")], list[tuple[str, str]]()
    while pending or linked:
        path, prefix = (pending or linked).pop()
        real = os.path.realpath(path)
        if real in seen:
            listing.skipped[REPEATED] += 1
            continue
        seen.add(real)
        try:
            subfolders = _list_folder(path, prefix, listing)
        except OSError as error:
            if not prefix:
                raise CuratorError(f"Cannot read the image folder {folder}: {error.strerror}.") from error
            listing.skipped[NO_ACCESS] += 1
            continue
        if len(listing.files) > MAX_IMAGES:
            raise CuratorError(f"{folder} holds more than {MAX_IMAGES:,} images, the limit for one book.")
        for entry in sorted(subfolders, key=lambda entry: entry.name, reverse=True):
            if not entry.is_symlink():
                pending.append((entry.path, f"{prefix}{entry.name}/"))
            elif Path(real).is_relative_to(os.path.realpath(entry.path)):
                listing.skipped[REPEATED] += 1
            else:
                linked.append((entry.path, f"{prefix}{entry.name}/"))
    listing.files.sort(key=lambda file: natural_key(file.name))
    return listing


def is_listed(name: Path) -> bool:
    """Whether a scan would take a file with this path under its folder, as far as the names tell."""
    *folders, last = parts = [part.lower() for part in name.parts]
    is_hidden = any(
        part[0] == "." or part in _SYSTEM_FOLDERS or _UNDECODED_BYTE.search(part) for part in parts
    )
    return not (
        is_hidden or _THUMBNAIL_FOLDERS.intersection(folders) or Path(last).suffix[1:] in _SKIPPED_ENDINGS
    )


def natural_key(name: str) -> str:
    """Sorts numbers by value, ignores case, and keeps a folder's files together."""
    parts = _DIGITS.split(name.casefold().replace("/", "\1"))
    parts[1::2] = [digits.zfill(24) for digits in parts[1::2]]
    return f"{''.join(parts)}\0{name}"


def _list_folder(path: str, prefix: str, listing: Listing) -> list[os.DirEntry[str]]:
    """Add the folder's own files to the listing, stopping past the limit. Returns its subfolders."""
    subfolders = []
    with os.scandir(path) as entries:
        for entry in entries:
            try:
                if reason := _reason_to_skip(entry):
                    listing.skipped[reason] += 1
                elif entry.is_dir():
                    subfolders.append(entry)
                else:
                    status = entry.stat()
                    listing.files.append(FoundFile(prefix + entry.name, status.st_size, status.st_mtime_ns))
            except OSError:
                listing.skipped[NO_ACCESS] += 1
            if len(listing.files) > MAX_IMAGES:
                break
    return subfolders


def _reason_to_skip(entry: os.DirEntry[str]) -> str | None:
    name = entry.name.lower()
    if name[0] == "." or name in _SYSTEM_FOLDERS:
        return HIDDEN
    if os.name == "nt" and getattr(entry.stat(), "st_file_attributes", 0) & _WINDOWS_HIDDEN:
        return HIDDEN
    if not name.isascii() and _UNDECODED_BYTE.search(name):
        return BAD_NAME
    if entry.is_dir():
        return THUMBNAILS if name in _THUMBNAIL_FOLDERS else None
    if not entry.is_file():
        return BROKEN_LINK if entry.is_symlink() else NOT_AN_IMAGE
    _, dot, ending = name.rpartition(".")
    return _SKIPPED_ENDINGS.get(ending) if dot else None
