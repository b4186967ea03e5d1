"""Add to the settings file, and leave its comments and layout as they are."""

from __future__ import annotations

import codecs
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from migrate.settings.load import SHARED_NAME


class Addition(NamedTuple):
    """One more item of a list or, with a `name`, one more key of a table."""

    setting: str
    value: str | tuple[str, ...]
    name: str | None = None


def glob_for(location: Path, file: Path) -> str:
    """The glob for this file or directory, as the settings `file` must spell it."""
    # A backslash would be a separator on Windows, so `?` stands for what needs escaping.
    path = re.sub(r"[\[*\\]", "?", Path(os.path.relpath(location, file.parent)).as_posix())
    return "**" if path == "." else path if "/" in path and path[0] not in "!#" else f"/{path}"


def save(file: Path, additions: Iterable[Addition]) -> None:
    """Replace the file in one step, so that an interruption leaves the old one or the new."""
    old = file.read_bytes() if file.exists() else b""
    document = tomlkit.parse(old.decode("utf-8-sig").replace("\r\n", "\n"))
    table: Any = document
    if file.name == SHARED_NAME or "trail-migrate" in document.get("tool", ()):
        table = table["tool"]["trail-migrate"]
    for addition in additions:
        _add(table, addition)
    text = tomlkit.dumps(document)
    text = text.replace("\n", "\r\n") if b"\r\n" in old else text
    real = file.resolve()
    temporary = real.with_name(".trail-migrate-settings.tmp")
    temporary.write_bytes(codecs.BOM_UTF8 * old.startswith(codecs.BOM_UTF8) + text.encode())
    if real.exists():
        shutil.copymode(real, temporary)
    temporary.replace(real)


def _add(table: Any, addition: Addition) -> None:
    setting, value, name = addition
    if name is not None:
        table.setdefault(setting, {})[name] = value
        return
    if not isinstance(table.get(setting), list):  # a list of one may be spelled as its item
        items = tomlkit.array().multiline(isinstance(value, tuple))
        items.extend([str(table[setting])] if setting in table else ())
        table[setting] = items
    table[setting].append(list(value) if isinstance(value, tuple) else value)
