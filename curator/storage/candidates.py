"""Which images stand for which paragraphs."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from curator.book.candidate import Candidate
from curator.storage.database import Database

Folders = Mapping[int, Path]

_FILES_A_SLICE, _PARAGRAPHS_A_SLICE = 1500, 40


def read(db: Database, folders: Folders, paragraph: int, scorer: int = 0) -> list[Candidate]:
    """All that ever stood for a paragraph, in the order found, with the reason if `scorer` set one aside."""
    found = as_found(db, folders, paragraph, scorer)
    return _with_versions(found, found)


def as_found(db: Database, folders: Folders, paragraph: int, scorer: int = 0) -> list[Candidate]:
    """As `read`, but each with its own file, also where a version is used in its place."""
    return named(_read(db, folders, scorer, "c.paragraph = ?", paragraph), folders)


def read_for_guest(db: Database, folders: Folders, paragraph: int, scorer: int = 0) -> list[Candidate]:
    """As `read`, without the marks and versions that would tell which is the owner's pick."""
    found = as_found(db, folders, paragraph, scorer)
    own = {each.image: each for each in found}
    versions = {each.version_of: each for each in found if each.active and each.present}

    def as_generated(now: Candidate) -> Candidate:
        if now.version_of == now.image and own[now.image].present:
            return own[now.image]
        if now.active and not now.present and now.image in versions:
            now = versions[now.image]._replace(image=now.image)
        if original := own.get(now.image if now.version else now.version_of):
            name = original.name if original.replaced else original.filename
            return now.passing_for(name, max(original.width, original.height))
        return now

    shown = [as_generated(each) for each in _with_versions(found, found)]
    offered = {each.image for each in shown if each.active}
    spare = {each.image for each in shown if each.version_of in offered and each.version_of != each.image}
    plain = (each._replace(shortlisted=False, alt="", crop=None, version=0, version_of=0) for each in shown)
    return [each._replace(active=False) if each.image in spare else each for each in plain]


def read_chosen(db: Database, folders: Folders, images: Mapping[int, Iterable[int]]) -> list[Candidate]:
    """The given images of each paragraph."""
    found = _read_pairs(
        db, folders, [(paragraph, each) for paragraph in images for each in images[paragraph]]
    )
    versions = [(each.paragraph, each.version) for each in found if each.version]
    return _with_versions(found, _read_pairs(db, folders, versions) if versions else [])


def _with_versions(found: list[Candidate], versions: list[Candidate]) -> list[Candidate]:
    """A version in use lends its file to the candidate, and is none itself meanwhile."""
    in_use = {(each.paragraph, each.version) for each in found if each.version}
    lent = {each.key: each for each in versions if each.key in in_use}

    def shown(each: Candidate) -> Candidate:
        if version := lent.get((each.paragraph, each.version)):
            marks = {"shortlisted": each.shortlisted, "alt": each.alt, "crop": each.crop}
            return version._replace(image=each.image, version=version.image, **marks)  # type: ignore[arg-type]
        return each._replace(active=False) if each.key in lent else each

    return [shown(each) for each in found] if lent else found


def _read_pairs(db: Database, folders: Folders, pairs: list[tuple[int, int]]) -> list[Candidate]:
    chosen = "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)"
    return _read(db, folders, 0, f"(c.paragraph, c.image) IN ({chosen})", json.dumps(pairs))


def _read(db: Database, folders: Folders, scorer: int, where: str, value: object) -> list[Candidate]:
    rows = db.rows(
        f"""SELECT c.image, c.paragraph, content_id, f.name, f.folder, f.state, width, height, signature,
                   shortlisted, alt, crop, reason, active, coalesce(version, 0), coalesce(original, 0)
            FROM placements c JOIN files f ON f.id = c.file JOIN images i ON i.id = c.image
            LEFT JOIN set_aside s ON s.scorer = ? AND s.image = c.image
            LEFT JOIN versions_in_use v ON v.paragraph = c.paragraph AND v.image = c.image
            WHERE {where} ORDER BY c.paragraph, c.image""",
        *(scorer, value),
    )
    found = []
    for row in rows:
        name, folder, state, width, height, signature, listed, alt, crop, reason, active = row[3:-2]
        place = (name, folders.get(folder, db.home), name, state == "present", width, height, signature)
        marks = (bool(listed), alt or "", tuple(json.loads(crop)) if crop and crop != "null" else None)
        replaced = state == "replaced"
        standing = (reason or "", active and not replaced, replaced)
        found.append(Candidate._make((*row[:3], *place, *marks, *standing, *row[-2:])))
    return found


def named(found: list[Candidate], folders: Folders) -> list[Candidate]:
    """Where two have one name, add the folder's name or, to an overwritten file's, its content id."""
    holders = Counter(each.name for each in found if not each.replaced)
    taken = set(holders)
    for index, each in enumerate(found):
        if each.replaced or holders[each.name] > 1:
            name = f"{_folder_label(each.folder, folders)}/{each.name}"
            taken.add(name := each.content_name if each.replaced or name in taken else name)
            found[index] = each._replace(filename=name)
    return found


