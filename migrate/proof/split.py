"""Prove that each device runs in its legacy or flat file what it ran in the unified one."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from migrate.conversion import Options, kind_of
from migrate.findings import Aspect, Finding, Waiver, permitted
from migrate.lineage import ALL, USUAL_CLASSIFIERS, Lineage
from migrate.proof.audience import Viewer
from migrate.proof.edge import bodies_of
from migrate.proof.explain import failure, value_change
from migrate.proof.script import read_script
from migrate.proof.survival import losses, lost_values
from migrate.proof.trail import changes
from migrate.proof.waypoint import blocks_of, resolved
from migrate.source import Document, Node
from migrate.source.data import is_false, mapping

_LABEL = re.compile(r"^#+ ?\[[^][]+\](?= |$)")


def check_split(before: Document, after: Mapping[str, Document], options: Options) -> list[Finding]:
    """A `verify-failed` finding for each difference. `after` has each classifier's file."""
    compare = _trail_changes if kind_of(before.name) == "trails" else _keyed_changes
    found = list(compare(before, after, options))
    files = together(list({file.path: file for file in after.values()}.values()))
    lost = (*losses([unlabelled(before)], files), *lost_values([before], files))
    return found + [replace(loss, code="verify-failed", severity="error") for loss in lost]


def _trail_changes(
    before: Document, after: Mapping[str, Document], options: Options
) -> Iterator[Finding]:
    source, lineage = read_script(before), options.lineage
    scripts = {file.name: read_script(file) for file in after.values()}
    in_place = all(file.path == before.path for file in after.values())
    declared = [*sorted(source.keys), *([] if source.offering_keys else [ALL])]
    others = () if in_place else (*USUAL_CLASSIFIERS, *lineage.parents, *options.devices)
    viewers: dict[str, list[Viewer]] = {name: [] for name in scripts}
    for device in dict.fromkeys((*declared, *others)):
        if name := before.name if in_place else lineage.file_run_by(scripts, device):
            viewers[name].append(Viewer(device, source, ALL))
        elif device in declared or lineage.winner(source.keys, device):
            yield failure(before, (), f"On {device}, no file would be found.")
    # A unified trail never obeyed `electron`.
    waived = {Aspect.ELECTRON} | (permitted(options.accept) & {Aspect.LOCALE})
    waivers = [Waiver(ALL, key=key) for key in waived]
    for name, script in scripts.items():
        if not script.is_legacy:
            yield failure(before, (), f"{name} would not be a legacy trail.")
        yield from changes(viewers[name], script, options, waivers)


def _keyed_changes(
    before: Document, after: Mapping[str, Document], options: Options
) -> Iterator[Finding]:
    bodies = {} if kind_of(before.name) == "waypoints" else bodies_of(mapping(before.data))
    for device in {**after, **bodies}:
        yield from flat_changes(before, device, after, after.get(device), options)


def flat_changes(
    before: Document,
    device: str,
    classifiers: Iterable[str],
    file: Document | None,
    options: Options,
) -> Iterator[Finding]:
    """How the flat file of one of a waypoint's or an edge's classifiers differs."""
    root = mapping(before.data)
    if kind_of(before.name) == "waypoints":
        expected = _flat_waypoint(root, device, classifiers, options.lineage)
    else:
        expected = _flat_edge(root, device, options)
    actual = mapping(file.data) if file else {}
    for key in {**expected, **actual}:
        was, now = (_filled(data.get(key), key) for data in (expected, actual))
        if was != now:
            yield failure(before, (device,), f"On {device}, {value_change(key, was, now)}.")


def _filled(value: Any, key: str) -> Any:
    """The value, or None if it is empty; but `tools: []` is a body."""
    return value if key == "tools" else value or None


def _flat_waypoint(
    root: dict[str, Any], device: str, classifiers: Iterable[str], lineage: Lineage
) -> dict[str, Any]:
    header = {key: value for key, value in root.items() if key not in classifiers}
    fields = ("required", "forbidden", "route")
    return header | {key: resolved(root, blocks_of(root), key, device, lineage) for key in fields}


def _flat_edge(root: dict[str, Any], device: str, options: Options) -> dict[str, Any]:
    bodies = bodies_of(root)
    header = {key: value for key, value in root.items() if key not in bodies}
    if Aspect.RECORDABLE in permitted(options.accept):
        header = {
            key: value
            for key, value in header.items()
            if not is_false(value if key == "recordable" else mapping(value).get("recordable"))
        }
    return header | {"tools": bodies.get(device)}


def together(files: Sequence[Document]) -> Document:
    """The comments and the values of all the files, as if they were one."""
    if len(files) == 1:
        return files[0]
    comments = [comment for file in files for comment in file.source.comments]
    source = replace(files[0].source, path="any of the new files", comments=comments)
    return replace(files[0], source=source, root=Node.root(source, None, [f.data for f in files]))


def unlabelled(document: Document) -> Document:
    """The document without the labels of its comments.

    The file that a comment goes to takes the place of its label.
    """
    comments = [c._replace(text=_LABEL.sub("#", c.text)) for c in document.source.comments]
    return replace(document, source=replace(document.source, comments=comments))
