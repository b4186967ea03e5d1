"""The rules of `check`. Each `_check_` function yields the findings of one rule."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from migrate.analysis.bundle import Bundle, BundleFile
from migrate.analysis.devices import is_plausible
from migrate.analysis.mentions import WaypointMention, find_asserted, report_unknown
from migrate.analysis.navigation import EDGE_KEYS, Navigation, NavigationFile
from migrate.conversion import Options
from migrate.findings import Finding, finding
from migrate.lineage import ALL, PLATFORMS, UNIFIED_NAME, USUAL_CLASSIFIERS
from migrate.model.platform import is_classifier
from migrate.model.trail import Trail
from migrate.phrasing import find_closest
from migrate.schema import find_ignored_keys, find_rejections, find_unsupported
from migrate.source import Document, Node, text_of
from migrate.upgrade.problems import count_newly_unsupported, find_problems

_RUN_CONVERT = "Run `trail-migrate convert`."
_GUESS_LIKENESS = 0.75  # the least for a "Did you mean"; `andriod` and `android` reach it


@dataclass(frozen=True, slots=True)
class LintedTrail:
    """What is wrong with one trail, and the waypoints that it needs from the rest."""

    file_count: int
    findings: list[Finding]
    mentions: list[WaypointMention]
    later: int  # how many more `will-not-run` findings the newest release as target would give


class LintedCalls(NamedTuple):
    """What the target would not run in one file."""

    findings: list[Finding]
    later: int  # how many more `will-not-run` findings the newest release as target would give


def lint_trail(bundle: Bundle) -> LintedTrail:
    """Check the files of one trail."""
    options = bundle.options
    findings = [*bundle.findings, *_check_shadowing(bundle)]
    mentions = []
    later = 0
    for file in bundle.files:
        calls = lint_calls(file.document, options)
        findings += calls.findings
        later += calls.later
        findings += _check_trail_format(file.trail, options)
        findings += _check_keys_reachable(file.key_nodes, options)
        mentions += find_asserted(file.document)
    return LintedTrail(len(bundle.members), findings, mentions, later)


def lint_calls(document: Document, options: Options) -> LintedCalls:
    """Find the calls and drivers that the target would not run, in a trail or an edge."""
    problems, later, _ = find_problems(document, options)
    if isinstance(document.data, dict):
        unsupported = find_unsupported(document, options)
        later += count_newly_unsupported(document, options, len(unsupported))
    findings = [problem.finding(document) for problem in problems]
    return LintedCalls(findings, later)


def lint_navigation(
    navigation: Navigation,
    mentions: Sequence[WaypointMention],
    elsewhere: Sequence[NavigationFile],
) -> Iterator[Finding]:
    """Check waypoints and edges. The waypoints `elsewhere` count as known, but are not checked."""
    waypoints = navigation.index_waypoints(elsewhere)
    yield from navigation.findings
    yield from report_unknown(mentions, waypoints)
    yield from _check_ids_unique(navigation.waypoints)
    yield from _check_ids_unique(navigation.edges)  # shortcuts and trailheads are all tools
    yield from _check_edges_unique(navigation.edges)
    for file in navigation.files:
        yield from _check_root_keys(file)
        yield from _check_id(file)
        yield from _check_keys_reachable(file.key_nodes, file.options)
    for edge in navigation.edges:
        yield from _check_ends_covered(edge, waypoints)


# Trails


def _check_trail_format(trail: Trail, options: Options) -> Iterator[Finding]:
    """Report a trail in an old format, and what keeps a unified one from loading."""
    document = trail.document
    if trail.format == "legacy":
        cause = "Trailblaze 2026.07.31 and later reject a legacy trail."
        yield document.root.finding("legacy-format", f"{cause} {_RUN_CONVERT}")
        yield from find_rejections(document, as_source=True)
    elif trail.format == "early":
        cause = "This is the unified format of June 2026, which no longer loads."
        yield document.root.finding("legacy-format", f"{cause} {_RUN_CONVERT}")
    else:
        yield from _check_loading(document, options)
        yield from _check_bare_drivers(trail, options)


def _check_bare_drivers(trail: Trail, options: Options) -> Iterator[Finding]:
    """Warn once of a device whose entry is a bare driver name, if the target wants a mapping."""
    if not options.release.device_mappings:
        return
    for device in trail.devices.values():
        if isinstance(device.data, str):
            message = (
                f"Trailblaze {options.target} warns that a bare driver name will stop loading. "
                f"Run `trail-migrate convert --target {options.target}`."
            )
            yield replace(device.finding("legacy-format", message), severity="warning")
            return


def _check_shadowing(bundle: Bundle) -> Iterator[Finding]:
    """Report each device's file that hides a unified trail.yaml.

    A device reads only the first file that it finds, whatever that holds.
    """
    hidden = bundle.members.get(UNIFIED_NAME)
    if not isinstance(hidden, BundleFile) or hidden.is_legacy:
        return
    for classifier, name in bundle.own_files.items():
        file = bundle.members[name]
        if not isinstance(file, BundleFile):
            remedy = "Correct it, then `trail-migrate convert` merges it in."
        elif file.is_legacy:
            remedy = "`trail-migrate convert` merges it in."
        else:
            remedy = "Rename or delete it."
        message = f"{classifier} devices run this file, and never read {UNIFIED_NAME}. {remedy}"
        yield finding("shadowed-trail", posixpath.join(bundle.directory, name), 1, message)


# Any file


def _check_loading(document: Document, options: Options) -> Iterator[Finding]:
    """Report what the target rejects or ignores when it loads the file."""
    yield from find_rejections(document)
    yield from find_unsupported(document, options)
    yield from find_ignored_keys(document, options)


def _check_keys_reachable(key_nodes: Iterable[Node], options: Options) -> Iterator[Finding]:
    """Report each classifier that is on no device's chain, where it first stands in the file."""
    lineage = options.lineage
    devices = options.devices or (*PLATFORMS, *USUAL_CLASSIFIERS, *lineage.parents)
    known = {ALL}
    for device in (*devices, *options.classifiers):
        known.update(lineage.device_chain(device))

    first_nodes: dict[str, Node] = {}
    for node in sorted(key_nodes, key=lambda node: node.start):
        if node.key not in known:
            first_nodes.setdefault(node.key or "", node)
    flag = "--devices" if options.devices else "--classifier"
    for key, node in first_nodes.items():
        # With --devices we know every device. Without it, a new member of a family may be real.
        if not options.devices and is_plausible(key, known, lineage):
            continue
        guess = find_closest(key, known, _GUESS_LIKENESS)
        hint = f"Did you mean '{guess}'?" if guess else "Correct it."
        message = f"No device reaches '{key}'. {hint} If you have one, name it in {flag}."
        yield node.finding("unreachable-key", message)


