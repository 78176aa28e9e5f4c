"""The tables of a book, and the triggers that record which of its parts each commit changed."""

import sqlite3
from collections.abc import Iterator

APPLICATION_ID = 0x43555241  # "CURA"
FORMAT = 4

_TABLES = """
-- The user's work, which is written only through work.py. Values that are not plain are JSON.

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE chapters (number INTEGER PRIMARY KEY, title TEXT NOT NULL);

CREATE TABLE paragraphs (
    id INTEGER PRIMARY KEY,
    number INTEGER NOT NULL,  -- 0 while an edit has it out of the story; no row is ever deleted
    chapter INTEGER NOT NULL,
    text TEXT NOT NULL,
    style TEXT NOT NULL  -- italics, bold and footnotes' marks
);

-- All the rest of the story's file, in order: headings, scene breaks, footnotes, and what was left out.
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY,
    paragraphs_before INTEGER NOT NULL,
    text TEXT NOT NULL,
    role TEXT NOT NULL,
    style TEXT NOT NULL,
    reason TEXT NOT NULL,
    note INTEGER NOT NULL
);

-- The roles that the user has given, which a reload gives again.
CREATE TABLE chosen_roles (
    position INTEGER PRIMARY KEY,  -- among paragraphs and blocks; negative while the story lacks the text
    text TEXT NOT NULL,
    role TEXT NOT NULL
);

CREATE TABLE paragraph_marks (
    paragraph INTEGER PRIMARY KEY REFERENCES paragraphs,
    status TEXT NOT NULL,
    trains INTEGER NOT NULL
);

CREATE TABLE marks (
    paragraph INTEGER NOT NULL REFERENCES paragraphs,
    image INTEGER NOT NULL REFERENCES images,
    placed INTEGER,  -- 1 if put here by hand, 0 if taken away, null if left to the matching
    shortlisted INTEGER NOT NULL,
    alt TEXT NOT NULL,
    crop TEXT NOT NULL,
    PRIMARY KEY (paragraph, image)
) WITHOUT ROWID;

CREATE TABLE plates (
    paragraph INTEGER NOT NULL REFERENCES paragraphs,
    image INTEGER NOT NULL REFERENCES images,
    placement TEXT,  -- in print; null leaves it to the book
    caption TEXT NOT NULL,
    PRIMARY KEY (paragraph, image)
) WITHOUT ROWID;

-- A retouched or other file that is shown and exported in a candidate's place. It is a candidate there too.
CREATE TABLE versions_in_use (
    paragraph INTEGER NOT NULL REFERENCES paragraphs,
    image INTEGER NOT NULL REFERENCES images,
    version INTEGER NOT NULL REFERENCES images,
    original_crop TEXT NOT NULL,  -- for going back to the original
    carried_crop TEXT NOT NULL,  -- what that became in the version; empty once the user had made another
    PRIMARY KEY (paragraph, image)
) WITHOUT ROWID;

CREATE TABLE ballots (
    paragraph INTEGER NOT NULL REFERENCES paragraphs,
    reviewer TEXT NOT NULL,
    name TEXT NOT NULL,
    position INTEGER NOT NULL,  -- rises in the order of casting
    kind TEXT NOT NULL,
    category TEXT NOT NULL,
    images TEXT NOT NULL,  -- all that were shown
    marked TEXT NOT NULL,  -- by image, the values that are not 0
    PRIMARY KEY (paragraph, reviewer, name)
) WITHOUT ROWID;

-- When each ballot that Curator named was last cast or cleared, so that copies of a book can agree.
CREATE TABLE castings (
    reviewer TEXT NOT NULL,
    name TEXT NOT NULL,
    time INTEGER NOT NULL,  -- milliseconds
    paragraph INTEGER NOT NULL,
    image INTEGER NOT NULL,  -- any that it showed, for the row that says it was cleared
    PRIMARY KEY (reviewer, name)
) WITHOUT ROWID;

-- Each friend's latest answer for a paragraph, apart from its ballots.
CREATE TABLE answers (
    paragraph INTEGER NOT NULL REFERENCES paragraphs,
    reviewer TEXT NOT NULL,
    time INTEGER NOT NULL,  -- milliseconds, by the friend's clock
    sender TEXT NOT NULL,  -- random, from the friend's browser
    comment TEXT NOT NULL,
    PRIMARY KEY (paragraph, reviewer)
) WITHOUT ROWID;

-- The book's history.

CREATE TABLE commits (
    revision INTEGER PRIMARY KEY,
    token TEXT NOT NULL,  -- random, to tell this commit from another copy's of the same revision
    checksum INTEGER NOT NULL,  -- of the user's work after it
    time REAL NOT NULL,
    label TEXT NOT NULL  -- what a person did; empty for background work, whose old rows are dropped
);

CREATE TABLE changes (
    topic TEXT NOT NULL,
    paragraph INTEGER NOT NULL,  -- 0 for what belongs to none
    revision INTEGER NOT NULL,
    PRIMARY KEY (topic, paragraph)
) WITHOUT ROWID;
CREATE INDEX changes_by_revision ON changes (revision);

-- Each form that the story has had: the id and the text's CRC of every paragraph, in order.
CREATE TABLE editions (id INTEGER PRIMARY KEY, paragraphs TEXT NOT NULL);

-- Ballots that were changed here, so that importing an old file does not bring them back.
CREATE TABLE IF NOT EXISTS withdrawn (digest BLOB PRIMARY KEY) WITHOUT ROWID;

-- Picks taken from past winners' files, and how many candidates the paragraph had then.
CREATE TABLE adoptions (paragraph INTEGER PRIMARY KEY, winners TEXT NOT NULL, candidates INTEGER NOT NULL);

-- What was found in the image folders.

CREATE TABLE folders (
    id INTEGER PRIMARY KEY,
    relative TEXT NOT NULL,  -- to the book
    absolute TEXT NOT NULL,
    rule TEXT NOT NULL  -- how its names give paragraphs
);

CREATE TABLE manifest (
    folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    filename TEXT NOT NULL,
    paragraph INTEGER NOT NULL,
    picked INTEGER NOT NULL
);

CREATE TABLE IF NOT EXISTS images (
    id INTEGER PRIMARY KEY,
    content_id TEXT NOT NULL UNIQUE,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    original INTEGER REFERENCES images,  -- set on a re-saved or cropped copy
    pixels_version INTEGER NOT NULL,
    signature BLOB NOT NULL,
    pixels BLOB NOT NULL  -- little-endian float32
);
CREATE INDEX copies_by_original ON images (original) WHERE original IS NOT NULL;

-- A small grey JPEG of each image that has been a winner. Null if its file was gone by then.
CREATE TABLE reference_pictures (image INTEGER PRIMARY KEY REFERENCES images, picture BLOB);

CREATE TABLE prompts (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);

-- What the generator left in an image. One with no row has not been looked at.
CREATE TABLE image_prompts (
    image INTEGER PRIMARY KEY REFERENCES images,
    prompt INTEGER REFERENCES prompts,
    seed TEXT NOT NULL
);

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    folder INTEGER NOT NULL REFERENCES folders,
    name TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    image INTEGER REFERENCES images,  -- null if unreadable
    state TEXT NOT NULL CHECK (state IN ('present', 'missing', 'replaced')),
    note TEXT NOT NULL,  -- why it is unreadable or has no paragraph
    paragraph INTEGER  -- the one that the number in its path was taken for
);
CREATE INDEX files_by_image ON files (image);
CREATE INDEX absent_files ON files (state) WHERE state != 'present';

-- Where an image was before it was renamed or moved, since an older table may still call it that.
CREATE TABLE former_names (
    image INTEGER NOT NULL REFERENCES images,
    folder INTEGER NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (image, folder, name)
) WITHOUT ROWID;

-- Every image that has ever stood for a paragraph, since old ballots and undo may still name it.
CREATE TABLE candidates (
    paragraph INTEGER NOT NULL REFERENCES paragraphs,
    image INTEGER NOT NULL REFERENCES images,
    file INTEGER NOT NULL REFERENCES files,
    matched INTEGER NOT NULL,
    PRIMARY KEY (paragraph, image)
) WITHOUT ROWID;
CREATE INDEX candidates_by_image ON candidates (image);
CREATE INDEX candidates_by_file ON candidates (file);

CREATE VIEW placements AS
    SELECT paragraph, image, file, coalesce(placed, matched) AS active, shortlisted, alt, crop
    FROM candidates LEFT JOIN marks USING (paragraph, image);

CREATE TRIGGER candidate_by_hand AFTER INSERT ON marks BEGIN
    INSERT INTO candidates SELECT new.paragraph, image, id, 0 FROM files WHERE image = new.image
    ORDER BY state != 'present', id LIMIT 1 ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER candidate_by_vote AFTER INSERT ON ballots BEGIN
    INSERT INTO candidates SELECT new.paragraph, image, max(files.id), 0 FROM json_each(new.marked)
    JOIN files ON image = CAST(key AS INTEGER) GROUP BY image ON CONFLICT DO NOTHING;
END;

-- What models and tables have said, and what was learned.

CREATE TABLE IF NOT EXISTS scorers (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL,
    spec TEXT NOT NULL,       -- how to start it; null for an import
    categories TEXT NOT NULL  -- an import's columns
);

CREATE TABLE IF NOT EXISTS scores (
    scorer INTEGER NOT NULL REFERENCES scorers,
    image INTEGER NOT NULL REFERENCES images,
    question INTEGER NOT NULL,  -- a hash of the question, and of the passage where it reads one
    value REAL,                 -- null if the answer could not be read
    PRIMARY KEY (scorer, image, question)
) WITHOUT ROWID;

CREATE TABLE image_vectors (
    image INTEGER PRIMARY KEY REFERENCES images,
    trouble TEXT NOT NULL,  -- why the index set it aside
    vector BLOB  -- int8
);
CREATE INDEX unindexed_images ON image_vectors (image) WHERE trouble != '';

CREATE TABLE text_vectors (
    paragraph INTEGER PRIMARY KEY,  -- 0 for the first guess at what a good picture is
    crc INTEGER NOT NULL,  -- of the text that was read
    vector BLOB NOT NULL  -- little-endian float16
);

CREATE TABLE IF NOT EXISTS set_aside (
    scorer INTEGER NOT NULL REFERENCES scorers,
    image INTEGER NOT NULL REFERENCES images,
    reason TEXT NOT NULL,
    PRIMARY KEY (scorer, image)
) WITHOUT ROWID;

-- Alt text that a model wrote. Once it is reviewed, it is the user's, in `marks`.
CREATE TABLE alt_drafts (
    image INTEGER NOT NULL REFERENCES images,
    crop TEXT NOT NULL,  -- the part that was described
    text TEXT NOT NULL,
    language TEXT NOT NULL,
    PRIMARY KEY (image, crop)
) WITHOUT ROWID;

CREATE TABLE cached_fit (basis TEXT NOT NULL, inputs TEXT NOT NULL, taste TEXT NOT NULL);
"""

