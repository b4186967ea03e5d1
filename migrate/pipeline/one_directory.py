"""The plan of `migrate-trails`: one directory, every stem a classifier, and the inputs kept."""

from __future__ import annotations

import os
import posixpath
from dataclasses import replace
from pathlib import Path

from migrate.guards.git_rules import hold_exposed_copies
from migrate.lineage import TRAIL_SUFFIX, UNIFIED_NAME, stem_of
from migrate.pins.target import stop_for_pins
from migrate.pipeline.converter import Converter
from migrate.pipeline.keep_sources import keep_sources, redirect
from migrate.settings.globs import anchor_glob
from migrate.settings.load import UsageError
from migrate.settings.table import Settings
from migrate.workspace.batches import FileGroup
from migrate.workspace.discover import Selection, discover, group_by_kind
from migrate.workspace.paths import path_from
from migrate.workspace.plan import Plan
from migrate.workspace.tree import Tree


def plan_directory(directory: Path, output: Path | None, settings: Settings) -> Plan:
    """Plan the merge of one directory's trail files.

    A `trail.yaml` that the inputs alone would not give is merged into, never overwritten.
    """
    directory = Path(os.path.realpath(directory))
    unified = directory / UNIFIED_NAME
    output = Path(os.path.realpath(output.parent), output.name) if output else unified
    inputs = []
    for name in group_by_kind(os.listdir(directory))["trails"]:
        file = directory / name
        if file != unified and not file.is_dir():
            inputs.append(file)
    if not inputs:
        raise UsageError(f"{directory} has no *.trail.yaml or blaze.yaml to migrate")
    if os.path.realpath(output) in map(os.path.realpath, inputs):
        raise UsageError(f"the output {output} is one of the inputs; choose another with -o")

    # Merging afresh first gives a rerun the findings of the first run, and so the same exit code.
    plan = _plan_merge(inputs, output, settings)
    would_overwrite = any(change.action == "modify" for change in plan.changes)
    if output == unified and would_overwrite:
        return _plan_merge([*inputs, unified], output, settings)
    return plan


def _plan_merge(inputs: list[Path], output: Path, settings: Settings) -> Plan:
    """Return the plan that merges the inputs into `output`, and deletes none of them."""
    selection = _select(inputs, settings)
    tree = Tree(selection, in_place=False, may_replace=True)
    stop_for_pins(tree, settings)
    converter = Converter("convert", selection.options_for, selection.base)
    group = FileGroup("trails", selection.files["trails"])
    for conversion, snapshots in converter.convert_group(group):
        has_changes = bool(conversion.writes or conversion.deletes)
        if not has_changes and not conversion.refused:
            continue  # a unified file beside the inputs, with only something to warn of
        if not conversion.refused and posixpath.basename(conversion.path) != UNIFIED_NAME:
            raise UsageError(f"{conversion.path} is not a legacy device file; use `convert` for it")
        tree.add(conversion, snapshots)
    # The inputs hide the result from their devices only if it lies beside them.
    if output == inputs[0].parent / UNIFIED_NAME:
        keep_sources(tree, "Delete what is kept once you have checked the result.")
    origins = {}
    for unit in tree.units:
        changes = []
        for write in unit.writes:
            change = redirect(tree, write, output)
            if change:
                changes.append(change)
        tree.replace(unit, replace(unit, changes=tuple(changes)))
        origins[path_from(tree.root, output)] = unit.sources
    hold_exposed_copies(tree, origins)
    return Plan(tree)


def _select(inputs: list[Path], saved: Settings) -> Selection:
    """Select the inputs, each as the file of the device that it is named for."""
    stems = [stem_of(file.name) for file in inputs if file.name.endswith(TRAIL_SUFFIX)]
    # The saved globs still say which files of other directories name no known device.
    except_inputs = anchor_glob("!/*", inputs[0].parent)
    settings = replace(
        saved,
        classifier=(*saved.classifier, *stems),
        named=(*saved.named, except_inputs),
        exclude=(*saved.exclude, except_inputs),
    )
    return discover(inputs, settings)
