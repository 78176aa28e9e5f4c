"""Choosing which version of a winner is used, and telling the user of those that turn up."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from curator.book.candidate import Candidate
from curator.images.decode import SUFFIXES
from curator.project import (
    Retouches,
    ScanReport,
    commands,
    family_of,
    replace_with_file,
    use_original,
    use_stacked,
)
from curator.ui.banner import Banner
from curator.ui.dialogs.files import ask_for_file, patterns
from curator.ui.image_actions import ImageActions
from curator.ui.image_pane import ImagePane
from curator.ui.session import Session
from curator.ui.widgets import tell

MOST_SENTENCES = 3


def _summary(sentences: Sequence[str]) -> str:
    more = len(sentences) - MOST_SENTENCES
    return "\n".join([*sentences[:MOST_SENTENCES], *([f"And {more:,} more."] if more > 0 else [])])


class VersionActions:
    def __init__(self, session: Session, image_pane: ImagePane, image_actions: ImageActions) -> None:
        self._session, self._image_pane, self._image_actions = session, image_pane, image_actions
        self._writer = session.project.writer
        self._news = Retouches()
        self.kept = Banner("Undo", self._take_back)
        self.stacked = Banner("Use this version", lambda: self._use(self._news.stacked))
        self.overwritten = Banner("", lambda: None)
        for part, banner in {
            "kept": self.kept,
            "stacked": self.stacked,
            "overwritten": self.overwritten,
        }.items():
            image_pane.footer.addWidget(banner)
            banner.dismissed.connect(partial(self._forget, part))
        session.scanned.connect(self._scanned)
        session.overview_changed.connect(self._drop_outdated)
        session.marks_changed.connect(self._show_news)
        image_pane.loupe.version_wanted.connect(self.use_selected)

    def _scanned(self, report: ScanReport) -> None:
        if report.retouches.lines():
            self._news = self._news.followed_by(report.retouches)
            self._show_news()

    def _forget(self, part: str) -> None:
        self._news = replace(self._news, **{part: ()})  # type: ignore[arg-type]
        self._show_news()

    def _drop_outdated(self) -> None:
        news, book = self._news, self._session.book

        def show(current: Retouches) -> None:
            if self._news is news:
                self._news = current
                self._show_news()

        if news.lines():
            self._session.scheduler.run(lambda: news.still_true(book), show, key="versions")

    def _show_news(self) -> None:
        news = Retouches() if self._session.is_guest else self._news
        self.kept.show_text(_summary(news.kept_sentences()))
        self.stacked.show_text(_summary(news.stacked_sentences()))
        self.stacked.action.setText("Use these versions" if news.stacked[1:] else "Use this version")
        self.overwritten.show_text(_summary(news.overwritten_sentences()))

    def _take_back(self) -> None:
        taking_back = commands.take_back_versions(self._news.kept)
        said = "The pick is back with the picture that was overwritten."
        self._session.act(taking_back, lambda _: self._session.said.emit(said))

    def _change(self, work: Callable[[], list[str]]) -> None:
        def done(notices: list[str]) -> None:
            if notices[1:]:  # something to check, which the status line would soon lose
                tell(self._image_pane.window(), "\n".join(notices))
            else:
                self._session.said.emit(notices[0])

        self._session.scheduler.run(work, done, lane="actions")

    def _use(self, versions: Sequence[Candidate]) -> None:
        self._change(lambda: use_stacked(self._writer, versions))

    def use_selected(self) -> None:
        """On a winner, the newest version in its stack. One from elsewhere is for the current paragraph."""
        session, book, selected = self._session, self._session.book, self._image_actions.selected()
        if session.is_guest or not selected:
            return
        chosen = selected[-1].candidate
        if session.view.is_of_a_paragraph or not chosen.paragraph:
            chosen = chosen._replace(paragraph=session.paragraph.id)
        if chosen.image not in book.picks.get(chosen.paragraph, ()):
            grid = self._image_pane.grid
            if winner := grid.marks.winner_of(selected[-1], grid.tiles):  # the version's own tile will go
                grid.select([winner.key])
            self._use([chosen])
            return

        def use_newest(family: list[Candidate]) -> None:
            if unused := [each for each in family[1:] if each.present and each.image != chosen.version]:
                self._use(unused[-1:])
            else:
                self._session.said.emit("This winner has no other version. Save one in an image folder.")

        self._session.scheduler.run(lambda: family_of(book, chosen), use_newest, lane="actions")

    def use_original(self) -> None:
        if winner := self._image_actions.winner():
            self._change(lambda: use_original(self._writer, winner))

    def replace_with_file(self) -> None:
        window, kinds = self._image_pane.window(), patterns("Pictures", SUFFIXES)
        if (winner := self._image_actions.winner()) and (
            path := ask_for_file(window, f"Replace {winner.path.name} with", winner.path.parent, kinds)
        ):
            self._change(lambda: replace_with_file(self._writer, winner, path))

    def compare_with_original(self) -> None:
        session, pane, book = self._session, self._image_pane, self._session.book

        def show(family: list[Candidate]) -> None:
            if not family[0].present:
                session.said.emit("The original's file is gone.")
            elif winner and winner.key in pane.grid.index_of:
                pane.grid.select([winner.key])
                pane.show_loupe([])
                pane.loupe.show_original(family[0])

        if pane.viewer is pane.loupe and pane.loupe.original:
            pane.loupe.show_original(None)
        elif (winner := self._image_actions.winner()) and winner.version:
            session.scheduler.run(lambda: family_of(book, winner), show, lane="actions")
        elif winner:
            session.said.emit("This winner is the original.")