_NO_PARAGRAPH = "SELECT 0 AS paragraph"
_ITS_PARAGRAPH = "SELECT {row}.paragraph AS paragraph"
_PARAGRAPHS_OF_IMAGE = """SELECT paragraph FROM candidates WHERE image = {row}.image UNION ALL
    SELECT paragraph FROM images JOIN candidates ON image = id WHERE original = {row}.image"""

# For each table, the topic of a change to one of its rows, and the paragraphs that it touches.
_WATCHED = {
    "settings": ("settings", _NO_PARAGRAPH),
    "scorers": ("settings", _NO_PARAGRAPH),
    "chapters": ("story", _NO_PARAGRAPH),
    "paragraphs": ("story", _NO_PARAGRAPH),
    "blocks": ("story", _NO_PARAGRAPH),
    "folders": ("folders", _NO_PARAGRAPH),
    "paragraph_marks": ("votes", _ITS_PARAGRAPH),
    "ballots": ("votes", _ITS_PARAGRAPH),
    "answers": ("votes", _ITS_PARAGRAPH),
    "marks": ("images", _ITS_PARAGRAPH),
    "plates": ("images", _ITS_PARAGRAPH),
    "versions_in_use": ("images", f"{_NO_PARAGRAPH} UNION ALL {_ITS_PARAGRAPH}"),
    "candidates": ("images", _ITS_PARAGRAPH),
    "files": (
        "images",
        f"{_NO_PARAGRAPH} UNION ALL SELECT paragraph FROM candidates WHERE file = {{row}}.id",
    ),
    "set_aside": ("images", _PARAGRAPHS_OF_IMAGE),
    "images": ("scores", "SELECT paragraph FROM candidates WHERE image = {row}.id"),
    "image_vectors": ("index", f"{_NO_PARAGRAPH} UNION ALL {_PARAGRAPHS_OF_IMAGE}"),
    "image_prompts": ("images", _NO_PARAGRAPH),
    "text_vectors": ("texts", _ITS_PARAGRAPH),
}


def tables() -> Iterator[str]:
    """A statement at a time, since running a script would end the transaction."""
    statement = ""
    for line in _TABLES.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


def triggers() -> Iterator[str]:
    for table, (topic, paragraphs) in _WATCHED.items():
        for event, row in (("insert", "new"), ("update", "new"), ("delete", "old")):
            note = _note_change(topic, paragraphs.format(row=row))
            yield f"CREATE TRIGGER {table}_{event} AFTER {event} ON {table} BEGIN {note}; END"


def _note_change(topic: str, paragraphs: str) -> str:
    return f"""INSERT INTO changes SELECT '{topic}', paragraph, (SELECT max(revision) + 1 FROM commits)
        FROM ({paragraphs}) WHERE true
        ON CONFLICT DO UPDATE SET revision = excluded.revision WHERE revision != excluded.revision"""


# Scores come by the hundred thousand, and a trigger for each would triple an import's time. So whoever writes
# them runs this once for each image.
NOTE_SCORES = _note_change("scores", _PARAGRAPHS_OF_IMAGE.replace("{row}.image", "?1"))
