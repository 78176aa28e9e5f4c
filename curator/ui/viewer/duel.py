"""Two images side by side, one key to say which is better, until the paragraph's best is settled."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF

from curator.book.errors import CuratorError
from curator.book.wording import counted
from curator.project import Bout, Command, commands, next_bout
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
        self._shows_all = False
        self._buttons = [
            button("← Left", lambda: self.vote(0)),
            button("↑ Tie", self.tie),
            button("↓ Both bad", self.reject_both),
            button("Right →", lambda: self.vote(1)),
        ]
        self.show_rest = button("Show those too", self._show_rest)
        for position, each in enumerate([*self._buttons, self.show_rest], 1):
            self.controls.insertWidget(position, each)
        self.panes.clicked.connect(self.vote)
        session.marks_changed.connect(self._ask)

    def start(self, pair: tuple[int, ...]) -> None:
        """Begin with this pair of images, if there are two, or else with the most telling one."""
        self._opening_pair = pair if len(pair) == 2 else ()
        self._shows_all = False
        self.show_rest.hide()
        self.panes.show_images([], [])
        self.panes.fit()
        self._ask()

    def _ask(self) -> None:
        if self.isVisible():
            session, pair, self._opening_pair, self.bout = self._session, self._opening_pair, (), None
            book, reviewer, paragraph = session.book, session.reviewer, session.paragraph.id
            among = {image for source, image in self._grid.index_of if source == paragraph}
            asking = partial(next_bout, book, reviewer, paragraph, None if self._shows_all else among, pair)
            session.scheduler.run(asking, self._show, key="duel")

    def _show_rest(self) -> None:
        self._shows_all = True
        self._ask()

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
        self.show_rest.setVisible(settled and bout.unshown > 0)
        if settled:
            self.hint.setText(f"{_outcome(bout)} Enter picks it; Esc goes back.")
            self.panes.show_images(bout.images, [f"The leader  ·  {each.filename}" for each in bout.images])
            keys = [(each.paragraph, each.image) for each in bout.images]
            self._grid.seen.update((self._session.paragraph.id, image) for image in bout.contenders)
            self._grid.select([key for key in keys if key in self._grid.index_of] or self._grid.selection)
        else:
            self.hint.setText(f"Duel {bout.fought + 1}: which is better? Use the arrow keys.")
            self.panes.show_images(bout.images, [each.filename for each in bout.images])

    @property
    def is_settled(self) -> bool:
        return self.bout is not None and len(self.bout.images) == 1

    def _judge(self, verdict: Callable[[int, int, int], Command[None]]) -> None:
        """`verdict` is given the paragraph, the left image and the right."""
        if self.bout and len(self.bout.images) == 2 and self.panes.all_shown:
            (left, right), self.bout = self.bout.images, None
            self._session.act(
                verdict(left.paragraph, left.image, right.image), handlers={CuratorError: self._refused}
            )

    def vote(self, side: int) -> None:
        self._judge(lambda paragraph, *pair: commands.duel(paragraph, pair[side], pair[1 - side]))

    def tie(self) -> None:
        self._judge(commands.tie)

    def reject_both(self) -> None:
        self._judge(lambda paragraph, *pair: commands.reject(paragraph, pair, ()))

    def _refused(self, error: CuratorError) -> None:
        self._session.failed.emit(str(error))
        self._ask()

    def arrow(self, direction: QPointF, repeated: bool) -> None:
        if repeated:  # a held key must not vote on pairs that nobody saw
            return
        if direction.x():
            self.vote(int(direction.x() > 0))
        else:
            self.tie() if direction.y() < 0 else self.reject_both()


def _outcome(bout: Bout) -> str:
    if not bout.unshown:
        is_tested = bout.images[0].image in bout.contenders
        return f"Settled after {counted(bout.fought, 'duel')}." if is_tested else "This is the only one left."
    were = "was" if bout.unshown == 1 else "were"
    return f"This one leads, but {counted(bout.unshown, 'other')} that seemed less likely {were} not shown."