def _folder_label(folder: Path, folders: Folders) -> str:
    """As much of the end of its path as tells it from the book's other folders."""
    others, length = [each.parts for each in folders.values() if each != folder], 1
    while any(parts[-length:] == folder.parts[-length:] for parts in others):
        length += 1
    return Path(*folder.parts[-length:]).as_posix()


def count_unassigned(db: Database) -> int:
    query = """SELECT image FROM files f
               WHERE f.id BETWEEN ?1 AND ?2 AND state = 'present' AND image IS NOT NULL
               AND NOT EXISTS (SELECT 1 FROM placements c JOIN paragraphs p ON p.id = c.paragraph
                               WHERE c.image = f.image AND c.active AND p.number)"""
    return len(set(db.rows_in_slices("files", _FILES_A_SLICE, query)))


def counts(db: Database) -> dict[int, int]:
    """The number of active candidates of each paragraph that has any."""
    query = """SELECT c.paragraph, count(*) FROM placements c JOIN files f ON f.id = c.file
               WHERE c.paragraph BETWEEN ?1 AND ?2 AND active AND state != 'replaced' GROUP BY c.paragraph"""
    found: dict[int, int] = dict(db.rows_in_slices("paragraphs", _PARAGRAPHS_A_SLICE, query))
    counted_twice = """SELECT v.paragraph FROM versions_in_use v JOIN placements c USING (paragraph, image)
                       JOIN files f ON f.id = c.file WHERE active AND state != 'replaced'"""
    return dict(Counter(found) - Counter(paragraph for (paragraph,) in db.rows(counted_twice)))


def paragraphs_of(db: Database, image: int) -> list[int]:
    return [row[0] for row in db.rows("SELECT paragraph FROM placements WHERE image = ? AND active", image)]


def paragraph_given(db: Database, images: Collection[int]) -> int | None:
    """The paragraph of the story in which the user has placed them all, if there is one."""
    query = """SELECT paragraph FROM marks JOIN paragraphs ON id = paragraph
               WHERE number AND placed AND image IN (SELECT value FROM json_each(?))
               GROUP BY paragraph HAVING count(*) = ?"""
    return db.value(query, json.dumps(list(images)), len(images))


def read_by_image(db: Database) -> dict[int, dict[int, bool]]:
    """For each image that the matching or the user has placed, whether it is active in each paragraph."""
    query = """SELECT image, paragraph, coalesce(placed, matched) FROM candidates
               LEFT JOIN marks USING (paragraph, image) WHERE matched OR placed IS NOT NULL"""
    found: defaultdict[int, dict[int, bool]] = defaultdict(dict)
    for image, paragraph, active in db.rows(query):
        found[image][paragraph] = bool(active)
    return dict(found)


def match(db: Database, paragraph: int, image: int, file: int) -> None:
    query = "INSERT INTO candidates VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET matched = 1"
    db.run(query, paragraph, image, file)


def note_shown(db: Database, paragraph: int, images: Iterable[int]) -> None:
    """Let a ballot name images that were offered for the paragraph without being its candidates."""
    query = """INSERT INTO candidates SELECT ?1, image, max(files.id), 0
               FROM json_each(?2) j JOIN files ON image = j.value
               WHERE NOT EXISTS (SELECT 1 FROM candidates WHERE paragraph = ?1 AND image = j.value)
               GROUP BY image"""
    db.run(query, paragraph, json.dumps(list(images)))


def unmatch(db: Database, paragraph: int, image: int) -> bool:
    """Take a match back, unless someone has voted on it or marked it."""
    query = """UPDATE candidates SET matched = 0 WHERE paragraph = ?1 AND image = ?2
               AND NOT EXISTS (SELECT 1 FROM marks WHERE paragraph = ?1 AND image = ?2)
               AND NOT EXISTS (SELECT 1 FROM ballots, json_each(images) WHERE paragraph = ?1 AND value = ?2)
               AND NOT EXISTS (SELECT 1 FROM versions_in_use WHERE paragraph = ?1 AND ?2 IN (image, version))
               RETURNING 1"""
    return bool(db.rows(query, paragraph, image))


def read_copies(db: Database, paragraph: int) -> list[tuple[int, str, int]]:
    """The folder, name and image of each other file that holds one of the paragraph's images."""
    query = """SELECT folder, name, image FROM candidates c JOIN files USING (image)
               WHERE c.paragraph = ? AND files.id != file AND state = 'present'"""
    return db.rows(query, paragraph)


def read_former_names(db: Database, paragraph: int) -> list[tuple[int, str, int]]:
    query = "SELECT folder, name, image FROM candidates JOIN former_names USING (image) WHERE paragraph = ?"
    return db.rows(query, paragraph)


def read_adoption(db: Database, paragraph: int) -> tuple[list[int], int]:
    rows = db.rows("SELECT winners, candidates FROM adoptions WHERE paragraph = ?", paragraph)
    return (json.loads(rows[0][0]), rows[0][1]) if rows else ([], 0)


def write_adoption(db: Database, paragraph: int, winners: list[int], count: int) -> None:
    db.run("INSERT OR REPLACE INTO adoptions VALUES (?, ?, ?)", paragraph, json.dumps(winners), count)
