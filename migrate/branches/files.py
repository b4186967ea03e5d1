"""Merge three versions of one trail, waypoint, edge or manifest, and have the result proven."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from migrate.branches.blocks import cut_into_blocks
from migrate.branches.entries import Blocks, EditConflict, EntryMerger, Subject
from migrate.branches.steps import TrailMerger
from migrate.branches.versions import Versions
from migrate.conversion import kind_of
from migrate.diffing import Stretch, find_stretches
from migrate.findings import Finding, Refusal, finding
from migrate.lineage import Lineage
from migrate.phrasing import excerpt, join_names
from migrate.proof.three_way import judge_merge
from migrate.schema import find_rejections
from migrate.source import Document, detect_indentation, read_text
from migrate.source.indentation import reindent

# A line such as `  - step: Pay`, or one that is not indented.
_STEP_OR_ROOT_KEY = re.compile(r"\s*-\s+(step|verify):|\w")
_OPENING_MARKER = "<<<<<<< "
_CLOSING_MARKER = ">>>>>>> "


class Labels(NamedTuple):
    """The names of the sides in conflict markers."""

    ours: str
    theirs: str
    main_is_ours: bool


class MergedFile(NamedTuple):
    """A file's text, with conflict markers if there are findings."""

    text: str
    findings: Sequence[Finding] = ()


def merge_file(
    base: Document | None, branch: Document, main: Document, lineage: Lineage, labels: Labels
) -> MergedFile:
    """Return main's text with the branch's edits. `base` is None if both sides added the file.

    With conflicts, the merge is made twice, letting each side win them. Markers go around the lines
    in which the two texts differ, so that either choice leaves a whole file.
    """
    base_root = None
    if base is not None:
        base_root = cut_into_blocks(_indent_like(base, main))
    roots = Versions(base_root, cut_into_blocks(_indent_like(branch, main)), cut_into_blocks(main))
    entries = EntryMerger(winner="main")
    for_main = _merge_roots(roots, entries, main.name, lineage)
    if entries.conflicts:
        conflicts = entries.conflicts
        for_branch = _merge_roots(roots, EntryMerger(winner="branch"), main.name, lineage)
    else:
        conflicts = _prove(base, branch, main, for_main, lineage)
        if not conflicts:
            return MergedFile(main.saved(for_main))
        for_branch = for_main

    if for_branch == for_main:
        # No one place is to blame, so each edit that would be carried is offered as a choice.
        for_main = main.text
        if for_branch == for_main:
            for_branch = branch.text
    text = _mark_conflicts(for_branch, for_main, labels)
    return MergedFile(main.saved(text), _report_conflicts(main.path, text, conflicts))


def _merge_roots(roots: Blocks, entries: EntryMerger, name: str, lineage: Lineage) -> str:
    """Return the merged text of the file `name`, and note its conflicts in `entries`."""
    if kind_of(name) == "trails":
        return TrailMerger(roots, entries, lineage).merge().render_text()
    merged = entries.merge(roots, Subject()) or roots.main
    assert merged is not None
    return merged.render_text()


def _indent_like(document: Document, model: Document) -> Document:
    """Return the document indented as the model is, which a formatter may have been through."""
    layout = detect_indentation(model.root)
    if detect_indentation(document.root) == layout:
        return document
    try:
        changed = document.with_text(reindent(document.text, 0, 1, document.root.children, layout))
    except Refusal:
        return document
    if changed.data != document.data:
        return document
    return changed


# The proof


def _prove(
    base: Document | None, branch: Document, main: Document, text: str, lineage: Lineage
) -> list[EditConflict]:
    """Return a conflict for each part of a merged text that does not load, or is not proven."""
    try:
        result = read_text(main.path, text)
    except Refusal as refusal:
        return [EditConflict(Subject(), f"the merge is no YAML ({refusal.findings[0].message})")]
    if kind_of(main.name):
        known = {found.message for found in find_rejections(branch) + find_rejections(main)}
        for found in find_rejections(result):
            if found.message not in known:
                return [EditConflict(Subject(), f"the merge would not load ({found.message})")]

    conflicts = []
    for unproven in judge_merge(base, branch, main, result, lineage):
        subject = Subject(_name_changed_step(main, result), unproven.device)
        conflicts.append(EditConflict(subject, f"the merge of {unproven.part} cannot be proven"))
    return conflicts


