"""The tables of a book, and the steps from each released format to the next."""

APPLICATION_ID = 0x43555241  # "CURA"

# MIGRATIONS[n - 1] holds the statements that take format n to format n + 1.
MIGRATIONS: list[tuple[str, ...]] = []


def format_version() -> int:
    return len(MIGRATIONS) + 1


SCHEMA = """
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;  -- JSON values

CREATE TABLE chapters (number INTEGER PRIMARY KEY, title TEXT NOT NULL);

CREATE TABLE paragraphs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    number INTEGER NOT NULL,  -- 0 once an edit has taken it out of the story
    chapter INTEGER NOT NULL,
    text TEXT NOT NULL,
    italics TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT '',
    trains INTEGER NOT NULL DEFAULT 1
);

CREATE TABLE folders (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,  -- relative to the book
    rule TEXT NOT NULL   -- how its names give paragraphs
);

CREATE TABLE manifest (
    folder INTEGER NOT NULL REFERENCES folders ON DELETE CASCADE,
    filename TEXT NOT NULL,
    paragraph INTEGER NOT NULL REFERENCES paragraphs ON DELETE CASCADE,
    picked INTEGER NOT NULL
);
CREATE INDEX manifest_by_paragraph ON manifest (paragraph);

CREATE TABLE images (
    id INTEGER PRIMARY KEY,
    content_id TEXT NOT NULL UNIQUE,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    original INTEGER REFERENCES images,  -- set on a re-saved or cropped copy
    pixels_version INTEGER NOT NULL,
    signature BLOB NOT NULL,
    pixels BLOB NOT NULL  -- little-endian float32
);

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    folder INTEGER NOT NULL REFERENCES folders,
    name TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    image INTEGER REFERENCES images,  -- null if unreadable
    state TEXT NOT NULL CHECK (state IN ('present', 'missing', 'replaced')),
    note TEXT NOT NULL  -- why it is unreadable or has no paragraph
);
CREATE INDEX files_by_image ON files (image);

CREATE TABLE candidates (
    paragraph INTEGER NOT NULL REFERENCES paragraphs,
    image INTEGER NOT NULL REFERENCES images,
    file INTEGER NOT NULL REFERENCES files,
    active INTEGER NOT NULL,  -- 0 once moved away; old ballots still name it
    shortlisted INTEGER NOT NULL DEFAULT 0,
    alt TEXT NOT NULL DEFAULT '',
    crop TEXT NOT NULL DEFAULT 'null',
    PRIMARY KEY (paragraph, image)
) WITHOUT ROWID;
CREATE INDEX candidates_by_image ON candidates (image);
CREATE INDEX candidates_by_file ON candidates (file);

CREATE TABLE ballots (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    reviewer TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    paragraph INTEGER NOT NULL REFERENCES paragraphs,
    category TEXT NOT NULL,
    UNIQUE (reviewer, name)
);
CREATE INDEX ballots_by_paragraph ON ballots (paragraph);

CREATE TABLE votes (
    ballot INTEGER NOT NULL REFERENCES ballots ON DELETE CASCADE,
    image INTEGER NOT NULL REFERENCES images,
    value INTEGER NOT NULL,
    PRIMARY KEY (ballot, image)
) WITHOUT ROWID;

-- Ballots that were changed here, so that importing an old file does not bring them back.
CREATE TABLE withdrawn (digest BLOB PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE scorers (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL,
    spec TEXT NOT NULL,       -- how to start it; null for an import
    categories TEXT NOT NULL  -- an import's columns
);

CREATE TABLE scores (
    scorer INTEGER NOT NULL REFERENCES scorers,
    image INTEGER NOT NULL REFERENCES images,
    question INTEGER NOT NULL,  -- a hash of the question, and of the passage where it reads one
    value REAL,                 -- null if the answer could not be read
    PRIMARY KEY (scorer, image, question)
) WITHOUT ROWID;

CREATE TABLE embeddings (
    scorer INTEGER NOT NULL REFERENCES scorers,
    image INTEGER NOT NULL REFERENCES images,
    vector BLOB NOT NULL,  -- little-endian float32
    PRIMARY KEY (scorer, image)
);

CREATE TABLE set_aside (
    scorer INTEGER NOT NULL REFERENCES scorers,
    image INTEGER NOT NULL REFERENCES images,
    reason TEXT NOT NULL,
    PRIMARY KEY (scorer, image)
) WITHOUT ROWID;
"""
