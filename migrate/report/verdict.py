"""The one verdict that opens every report: is the tree safe to merge, and if not, why."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from migrate.findings import Finding, Location
from migrate.phrasing import pluralize
from migrate.report.listing import FindingGroup, count_findings, group_findings
from migrate.report.outcome import Outcome

# Each of these findings is a call, a file or a platform that will not run.
_DEAD_CODES = ("will-not-run", "old-layout", "device-undeclared")


class MergeVerdict(NamedTuple):
    """A verdict for programs and for people. `text` holds nothing of the user's to escape."""

    code: Literal["safe", "will-not-run", "not-safe", "nothing-judged"]
    text: str


def reach_verdict(outcome: Outcome) -> MergeVerdict:
    """Return whether what the command leaves, or would leave, is safe to merge."""
    remedy = _word_first_remedy(outcome)
    if remedy:
        return MergeVerdict("not-safe", f"Not safe: first {remedy}.")

    dead = count_dead_things(outcome)
    if dead:
        things = pluralize(dead, "thing")
        text = f"{_word_work(outcome)}, with {things} that will not run."
        return MergeVerdict("will-not-run", text)
    doubts = [found for found in outcome.findings if found.is_doubt]
    if doubts:
        things = pluralize(count_places(doubts), "thing")
        text = f"{_word_work(outcome)}, with {things} that may not run."
        return MergeVerdict("will-not-run", text)
    if not _has_judged_anything(outcome):
        return MergeVerdict("nothing-judged", "Nothing was judged, since no test was read.")
    if outcome.changes and not outcome.is_written:
        return MergeVerdict("safe", "Safe to merge, once it is written.")
    return MergeVerdict("safe", "Safe to merge.")


def count_dead_things(outcome: Outcome) -> int:
    """Return how many calls, files and references will not run, as the new files have them.

    Accepted ones count, since accepting a finding does not make anything run. An edge with no
    script counts once, whatever else is wrong in it.
    """
    scriptless = outcome.scriptless_edges
    findings = []
    for found in filter(is_surely_dead, outcome.findings):
        if _get_new_place(found).path not in scriptless:
            findings.append(found)
    return count_places(findings) + outcome.dead_calls + len(scriptless)


def count_places(findings: Iterable[Finding]) -> int:
    """Return how many things of the new files the findings are about.

    If ios.trail.yaml and blaze.yaml pin one driver, each has a finding, and trail.yaml has the
    driver once. Findings of one old file are about different things, even if those share a line.
    """
    counts_by_file: dict[tuple[Location, str], Counter[str]] = defaultdict(Counter)
    for found in findings:
        counts_by_file[_get_new_place(found), found.message][found.path] += 1
    return sum(max(counts.values()) for counts in counts_by_file.values())


def is_dead(found: Finding) -> bool:
    """Return whether the finding is about something that will not run."""
    return found.impact == "breaks" or found.code in _DEAD_CODES


def is_surely_dead(found: Finding) -> bool:
    """Return whether the verdict counts the finding, which it does not if that is only a doubt."""
    return is_dead(found) and not found.is_doubt


def _get_new_place(found: Finding) -> Location:
    return found.result or Location(found.path, found.line)


def _has_judged_anything(outcome: Outcome) -> bool:
    """Return whether the verdict rests on something. In a folder of clones, all is passed over."""
    if outcome.command == "merge":
        return True  # with no edit to carry, it is git's own merge that has succeeded
    return bool(outcome.files or outcome.units or outcome.changes or outcome.runs)


def _word_work(outcome: Outcome) -> str:
    """Return what the command did, as in `Converted` or `Would be split`."""
    if outcome.command == "check":
        return "Checked"
    done = "converted"
    if outcome.command == "split":
        done = "split"
    if outcome.changes and not outcome.is_written:
        return f"Would be {done}"
    return done.capitalize()


def _word_first_remedy(outcome: Outcome) -> str:
    """Return what must be done before a merge, as in `fix 2 old-pin errors`, or "" for nothing."""
    groups = group_findings(outcome)
    errors = [group for group in groups if group.severity == "error"]
    if errors:
        # While an error stops the whole run, mending any other changes nothing.
        stopping_codes = {found.code for found in outcome.stopped_by}
        errors.sort(key=lambda group: group.code not in stopping_codes)
        return _word_fix(errors, "error")

    if outcome.mode == "check" and outcome.changes:
        command = "split" if outcome.command == "split" else "convert"
        return f"run trail-migrate {command}, which still has work to do"
    if not all(unit.ok for unit in outcome.units):
        return f"run trail-migrate {outcome.command} again, since it did not finish"
    if not outcome.exit_code:
        return ""
    warnings = list(filter(_count_unresolved, groups))
    if outcome.failing_codes:
        warnings = [group for group in warnings if group.code in outcome.failing_codes]
    if warnings:  # as under `--strict`
        return _word_fix(warnings, "warning") + ", which this run does not allow"
    return "see why the command failed"


def _word_fix(groups: list[FindingGroup], noun: str) -> str:
    """Return the advice to fix the first group, with a count of the others' findings."""
    first, *others = groups
    count = _count_unresolved(first)
    if first.impact == "breaks":
        verb = "breaks" if count == 1 else "break"
        advice = f"fix {pluralize(count, 'reference')} that {verb}"
    else:
        advice = "fix " + pluralize(count, f"{first.code} {noun}")
    if others:
        more = pluralize(sum(map(_count_unresolved, others)), f"more {noun}")
        advice += f", then {more}"
    return advice


def _count_unresolved(group: FindingGroup) -> int:
    """Return how many of a group's findings are still to be dealt with."""
    if group.severity == "error":
        return count_findings(group.entries)
    unaccepted = [entry for entry in group.entries if not entry.finding.accepted]
    return count_findings(unaccepted)
