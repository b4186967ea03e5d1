"""Merge three versions of one trail, waypoint, edge or manifest, and have the result proven."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from migrate.branches.blocks import cut
from migrate.branches.entries import Clash, EntryMerger, Subject
from migrate.branches.slots import Versions
from migrate.branches.steps import TrailMerger
from migrate.branches.trailheads import align_trailheads
from migrate.conversion import kind_of
from migrate.diffing import Stretch, find_stretches
from migrate.findings import Finding, Refusal, finding
from migrate.lineage import Lineage
from migrate.phrasing import excerpt, join_names
from migrate.proof.three_way import judge_merge
from migrate.schema import rejections
from migrate.source import Document, layout_of, read_text
from migrate.source.indentation import reindent

_STEP_OR_ROOT_KEY = re.compile(r"\s*-\s+(step|verify):|\w")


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
    """Return main's text with the branch's edits.

    The merge is made twice, letting each side win the clashes. Markers go around the lines in
    which the two texts differ, so that either choice leaves a whole file.
    """
    for_main, clashes = _merge_text(base, branch, main, lineage, "main")
    for_branch = for_main
    if clashes:
        for_branch, _ = _merge_text(base, branch, main, lineage, "branch")
    else:
        clashes = _prove(base, branch, main, for_main, lineage)
        if not clashes:
            return MergedFile(main.saved(for_main))
    if for_branch == for_main:
        # No one place is to blame, so each edit that would be carried is offered as a choice.
        for_main = main.text
        if for_branch == for_main:
            for_branch = branch.text

    text = _mark_conflicts(for_branch, for_main, labels)
    return MergedFile(main.saved(text), _report(main.path, text, clashes))


def _merge_text(
    base: Document | None,
    branch: Document,
    main: Document,
    lineage: Lineage,
    winner: Literal["branch", "main"],
) -> tuple[str, list[Clash]]:
    old = cut(_lay_out(base, main)) if base else None
    roots = Versions(old, cut(_lay_out(branch, main)), cut(main))
    entries = EntryMerger(winner, [])
    if kind_of(main.name) == "trails":
        merged = TrailMerger(align_trailheads(roots), entries, lineage).merge()
    else:
        merged = entries.merge(roots, Subject()) or cut(main)
    return "\n".join(merged.render()) + "\n", entries.clashes


def _lay_out(document: Document, model: Document) -> Document:
    """Return the document indented as the model is, which a formatter may have been through."""
    layout = layout_of(model.root)
    if layout_of(document.root) == layout:
        return document
    try:
        changed = document.changed(reindent(document.text, 0, 1, document.root.children, layout))
    except Refusal:
        return document
    if changed.data != document.data:
        return document
    return changed


def _prove(
    base: Document | None, branch: Document, main: Document, text: str, lineage: Lineage
) -> list[Clash]:
    """Return a clash for each part of a merged text that does not load, or is not proven."""
    try:
        result = read_text(main.path, text)
    except Refusal as refusal:
        return [Clash(Subject(), f"the merge is no YAML ({refusal.findings[0].message})")]
    if kind_of(main.name):
        known = {found.message for found in rejections(branch) + rejections(main)}
        for found in rejections(result):
            if found.message not in known:
                return [Clash(Subject(), f"the merge would not load ({found.message})")]

    clashes = []
    for device, what in judge_merge(base, branch, main, result, lineage):
        cause = f"the merge of {what} cannot be proven"
        clashes.append(Clash(Subject(_name_changed_step(main, result), device), cause))
    return clashes


def _name_changed_step(main: Document, result: Document) -> str:
    """Return the text of the first step that a merge adds to main or changes, or else drops."""
    if kind_of(main.name) != "trails":
        return ""
    old, new = main.data.get("trail") or [], result.data.get("trail") or []
    changed = [step for step in new if step not in old] + [step for step in old if step not in new]
    if not changed:
        return ""
    return " ".join(str(changed[0].get("step") or changed[0].get("verify")).split())


def _mark_conflicts(for_branch: str, for_main: str, labels: Labels) -> str:
    ours, theirs = for_branch.split("\n")[:-1], for_main.split("\n")[:-1]
    if labels.main_is_ours:
        ours, theirs = theirs, ours
    lines = []
    for stretch in _join_within_steps(find_stretches(ours, theirs), ours):
        if stretch.equal:
            lines += ours[stretch.old]
        else:
            lines += [f"<<<<<<< {labels.ours}", *ours[stretch.old], "======="]
            lines += [*theirs[stretch.new], f">>>>>>> {labels.theirs}"]
    return "\n".join(lines) + "\n"


def _join_within_steps(stretches: list[Stretch], lines: list[str]) -> list[Stretch]:
    """Return the stretches, with the differences within one step or root key joined.

    Two steps share lines such as `recording:`, and a choice for each part would mix them.
    """
    joined: list[Stretch] = []
    for stretch in stretches:
        if not stretch.equal and len(joined) >= 2:
            first, between = joined[-2:]
            if not any(map(_STEP_OR_ROOT_KEY.match, lines[between.old])):
                old = slice(first.old.start, stretch.old.stop)
                joined[-2:] = [Stretch(False, old, slice(first.new.start, stretch.new.stop))]
                continue
        joined.append(stretch)
    return joined


def _report(path: str, text: str, clashes: Sequence[Clash]) -> list[Finding]:
    """Return a finding for each clash, at its markers. Devices that share a clash share one."""
    devices: dict[Clash, list[str]] = {}
    for clash in clashes:
        shared = clash._replace(subject=clash.subject._replace(device=""))
        devices.setdefault(shared, []).append(clash.subject.device)

    findings = []
    for (subject, cause), names in devices.items():
        places = []
        if subject.step:
            places.append(f"at {excerpt(subject.step)}")
        if subject.keys:
            places.append(f"in `{'.'.join(subject.keys)}`")
        if any(names):
            places.append(f"on {join_names(dict.fromkeys(filter(None, names)))}")
        sentence = ", ".join([*places, cause])
        message = f"{sentence[0].upper()}{sentence[1:]}. Choose between the markers."
        findings.append(finding("merge-conflict", path, _find_marker(text, subject), message))
    return findings


def _find_marker(text: str, subject: Subject) -> int:
    """Return the line that opens the conflict around the subject's line, or the next after it."""
    wanted = subject.step[:40] or f"{''.join(subject.keys[-1:])}:"
    opened = 0
    is_past_subject = wanted not in text
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith("<<<<<<< "):
            opened = number
        elif line.startswith(">>>>>>> "):
            opened = 0
        is_past_subject = is_past_subject or wanted in line
        if opened and is_past_subject:
            return opened
    return text[: max(text.find("<<<<<<< "), 0)].count("\n") + 1
