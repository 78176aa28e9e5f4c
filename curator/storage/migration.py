"""Bringing an older book up to date, inside the caller's transaction."""

import hashlib
import json
import re

from curator.storage import commits, files, paragraphs, schema, scores, work
from curator.storage.database import Database

_RESHAPED = ("settings", "chapters", "paragraphs", "folders", "manifest", "files", "candidates", "ballots")
_SETTINGS_KEPT = """rubric story title_page owner included_guests learner pinned off blend scorer
    scoring_paused seconds_each import_unfinished"""

_COPIES = f"""
INSERT INTO settings SELECT * FROM old_settings
    WHERE key IN (SELECT value FROM json_each('{json.dumps(_SETTINGS_KEPT.split())}'));
INSERT INTO settings SELECT 'profile', value FROM old_settings WHERE key = 'fit_profile';
INSERT INTO settings SELECT 'left_at', json_set(json_extract(value, '$.grid'),
    '$.paragraph', json_extract(value, '$.paragraph')) FROM old_settings WHERE key = 'left_at';
INSERT INTO adoptions SELECT substr(key, 13), json_extract(value, '$[0]'), json_extract(value, '$[1]')
    FROM old_settings WHERE key GLOB 'fit_adopted_*';
INSERT INTO chapters SELECT * FROM old_chapters;
INSERT INTO paragraphs SELECT id, number, chapter, text, '[' || italics || ']' FROM old_paragraphs;
INSERT INTO paragraph_marks SELECT id, status, trains FROM old_paragraphs WHERE status != '' OR NOT trains;
INSERT INTO manifest SELECT * FROM old_manifest;
INSERT INTO files SELECT *, NULL FROM old_files;
INSERT INTO candidates SELECT paragraph, image, file, 1 FROM old_candidates;
INSERT INTO marks SELECT paragraph, image, nullif(active, 1), shortlisted, alt, crop FROM old_candidates
    WHERE NOT active OR shortlisted OR alt != '' OR crop != 'null';
INSERT INTO ballots SELECT paragraph, reviewer, name, position, kind, category, json_group_array(image),
    json_group_object(CAST(image AS TEXT), value) FILTER (WHERE value)
    FROM old_ballots JOIN votes ON ballot = position GROUP BY position;
-- Format 1 did not record what a file's number was taken for. One that it was moved from is likeliest.
UPDATE files SET paragraph = (SELECT paragraph FROM placements WHERE file = files.id ORDER BY active LIMIT 1)
    WHERE note = '';
DROP TABLE votes;
DROP TABLE embeddings
"""


def migrate(db: Database, version: int) -> None:
    """The caller adds the triggers, which are made anew for every format."""
    for kind, name in db.rows("SELECT type, name FROM sqlite_master WHERE type IN ('trigger', 'view')"):
        db.run(f"DROP {kind} IF EXISTS {name}")
    (_from_format_1 if version == 1 else _add_missing_tables)(db)
    if version == 2:
        db.run("ALTER TABLE paragraphs RENAME COLUMN italics TO style")
        db.run("UPDATE paragraphs SET style = '[' || style || ']'")
    if version <= 2:  # of all that is no paragraph, these kept only the chapters' titles
        db.run(
            """INSERT INTO blocks SELECT NULL, min(paragraphs.number) - 1, title, 'chapter', '[[]]', '', 0
               FROM chapters JOIN paragraphs ON chapter = chapters.number AND paragraphs.number
               WHERE title != '' GROUP BY chapter ORDER BY chapter"""
        )


def _add_missing_tables(db: Database) -> None:
    for statement in schema.tables():
        db.run(re.sub(r"CREATE (TABLE|INDEX) (?!IF)", r"CREATE \1 IF NOT EXISTS ", statement))
    # The caller seals the book with a new checksum, which must not hide damage.
    if work.checksum(db) != commits.head(db).checksum:
        raise db.damage("its story, votes or marks are not as they were saved")


def _from_format_1(db: Database) -> None:
    db.run("PRAGMA legacy_alter_table = ON")  # other tables must go on naming the new ones
    for table in _RESHAPED:
        db.run(f"ALTER TABLE {table} RENAME TO old_{table}")
    for (index,) in db.rows("SELECT name FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL"):
        db.run(f"DROP INDEX {index}")
    for statement in (*schema.tables(), *_COPIES.split(";\n")):
        db.run(statement)
    for id_, relative, rule in db.rows("SELECT * FROM old_folders"):
        db.run("INSERT INTO folders VALUES (?, ?, ?, ?)", id_, *_location(db, relative), rule)
    story_file = json.loads(db.value("SELECT value FROM old_settings WHERE key = 'story_file'"))
    # The same for every copy of the book, wherever it is upgraded.
    origin = db.rows("SELECT text, (SELECT content_id FROM images ORDER BY id) FROM paragraphs LIMIT 1")
    added = {
        "story_file": _location(db, story_file),
        "book_id": hashlib.sha256(json.dumps(origin).encode()).hexdigest()[:16],
    }
    db.run_many("INSERT INTO settings VALUES (?, ?)", [(k, json.dumps(value)) for k, value in added.items()])
    for table in _RESHAPED:
        db.run(f"DROP TABLE old_{table}")
    _set_word_retrieval_apart(db)
    # Ids were given in the order of the first story, so they are its numbers.
    by_id = {each.id: each for each in paragraphs.read_all(db)}
    if any(each.id != each.number for each in by_id.values()):
        paragraphs.add_edition(db, [by_id.get(number) for number in range(1, max(by_id) + 1)])
    paragraphs.add_edition(db, [each for each in paragraphs.read_all(db) if each.number])


def _set_word_retrieval_apart(db: Database) -> None:
    """Format 1's SmolVLM answered about passages by another method, whose scores must not mix with today's.

    They stay in use as a scorer of their own until the model runs again, which keeps its other answers.
    """
    rubric = json.loads(db.value("SELECT value FROM settings WHERE key = 'rubric'"))
    same = [
        scores.question_key(each["question"], "")
        for each in rubric["categories"]
        if not each["reads_passage"]
    ]
    for old in scores.read_scorers(db):
        if re.fullmatch(r"smolvlm-\w+/logits/1", old.key):
            names = f"{old.key}/format-1", f"{old.label}, in Curator 0.1"
            db.run("UPDATE scorers SET key = ?, label = ? WHERE id = ?", *names, old.id)
            db.run(
                """INSERT INTO scores SELECT ?, image, question, value FROM scores
                   WHERE scorer = ? AND question IN (SELECT value FROM json_each(?))""",
                *(scores.write_scorer(db, old.key, old.label, old.spec), old.id, json.dumps(same)),
            )


def _location(db: Database, relative: str) -> files.Location:
    return files.Location(relative, str(files.beside_book(db, relative)))
