"""The functions behind the names in `migrate`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict, Unpack

from migrate.findings import Finding
from migrate.pins.target import apply_pins
from migrate.pipeline.planner import make_plan
from migrate.pipeline.repositories import divide_into_runs
from migrate.settings.load import UsageError, load_settings
from migrate.workspace.discover import PathLike, discover, select_contents
from migrate.workspace.memo import reuse_listings
from migrate.workspace.plan import Plan


class TextOptions(TypedDict, total=False):
    """The options of `convert_texts`.

    Each is named for its flag, and takes what the settings file takes.
    """

    platform: str | Sequence[str] | Mapping[str, str | Sequence[str]] | None
    classifier: Sequence[str]
    named: Sequence[str]
    devices: Sequence[str]
    parent: Mapping[str, str] | Sequence[str]
    target: str
    accept: Sequence[str]
    collapse: bool | None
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


@dataclass(frozen=True)
class Texts:
    """Every file after the conversion, changed or not, and what there is to say about them."""

    files: dict[str, str]
    findings: tuple[Finding, ...]

    @property
    def ok(self) -> bool:
        """Whether everything was converted: no finding is an error."""
        return all(found.severity != "error" for found in self.findings)


def plan(paths: PathLike | Iterable[PathLike] = ".", **options: Unpack[PlanOptions]) -> Plan:
    """Return what `trail-migrate convert` would do. Options override the nearest settings file."""
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    paths = list(paths)
    if not paths:
        # A script whose glob matched nothing must not convert the working directory instead.
        raise UsageError("no paths were given")
    repository, *others = divide_into_runs(paths)
    if others:
        raise UsageError(
            f"{repository.paths[0]!r} and {others[0].paths[0]!r} do not share a repository and "
            "a settings file. Make a plan for each."
        )
    with reuse_listings():
        settings = apply_pins(load_settings(repository.directory, options), repository.places)
        return make_plan(discover(paths, settings), settings)


def convert_texts(files: Mapping[str, str], **options: Unpack[TextOptions]) -> Texts:
    """Convert `{path: text}` as if it were a tree. No file and no settings are read."""
    settings = replace(load_settings(None, options), jobs=1)
    unusable = options.keys() - TextOptions.__optional_keys__ - {"no_collapse"}
    if unusable:
        raise UsageError(f"{min(unusable)} applies only to files on disk; use migrate.plan()")
    contents = {}
    for path, text in files.items():
        if not isinstance(path, str) or not isinstance(text, str):
            raise UsageError(f"expected a path and its text, both as str, for {path!r}")
        contents[path] = text.encode(errors="surrogatepass")

    converted = make_plan(select_contents(contents, settings), settings)
    texts = dict(files)
    for change in converted.changes:
        data = change.data
        if data is None:
            del texts[change.path]
        else:
            texts[change.path] = data.decode(errors="surrogatepass")
    return Texts(dict(sorted(texts.items())), converted.findings)
