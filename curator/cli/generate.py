"""The command that has ComfyUI make new candidates."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from curator.book.errors import CuratorError, Unconfirmed
from curator.cli.output import Book, confirming, notify, progress_shown
from curator.project import DEFAULT_RUNS, MOST_RUNS, GenerationStatus, Project, Request, see_through


def generate(
    book: Book,
    paragraph: Annotated[
        int | None, typer.Option(metavar="N", help="The paragraph that they are for.")
    ] = None,
    marked: Annotated[
        bool, typer.Option("--marked", help="For each paragraph that is marked as needing new candidates.")
    ] = False,
    comfyui: Annotated[str | None, typer.Option(metavar="URL", help="Such as 127.0.0.1:8188.")] = None,
    like: Annotated[str | None, typer.Option(metavar="FILENAME", help="Run this image's own graph.")] = None,
    workflow: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A workflow in API format, or a picture made with it.")
    ] = None,
    prompt: Annotated[str | None, typer.Option(metavar="TEXT", help="In place of the graph's own.")] = None,
    count: Annotated[
        int, typer.Option(metavar="N", min=1, max=MOST_RUNS, help="Runs, each with new seeds.")
    ] = DEFAULT_RUNS,
    yes: Annotated[bool, typer.Option("--yes", help="Trust the graph without being asked.")] = False,
    cancel: Annotated[bool, typer.Option("--cancel", help="Cancel the book's unfinished jobs.")] = False,
) -> None:
    """Have ComfyUI make new candidates. With only BOOK, go on with its unfinished jobs."""
    is_new = marked or any(each is not None for each in (paragraph, comfyui, like, workflow, prompt))
    if is_new and cancel:
        raise typer.BadParameter("--cancel takes no other option.")
    if is_new and (comfyui is None or marked == (paragraph is not None) or (like is None) == (not workflow)):
        raise typer.BadParameter(
            "Give --comfyui, one of --paragraph and --marked, and one of --like and --workflow."
        )
    with Project.open(book) as project:
        if comfyui is not None:
            request = Request.of(project.refresh(), paragraph, like, workflow, prompt)
            orders = _place(project, request, comfyui, count, yes)
        elif not (orders := project.generator.open_orders()):
            notify("This book has no unfinished jobs. `curator generate --help` says how to start some.")
            return
        if cancel:
            project.generator.cancel(orders)
        status = _wait(project, orders)
    if status.failed:
        raise CuratorError("\n".join([*status.errors, status.text]))
    notify(*status.errors, status.text)


def _place(project: Project, request: Request, comfyui: str, count: int, yes: bool) -> list[int]:
    is_known = project.generator.is_approved(request.source)
    notify(*([] if is_known else [request.review]), *request.notices())

    def attempt(confirmed: bool) -> list[int]:
        if not (confirmed or is_known) and sys.stdin and sys.stdin.isatty():
            raise Unconfirmed(f"Send this graph to {comfyui}?")
        return request.place(project.generator, comfyui, count, confirmed=confirmed)

    return confirming(attempt, yes)


def _wait(project: Project, orders: list[int]) -> GenerationStatus:
    told = {""}
    with progress_shown() as progress:

        def watch(status: GenerationStatus) -> None:
            progress(status.text, status.ended, status.total)
            if status.trouble not in told:
                told.add(status.trouble)
                notify(status.trouble)

        try:
            return see_through(project.generator, project.scanner, orders, watch)
        except KeyboardInterrupt:
            notify("Stopped. The pictures that were finished are in the book.")
            raise
