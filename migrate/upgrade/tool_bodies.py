"""What the target release would not run of a `*.tool.yaml` that is made of other tools' calls."""

from __future__ import annotations

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.releases import judges
from migrate.source import Document
from migrate.upgrade.dead import find_problems


def dead_in_body(document: Document, options: Options) -> list[Finding]:
    """A finding for each part of a tool file's body that the target would not run.

    They are only reported, since no proof covers a tool file's calls.
    """
    body = document.root.get("tools")
    if not (body and isinstance(body.data, list) and document.root.get("id")):
        return []
    if not any(release.flat_bodies for release in judges(options.target)):
        cause = f"Trailblaze {options.target} loads no `tools:` body."
        return [body.finding("will-not-run", f"{cause} Write it as a TypeScript tool.")]
    problems = find_problems(document, options).problems
    return [problem.finding(document) for problem in problems if problem.code == "will-not-run"]