# Waypoints and edges


def _check_root_keys(file: NavigationFile) -> Iterator[Finding]:
    """Check the file's format. A key that is merely misplaced is not also reported as ignored."""
    if file.keyed.is_waypoint:
        misplaced = list(_check_embedded_edges(file))
    else:
        misplaced = list(_check_misplaced_bodies(file))
    yield from misplaced
    explained = {(found.line, found.column) for found in misplaced}
    for found in _check_navigation_format(file):
        if found.code != "ignored-key" or (found.line, found.column) not in explained:
            yield found


def _check_navigation_format(file: NavigationFile) -> Iterator[Finding]:
    """Report a flat waypoint or edge, and what keeps any other from loading."""
    keyed = file.keyed
    if keyed.is_waypoint and keyed.is_legacy:
        cause = "Trailblaze 2026.07.01 and later reject a flat waypoint."
        yield keyed.id_node.finding("legacy-format", f"{cause} {_RUN_CONVERT}")
        yield from find_rejections(file.document, as_source=True)
        return
    yield from _check_loading(file.document, file.options)
    if keyed.is_legacy and file.options.keys_flat_edges:
        message = (
            f"The {file.kind} has one flat `tools:` list. {_RUN_CONVERT} "
            "To keep it flat, pass --no-keyed-bodies."
        )
        yield replace(keyed.id_node.finding("legacy-format", message), severity="warning")


def _check_embedded_edges(waypoint: NavigationFile) -> Iterator[Finding]:
    """Report each key with which a waypoint tries to declare an edge."""
    for parent in (waypoint.document.root, *waypoint.key_nodes):
        for node in parent.children:
            if node.key in EDGE_KEYS:
                message = (
                    f"`{node.key}` has no effect in a waypoint. Give each edge its own "
                    ".shortcut.yaml or .trailhead.yaml; `trail-migrate graph` derives the rest."
                )
                yield node.finding("embedded-edge", message)


