"""The `curator` command: the window or a subcommand, and how it ends."""

import io
import sys
from pathlib import Path

from curator.book.errors import DamagedBook
from curator.book.log import explain, start_logging


def run(arguments: list[str]) -> int:
    start_logging()
    for stream in (sys.stdout, sys.stderr):  # redirected on Windows, they could not hold every story
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        # The window does not wait for the parser to load.
        if not arguments or (len(arguments) == 1 and arguments[0].lower().endswith(".curator")):
            from curator.ui.app import run_window

            return run_window(Path(arguments[0]) if arguments else None)
        from curator.cli.commands import dispatch

        dispatch(arguments)
    except SystemExit as ending:
        return int(ending.code or 0)
    except Exception as error:
        from curator.cli.output import notify

        notify(f"Error: {explain(error)}")
        if isinstance(error, DamagedBook) and error.path.is_file():
            notify("`curator check` on it looks for a backup.")
        return 1
    return 0
