"""The open book. The window and the command line import from here, and from nothing deeper."""

from curator.project import commands
from curator.project.backups import Offer, back_up, check_book, find_backup
from curator.project.ballot_page import (
    FEWEST_CANDIDATES,
    MOST_CANDIDATES,
    USUAL_CANDIDATES,
    BallotScope,
    paragraphs_in,
)
from curator.project.demo import demo_book
from curator.project.doctor import findings
from curator.project.draft import OWNER, Actor, Command, Draft
from curator.project.edits.options import known_reviewer, reviewers
from curator.project.generation.generator import DEFAULT_RUNS, MOST_RUNS, Generator
from curator.project.generation.request import NO_SEED, Request, see_through
from curator.project.generation.sources import favourites, recipe_of, suggested_prompt, usual_prompt
from curator.project.generation.status import GenerationStatus
from curator.project.ingest.answers import NamelessAnswer
from curator.project.ingest.folders import rule_of
from curator.project.ingest.match import Preview, preview
from curator.project.ingest.report import ScanReport, left_out_summary, story_notices, story_summary
from curator.project.ingest.retouches import Retouches
from curator.project.ingest.votes import WhoseVotes
from curator.project.ingest.watch import FolderWatcher
from curator.project.jobs.critique import critique, try_question
from curator.project.jobs.indexing import IndexingService
from curator.project.jobs.scoring import ScoringService, last_local_spec, spec_of, title_of
from curator.project.jobs.status import Phase, ScoringStatus
from curator.project.library.catalogue import prompt_of
from curator.project.library.encoder import Encoder
from curator.project.library.search import Example
from curator.project.library.suggestions import MOST_OF_A_BATCH, Suggestion, confident_places, suggestions_for
from curator.project.project import Project
from curator.project.proof import PrintedPicture, Proof, Proofer
from curator.project.publishing.alt_drafts import draft_alt_texts, undescribed
from curator.project.publishing.cover import CoverProof, cover_choices, cover_proof
from curator.project.publishing.details import (
    NO_COVER,
    Changes,
    Details,
    cover_from_file,
    cover_from_image,
    with_details,
)
from curator.project.retouching import remember_winners, replace_with_file, use_original, use_stacked
from curator.project.settings import Blend, Bookmark
from curator.project.snapshot import Snapshot
from curator.project.taste.duels import Bout, next_bout
from curator.project.taste.fit import LEARNERS, stored_taste, taste_of, taste_with
from curator.project.taste.look import Look, look_of
from curator.project.taste.profiles import PROFILE_SUFFIX, read_profile, save_profile
from curator.project.taste.quality import (
    UNCONVERGED,
    advice_for,
    evaluation_of,
    history_of,
    record_of,
    verdict_of,
)
from curator.project.taste.ranked import in_order
from curator.project.taste.reasons import explain_order
from curator.project.views import library_rows, rows
from curator.project.views.alt_text import ALT_TEXT_COLUMNS, alt_text_notice, described_winners
from curator.project.views.friends import (
    FRIEND_COLUMNS,
    Disagreement,
    choosers_in,
    choosers_of,
    disagreements_of,
    favourites_in,
    has_friends,
)
from curator.project.views.grid import CATEGORY_SORT, FILTERS, SORTS, GridOptions, arrange_paragraph
from curator.project.views.illustrations import Chosen, unpicked_notice, unplaced_notices
from curator.project.views.library import (
    BEST_MATCH,
    LIBRARY_FILTERS,
    LIBRARY_SORTS,
    LibraryOptions,
    arrange_anywhere,
    arrange_library,
    prepare_library,
    verdicts_of,
)
from curator.project.views.overview import (
    Overview,
    find_text,
    matches,
    most_informative,
    next_open,
    overview_of,
)
from curator.project.views.print_layout import plate_choice
from curator.project.views.storyboard import arrange_storyboard
from curator.project.views.tiles import Arrangement, Tile
from curator.project.views.versions import (
    VERSION_COLUMNS,
    changed_file_notices,
    family_of,
    made_with,
    version_notices,
)
from curator.project.writer import Change
from curator.storage.commits import Topic
