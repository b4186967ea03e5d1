"""Find the settings file, and combine it with the flags or keyword arguments of a run."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from migrate.lineage import PLATFORMS
from migrate.phrasing import find_closest
from migrate.settings.globs import EVERYWHERE, anchor_glob
from migrate.settings.table import DECLARATIONS, Settings, read_settings

OWN_NAME = "trail-migrate.toml"
SHARED_NAME = "pyproject.toml"


class UsageError(ValueError):
    """A path, an option or the settings file is wrong. Nothing has been changed."""


def load_settings(start: Path | None, given: Mapping[str, object]) -> Settings:
    """Return the nearest settings at or above `start`, overridden by what was `given`.

    Without `start`, no file is read. None and () stand for an option that was not given.
    """
    saved = Settings()
    if start is not None:
        saved = _load_saved(start)

    written = {key: value for key, value in given.items() if value not in (None, ())}
    try:
        overrides = read_settings(written)
    except ValueError as error:
        raise UsageError(str(error)) from None

    for name, value in overrides.items():
        if not DECLARATIONS[name].adds_to_saved:
            continue
        if isinstance(value, dict):
            overrides[name] = getattr(saved, name) | value
        else:
            overrides[name] = getattr(saved, name) + value
    if "only" in overrides:
        # With a saved `skip = ["trails"]`, `--only trails` would otherwise select nothing.
        overrides.setdefault("skip", ())

    settings = replace(saved, **overrides)
    _refuse_misspelt_platform(settings)
    return settings


def find_settings_file(start: Path) -> Path | None:
    """Return the nearest file at or above `start` that has settings."""
    for directory in (start, *start.parents):
        for name in (OWN_NAME, SHARED_NAME):
            file = directory / name
            with _blame(file):
                if _read_table(file) is not None:
                    return file
    return None


def has_settings(directory: Path) -> bool:
    """Return whether the directory has a settings file, be it one that cannot be read."""
    try:
        return any(_read_table(directory / name) is not None for name in (OWN_NAME, SHARED_NAME))
    except (OSError, ValueError):
        return True


def _load_saved(start: Path) -> Settings:
    """Return the settings of the nearest file, with each glob starting at that file."""
    file = find_settings_file(start)
    if file is None:
        return Settings()
    with _blame(file):
        saved = read_settings(_read_table(file) or {})

    def anchor(glob: str) -> str:
        if glob == EVERYWHERE:
            return glob
        return anchor_glob(glob, file.parent)

    for name, value in saved.items():
        map_globs = DECLARATIONS[name].map_globs
        if map_globs is not None:
            saved[name] = map_globs(anchor, value)
    return Settings(**saved)


def _read_table(file: Path) -> Mapping[str, object] | None:
    """Return the TOML table that has our settings, or None if the file has none."""
    if not os.path.isfile(file):
        return None
    content = file.read_bytes()
    is_shared = file.name == SHARED_NAME
    if is_shared and b"trail-migrate" not in content:
        return None  # unparsed, so that another project's broken file cannot stop a run
    import tomllib

    document = tomllib.loads(content.decode("utf-8-sig"))
    tools = document.get("tool")
    if isinstance(tools, dict) and "trail-migrate" in tools:
        table = tools["trail-migrate"]
        if not isinstance(table, dict):
            raise UsageError("tool.trail-migrate must be a table")
        return table
    if is_shared:
        return None
    return document


@contextmanager
def _blame(file: Path) -> Iterator[None]:
    """Turn a failure to read the file into a UsageError that names it."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"{file}: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{file}: {error}") from None


def _refuse_misspelt_platform(settings: Settings) -> None:
    """Raise UsageError for a `platform` that is nearly, but not quite, a known one.

    Any name can be a classifier, but recordings filed under `andriod` would never run again.
    """
    declared = settings.classifier + settings.devices
    for _glob, name in settings.platform:
        family = settings.lineage.chain(name)[-1]
        if family in PLATFORMS or name in declared:
            continue
        meant = find_closest(family, PLATFORMS, cutoff=0.8)
        if meant:
            raise UsageError(
                f"platform: unknown platform {family!r}. Did you mean {meant!r}? "
                f"If not, declare it with --classifier {name}."
            )
