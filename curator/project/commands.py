"""Every command that the window and the command line may submit."""

from curator.project.edits.candidates import set_alt_text, set_crop, set_trains, shortlist
from curator.project.edits.moves import attach, copy, move, place
from curator.project.edits.options import (
    configure,
    pin,
    retry_failures,
    set_roles,
    switch,
    use_scorer,
)
from curator.project.edits.printing import set_caption, set_placement, set_printing
from curator.project.edits.versions import take_back_versions
from curator.project.edits.votes import (
    duel,
    pick,
    rank,
    reject,
    remove_guest,
    set_status,
    tie,
    toggle_pick,
    toggle_rejects,
)
from curator.project.ingest.answers import import_answer
from curator.project.ingest.folders import add_folder, locate_folder
from curator.project.ingest.scores import import_scores
from curator.project.ingest.story import reload_story, set_block_roles
from curator.project.ingest.votes import import_votes
from curator.project.publishing.details import set_details
from curator.project.taste.profiles import start_from
