"""Say where a tree's scripts are not what `convert` would make of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from migrate.edge_scripts.survey import ScriptSurvey, WantedScript
from migrate.edge_scripts.trailmap import TrailmapFiles
from migrate.findings import Finding, finding
from migrate.proof.script_reader import UnknownSyntax, read_script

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
            yield _report_stale(script, script.present.text)
        if script.lacks_listing:
            yield report_unlisted(script)
        if script.is_listed_twice:
            yield _report_listed_twice(script)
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


def _report_stale(script: WantedScript, text: str) -> Finding:
    """Return the error for a script whose `text` is not what its definition gives."""
    message = f"{script.path} is what Trailblaze runs, and it is not up to date with this file."
    lost = _list_lost_overrides(script, text)
    if lost:
        message += f" It was made with {' '.join(lost)}: put what still holds in the settings file."
    message += f" {_RUN_CONVERT} That undoes any edit of the script."
    return script.make_finding("stale-script", message)


def _list_lost_overrides(script: WantedScript, text: str) -> list[str]:
    """Return the `--parent` flags that the script's text has, and this run lacks."""
    try:
        chain = read_script(text).chain
    except UnknownSyntax:
        return []
    if chain is None:
        return []
    flags = []
    for child, parent in chain.parents.items():
        if child not in script.options.lineage.parents:
            flags.append(f"--parent {child}={parent}")
    return flags


def _report_listed_twice(script: WantedScript) -> Finding:
    tool = script.definition.id
    message = (
        f"A platform's `tools` has '{tool}' too, and Trailblaze drops a trailmap that lists a "
        f"script twice. {_RUN_CONVERT}"
    )
    return script.trailmap.find_listing(tool).finding("stale-script", message)


def _report_listed_without_script(
    survey: ScriptSurvey, trailmap: TrailmapFiles
) -> Iterator[Finding]:
    """Yield an error for each name in `target.tools` that no script defines."""
    missing = survey.find_listed_without_script(trailmap)
    ours = survey.find_once_generated(missing, trailmap)
    for tool in missing:
        remedy = "Remove the name, or restore its script."
        if tool in ours:
            remedy = "Run `trail-migrate convert`, which removes the name."
        message = f"No script in tools/ defines '{tool}', so Trailblaze drops this whole trailmap."
        yield trailmap.find_listing(tool).finding("missing-script", f"{message} {remedy}")


def report_missing(script: WantedScript) -> Finding:
    """Return the error for a definition whose script is not there."""
    message = f"Trailblaze runs this body only as {script.path}, which is missing. {_RUN_CONVERT}"
    return script.make_finding("stale-script", message)


def report_unlisted(script: WantedScript) -> Finding:
    """Return an error, or a warning where the target is not known and so may find it anyway."""
    message = (
        f"Up to September 2026, Trailblaze finds the script only if {script.trailmap.manifest} "
        f"lists '{script.definition.id}' under `target.tools`. {_RUN_CONVERT}"
    )
    found = script.make_finding("stale-script", message)
    if script.options.target is None:
        return replace(found, severity="warning")
    return found
