"""Trace findings to the user's files, and report the calls that still cannot run.

The merge reads upgraded texts, but every finding is about the files as they were. A file that is
up to date passes through here too, so the proof is imported only on demand.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from migrate.conversion import Conversion, Options
from migrate.findings import Finding, Location, Refusal
from migrate.ledger import Ledger
from migrate.model.trail import is_legacy
from migrate.schema.verdicts import find_unmet_needs
from migrate.source import Document, Place, node_at
from migrate.upgrade.devices import pinned_drivers
from migrate.upgrade.document import Upgraded
from migrate.upgrade.problems import (
    Problem,
    count_newly_unsupported,
    find_problems,
    find_spread_rejections,
)


class CallOrigin(NamedTuple):
    """A call in the upgraded text of one of the user's files, and its place in the result."""

    file: Upgraded
    place: Place
    new_place: Place


@contextmanager
def use_original_lines(files: Sequence[Upgraded], ledger: Ledger) -> Iterator[None]:
    """Give each finding that is made in the block its line in the user's file.

    The block reads the upgraded texts, whose lines may differ.
    """
    first_new = len(ledger.findings)
    try:
        yield
    except Refusal as refusal:
        raise Refusal(*_move_to_original_lines(refusal.findings, files)) from None
    ledger.findings[first_new:] = _move_to_original_lines(ledger.findings[first_new:], files)


def refuse_spread_rejections(files: Sequence[Upgraded], result: Document, options: Options) -> None:
    """Raise Refusal if one file's bad call would keep the others' devices from loading the test."""
    problems = find_spread_rejections([file.document for file in files], result, options)
    consequence = "The other files of this test would stop running too, so none is converted."
    errors = []
    for found in _trace_problems(problems, files, result, options):
        errors.append(replace(found, message=f"{found.message} {consequence}", result=None))
    if errors:
        raise Refusal(*errors)


def leave_alone(unit: Conversion, file: Upgraded, ledger: Ledger) -> Conversion:
    """Return the unit of a file with nothing to convert, which may still not run."""
    return replace(unit, later=report_unrunnable(file.original, [file], ledger))


def _move_to_original_lines(
    findings: Iterable[Finding], files: Sequence[Upgraded]
) -> list[Finding]:
    edited = {file.original.path: file for file in files if file.edits}
    moved = []
    for found in findings:
        if found.path in edited:
            moved.append(replace(found, line=edited[found.path].original_line(found.line)))
        else:
            moved.append(found)
    return moved


def trace_calls(files: Sequence[Upgraded], result: Document, options: Options) -> list[CallOrigin]:
    """Return where the result's calls came from, by the proof's traces."""
    from migrate.proof.links import link_calls

    documents = [file.document for file in files]
    origins = []
    for file in files:
        for place, new_place in link_calls(file.document, documents, result, options):
            origins.append(CallOrigin(file, place, new_place))
    return origins


def report_unrunnable(result: Document, files: Sequence[Upgraded], ledger: Ledger) -> int:
    """Warn of what the target would not run, and return how many more the newest would not."""
    options = ledger.options
    judged = find_problems(result, options)
    later = judged.later - judged.later_upgraded
    problems = [problem for problem in judged.problems if problem.code == "will-not-run"]
    found = _trace_problems(problems, files, result, options)
    # Of legacy trails alone, the merge makes only what the target has.
    sources = [file.original for file in files if not is_legacy(file.original)]
    if sources:
        later += count_newly_unsupported(result, options, len(find_unmet_needs(result, options)))
        found += _find_unsupported_forms(sources, result, options)
    for each in found:
        ledger.findings.append(replace(each, severity="warning"))
    return later


def _find_unsupported_forms(
    sources: Sequence[Document], result: Document, options: Options
) -> list[Finding]:
    """Return each form of the result that the target lacks, at its line in a source that had it."""
    in_result = find_unmet_needs(result, options)
    if not in_result:
        return []
    lacking = {need for need, _ in in_result}
    found = []
    inherited = set()
    for source in sources:
        for need, finding in find_unmet_needs(source, options):
            if need in lacking:
                inherited.add(need)
                found.append(finding)
    for need, finding in in_result:
        if need not in inherited:
            found.append(finding)
    return found


def _trace_problems(
    problems: Sequence[Problem], files: Sequence[Upgraded], result: Document, options: Options
) -> list[Finding]:
    """Return a finding wherever the call or the driver of a problem stood in the user's files."""
    if not problems:
        return []
    for file in files:
        if file.document.text == result.text:  # it was only upgraded, or not even that
            return [_report_in_file(file, problem.place, problem, result) for problem in problems]

    by_call = defaultdict(list)
    found = []
    for problem in problems:
        if problem.site:
            by_call[problem.site.place[:-1]].append(problem)
        else:
            found += _trace_driver(problem, files, result)
    traced = set()
    for origin in trace_calls(files, result, options):
        traced.add(origin.new_place)
        for problem in by_call[origin.new_place]:
            argument = problem.place[len(origin.new_place) :]
            found.append(_report_in_file(origin.file, origin.place + argument, problem, result))
    for place, untraced in by_call.items():
        if place not in traced:
            for problem in untraced:
                found.append(problem.finding(result))
    return found


def _trace_driver(problem: Problem, files: Sequence[Upgraded], result: Document) -> list[Finding]:
    """Return a finding for each place where the user's files pin the driver of a problem."""
    driver = node_at(result, problem.place).data.strip().upper()
    found = []
    for file in files:
        for place, pinned in pinned_drivers(file.document):
            if pinned.upper() == driver:
                # Several keys may pin it, so its own line decides where it is in the result.
                found.append(replace(_report_in_file(file, place, problem, result), result=None))
    return found or [problem.finding(result)]


def _report_in_file(file: Upgraded, place: Place, problem: Problem, result: Document) -> Finding:
    """Return a problem of the result as a finding at a place of the file's upgraded text."""
    found = problem._replace(place=place).finding(file.document)
    found = replace(found, line=file.original_line(found.line))
    if result is file.original:
        return found
    return replace(found, result=Location(result.path, node_at(result, problem.place).line))
