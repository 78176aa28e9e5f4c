"""Which images stand for which paragraphs."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from curator.book.candidate import Candidate
from curator.storage.database import Database

Folders = Mapping[int, Path]

_FILES_A_SLICE, _PARAGRAPHS_A_SLICE = 1500, 40


def read(db: Database, folders: Folders, paragraph: int, scorer: int = 0) -> list[Candidate]:
    """All that ever stood for a paragraph, in the order found, with the reason if `scorer` set one aside."""
    return named(_read(db, folders, scorer, "c.paragraph = ?", paragraph), folders)


def read_chosen(db: Database, folders: Folders, images: Mapping[int, Iterable[int]]) -> list[Candidate]:
    """The given images of each paragraph."""
    pairs = json.dumps([(paragraph, image) for paragraph, chosen in images.items() for image in chosen])
    chosen = "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)"
    return _read(db, folders, 0, f"(c.paragraph, c.image) IN ({chosen})", pairs)


def _read(db: Database, folders: Folders, scorer: int, where: str, value: object) -> list[Candidate]:
    rows = db.rows(
        f"""SELECT c.image, c.paragraph, content_id, f.name, f.folder, f.state, width, height, signature,
                   shortlisted, alt, crop, reason, active
            FROM placements c JOIN files f ON f.id = c.file JOIN images i ON i.id = c.image
            LEFT JOIN set_aside s ON s.scorer = ? AND s.image = c.image
            WHERE {where} ORDER BY c.paragraph, c.image""",
        *(scorer, value),
    )
    found = []
    for *ids, name, folder, state, width, height, signature, listed, alt, crop, reason, active in rows:
        place = (name, folders.get(folder, db.home), name, state == "present", width, height, signature)
        marks = (bool(listed), alt or "", tuple(json.loads(crop)) if crop and crop != "null" else None)
        replaced = state == "replaced"
        found.append(Candidate._make((*ids, *place, *marks, reason or "", active and not replaced, replaced)))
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
    return dict(db.rows_in_slices("paragraphs", _PARAGRAPHS_A_SLICE, query))


def paragraphs_of(db: Database, image: int) -> list[int]:
    return [row[0] for row in db.rows("SELECT paragraph FROM placements WHERE image = ? AND active", image)]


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
