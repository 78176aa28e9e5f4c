"""Adding an image folder to a book, matching it anew, and finding one that has moved."""

from dataclasses import asdict
from itertools import islice
from pathlib import Path

from curator.book.errors import CuratorError
from curator.formats.names import MatchRule, NameMatcher
from curator.images.scan import list_images
from curator.project.filenames import NameIndex
from curator.project.placing import Placer, placer_of, read_listings, stored_listings
from curator.project.rematching import Rematch
from curator.project.scanning import check_limit, holds, is_offline
from curator.project.state import Level, OpenBook, Topic
from curator.storage import files, settings
from curator.storage.files import Folder, Listing

SAMPLED_TO_RECOGNISE = 20


def add_folder(
    book: OpenBook, path: Path, rule: MatchRule | None, manifest: Path | None, *, counted: bool = False
) -> list[str]:
    """Record a folder for the next scan, or match a known one anew. `counted`: it is within the limit."""
    if not path.is_dir():
        raise CuratorError(f"There is no image folder at {path}.")
    path, notices = path.resolve(), []
    known = _containing(book, path)
    if not known and (lost := _lost_as(book, path)):
        locate_folder(book, lost.path, path)
        known = lost._replace(path=path)
        notices.append(f"Found the missing folder {lost.path} at {path}.")
    rule = rule or (MatchRule(**known.rule) if known else MatchRule())
    NameMatcher(
        book.story, rule, [file.name for file in list_images(path)] if rule.pattern else []
    ).check_pattern()
    listings = read_listings(manifest, book.story, rule)
    if known:
        changed = manifest or asdict(rule) != known.rule
        return notices + (_rematch(book, known, path, rule, listings) if changed else [])
    if not counted:
        check_limit(files.count_present(book.db) + len(list_images(path)))
    with book.writing():
        _write(book, None, path, rule, listings)
    book.changed(Topic.SETTINGS)
    return []


def _write(book: OpenBook, id_: int | None, path: Path, rule: MatchRule, listings: list[Listing]) -> None:
    folder = files.write_folder(book.db, id_, files.relative_to_book(book.db, path), asdict(rule))
    by_id = (row._replace(paragraph=book.numbered(row.paragraph).id) for row in listings)
    files.write_manifest(book.db, folder, by_id)
    settings.write(book.db, "import_unfinished", True)


def _rematch(book: OpenBook, folder: Folder, given: Path, rule: MatchRule, added: list[Listing]) -> list[str]:
    if given != folder.path:
        if asdict(rule) != folder.rule:
            raise CuratorError(
                f"{given} is part of this book's folder {folder.path}. A rule holds for all of that: name it."
            )
        index = NameIndex(file.name for file in list_images(given))
        prefix = given.relative_to(folder.path).as_posix()
        added = [
            row._replace(filename=f"{prefix}/{_only(index.find(row.filename)) or row.filename}")
            for row in added
        ]
    names = sorted({*files.read_files(book.db, folder.id), *(file.name for file in list_images(folder.path))})
    listings = _carried_over(book, folder, names, rule, added) + added
    before, after = placer_of(book, folder, names), Placer(book.story, rule, names, listings)
    rematch = Rematch(book)
    with book.writing(Level.LAYOUT):
        _write(book, folder.id, folder.path, rule, listings)
        rematch.apply(folder, before, after)
    book.changed(Topic.EVERYTHING)
    return rematch.notices()


def _only(names: list[str]) -> str | None:
    return names[0] if len(names) == 1 else None


def _carried_over(
    book: OpenBook, folder: Folder, names: list[str], rule: MatchRule, added: list[Listing]
) -> list[Listing]:
    """The earlier manifest's rows for files that the new one does not name, under the new offset."""
    index, shift = NameIndex(names), rule.offset - folder.rule["offset"]
    named = {name for row in added for name in index.find(row.filename) or [row.filename]}
    kept = [
        row._replace(paragraph=row.paragraph + shift)
        for row in stored_listings(book, folder)
        if named.isdisjoint(index.find(row.filename) or [row.filename])
    ]
    for row in kept:
        if not 1 <= row.paragraph <= len(book.paragraphs):
            raise CuratorError(
                f"With an offset of {rule.offset}, the manifest gives {row.filename} to paragraph "
                f"{row.paragraph}; the story has 1 to {len(book.paragraphs)}."
            )
    return kept


def _containing(book: OpenBook, path: Path) -> Folder | None:
    around = [each for each in files.read_folders(book.db) if path.is_relative_to(each.path)]
    return max(around, key=lambda each: len(each.path.parts), default=None)


def rule_of(book: OpenBook, path: Path) -> MatchRule:
    known = _containing(book, path.resolve()) or _lost_as(book, path)
    return MatchRule(**known.rule) if known else MatchRule()


def first_folder(book: OpenBook) -> tuple[Path, MatchRule]:
    folder = files.read_folders(book.db)[0]
    return folder.path, MatchRule(**folder.rule)


def _is_now_at(book: OpenBook, folder: Folder, path: Path) -> bool:
    """By content: another run of a generator has the same names."""
    known = [file for file in files.read_files(book.db, folder.id).values() if file.image]
    there = (file for file in known if (path / file.name).is_file())
    return any(holds(path / file.name, file.content_id) for file in islice(there, SAMPLED_TO_RECOGNISE))


def _lost_as(book: OpenBook, path: Path) -> Folder | None:
    lost = (each for each in files.read_folders(book.db) if is_offline(each.path))
    return next((each for each in lost if _is_now_at(book, each, path)), None)


def locate_folder(book: OpenBook, old: Path, new: Path) -> None:
    folder = next(each for each in files.read_folders(book.db) if each.path == old)
    names = files.read_files(book.db, folder.id)
    if names and not _is_now_at(book, folder, new):
        raise CuratorError(f"{new} holds none of this folder's images, such as {next(iter(names))}.")
    with book.writing(Level.REVISION):
        files.write_folder(book.db, folder.id, files.relative_to_book(book.db, new), folder.rule)
    book.changed(Topic.IMAGES)
