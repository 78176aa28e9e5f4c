"""The log that unexpected errors go to."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from curator.book.errors import CuratorError
from curator.book.locations import log_file


def start_logging() -> None:
    with suppress(OSError):  # a read-only home is no reason not to start
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            log_file(), maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True
        )
        logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s")


def explain(error: BaseException) -> str:
    """What to tell the user. An error that we did not foresee is logged with its traceback."""
    if isinstance(error, CuratorError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    logging.getLogger("curator").error("Unexpected error", exc_info=error)
    return f"Unexpected error: {type(error).__name__}: {error}\nThe details are in {log_file()}"
