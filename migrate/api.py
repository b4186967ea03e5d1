"""The functions behind the names in `migrate`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict, Unpack

from migrate.pipeline.in_memory import Texts, convert_in_memory
from migrate.pipeline.planner import make_plan
from migrate.settings.load import UsageError, load_settings
from migrate.workspace.discover import PathLike, common_directory, discover, locate
from migrate.workspace.plan import Plan


class TextOptions(TypedDict, total=False):
    """The options of `convert_texts`.

    Each is named for its flag, and takes what the settings file takes.
    """

    platform: str | Mapping[str, str] | None
    classifier: Sequence[str]
    named: Sequence[str]
    devices: Sequence[str]
    parent: Mapping[str, str] | Sequence[str]
    target: str
    accept: Sequence[str]
    collapse: bool
    keyed_bodies: bool | None
    upgrade: bool
    drop_unused: bool
    same: Sequence[Sequence[str]]
    apart: Sequence[Sequence[str]]
    wording: Mapping[str, str]
    exclude: Sequence[str]
    only: Sequence[str]
    skip: Sequence[str]


class PlanOptions(TextOptions, total=False):
    tracked_only: bool
    keep_legacy: bool
    merge_twins: bool
    rewrite_references: bool
    jobs: int | None


def plan(paths: PathLike | Iterable[PathLike] = ".", **options: Unpack[PlanOptions]) -> Plan:
    """What `trail-migrate convert` would do. Options override the nearest settings file."""
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not paths:
        # A script whose glob matched nothing must not convert the working directory instead.
        raise UsageError("no paths were given")
    settings = load_settings(common_directory(locate(paths)), options)
    return make_plan(discover(paths, settings), settings)


def convert_texts(files: Mapping[str, str], **options: Unpack[TextOptions]) -> Texts:
    """Convert `{path: text}` as if it were a tree. No file and no settings are read."""
    settings = load_settings(None, options)
    if unusable := sorted(options.keys() - TextOptions.__optional_keys__ - {"no_collapse"}):
        raise UsageError(f"{unusable[0]} applies only to files on disk; use migrate.plan()")
    return convert_in_memory(files, settings)
