"""Adding an image folder to a book, matching it anew, and finding one that has moved."""

from dataclasses import asdict
from pathlib import Path

from curator.book.errors import CuratorError
from curator.formats.names import MatchRule, NameMatcher
from curator.images.scan import list_images
from curator.project.draft import Draft, command
from curator.project.ingest.destinations import generated_among
from curator.project.ingest.filenames import NameIndex
from curator.project.ingest.match import Placer, read_entries, stored_entries
from curator.project.ingest.rematch import Rematch
from curator.project.ingest.scan import check_limit, is_offline
from curator.project.snapshot import Snapshot
from curator.storage import files
from curator.storage.files import Folder, ManifestEntry


@command("Add or rematch images", undoable=False)
def add_folder(
    draft: Draft, path: Path, rule: MatchRule | None, manifest: Path | None, *, previewed: bool = False
) -> list[str]:
    """Record a folder for the next scan, or match a known one anew. A preview has checked its names."""
    if not path.is_dir():
        raise CuratorError(f"There is no image folder at {path}.")
    book, path, notices = draft.book, path.resolve(), []
    known = containing(book, path)
    if not known and (lost := _lost_as(book, path)):
        locate_folder(lost.path, path).run(draft)
        known = lost._replace(path=path)
        notices.append(f"Found the missing folder {lost.path} at {path}.")
    rule = rule or (MatchRule(**known.rule) if known else MatchRule())
    if known and not manifest and asdict(rule) == known.rule:
        return notices
    names = [] if previewed else [file.name for file in list_images(known.path if known else path)]
    NameMatcher(book.story, rule, names if rule.pattern else []).check_pattern()
    entries = read_entries(manifest, book.story, rule)
    if known:
        return notices + _rematch(draft, known, names, path, rule, entries)
    check_limit(files.count_present(draft.db) + len(names))
    _write(draft, None, path, rule, entries)
    if book.settings.new_files_to:  # or all that the folder already holds would go there
        draft.configure(new_files_to=None)
        return [
            "Turned off “New files go to this paragraph”, so that this folder's images are matched as usual."
        ]
    return []


def _write(draft: Draft, id_: int | None, path: Path, rule: MatchRule, entries: list[ManifestEntry]) -> None:
    folder = files.write_folder(draft.db, id_, files.location_of(draft.db, path), asdict(rule))
    by_id = (row._replace(paragraph=draft.book.numbered(row.paragraph).id) for row in entries)
    files.write_manifest(draft.db, folder, by_id)
    draft.configure(import_unfinished=True)


def _rematch(
    draft: Draft, folder: Folder, found: list[str], given: Path, rule: MatchRule, added: list[ManifestEntry]
) -> list[str]:
    book = draft.book
    if given != folder.path:
        if asdict(rule) != folder.rule:
            raise CuratorError(
                f"{given} is part of this book's folder {folder.path}. A rule holds for all of that: name it."
            )
        index = NameIndex(((given, file.name) for file in list_images(given)), book.db.home)
        prefix = given.relative_to(folder.path).as_posix()
        options = (_names(index, row) for row in added)
        added = [
            row._replace(filename=f"{prefix}/{names[0] if len(names) == 1 else row.filename}")
            for row, names in zip(added, options, strict=True)
        ]
    names = sorted({*files.read_files(book.db, folder.id), *found})
    entries = _carried_over(book, folder, names, rule, added) + added
    generated, old_rule = generated_among(book, names), MatchRule(**folder.rule)
    before = Placer(book.story, old_rule, folder.path, names, stored_entries(book, folder), generated)
    _write(draft, folder.id, folder.path, rule, entries)
    rematch = Rematch(draft)
    rematch.apply(folder, before, Placer(book.story, rule, folder.path, names, entries, generated))
    return rematch.notices()


def _names(index: NameIndex, row: ManifestEntry) -> list[str]:
    return [name for _, name in index.find(row.filename)] or [row.filename]


def _carried_over(
    book: Snapshot, folder: Folder, names: list[str], rule: MatchRule, added: list[ManifestEntry]
) -> list[ManifestEntry]:
    """The earlier manifest's rows for files that the new one does not name, under the new offset."""
    index = NameIndex(((folder.path, name) for name in names), book.db.home)
    named, shift = {name for row in added for name in _names(index, row)}, rule.offset - folder.rule["offset"]
    kept = [
        row._replace(paragraph=row.paragraph + shift)
        for row in stored_entries(book, folder)
        if named.isdisjoint(_names(index, row))
    ]
    for row in kept:
        if not 1 <= row.paragraph <= len(book.paragraphs):
            raise CuratorError(
                f"With an offset of {rule.offset}, the manifest gives {row.filename} to paragraph "
                f"{row.paragraph}; the story has 1 to {len(book.paragraphs)}."
            )
    return kept


def containing(book: Snapshot, path: Path) -> Folder | None:
    around = [each for each in book.folders if path.is_relative_to(each.path)]
    return max(around, key=lambda each: len(each.path.parts), default=None)


def _lost_as(book: Snapshot, path: Path) -> Folder | None:
    lost = (each for each in book.folders if is_offline(each.path))
    return next((each for each in lost if files.is_folder_at(book.db, each.id, path)), None)


def rule_of(book: Snapshot, path: Path) -> MatchRule:
    known = containing(book, path.resolve()) or _lost_as(book, path)
    return MatchRule(**known.rule) if known else MatchRule()


@command("Locate a folder", undoable=False, guests=True)
def locate_folder(draft: Draft, old: Path, new: Path) -> None:
    for folder in (each for each in draft.book.folders if each.path == old):
        names = files.read_files(draft.db, folder.id)
        if names and not files.is_folder_at(draft.db, folder.id, new):
            raise CuratorError(f"{new} holds none of this folder's images, such as {next(iter(names))}.")
        files.write_folder(draft.db, folder.id, files.location_of(draft.db, new), folder.rule)
