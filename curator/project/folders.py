"""Adding an image folder to a book, and finding one that has moved."""

from dataclasses import asdict
from pathlib import Path

from curator.book.errors import CuratorError
from curator.formats.names import MatchRule, NameMatcher
from curator.project.placing import read_listings
from curator.project.state import OpenBook, Topic
from curator.storage import files, settings


def add_folder(
    book: OpenBook, path: Path, rule: MatchRule | None = None, manifest: Path | None = None
) -> None:
    """Record the folder; a scan then imports it. A new rule or manifest also places its unassigned images."""
    if not path.is_dir():
        raise CuratorError(f"There is no image folder at {path}.")
    path = path.resolve()
    NameMatcher(book.story, rule or MatchRule(), [])  # refuses a bad pattern
    listings = read_listings(manifest, book.story, rule or MatchRule())
    known = next((each for each in files.read_folders(book.db) if path.is_relative_to(each.path)), None)
    if known and rule is None and manifest is None:
        return
    with book.writing():
        stored_rule = known.rule if known and rule is None else asdict(rule or MatchRule())
        relative = files.relative_to_book(book.db, known.path if known else path)
        folder = files.write_folder(book.db, known.id if known else None, relative, stored_rule)
        if manifest:
            by_id = (row._replace(paragraph=book.numbered(row.paragraph).id) for row in listings)
            files.write_manifest(book.db, folder, by_id)
        if known:
            files.forget_unassigned(book.db, folder)
        settings.write(book.db, "import_unfinished", True)
    book.changed(Topic.SETTINGS)


def first_folder(book: OpenBook) -> tuple[Path, MatchRule]:
    folder = files.read_folders(book.db)[0]
    return folder.path, MatchRule(**folder.rule)


def locate_folder(book: OpenBook, old: Path, new: Path) -> None:
    folder = next(each for each in files.read_folders(book.db) if each.path == old)
    names = files.read_files(book.db, folder.id)
    if names and not any((new / name).is_file() for name in names):
        raise CuratorError(f"{new} holds none of this folder's images, such as {next(iter(names))}.")
    with book.writing():
        files.write_folder(book.db, folder.id, files.relative_to_book(book.db, new), folder.rule)
    book.changed(Topic.IMAGES)
