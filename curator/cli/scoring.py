"""Commands for models and scoring."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from curator.book.errors import CuratorError
from curator.book.progress import Progress
from curator.book.wording import counted, listed
from curator.cli.output import Book, Format, FormatOption, notify, print_rows, progress_shown
from curator.project import Project, ScoringStatus, Snapshot, last_local_spec
from curator.scoring import catalog, llama
from curator.scoring.jobs import ScorerSpec
from curator.scoring.model_files import locate
from curator.scoring.scorers import check_scorer, survey_machine

Model = Annotated[str | None, typer.Option(metavar="NAME|FILE.gguf", help="Default: the book's last.")]
Mmproj = Annotated[Path | None, typer.Option(metavar="FILE", help="The projector of a GGUF file.")]
Servers = Annotated[
    list[str] | None, typer.Option(metavar="URL", help="An OpenAI-compatible server. Repeatable.")
]


def spec_named(book: Snapshot, model: str | None, mmproj: Path | None, servers: list[str]) -> ScorerSpec:
    if mmproj and (servers or not model or catalog.find_model(model)):
        raise typer.BadParameter("--mmproj goes with --model FILE.gguf.")
    if servers:
        return ScorerSpec(model or "", "", tuple(servers))
    if model is None:
        return last_local_spec(book)
    is_file = model.lower().endswith(".gguf") or Path(model).is_file()
    name = str(Path(model).absolute()) if is_file else catalog.model_named(model).name
    return ScorerSpec(name, str(mmproj.absolute()) if mmproj else "")


def _add_llama(progress: Progress) -> None:
    if not llama.is_installed():
        from curator.scoring.llama_setup.install import install_llama

        notify(f"Adding {llama.NAME}, which runs the scoring model. This can take several minutes.")
        install_llama(progress)


def _install(name: str, progress: Progress) -> None:
    from curator.scoring.download import install_model

    model = catalog.model_named(name)
    if not catalog.installed_files(model.name):
        notify(f"Downloading {model.title} ({model.download_bytes / 1e9:.1f} GB) from Hugging Face.")
        install_model(model.name, progress)


def score(
    book: Book,
    model: Model = None,
    mmproj: Mmproj = None,
    server: Servers = None,
    method: Annotated[
        Literal["logits", "written"] | None, typer.Option(help="Read probabilities, or have the model write.")
    ] = None,
    retry: Annotated[
        bool, typer.Option("--retry", help="Try set-aside images and missing answers again.")
    ] = False,
    quick: Annotated[bool, typer.Option("--quick", help="Only the index, which takes minutes.")] = False,
) -> None:
    """Index, and then score, every image that is not yet done. It can be stopped and run again."""
    if quick and (model or mmproj or server or method):
        raise typer.BadParameter("--quick runs only the index, so it takes no --model, --server or --method.")
    with Project.open(book) as project, progress_shown() as progress:
        spec = None if quick else spec_named(project.book, model, mmproj, server or [])
        spec = spec and replace(spec, method=method or spec.method)
        if spec and spec.servers:
            progress("Sending a trial picture", 0, 0)
            check_scorer(spec)
        notify(*project.import_images(progress=progress))
        try:
            if server and not catalog.installed_files(catalog.INDEX.name):
                raise CuratorError("`curator score BOOK --quick` downloads it.")
            _index(project, progress, retry)
        except CuratorError as error:
            if quick:
                raise
            notify(f"Going on without the index. {error}")
        if spec:
            _score(project, spec, progress, retry)
        set_aside, unanswered = project.failures()
        project.store_taste()
    if set_aside:
        notify(f"Set aside {counted(len(set_aside), 'image')}; --retry tries again:", *listed(set_aside))
    if unanswered:
        notify(f"{counted(unanswered, 'score')} missing: the model's answer could not be read.")


def _index(project: Project, progress: Progress, retry: bool) -> None:
    _install(catalog.INDEX.name, progress)
    _sum_up(project.index(lambda now: progress(now.text, now.done, now.total), retry=retry), "indexed")


def get_ready(spec: ScorerSpec, progress: Progress) -> None:
    if catalog.find_model(spec.model):
        _add_llama(progress)
        _install(spec.model, progress)
    else:
        locate(spec)  # a mistyped name is told before minutes of compiling
        _add_llama(progress)


def _score(project: Project, spec: ScorerSpec, progress: Progress, retry: bool) -> None:
    before = project.book.scorer
    if not spec.servers:
        get_ready(spec, progress)
    status = project.score(spec, lambda now: progress(now.text, now.done, now.total), retry=retry)
    if before and before.id != project.book.settings.scorer:
        notify(f"The book now ranks by these scores. The earlier ones ({before.label}) are kept in it.")
    _sum_up(status, "scored")


def _sum_up(status: ScoringStatus, done: str) -> None:
    where = f" on {status.device}" if status.device else ""
    notify(f"{status.scored:,} of {counted(status.total, 'image')} {done} by {status.label}{where}.")
    if status.missing:
        notify(f"Not {done}: {counted(status.missing, 'file')} went missing meanwhile.")


def _install_named(name: str, progress: Progress) -> None:
    if name == llama.NAME:
        _add_llama(progress)
        return
    if catalog.find_model(name):
        try:
            _add_llama(progress)
        except CuratorError as error:  # the files may be wanted for a server
            notify(str(error))
    _install(name, progress)


def models(
    install: Annotated[
        str | None, typer.Option(metavar="NAME", help="Download this model, or llama.cpp.")
    ] = None,
    remove: Annotated[
        str | None, typer.Option(metavar="NAME", help="Delete this model's files, or llama.cpp.")
    ] = None,
    server: Annotated[str | None, typer.Option(metavar="URL", help="List this server's instead.")] = None,
    format_: FormatOption = Format.TABLE,
) -> None:
    """List, download or remove the models that Curator knows."""
    if server:
        from curator.scoring.remote import served_models

        if install or remove:
            raise typer.BadParameter("--server only lists, so it takes no --install or --remove.")
        print_rows(["name"], [{"name": name} for name in served_models([server])], format_)
        return
    if remove == llama.NAME:
        from curator.scoring.llama_setup.install import remove_llama

        remove_llama()
    elif remove:
        catalog.remove_model(remove)
    if install:
        with progress_shown() as progress:
            _install_named(install, progress)
    recommended, rows = survey_machine().recommended, []
    for each in (*catalog.MODELS, catalog.INDEX):
        paths = catalog.installed_files(each.name)
        rows.append(
            {
                "name": each.name,
                "installed": paths is not None,
                "recommended": each.name == recommended,
                "download_mb": each.download_bytes // catalog.MB,
                "memory_mb": each.memory_bytes // catalog.MB,
                "model": paths and str(paths[0]),
                "mmproj": str(paths[1]) if paths and paths[1:] else None,
            }
        )
    print_rows(list(rows[0]), rows, format_)
