"""The markup in resources/, which takes the book's text only as text."""

import re

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from curator.book.locations import RESOURCES
from curator.formats.writers.pages import Pages

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def fit_for_xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def templates_in(folder: str) -> Environment:
    return Environment(
        loader=FileSystemLoader(RESOURCES / folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: fit_for_xml(value) if type(value) is str else value,
    )


def templates_for(pages: Pages, **values: object) -> Environment:
    environment = templates_in("export")
    environment.globals.update(values, pages=pages)
    return environment
