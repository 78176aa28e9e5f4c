"""Commands for models and scoring."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from curator.book.errors import CuratorError
from curator.book.progress import Progress
from curator.cli.output import Book, Format, FormatOption, notify, print_rows, progress_shown
from curator.project import Project
from curator.project.reports import counted, listed
from curator.project.scoring_service import spec_of
from curator.scoring import catalog
from curator.scoring.jobs import ScorerSpec


def _spec(
    last: ScorerSpec | None, model: str | None, mmproj: Path | None, servers: list[str], method: str
) -> ScorerSpec:
    if servers:
        return ScorerSpec(model or "", "", tuple(servers), method)
    if model is None and last and last.servers:
        # A book may come from anyone: images go only to a server that the user names.
        raise CuratorError(
            f"This book was last scored by {', '.join(last.servers)}. Name a server with --server to go on, "
            "or a local model with --model."
        )
    if model is None:
        last = last or ScorerSpec()
        return ScorerSpec(last.model, str(mmproj.resolve()) if mmproj else last.mmproj, (), method)
    is_file = model.lower().endswith(".gguf") or Path(model).is_file()
    name = str(Path(model).absolute()) if is_file else catalog.model_named(model).name
    return ScorerSpec(name, str(mmproj.absolute()) if mmproj else "", (), method)


def _install(name: str, progress: Progress) -> None:
    from curator.scoring.download import install_model

    model = catalog.model_named(name)
    if not catalog.installed_files(model.name):
        notify(f"Downloading {model.title} ({model.download_bytes / 1e9:.1f} GB) from Hugging Face.")
        install_model(model.name, progress)


def score(
    book: Book,
    model: Annotated[
        str | None, typer.Option(metavar="NAME|FILE.gguf", help="Default: the book's last.")
    ] = None,
    mmproj: Annotated[Path | None, typer.Option(metavar="FILE", help="The projector of a GGUF file.")] = None,
    server: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="An OpenAI-compatible server. Repeatable.")
    ] = None,
    method: Annotated[
        Literal["logits", "written"] | None, typer.Option(help="Read probabilities, or have the model write.")
    ] = None,
    retry: Annotated[
        bool, typer.Option("--retry", help="Try set-aside images and missing answers again.")
    ] = False,
) -> None:
    """Score every image that is not yet scored. It can be stopped and run again."""
    with Project.open(book) as project, progress_shown() as progress:
        last = spec_of(project.book.scorer)
        carries_on = last and not model and not server
        spec = _spec(
            last, model, mmproj, server or [], method or (last.method if last and carries_on else "logits")
        )
        if not spec.servers and catalog.find_model(spec.model):
            _install(spec.model, progress)
        notify(*project.import_images(progress=progress))
        if retry:
            project.retry_failures()
        status = project.score(spec, lambda status: progress(status.text, status.done, status.total))
        set_aside, unanswered = project.failures()
    where = f" on {status.device}" if status.device else ""
    scored = status.done - len(set_aside)
    notify(f"{scored:,} of {counted(status.total, 'image')} scored by {status.label}{where}.")
    if set_aside:
        notify(f"Set aside {counted(len(set_aside), 'image')}; --retry tries again:", *listed(set_aside))
    if unanswered:
        notify(f"{counted(unanswered, 'score')} missing: the model's answer could not be read.")


def models(
    install: Annotated[str | None, typer.Option(metavar="NAME", help="Download this model.")] = None,
    remove: Annotated[str | None, typer.Option(metavar="NAME", help="Delete this model's files.")] = None,
    format_: FormatOption = Format.TABLE,
) -> None:
    """List, download or remove the models that Curator knows."""
    if remove:
        catalog.remove_model(remove)
    if install:
        with progress_shown() as progress:
            _install(install, progress)
    recommended, rows = catalog.recommended_model(), []
    for each in catalog.MODELS:
        paths = catalog.installed_files(each.name)
        rows.append(
            {
                "name": each.name,
                "installed": paths is not None,
                "recommended": each.name == recommended,
                "download_mb": each.download_bytes // catalog.MB,
                "memory_mb": each.memory_bytes // catalog.MB,
                "model": paths and str(paths[0]),
                "mmproj": paths and str(paths[1]),
            }
        )
    print_rows(list(rows[0]), rows, format_)
