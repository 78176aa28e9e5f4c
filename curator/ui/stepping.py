"""Which paragraph comes next."""

from collections.abc import Callable, Container

from curator.project import Arrangement, arrange_paragraph, most_informative, next_open
from curator.ui.session import Session, View


def step(session: Session, direction: int) -> None:
    way = "later" if direction > 0 else "earlier"
    _go_or_say(session, _with_candidates(session, direction), f"No {way} paragraph has candidates.")


def go_to_next_open(session: Session) -> None:
    _go_or_say(
        session,
        _next_open(session),
        "No other paragraph is waiting for a pick."
        if session.book.is_open(session.paragraph, session.reviewer)
        else "Every paragraph is decided. Look through the storyboard (B), then export the book.",
    )


def go_to_most_informative(session: Session) -> None:
    book, reviewer = session.book, session.reviewer
    session.scheduler.run(
        lambda: most_informative(book, reviewer),
        lambda number: _go_or_say(session, number, "No open paragraph has scores yet."),
        key="go",
    )


def look_ahead(session: Session, ready: Callable[[list[Arrangement]], object]) -> None:
    """Get ready the grids that Enter and Page Down lead to."""
    book, taste, shown = session.book, session.taste, (session.reviewer, session.options)
    numbers = {_with_candidates(session, 1), _next_open(session)}
    if taste and taste.categories == book.categories and session.view is View.PARAGRAPH:
        session.scheduler.run(
            lambda: [arrange_paragraph(book, book.numbered(n).id, *shown, taste) for n in numbers if n],
            ready,
            key="ahead",
        )


def _illustrable(session: Session) -> Container[int]:
    """The paragraphs that the present view has pictures for."""
    return session.book.by_id if session.view.is_among_all else session.overview.counts


def _next_open(session: Session) -> int | None:
    return next_open(session.book, session.reviewer, _illustrable(session), session.number)


def _with_candidates(session: Session, direction: int) -> int | None:
    story, here, illustrable = session.book.paragraphs, session.number, _illustrable(session)
    onward = story[here:] if direction > 0 else reversed(story[: here - 1])
    return next((each.number for each in onward if each.id in illustrable), None)


def _go_or_say(session: Session, number: int | None, why_not: str) -> None:
    if number:
        session.go_to(number)
    else:
        session.said.emit(why_not)
