"""Keep the text of private files out of the reports that get published.

Markdown goes into a pull request, the page into a build's artifacts, and SARIF and annotations to
GitHub. Each would show in the clear what the repository has only encrypted.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from migrate.findings import CODES, Finding, finding
from migrate.report.outcome import Outcome

PUBLISHED_FORMATS = ("markdown", "html", "sarif", "github")

_WITHHELD = "Git keeps this file private, so only `--format text` shows the details."
_CODES_THAT_QUOTE_NOTHING = ("git-rule", "gradle-test", "legacy-format", "shadowed-trail")


def withhold_private_text(outcome: Outcome) -> Outcome:
    """Return the outcome without the patches, outlines and messages that quote a private file."""
    private = _find_private(outcome)
    if not private:
        return outcome

    units = []
    for unit in outcome.units:
        if unit.path in private:
            unit = replace(unit, patch=None, outline=None)
        units.append(unit)
    findings = []
    for found in outcome.findings:
        if found.path in private and found.code not in _CODES_THAT_QUOTE_NOTHING:
            found = replace(found, message=f"{CODES[found.code].title}. {_WITHHELD}", question=None)
        findings.append(found)
    contents = outcome.contents
    if contents:
        contents = contents._replace(
            before=_withhold_from_reader(contents.before, private),
            after=_withhold_from_reader(contents.after, private),
        )
    return replace(outcome, units=units, findings=findings, contents=contents)


def _find_private(outcome: Outcome) -> set[str]:
    """Return the files with hidden text, and all others of their units.

    An ignored file is not among them: it is read only if the user names it.
    """
    from migrate.workspace.treatment import GitView  # a text report needs none

    paths = {found.path for found in outcome.findings}
    paths.update(dict(outcome.changes))
    for unit in outcome.units:
        paths.update((unit.path, *unit.sources))
    inside = [path for path in paths if not path.startswith(("../", "/"))]
    treatments = GitView(outcome.root).treat(inside)
    private = {path for path in inside if treatments[path].has_hidden_text}
    for unit in outcome.units:
        own = [unit.path, *unit.sources]
        if unit.kind == "trailmaps":  # its patch has every file of the pack
            directory = unit.path.rpartition("/")[0]
            own += [path for path in private if path.startswith(f"{directory}/")]
        if not private.isdisjoint(own):
            private.update(own)
    return private


def _withhold_from_reader(
    read: Callable[[str], bytes | Finding], private: set[str]
) -> Callable[[str], bytes | Finding]:
    """Return a reader that gives a finding in place of a private file's content."""

    def read_public(path: str) -> bytes | Finding:
        if path in private:
            return finding("git-rule", path, 1, _WITHHELD)
        return read(path)

    return read_public
