"""Two images side by side, one key to say which is better, until the paragraph's best is settled."""

from PySide6.QtCore import QPointF

from curator.book.errors import CuratorError
from curator.book.wording import counted
from curator.project import Bout, commands, next_bout
from curator.ui.grid.grid import Grid
from curator.ui.pictures import Pictures
from curator.ui.session import Session
from curator.ui.viewer.viewer import Viewer
from curator.ui.widgets import button


class Duel(Viewer):
    def __init__(self, session: Session, grid: Grid, pictures: Pictures) -> None:
        super().__init__(pictures, "Duel")
        self._session, self._grid = session, grid
        self.bout: Bout | None = None  # None while a vote is on its way
        self._opening_pair: tuple[int, ...] = ()
        self._buttons = [button("← Left", lambda: self.vote(0)), button("Right →", lambda: self.vote(1))]
        for position, each in enumerate(self._buttons, 1):
            self.controls.insertWidget(position, each)
        self.panes.clicked.connect(self.vote)
        session.marks_changed.connect(self._ask)

    def start(self, pair: tuple[int, ...]) -> None:
        """Begin with this pair of images, if there are two, or else with the most telling one."""
        self._opening_pair = pair if len(pair) == 2 else ()
        self.panes.show_images([], [])
        self.panes.fit()
        self._ask()

    def _ask(self) -> None:
        if self.isVisible():
            session, pair, self._opening_pair, self.bout = self._session, self._opening_pair, (), None
            book, reviewer, paragraph = session.book, session.reviewer, session.paragraph.id
            among = {image for source, image in self._grid.index_of if source == paragraph}
            session.scheduler.run(
                lambda: next_bout(book, reviewer, paragraph, among, pair), self._show, key="duel"
            )

    def _show(self, bout: Bout) -> None:
        if not bout.images:
            self._session.said.emit("A duel needs candidates that are neither rejected nor missing.")
            self.closed.emit()
            return
        # An image that stays keeps its side, so that the eye need only take in the newcomer.
        before, now = ([each.image for each in images] for images in (self.panes.images, bout.images))
        if len(before) == len(now) == 2 and (now[0] == before[1] or now[1] == before[0]):
            bout.images.reverse()
        self.bout, settled = bout, len(bout.images) < 2
        for each in self._buttons:
            each.setVisible(not settled)
        if settled:
            self.hint.setText(
                f"Settled after {counted(bout.fought, 'duel')}. Enter picks this image; Esc goes back."
            )
            self.panes.show_images(bout.images, [f"The leader  ·  {each.filename}" for each in bout.images])
            keys = [(each.paragraph, each.image) for each in bout.images]
            self._grid.seen.update((self._session.paragraph.id, image) for image in bout.contenders)
            self._grid.select([key for key in keys if key in self._grid.index_of] or self._grid.selection)
        else:
            self.hint.setText(f"Duel {bout.fought + 1}: which is better? Press ← or →.")
            self.panes.show_images(bout.images, [each.filename for each in bout.images])

    @property
    def is_settled(self) -> bool:
        return self.bout is not None and len(self.bout.images) == 1

    def vote(self, side: int) -> None:
        if self.bout and len(self.bout.images) == 2 and self.panes.all_shown:
            winner, loser = self.bout.images[side], self.bout.images[1 - side]
            self.bout = None
            self._session.act(
                commands.duel(winner.paragraph, winner.image, loser.image),
                handlers={CuratorError: self._refused},
            )

    def _refused(self, error: CuratorError) -> None:
        self._session.failed.emit(str(error))
        self._ask()

    def arrow(self, direction: QPointF, repeated: bool) -> None:
        if direction.x() and not repeated:  # a held key must not vote on pairs that nobody saw
            self.vote(int(direction.x() > 0))