def _check_misplaced_bodies(edge: NavigationFile) -> Iterator[Finding]:
    """Report each key that was meant as a body, and has the wrong form."""
    if edge.keyed.is_legacy or edge.keyed.has_class:
        return  # beside a flat body or a `class`, Trailblaze ignores such keys
    for node in edge.document.root.children:
        name = node.key or ""
        if name == "platforms":
            cause = "An edge has no `platforms` block. Move each classifier to the root."
            yield node.finding("invalid-shape", cause)
        elif name not in edge.recordings and is_classifier(name, edge.options):
            cause = f"`{name}` is not a list of tool calls. Write `- toolName: {{}}`, or `[]`."
            yield node.finding("invalid-shape", cause)


def _check_id(file: NavigationFile) -> Iterator[Finding]:
    """Report an id that is blank, or has the wrong form for its kind of file."""
    if file.document.data.get("id") is None:  # the file does not load, which is reported already
        return
    problem = ""
    if not file.id.strip():
        problem = f"The {file.kind} has a blank id, so nothing can name it. Give it one."
    elif file.keyed.is_waypoint:
        parts = file.id.split("/")
        has_blank_part = not all(map(str.strip, parts))
        if len(parts) < 2 or has_blank_part:
            remedy = "Join two or more parts with /, as in shop/cart."
            problem = f"'{file.id}' is no waypoint id. {remedy}"
    elif any(map(str.isspace, file.id)):
        problem = f"Trails call '{file.id}' as a tool, whose name cannot have spaces. Remove them."
    if problem:
        yield file.keyed.id_node.finding("malformed-id", problem)


def _check_ids_unique(files: Sequence[NavigationFile]) -> Iterator[Finding]:
    """Report each file that has the id of an earlier one."""
    first_with: dict[str, NavigationFile] = {}
    for file in files:
        first = first_with.setdefault(file.id, file)
        if first is file or not file.id.strip():
            continue
        remedy = "Rename or remove one."
        is_flat_edge = file.keyed.is_legacy and not file.keyed.is_waypoint
        if is_flat_edge and file.options.keys_flat_edges:
            remedy += " If it is saved once per platform, `trail-migrate convert` joins them."
        elif is_flat_edge:
            remedy += " While bodies stay flat, each platform's file needs an id of its own."
        message = f"'{file.id}' is also the id of {first.document.path}. {remedy}"
        yield file.keyed.id_node.finding("duplicate-id", message)


def _check_edges_unique(edges: Sequence[NavigationFile]) -> Iterator[Finding]:
    """Report each shortcut that has the ends and variant of an earlier one with another id.

    Trailheads are passed over: several may lead to one screen, each with its own account.
    """
    first_with: dict[tuple[str, str, str], NavigationFile] = {}
    for edge in edges:
        source, target = text_of(edge.source), text_of(edge.find_target(ALL))
        if not source or not target:
            continue
        first = first_with.setdefault((source, target, edge.variant), edge)
        if first.id != edge.id:
            message = (
                f"'{first.id}' in {first.document.path} also leads from '{source}' to "
                f"'{target}'. Give each its own `variant`, or make them one file."
            )
            yield edge.keyed.id_node.finding("duplicate-edge", message)


def _check_ends_covered(
    edge: NavigationFile, waypoints: Mapping[str, NavigationFile]
) -> Iterator[Finding]:
    """Report each body for a device on which the edge's start or target cannot be recognised."""
    for key, recording in edge.recordings.items():
        if key == ALL or not recording.calls:
            continue
        ends = [text_of(edge.source), text_of(edge.find_target(key))]
        for id_ in dict.fromkeys(ends):
            waypoint = waypoints.get(id_)
            if waypoint and not _has_block_for(waypoint, key):
                message = (
                    f"There is a body for {key}, but {waypoint.document.path} does not say how "
                    f"to recognise '{id_}' there. Add `{key}:` to the waypoint, or remove the body."
                )
                yield recording.node.finding("endpoint-not-covered", message)


def _has_block_for(waypoint: NavigationFile, classifier: str) -> bool:
    """Return whether some device reaches both the classifier and a block of the waypoint.

    So a body for `ios` needs a block for only one iOS device, and `iphone` goes with `ios`.
    """
    lineage = waypoint.options.lineage
    blocks = waypoint.classifiers
    known = waypoint.options.devices or (*USUAL_CLASSIFIERS, *lineage.parents)
    for device in (classifier, *blocks, *known):
        if lineage.winner({classifier}, device) and lineage.winner(blocks, device):
            return True
    return False