def _name_changed_step(main: Document, result: Document) -> str:
    """Return the text of the first step that a merge adds to main or changes, or else drops."""
    if kind_of(main.name) != "trails":
        return ""
    old, new = main.data.get("trail") or [], result.data.get("trail") or []
    for step in (*new, *old):
        if step not in old or step not in new:
            text = str(step.get("step") or step.get("verify"))
            return " ".join(text.split())
    return ""


# Conflicts


def _mark_conflicts(for_branch: str, for_main: str, labels: Labels) -> str:
    """Return what two texts share, with git's markers around the lines in which they differ."""
    ours, theirs = for_branch.split("\n")[:-1], for_main.split("\n")[:-1]
    if labels.main_is_ours:
        ours, theirs = theirs, ours
    lines = []
    for stretch in _join_within_steps(find_stretches(ours, theirs), ours):
        if stretch.equal:
            lines += ours[stretch.old]
        else:
            lines += [_OPENING_MARKER + labels.ours, *ours[stretch.old], "======="]
            lines += [*theirs[stretch.new], _CLOSING_MARKER + labels.theirs]
    return "\n".join(lines) + "\n"


def _join_within_steps(stretches: list[Stretch], lines: list[str]) -> list[Stretch]:
    """Return the stretches, with the differences within one step or root key joined.

    Two steps share lines such as `recording:`, and a choice for each part would mix them.
    """
    joined: list[Stretch] = []
    for stretch in stretches:
        if not stretch.equal and len(joined) >= 2:
            previous, between = joined[-2:]
            is_in_same_step = not any(map(_STEP_OR_ROOT_KEY.match, lines[between.old]))
            if is_in_same_step:
                old = slice(previous.old.start, stretch.old.stop)
                new = slice(previous.new.start, stretch.new.stop)
                joined[-2:] = [Stretch(False, old, new)]
                continue
        joined.append(stretch)
    return joined


def _report_conflicts(path: str, text: str, conflicts: Sequence[EditConflict]) -> list[Finding]:
    """Return a finding for each conflict, at its markers. It names all the devices that have it."""
    devices_by_conflict: dict[EditConflict, list[str]] = {}
    for subject, cause in conflicts:
        without_device = EditConflict(subject.with_device(""), cause)
        devices = devices_by_conflict.setdefault(without_device, [])
        if subject.device and subject.device not in devices:
            devices.append(subject.device)

    findings = []
    for (subject, cause), devices in devices_by_conflict.items():
        places = []
        if subject.step:
            places.append(f"at {excerpt(subject.step)}")
        if subject.keys:
            places.append(f"in `{'.'.join(subject.keys)}`")
        if devices:
            places.append(f"on {join_names(devices)}")
        sentence = ", ".join([*places, cause])
        message = f"{sentence[0].upper()}{sentence[1:]}. Choose between the markers."
        findings.append(finding("merge-conflict", path, _find_marker(text, subject), message))
    return findings


def _find_marker(text: str, subject: Subject) -> int:
    """Return the line that opens the markers around the subject, or the next ones after it.

    If the text does not show the subject, that is the line of the first markers.
    """
    landmark = ":"  # with no step and no key, any line of YAML will do
    if subject.step:
        landmark = subject.step[:40]  # the rest of a long text may be on another line
    elif subject.keys:
        landmark = f"{subject.keys[-1]}:"

    first_opening = None
    opening = None  # that of the markers which the line is between
    has_reached_subject = False
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith(_OPENING_MARKER):
            opening = number
            first_opening = first_opening or number
        elif line.startswith(_CLOSING_MARKER):
            opening = None
        if landmark in line:
            has_reached_subject = True
        if opening and has_reached_subject:
            return opening
    return first_opening or 1
