"""The options of a run, from flags, keyword arguments and the settings file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from migrate.conversion import KINDS, Kind
from migrate.lineage import PLATFORMS, Lineage
from migrate.phrasing import nearest
from migrate.settings.globs import anchored
from migrate.settings.values import EVERYWHERE, parsed

OWN_NAME, SHARED_NAME = "trail-migrate.toml", "pyproject.toml"


class UsageError(ValueError):
    """A path, an option or the settings file is wrong. Nothing has been changed."""


@dataclass(frozen=True)
class Settings:
    """The options of a run, from the settings file and the flags.

    Each field is named for its flag. `platform` and `accept` pair a glob with a value.
    """

    platform: tuple[tuple[str, str], ...] = ()
    classifier: tuple[str, ...] = ()
    named: tuple[str, ...] = ()
    devices: tuple[str, ...] = ()
    parent: Mapping[str, str] = field(default_factory=dict)
    target: str | None = None
    accept: tuple[tuple[str, str], ...] = ()
    collapse: bool = True
    keyed_bodies: bool | None = None  # None: on, unless a target is named
    upgrade: bool = True
    drop_unused: bool = False
    same: tuple[frozenset[str], ...] = ()
    apart: tuple[frozenset[str], ...] = ()
    wording: Mapping[str, str] = field(default_factory=dict)
    exclude: tuple[str, ...] = ()
    only: tuple[str, ...] = KINDS
    skip: tuple[str, ...] = ()
    tracked_only: bool = False
    keep_legacy: bool = False
    merge_twins: bool = False
    rewrite_references: bool = False
    strict: bool = False
    jobs: int | None = None
    format: str | None = None

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(kind for kind in KINDS if kind in self.only and kind not in self.skip)

    @property
    def keys_bodies(self) -> bool:
        """Whether the bodies of edges are keyed by classifier.

        No release loads keyed bodies, so a target that is named turns them off by default.
        """
        return self.target is None if self.keyed_bodies is None else self.keyed_bodies

    @property
    def lineage(self) -> Lineage:
        return Lineage(self.parent)


def load_settings(start: Path | None, given: Mapping[str, object]) -> Settings:
    """The nearest settings file at or above `start`, overridden by what was `given`.

    None and () stand for an option that was not given.
    """
    saved = _saved(start) if start else Settings()
    try:
        values = parsed({key: value for key, value in given.items() if value not in (None, ())})
    except ValueError as error:
        raise UsageError(str(error)) from None
    # One more --exclude must not expose everything that the settings file protects.
    for key in {"classifier", "named", "accept", "exclude", "same", "apart"} & values.keys():
        values[key] = getattr(saved, key) + values[key]
    values["parent"] = {**saved.parent, **values.get("parent", {})}
    values["wording"] = {**saved.wording, **values.get("wording", {})}
    if "only" in values:
        values.setdefault("skip", ())
    settings = replace(saved, **values)
    _refuse_misspelt_platform(settings)
    return settings


def settings_file(start: Path) -> Path | None:
    """The nearest file at or above `start` that has settings."""
    files = (up / name for up in (start, *start.parents) for name in (OWN_NAME, SHARED_NAME))
    for file in files:
        with _blaming(file):
            if _table(file) is not None:
                return file
    return None


def _saved(start: Path) -> Settings:
    if (file := settings_file(start)) is None:
        return Settings()
    with _blaming(file):
        return _anchored(Settings(**parsed(_table(file) or {})), file.parent)


@contextmanager
def _blaming(file: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise UsageError(f"{file}: {getattr(error, 'strerror', error)}") from None


def _table(file: Path) -> Mapping[str, object] | None:
    if not os.path.isfile(file):
        return None
    content = file.read_bytes()
    shared = file.name == SHARED_NAME
    if shared and b"trail-migrate" not in content:
        return None
    import tomllib

    document = tomllib.loads(content.decode("utf-8-sig"))
    tools = document.get("tool")
    table = tools.get("trail-migrate") if isinstance(tools, dict) else None
    if table is None:
        return None if shared else document
    if not isinstance(table, dict):
        raise UsageError("tool.trail-migrate must be a table")
    return table


def _anchored(settings: Settings, directory: Path) -> Settings:
    def here(glob: str) -> str:
        return glob if glob == EVERYWHERE else anchored(glob, directory)

    return replace(
        settings,
        named=tuple(map(here, settings.named)),
        exclude=tuple(map(here, settings.exclude)),
        platform=tuple((here(glob), name) for glob, name in settings.platform),
        accept=tuple((here(glob), code) for glob, code in settings.accept),
    )


def _refuse_misspelt_platform(settings: Settings) -> None:
    """The vocabulary is open, but recordings filed under `andriod` would never run again."""
    for _, name in settings.platform:
        family = settings.lineage.chain(name)[-1]
        if family in PLATFORMS or name in settings.classifier + settings.devices:
            continue
        if meant := nearest(family, PLATFORMS, cutoff=0.8):
            raise UsageError(
                f"platform: unknown platform {family!r}. Did you mean {meant!r}? "
                f"If not, declare it with --classifier {name}."
            )
