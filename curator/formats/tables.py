"""Tables in and out: manifests, scores and votes. A `paragraph` is always the story-wide number."""

from curator.formats.csv_out import csv_text, write_csv
from curator.formats.csv_table import row_error
from curator.formats.manifest import ManifestRow, read_manifest
from curator.formats.scores import ScoreRow, ScoreTable, UnnamedScores, read_scores
from curator.formats.votes import VOTE_COLUMNS, BallotRows, VoteRow, read_votes, timed_name

__all__ = [
    "VOTE_COLUMNS",
    "BallotRows",
    "ManifestRow",
    "ScoreRow",
    "ScoreTable",
    "UnnamedScores",
    "VoteRow",
    "csv_text",
    "read_manifest",
    "read_scores",
    "read_votes",
    "row_error",
    "timed_name",
    "write_csv",
]
