"""Add to the settings file, and leave its comments and layout as they are."""

from __future__ import annotations

import codecs
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from migrate.settings.load import SHARED_NAME


class SettingItem(NamedTuple):
    """One more item of a setting that is a list or, with a `key`, of one that is a table."""

    setting: str
    value: str | tuple[str, ...]
    key: str | None = None


def save_items(file: Path, items: Iterable[SettingItem]) -> None:
    """Add the items to the settings file, which need not exist yet."""
    old = b""
    if file.exists():
        old = file.read_bytes()
    document = tomlkit.parse(old.decode("utf-8-sig").replace("\r\n", "\n"))
    table: Any = document
    if file.name == SHARED_NAME or "trail-migrate" in document.get("tool", ()):
        table = table["tool"]["trail-migrate"]
    for item in items:
        _add_item(table, item)

    new = tomlkit.dumps(document).encode()
    if b"\r\n" in old:
        new = new.replace(b"\n", b"\r\n")
    if old.startswith(codecs.BOM_UTF8):
        new = codecs.BOM_UTF8 + new
    _replace_file(file.resolve(), new)


def _add_item(table: Any, item: SettingItem) -> None:
    if item.key is not None:
        table.setdefault(item.setting, {})[item.key] = item.value
        return
    is_group = isinstance(item.value, tuple)
    if not isinstance(table.get(item.setting), list):
        array = tomlkit.array().multiline(is_group)
        if item.setting in table:  # a list of one that was written as its item
            array.append(str(table[item.setting]))
        table[item.setting] = array
    if is_group:
        table[item.setting].append(list(item.value))
    else:
        table[item.setting].append(item.value)


def _replace_file(file: Path, content: bytes) -> None:
    """Replace the file in one step, so that an interruption leaves the old one or the new."""
    temporary = file.with_name(".trail-migrate-settings.tmp")
    temporary.write_bytes(content)
    if file.exists():
        shutil.copymode(file, temporary)
    temporary.replace(file)
