"""Say where a tree's scripts are not what `convert` would make of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from migrate.edge_scripts.survey import ScriptSurvey, WantedScript
from migrate.edge_scripts.trailmap import TrailmapFiles
from migrate.findings import Finding, finding

_RUN_CONVERT = "Run `trail-migrate convert`."


def report_scripts(survey: ScriptSurvey) -> Iterator[Finding]:
    """Yield each obstacle, and each script that is missing, stale, unlisted or an orphan."""
    for script in survey.scripts:
        yield from script.findings
        if script.is_blocked:
            continue
        if script.present is None:
            yield report_missing(script)
            continue
        if not script.is_current:
            message = (
                f"{script.path} is what Trailblaze runs, and it is not up to date with this file. "
                f"{_RUN_CONVERT} That undoes any edit of the script."
            )
            yield script.report("stale-script", message)
        if script.lacks_listing:
            yield report_unlisted(script)
        if script.is_listed_twice:
            message = (
                f"A platform's `tools` has '{script.definition.id}' too, and Trailblaze drops a "
                f"trailmap that lists a script twice. {_RUN_CONVERT}"
            )
            entry = script.trailmap.find_listing(script.definition.id)
            yield entry.finding("stale-script", message)
    for refusal in survey.unreadable.values():
        yield from refusal.findings
    for trailmap in survey.trailmaps:
        for orphan in survey.find_orphans(trailmap).values():
            message = (
                f"This was generated from {orphan.origin}, which is gone or no longer needs it. "
                f"{_RUN_CONVERT}"
            )
            yield finding("stale-script", orphan.path, 1, message)
        yield from _report_listed_without_script(survey, trailmap)


def _report_listed_without_script(
    survey: ScriptSurvey, trailmap: TrailmapFiles
) -> Iterator[Finding]:
    missing = survey.find_listed_without_script(trailmap)
    ours = survey.find_once_generated(missing, trailmap)
    for tool in missing:
        remedy = "Remove the name, or restore its script."
        if tool in ours:
            remedy = "Run `trail-migrate convert`, which removes the name."
        message = f"No script in tools/ defines '{tool}', so Trailblaze drops this whole trailmap."
        yield trailmap.find_listing(tool).finding("missing-script", f"{message} {remedy}")


def report_missing(script: WantedScript) -> Finding:
    message = f"Trailblaze runs this body only as {script.path}, which is missing. {_RUN_CONVERT}"
    return script.report("stale-script", message)


def report_unlisted(script: WantedScript) -> Finding:
    """Return an error, or a warning where the target is not known and so may find it anyway."""
    message = (
        f"Up to September 2026, Trailblaze finds the script only if {script.trailmap.manifest} "
        f"lists '{script.definition.id}' under `target.tools`. {_RUN_CONVERT}"
    )
    found = script.report("stale-script", message)
    if script.options.target is None:
        return replace(found, severity="warning")
    return found
