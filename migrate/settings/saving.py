"""Add to the settings file, and leave its comments and layout as they are."""

from __future__ import annotations

import codecs
import shutil
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from migrate.settings.load import SHARED_NAME, UsageError


class SettingItem(NamedTuple):
    """One more item of a setting that is a list or, with a `key`, of one that is a table."""

    setting: str
    value: str | tuple[str, ...]
    key: str | None = None
    is_whole: bool = False  # the setting has just this one value, as `target` does


def save_items(file: Path, items: Iterable[SettingItem]) -> None:
    """Add the items to the settings file, which need not exist yet.

    Raises UsageError, and leaves the file alone, if an item cannot be added safely.
    """
    old = b""
    if file.exists():
        old = file.read_bytes()
    text = old.decode("utf-8-sig").replace("\r\n", "\n")
    for item in items:
        text = _add_to_text(text, item, file)

    new = text.encode()
    if b"\r\n" in old:
        new = new.replace(b"\n", b"\r\n")
    if old.startswith(codecs.BOM_UTF8):
        new = codecs.BOM_UTF8 + new
    _replace_file(file.resolve(), new)


def _add_to_text(text: str, item: SettingItem, file: Path) -> str:
    """Return the text with the item, once a second parser has read just that change back.

    A new table looks best under a `[header]`. But among dotted keys a header would also take in the
    keys that follow it, which may be another tool's. There the table is written inline.
    """
    expected = _read_values(text)
    _add_item(_find_settings(expected, file), item, new_table={}, new_list=[])

    for new_table in (tomlkit.table(), tomlkit.inline_table()):
        new_list = tomlkit.array().multiline(isinstance(item.value, tuple))
        try:
            document = tomlkit.parse(text)
            _add_item(_find_settings(document, file), item, new_table, new_list)
            changed = tomlkit.dumps(document)
            if _read_values(changed) == expected:
                return changed
        except (TOMLKitError, ValueError):
            continue

    by_hand: dict[str, Any] = {}
    _add_item(by_hand, item, new_table=tomlkit.inline_table(), new_list=[])
    raise UsageError(
        f"{file}: the answer was not saved, since that would change other keys of this file. "
        f"Add it to trail-migrate's settings by hand: {tomlkit.dumps(by_hand).strip()}"
    )


def _read_values(text: str) -> dict[str, Any]:
    """Parse TOML for a comparison. A float stays text, since `nan` does not equal itself."""
    return tomllib.loads(text, parse_float=str)


def _find_settings(document: Any, file: Path) -> Any:
    """Return the table of the document that has our settings."""
    if file.name == SHARED_NAME or "trail-migrate" in document.get("tool", ()):
        return document["tool"]["trail-migrate"]
    return document


def _add_item(settings: Any, item: SettingItem, new_table: Any, new_list: Any) -> None:
    """Add the item to its setting. One that is missing starts as `new_table` or `new_list`."""
    if item.is_whole:
        settings[item.setting] = item.value
        return
    if item.key is not None:
        if item.setting in settings:
            settings[item.setting][item.key] = item.value
        else:
            new_table[item.key] = item.value
            settings[item.setting] = new_table
        return

    value: str | list[str] = item.value if isinstance(item.value, str) else list(item.value)
    if isinstance(settings.get(item.setting), list):
        settings[item.setting].append(value)
        return
    if item.setting in settings:  # a list of one that was written as its item
        new_list.append(str(settings[item.setting]))
    new_list.append(value)
    settings[item.setting] = new_list


def _replace_file(file: Path, content: bytes) -> None:
    """Replace the file in one step, so that an interruption leaves the old one or the new."""
    temporary = file.with_name(".trail-migrate-settings.tmp")
    temporary.write_bytes(content)
    if file.exists():
        shutil.copymode(file, temporary)
    temporary.replace(file)
