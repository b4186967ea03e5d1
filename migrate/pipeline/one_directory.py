"""The plan of `migrate-trails`: one directory, every stem a classifier, the inputs kept."""

from __future__ import annotations

import os
import posixpath
from dataclasses import replace
from functools import partial
from pathlib import Path

from migrate.lineage import TRAIL_SUFFIX, UNIFIED_NAME, stem_of
from migrate.pipeline.converter import Converter
from migrate.settings.load import UsageError, load_settings
from migrate.workspace.batches import Group
from migrate.workspace.discover import by_kind, discover
from migrate.workspace.draft import Draft
from migrate.workspace.files import read_snapshot
from migrate.workspace.keep_sources import redirected, with_sources_kept, without_deletes
from migrate.workspace.plan import Plan

_REMEDY = "Delete what is kept once you have checked the result."


def plan_directory(directory: Path, output: Path | None) -> Plan:
    """Plan the merge of one directory's trail files.

    A `trail.yaml` that the inputs alone would not give is merged into, never overwritten.
    """
    directory = Path(os.path.realpath(directory))
    unified = directory / UNIFIED_NAME
    output = Path(os.path.realpath(output.parent), output.name) if output else unified
    inputs = [directory / name for name in by_kind(os.listdir(directory))["trails"]]
    inputs = [file for file in inputs if file != unified and not file.is_dir()]
    if not inputs:
        raise UsageError(f"{directory} has no *.trail.yaml or blaze.yaml to migrate")
    if os.path.realpath(output) in map(os.path.realpath, inputs):
        raise UsageError(f"the output {output} is one of the inputs; choose another with -o")

    # Merging afresh first gives a rerun the findings of the first run, and so the same gate.
    plan = _merged(inputs, output)
    if output == unified and any(change.action == "modify" for change in plan.changes):
        return _merged([*inputs, unified], output)
    return plan


def _merged(inputs: list[Path], output: Path) -> Plan:
    directory = inputs[0].parent
    names = (file.name for file in inputs if file.name.endswith(TRAIL_SUFFIX))
    stems = (stem_of(name) for name in names)
    saved = load_settings(directory, {"only": "trails"})
    settings = replace(saved, classifier=(*saved.classifier, *stems), named=(), exclude=())
    selection = discover(inputs, settings)
    options_for = selection.options_for
    converter = Converter("convert", options_for, partial(read_snapshot, selection.root))
    draft = Draft(selection.root, selection.directories, in_place=False)
    hidden = output == directory / UNIFIED_NAME
    for conversion, snapshots in converter([Group("trails", selection.files["trails"])]):
        if not (conversion.refused or conversion.writes or conversion.deletes):
            continue  # a unified file beside the inputs, with only something to warn of
        if not conversion.refused and posixpath.basename(conversion.path) != UNIFIED_NAME:
            raise UsageError(f"{conversion.path} is not a legacy device file; use `convert` for it")
        unit = draft.unit(conversion, snapshots)
        unit = with_sources_kept(unit, options_for, _REMEDY) if hidden else without_deletes(unit)
        changes = (redirected(draft, change, output) for change in unit.changes)
        draft.units.append(replace(unit, changes=tuple(filter(None, changes))))
    return Plan(selection, draft, {})
