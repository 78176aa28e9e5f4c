"""Rubrics as TOML files: the built-in presets, the user's own, and any file."""

import re
import tomllib
from pathlib import Path
from typing import Any

from curator.book.errors import CuratorError
from curator.book.locations import RESOURCES, config_folder
from curator.book.outputs import output_file
from curator.book.rubric import Category, Rubric

DEFAULT_RUBRIC = "general"
_BUILT_IN = RESOURCES / "rubrics"
_CATEGORY_FIELDS = {"name": str, "question": str, "reads_passage": bool}


def preset_names() -> list[str]:
    """The built-in presets, the default first, then the user's."""
    return list(_presets())


def load_rubric(name_or_path: str | Path = DEFAULT_RUBRIC) -> Rubric:
    path = Path(name_or_path).expanduser()
    if isinstance(name_or_path, str) and not path.is_file():
        path = _presets().get(_slug(name_or_path), path)
    if not path.is_file():
        raise CuratorError(
            f"“{name_or_path}” is neither a rubric file nor a preset. Presets: {', '.join(preset_names())}."
        )
    try:
        return _parse(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.stem)
    except UnicodeDecodeError as error:
        raise CuratorError(f"The rubric {path} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, tomllib.TOMLDecodeError, CuratorError) as error:
        raise CuratorError(f"Cannot read the rubric {path}: {error}") from error


def save_preset(rubric: Rubric) -> Path:
    """Keep `rubric` under its name, replacing a preset of that name that was not edited by hand."""
    import tomli_w

    slug = _slug(rubric.name)
    if not slug:
        raise CuratorError(f"A preset's name needs a letter or a digit; “{rubric.name}” has none.")
    if (_BUILT_IN / f"{slug}.toml").exists():
        raise CuratorError(f"“{rubric.name}” is a built-in preset. Choose another name.")
    categories = [{field: getattr(each, field) for field in _CATEGORY_FIELDS} for each in rubric.categories]
    path = _user_folder() / f"{slug}.toml"
    with output_file(path) as draft:
        draft.write_text(tomli_w.dumps({"name": rubric.name, "category": categories}), encoding="utf-8")
    return path


def _user_folder() -> Path:
    return config_folder() / "rubrics"


def _presets() -> dict[str, Path]:
    files = [*sorted(_BUILT_IN.glob("*.toml")), *sorted(_user_folder().glob("*.toml"))]
    return {_slug(path.stem): path for path in files}


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.casefold().replace("&", " and ")))


def _parse(table: dict[str, Any], default_name: str) -> Rubric:
    _check_fields(table, {"name": str, "category": list}, "The file")
    categories = []
    for position, entry in enumerate(table.get("category", []), 1):
        if not isinstance(entry, dict):
            raise CuratorError(f"Category {position} is not a [[category]] table.")
        _check_fields(entry, _CATEGORY_FIELDS, f"Category {position}")
        name, question = _spaced(entry.get("name", "")), entry.get("question", "").strip()
        categories.append(Category(name, question, entry.get("reads_passage", False)))
    return Rubric(_spaced(table.get("name", default_name)), tuple(categories))


def _spaced(name: str) -> str:
    """A no-break space looks like the space that is typed to refer to the name."""
    return " ".join(name.split())


def _check_fields(table: dict[str, Any], kinds: dict[str, type], owner: str) -> None:
    wanted = {str: "text in quotes", bool: "true or false", list: "written as [[category]] tables"}
    for field, value in table.items():
        if field not in kinds:
            raise CuratorError(f"{owner} has the unknown field “{field}”. Fields: {', '.join(kinds)}.")
        if not isinstance(value, kinds[field]):
            raise CuratorError(f"{owner} has {field} = {value!r}, which must be {wanted[kinds[field]]}.")
