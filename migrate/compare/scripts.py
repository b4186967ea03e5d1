"""Have each generated script judged against the file that it is made from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from migrate.compare.verdicts import Verdict
from migrate.edge_scripts.stage import take_survey
from migrate.edge_scripts.staleness import report_missing, report_unlisted
from migrate.edge_scripts.survey import WantedScript
from migrate.findings import Finding
from migrate.settings.table import Settings
from migrate.workspace.discover import Selection
from migrate.workspace.tree import Tree


def add_script_verdicts(
    verdicts: Sequence[Verdict], selection: Selection, settings: Settings
) -> list[Verdict]:
    """Return the verdicts with what is found of their scripts, and one for each other that fails.

    An edge's verdict says that it does what its old files did. This says that its script does too.
    """
    survey = take_survey(Tree(selection), settings)
    if survey is None:
        return list(verdicts)
    changed = {verdict.path for verdict in verdicts}
    found_by_path = {}
    added = []
    for script in survey.scripts:
        file = script.definition.file
        if file.path in changed:
            found_by_path[file.path] = _judge(script)
        elif script.present or script.trailmap.is_listed(file.id):
            found = _judge(script)
            if found:
                added.append(Verdict(file.kind, file.path, (file.path,), found))
    for path, refusal in survey.unreadable.items():
        found_by_path[path] = list(refusal.findings)
    for verdict in verdicts:
        # Where the edge itself fails, its script's failures would only repeat that.
        if verdict.ok and verdict.path in found_by_path:
            verdict = replace(verdict, findings=[*verdict.findings, *found_by_path[verdict.path]])
        added.append(verdict)
    return sorted(added, key=lambda verdict: (verdict.path, verdict.sources))


def _judge(script: WantedScript) -> list[Finding]:
    if script.present is None:
        found = script.findings if script.is_blocked else [report_missing(script)]
        if _is_from_before_scripts(script):
            return [replace(each, severity="warning") for each in found]
        return found
    found = script.findings + script.judge(script.present.text)
    if script.lacks_listing:
        found.append(report_unlisted(script))
    return found


def _is_from_before_scripts(script: WantedScript) -> bool:
    """Return whether version 0.1 may have keyed the edge: it did so if no target was named."""
    trailmap = script.trailmap
    has_trace = bool(trailmap.generated) or trailmap.is_listed(script.definition.id)
    return script.options.target is None and not has_trace
