"""The one table of actions, from which the menus, the shortcuts, the toolbar and the help sheet are made."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Protocol

from curator.book.story import Status
from curator.ui.session import View
from curator.ui.stepping import go_to_most_informative, go_to_next_open, step
from curator.ui.workspace import Workspace


class Window(Protocol):
    """What the actions that need no open book ask of the main window."""

    theme: str
    workspace: Workspace | None

    def new_book(self) -> None: ...
    def ask_for_book(self) -> None: ...
    def open_demo(self) -> None: ...
    def close_book(self) -> None: ...
    def close(self) -> bool: ...
    def set_theme(self, theme: str) -> None: ...
    def toggle_full_screen(self) -> None: ...
    def isFullScreen(self) -> bool: ...
    def show_keys(self) -> None: ...
    def show_about(self) -> None: ...


class Scope(Enum):
    ALWAYS = auto()
    BOOK = auto()
    PICTURES = auto()  # single keys, which must not fire while the user types elsewhere


@dataclass(frozen=True)
class Action:
    text: str
    scope: Scope
    run: Callable[[Any], object]  # given the window if the scope is ALWAYS, or else the workspace
    keys: tuple[str, ...] = ()
    icon: str = ""
    checked: Callable[[Any], bool] | None = None
    repeats: bool = False  # while its key is held
    views: tuple[View, ...] = ()  # the only ones in which it applies, so that another may share its key
    guests: bool | None = None  # whether they may use it; by default, if it is in one of GUESTS_MENUS


IN_GRID, IN_LIBRARY = (View.PARAGRAPH,), (View.LIBRARY,)
AMONG_ALL, WITH_FILTERS = (View.LIBRARY, View.ANYWHERE), (View.PARAGRAPH, View.LIBRARY)
OUTSIDE_LIBRARY = (View.PARAGRAPH, View.ANYWHERE, View.STORYBOARD)


def _always(text: str, run: Callable[[Window], object], *keys: str, **more: Any) -> Action:
    return Action(text, Scope.ALWAYS, run, keys, **more)


def _book(text: str, run: Callable[[Workspace], object], *keys: str, **more: Any) -> Action:
    return Action(text, Scope.BOOK, run, keys, **more)


def _picture(text: str, run: Callable[[Workspace], object], *keys: str, **more: Any) -> Action:
    return Action(text, Scope.PICTURES, run, keys, **more)


def _theme(text: str, name: str) -> Action:
    return _always(text, lambda w: w.set_theme(name), checked=lambda w: w.theme == name)


def _option(text: str, name: str, *keys: str) -> Action:
    def is_on(workspace: Workspace) -> bool:
        return bool(getattr(workspace.session.options, name))

    return _picture(
        text, lambda w: w.session.set_options(**{name: not is_on(w)}), *keys, checked=is_on, views=IN_GRID
    )


def _status(text: str, status: Status, key: str) -> Action:
    return _picture(
        text,
        lambda w: w.image_actions.toggle_status(status),
        key,
        checked=lambda w: w.session.paragraph.status is status,
    )


def _view(text: str, view: View, key: str, icon: str) -> Action:
    return _picture(
        text,
        lambda w: w.toggle_view(view),
        key,
        icon=icon,
        checked=lambda w: w.session.view is view,
    )


def _accept(place: int) -> Action:
    return _picture(
        f"Accept suggestion {place}", lambda w: w.placing.accept(place - 1), str(place), views=IN_LIBRARY
    )


SEPARATOR = None
# fmt: off
MENUS: dict[str, list[Action | None]] = {
    "&File": [
        _always("New book…", lambda w: w.new_book(), "Ctrl+N", icon="book-plus-outline"),
        _always("Open…", lambda w: w.ask_for_book(), "Ctrl+O", icon="folder-open-outline"),
        _always("Open the demo", lambda w: w.open_demo()),
        SEPARATOR,
        _book("Add or rematch images…", lambda w: w.book_actions.add_images(), "Ctrl+I", icon="image-plus"),
        _book("Reload the story…", lambda w: w.book_actions.reload_story()),
        _book("The story's structure…", lambda w: w.story.story.edit_structure()),
        _book("Import scores…", lambda w: w.book_actions.import_scores()),
        _book("Import votes…", lambda w: w.book_actions.import_votes()),
        _book("Problem files…", lambda w: w.book_actions.show_problems()),
        SEPARATOR,
        _book("Alt text of all winners…", lambda w: w.book_actions.review_alt_text()),
        _book("Page preview", lambda w: w.printing.preview(), "Ctrl+Shift+P", icon="book-open-page-variant"),
        _book("Export the book…", lambda w: w.book_actions.export_book(), "Ctrl+E", icon="export-variant"),
        _book("Ask friends…", lambda w: w.friends.ask(), "Ctrl+B", icon="account-heart-outline"),
        _book("Export votes…", lambda w: w.book_actions.export_votes(), guests=True),
        _book("Export “needs new candidates”…", lambda w: w.book_actions.export_needs()),
        SEPARATOR,
        _always("Close the book", lambda w: w.close_book(), "Ctrl+W"),
        _always("Quit", lambda w: w.close(), "Ctrl+Q"),
    ],
    "&Edit": [
        _book("Undo", lambda w: w.session.undo(), "Ctrl+Z", icon="undo"),
        _book("Redo", lambda w: w.session.undo(redo=True), "Ctrl+Shift+Z", "Ctrl+Y", icon="redo"),
        SEPARATOR,
        _picture("Select all", lambda w: w.grid.select_all(), "Ctrl+A"),
        _book("Copy story text", lambda w: w.story.story.copy(), "Ctrl+C", icon="content-copy"),
        _book("Paste a friend's answer", lambda w: w.friends.paste(), "Ctrl+V", icon="content-paste",
              guests=False),
        _book("Find in the story", lambda w: w.story.start_search(), "Ctrl+F", icon="magnify"),
    ],
    "&Image": [
        _picture("Pick and go on", lambda w: w.image_actions.pick_and_advance(), "Return", "Enter",
                 icon="check", views=OUTSIDE_LIBRARY),
        _picture("Pick, or clear the pick", lambda w: w.image_actions.toggle_pick(), "P"),
        _picture("Add as another winner", lambda w: w.image_actions.toggle_pick(add=True), "Shift+P"),
        _picture("Reject", lambda w: w.image_actions.reject(), "X", icon="close"),
        _picture("Shortlist", lambda w: w.image_actions.shortlist(), "S", icon="star-outline"),
        SEPARATOR,
        _picture("Why is this above that?", lambda w: w.image_actions.explain(), "W", icon="scale-balance",
                 views=IN_GRID),
        _picture("Ask for a critique", lambda w: w.image_actions.critique(), "Q",
                 icon="comment-text-outline", views=IN_GRID),
        _picture("Unfold or fold its stack", lambda w: w.image_actions.unfold(), "K",
                 icon="layers-triple-outline"),
        SEPARATOR,
        _picture("Crop the winner…", lambda w: w.image_actions.crop(), "T", icon="crop"),
        _picture("Alt text of the winner…", lambda w: w.image_actions.edit_alt_text(), "A", guests=False),
        _picture("Caption of the winner…", lambda w: w.printing.edit_caption(), "Shift+T"),
        _picture("Placement in print…", lambda w: w.printing.choose_placement(), "J"),
        SEPARATOR,
        _picture("More like this", lambda w: w.placing.more_like_this(), "V", icon="image-search-outline"),
        _picture("Generate more like this…", lambda w: w.generating.more_like_this(), "Shift+V",
                 icon="creation"),
        _picture("Add to the current paragraph", lambda w: w.placing.add_here(), "H", views=AMONG_ALL),
        _picture("Move to paragraph…", lambda w: w.placing.send(copy=False), "M"),
        _picture("Copy to paragraph…", lambda w: w.placing.send(copy=True), "Shift+M"),
        _picture("Move to the Unassigned tray", lambda w: w.placing.unassign(), "Del", "Backspace"),
    ],
    "&Retouch": [
        _picture("Open in editor", lambda w: w.files.open_in_editor(), "Ctrl+Shift+E", icon="brush"),
        _picture("Show in folder", lambda w: w.files.show_in_folder(), "Shift+O", icon="folder-eye-outline"),
        SEPARATOR,
        _picture("Use this version", lambda w: w.versions.use_selected(), "Shift+U", icon="swap-horizontal"),
        _picture("Replace with a file…", lambda w: w.versions.replace_with_file(), "Ctrl+Shift+R"),
        _picture("Compare with the original", lambda w: w.versions.compare_with_original(), "Shift+C"),
        _picture("Go back to the original", lambda w: w.versions.use_original()),
        SEPARATOR,
        _picture("Copy path", lambda w: w.files.copy_path(), "Ctrl+Shift+C", icon="content-copy"),
        _picture("Copy prompt", lambda w: w.files.copy_embedded("prompt")),
        _picture("Copy seed", lambda w: w.files.copy_embedded("seed")),
        SEPARATOR,
        _book("Choose the editor…", lambda w: w.files.choose_editor()),
    ],
    "&Paragraph": [
        _book("Next with candidates", lambda w: step(w.session, 1), "PgDown", repeats=True),
        _book("Previous with candidates", lambda w: step(w.session, -1), "PgUp", repeats=True),
        _picture("Next open paragraph", lambda w: go_to_next_open(w.session), "N"),
        _picture("The most instructive one", lambda w: go_to_most_informative(w.session), "Shift+N"),
        _book("Go to paragraph…", lambda w: w.book_actions.go_to_paragraph(), "Ctrl+G"),
        _book("Scroll the story down", lambda w: w.story.story.scroll_by(-120), "Ctrl+Down", repeats=True),
        _book("Scroll the story up", lambda w: w.story.story.scroll_by(120), "Ctrl+Up", repeats=True),
        SEPARATOR,
        _picture("Duel", lambda w: w.image_actions.duel(), "D", icon="sword-cross",
                 views=IN_GRID),
        _picture("Rank the best three", lambda w: w.image_actions.rank(), "R", icon="podium",
                 views=IN_GRID),
        _picture("Rank as 1st", lambda w: w.image_actions.rank(1), "1", views=IN_GRID),
        _picture("Rank as 2nd", lambda w: w.image_actions.rank(2), "2", views=IN_GRID),
        _picture("Rank as 3rd", lambda w: w.image_actions.rank(3), "3", views=IN_GRID),
        SEPARATOR,
        _status("No picture here", Status.NO_PICTURE, "0"),
        _status("Needs new candidates", Status.NEEDS_CANDIDATES, "G"),
        _book("Leave out of training", lambda w: w.image_actions.toggle_training(),
              checked=lambda w: not w.session.paragraph.trains),
        SEPARATOR,
        _picture("New candidates…", lambda w: w.generating.new_candidates(), "Shift+G", icon="creation"),
        _book("New candidates for all marked…", lambda w: w.generating.for_all_marked(), "Ctrl+Shift+G"),
        _book("New files go to this paragraph", lambda w: w.generating.toggle_new_files(),
              checked=lambda w: w.generating.takes_new_files),
    ],
    "&Library": [
        _picture("All images", lambda w: w.toggle_library(), "L", icon="image-multiple-outline",
                 checked=lambda w: w.session.view is View.LIBRARY and not w.is_in_tray),
        _picture("Unassigned tray", lambda w: w.toggle_tray(), "U", icon="inbox-outline",
                 checked=lambda w: w.is_in_tray),
        _view("Best from anywhere", View.ANYWHERE, "Shift+L", "auto-fix"),
        _picture("Search the pictures", lambda w: w.placing.search(), "/", "Ctrl+Shift+F", icon="magnify"),
        SEPARATOR,
        _picture("Accept, or open its paragraph", lambda w: w.placing.accept_or_open(), "Return", "Enter",
                 views=IN_LIBRARY),
        *map(_accept, range(1, 6)),
        _book("Accept all confident ones", lambda w: w.placing.accept_confident(), "Ctrl+Shift+A"),
    ],
    "&View": [
        _picture("Loupe", lambda w: w.image_actions.toggle_loupe(), "Space", icon="magnify-plus-outline"),
        _picture("Compare", lambda w: w.image_actions.compare(), "C", icon="compare"),
        _picture("Fit or 100%", lambda w: w.toggle_actual_size(), "Z"),
        _picture("Larger", lambda w: w.zoom(1), "+", "=", repeats=True),
        _picture("Smaller", lambda w: w.zoom(-1), "-", repeats=True),
        _always("Full screen", lambda w: w.toggle_full_screen(), "F11", "Ctrl+Shift+Return",
                checked=lambda w: w.isFullScreen()),
        _book("Back", lambda w: w.escape(), "Esc"),
        SEPARATOR,
        _view("Storyboard", View.STORYBOARD, "B", "view-dashboard-outline"),
        _picture("Chapter outline", lambda w: w.story.toggle_outline(), "O", icon="format-list-bulleted"),
        _picture("Where friends disagree", lambda w: w.story.toggle_disagreements(), "Shift+D",
                 checked=lambda w: w.story.shows_disagreements, guests=False),
        _picture("Side panel", lambda w: w.toggle_panel(), "I", checked=lambda w: w.panel.isVisible()),
        SEPARATOR,
        _picture("Sort by…", lambda w: w.image_pane.bar.sort.showPopup(), "Y", views=WITH_FILTERS),
        _picture("Sort again", lambda w: w.session.set_options(), "F5"),
        _picture("Next filter", lambda w: w.image_pane.bar.next_filter(), "F", views=WITH_FILTERS),
        _option("Include the neighbours' candidates", "neighbours", "E"),
        _option("Stack near-duplicates", "fold", "Shift+K"),
        SEPARATOR,
        _theme("Follow the system's theme", "system"),
        _theme("Light", "light"),
        _theme("Dark", "dark"),
    ],
    "&Scoring": [
        _book("Models and servers…", lambda w: w.book_actions.choose_model(), "Ctrl+Shift+M", icon="chip"),
        _book("Edit the rubric…", lambda w: w.book_actions.edit_rubric(), "Ctrl+R", icon="playlist-edit"),
        _book("Pause", lambda w: w.session.scoring.set_paused(not w.session.scoring.paused), "Ctrl+P",
              checked=lambda w: w.session.scoring.paused),
        _book("Retry set-aside images", lambda w: w.book_actions.retry_failures()),
    ],
    "&Taste": [
        _book("How well is it learning?", lambda w: w.book_actions.evaluate(), "Ctrl+L", icon="chart-line"),
        _book("Reviewers…", lambda w: w.book_actions.manage_reviewers(), "Ctrl+U", icon="account-multiple",
              guests=True),
        SEPARATOR,
        _book("Save a taste profile…", lambda w: w.book_actions.save_taste()),
        _book("Start from a taste profile…", lambda w: w.book_actions.load_taste()),
        _book("Start from no profile", lambda w: w.book_actions.forget_taste(),
              checked=lambda w: w.session.book.settings.profile is None),
    ],
    "&Help": [
        _always("Keys", lambda w: w.show_keys(), "F1", icon="keyboard-outline"),
        _always("About Curator", lambda w: w.show_about()),
    ],
}
# fmt: on

# The other menus' exports, previews and figures would show a guest the picks.
GUESTS_MENUS = ("&Edit", "&Image", "&Paragraph", "&Library", "&View", "&Scoring")

# Above the grid, in two groups.
TOOLBAR = (
    ("Compare", "Duel", "Rank the best three"),
    ("Best from anywhere", "All images", "Unassigned tray", "Storyboard"),
)

# What the views handle themselves, for the help sheet.
GESTURES = {
    "Pick, or clear the pick": "Click a picture",
    "Add another winner": "Shift+click",
    "Open the loupe": "Double-click",
    "Select without picking": "Arrows, or click a caption",
    "Select several": "Shift+arrows, Ctrl+click",
    "Select a range, in the library": "Shift+click",
    "Move to a paragraph": "Drag onto the story",
    "Copy to a paragraph": "Ctrl+drag",
    "Vote in a duel": "← or →",
    "A tie, or both bad": "↑ or ↓",
    "Mark a part to find more of": "Drag in the loupe",
    "Zoom a large picture": "Wheel",
    "Pan a large picture": "Drag, Shift+arrows",
}
