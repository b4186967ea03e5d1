"""The plan of `migrate-trails`: one directory, every stem a classifier, the inputs kept."""

from __future__ import annotations

import os
import posixpath
from dataclasses import replace
from functools import partial
from pathlib import Path

from migrate.lineage import TRAIL_SUFFIX, UNIFIED_NAME
from migrate.workspace.batches import Converter, Group
from migrate.workspace.discover import by_kind, discover
from migrate.workspace.draft import Draft
from migrate.workspace.files import read_snapshot
from migrate.workspace.keeping import redirected, without_deletes
from migrate.workspace.plan import Plan
from migrate.workspace.settings import UsageError, load_settings


def plan_directory(directory: Path, output: Path | None) -> Plan:
    """An existing `trail.yaml` is merged into, unless the output goes elsewhere."""
    directory = Path(os.path.realpath(directory))
    unified = directory / UNIFIED_NAME
    output = Path(os.path.realpath(output.parent), output.name) if output else unified
    inputs = [directory / name for name in by_kind(os.listdir(directory))["trails"]]
    inputs = [file for file in inputs if file != unified and not file.is_dir()]
    if not inputs:
        raise UsageError(f"{directory} has no *.trail.yaml or blaze.yaml to migrate")
    if os.path.realpath(output) in map(os.path.realpath, inputs):
        raise UsageError(f"the output {output} is one of the inputs; choose another with -o")

    stems = [
        file.name.removesuffix(TRAIL_SUFFIX) for file in inputs if file.match("*" + TRAIL_SUFFIX)
    ]
    saved = load_settings(directory, {"only": "trails"})
    settings = replace(saved, classifier=(*saved.classifier, *stems), named=(), exclude=())
    if output == unified and os.path.lexists(unified):
        inputs.append(unified)
    selection = discover(inputs, settings)
    converter = Converter("convert", selection.options_for, partial(read_snapshot, selection.root))
    draft = Draft(selection.root, selection.directories, in_place=output == unified)
    for conversion, snapshots in converter([Group("trails", selection.files["trails"])]):
        if not conversion.refused and posixpath.basename(conversion.path) != UNIFIED_NAME:
            raise UsageError(f"{conversion.path} is not a legacy device file; use `convert` for it")
        unit = without_deletes(draft.unit(conversion, snapshots))
        if output != unified:
            changes = (redirected(draft, change, output) for change in unit.changes)
            unit = replace(unit, changes=tuple(filter(None, changes)))
        draft.units.append(unit)
    return Plan(selection, draft, {})
