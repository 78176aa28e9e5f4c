from dataclasses import replace

import pytest
from PIL import Image

from curator.book.printing import PrintSettings
from curator.formats.export import Illustration, export_book
from tests.support.printed import printed_pages


@pytest.fixture
def export(tmp_path):
    def export(story, pictures=(), **settings):
        export.path = tmp_path / "book.pdf"
        story = replace(story, language=story.language or "la")
        printing = PrintSettings(**settings)
        export.notices = export_book(story, pictures, export.path, printing=printing, replace=True)
        return printed_pages(export.path)

    return export


@pytest.fixture
def picture(tmp_path):
    def picture(paragraph, size=(60, 40), **more):
        path = tmp_path / f"{size[0]}x{size[1]}.png"
        Image.new("RGB", size, "navy").save(path)
        return Illustration(paragraph, path, size=size, **more)

    return picture
