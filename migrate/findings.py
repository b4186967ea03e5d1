"""What the tool has to say about a file: the finding codes, findings and refusals."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]
# What a stale reference does: it stops tests from running, it may, or it is only prose.
Impact = Literal["breaks", "unknown", "prose"]


class Aspect(StrEnum):
    """One way in which a device's run can differ. A setting has the name of its key."""

    TARGET = "target"
    CONTEXT = "context"
    MEMORY = "memory"
    ARGS = "args"
    DRIVER = "driver"
    SKIP = "skip"
    ELECTRON = "electron"
    LOCALE = "locale"
    RECORDING = "recording"  # it inherits one, at a step that it left to the LLM
    RECORDABLE = "recordable"  # a flat edge cannot say that it is not
    OFFER = "offered"  # its platform is no longer offered the test


class Code(NamedTuple):
    """What a code means, and what `--accept` does for it. Any warning can be accepted."""

    severity: Severity
    title: str
    # Accepting this error makes it a warning, and lets the proof pass these differences.
    permits: tuple[Aspect, ...] | None = None
    # Some command gives this error as a warning, which can then be accepted.
    also_warning: bool = False

    @property
    def can_be_accepted(self) -> bool:
        """Whether `--accept` may name the code."""
        return self.severity == "warning" or self.also_warning or self.permits is not None


CODES: dict[str, Code] = {
    "invalid-yaml": Code("error", "The file is not YAML that Trailblaze reads"),
    "invalid-shape": Code("error", "The file is YAML, but not in a format that Trailblaze loads"),
    "too-large": Code("error", "The file is past a size or nesting limit"),
    "ambiguous-name": Code("error", "The file name could be a classifier or a test"),
    "no-platform": Code("error", "Nothing says which platform the file is for", also_warning=True),
    "config-conflict": Code(
        "error",
        "Device files disagree on a setting that changes the run",
        permits=(Aspect.TARGET, Aspect.CONTEXT, Aspect.MEMORY, Aspect.ARGS),
    ),
    "config-filled": Code(
        "error",
        "A device would gain a setting or a tag that its file lacked",
        permits=(),  # the proof passes only what another old file had
        also_warning=True,
    ),
    "lineage-leak": Code(
        "error",
        "A device would inherit what its family runs",
        permits=(Aspect.DRIVER, Aspect.SKIP, Aspect.RECORDING),
    ),
    "device-undeclared": Code(
        "error",
        "A platform would no longer be offered the test",
        permits=(Aspect.OFFER,),
        also_warning=True,
    ),
    "unsupported-key": Code(
        "error",
        "A setting has no place in the new format",
        permits=(Aspect.ELECTRON, Aspect.LOCALE, Aspect.RECORDABLE),
    ),
    "old-pin": Code("error", "The pinned Trailblaze could not run the result", permits=()),
    "repository-failed": Code("error", "The run failed in one of several repositories"),
    "empty-submodule": Code("error", "An empty submodule may define a tool", permits=()),
    "pin-conflict": Code("error", "The repository's pins need different targets"),
    "verify-failed": Code("error", "A device would not run what it ran"),
    "io-error": Code("error", "A file could not be read, written or deleted"),
    "git-rule": Code("error", "Git would lose a result, or expose what it keeps private"),
    "gradle-test": Code("error", "A Gradle build would fail, or run other tests", permits=()),
    "keyed-body": Code("warning", "A keyed body outside any trailmap has no script to run it"),
    "assumed-target": Code("warning", "Scripts were made for a recent Trailblaze, on trust"),
    "reworded": Code("warning", "Differently worded steps became one"),
    "padded-step": Code("warning", "A device that lacked a step now skips it"),
    "tools-block": Code("warning", "A tools item became a step or the trailhead"),
    "retired-tool": Code("warning", "The file uses a tool or feature that Trailblaze retired"),
    "fallback-changed": Code("warning", "Devices without a file of their own run something else"),
    "kept-as-comment": Code("warning", "A value has no place in the result"),
    "stale-reference": Code(
        "warning", "Another file names something that moved", also_warning=True
    ),
    "twin-conflict": Code("warning", "Twins were left apart"),
    "ignored-file": Code("error", "An ignore rule covers a file that a commit needs", permits=()),
    "possible-match": Code("warning", "Two steps may be one, and were left apart"),
    "nested-repository": Code("warning", "Another repository was left alone"),
    "output-replaced": Code("warning", "--out replaces a different file"),
    "will-not-run": Code("error", "The target release would not run this", also_warning=True),
    "old-layout": Code("error", "Trailblaze no longer reads this layout", also_warning=True),
    # From `merge`.
    "merge-conflict": Code("error", "The two sides' edits could not be merged"),
    "revived-test": Code("error", "Git has brought back a deleted test", permits=()),
    # From `verify`.
    "test-vanished": Code("error", "A test is gone, and nothing took its place"),
    "not-checked-out": Code("error", "A file that is not checked out was passed over", permits=()),
    "run-changed": Code("error", "A command starts other tests than it did"),
    "run-incomplete": Code("error", "A command fails, so its later runs are unproven", permits=()),
    "run-unproven": Code("error", "Running a command did not prove it"),
    "comment-lost": Code("warning", "A comment did not survive the migration"),
    "value-lost": Code("warning", "A value did not survive the migration, even as a comment"),
    # From `check`.
    "unknown-waypoint": Code("error", "No waypoint has this id"),
    "duplicate-id": Code("error", "Two files have the same id", also_warning=True),
    "shadowed-trail": Code("error", "A file hides trail.yaml from its devices", also_warning=True),
    "legacy-format": Code("error", "The file is still in a legacy format", also_warning=True),
    "missing-script": Code("error", "A trailmap lists a script that it does not have"),
    "stale-script": Code("error", "A generated script is out of date", also_warning=True),
    "unknown-argument": Code("warning", "A built-in tool ignores this argument"),
    "ignored-key": Code("warning", "Trailblaze ignores this key"),
    "malformed-id": Code("warning", "An id is not of the form that Trailblaze expects"),
    "duplicate-edge": Code("warning", "Two edges have the same ends and variant"),
    "unreachable-key": Code("warning", "No known device reaches this classifier key"),
    "endpoint-not-covered": Code("warning", "An edge has a body for a platform that an end lacks"),
    "embedded-edge": Code("warning", "A waypoint holds an edge, which belongs in its own file"),
}

# The errors that `--accept` turns into warnings.
ACCEPTABLE = tuple(code for code, about in CODES.items() if about.permits is not None)


def find_permitted_aspects(accepted: Iterable[str]) -> set[Aspect]:
    """Return the differences that accepting these codes lets through."""
    aspects: set[Aspect] = set()
    for code in accepted:
        aspects.update(CODES[code].permits or ())
    return aspects


class Location(NamedTuple):
    """A line of a file, counted from 1."""

    path: str
    line: int


class Question(NamedTuple):
    """What `review` asks about a finding: two steps' texts, tools, platforms or targets."""

    subjects: tuple[str, ...]
    details: tuple[str, ...] = ()  # for each subject, its device and calls, to be shown


@dataclass(frozen=True, order=True, slots=True)
class Finding:
    """One thing to know about one place. `line` and `column` count from 1."""

    path: str
    line: int
    code: str
    severity: Severity
    message: str
    column: int = 1
    accepted: bool = False  # named in `--accept`, so it does not fail `--strict`

    # The fields below add detail, and have no bearing on whether two findings are the same.
    # Its place in the new file.
    result: Location | None = field(default=None, compare=False)
    # The other places that it stands for, if it is said once for many files.
    also_at: tuple[Location, ...] = field(default=(), compare=False, repr=False)
    # What a `stale-reference` does to the tests.
    impact: Impact | None = field(default=None, compare=False)
    # Whether `--rewrite-references` would fix it.
    fixable: bool = field(default=False, compare=False, repr=False)
    # Whether it stays an error even with `--accept`, which is then not suggested.
    is_firm: bool = field(default=False, compare=False, repr=False)
    # Whether a `will-not-run` is about a call that was upgraded, and may well still run.
    is_doubt: bool = field(default=False, compare=False, repr=False)
    # What `review` can ask to settle it.
    question: Question | None = field(default=None, compare=False, repr=False)
    # The devices whose difference it excuses. One about a setting also covers its whole file.
    devices: tuple[str, ...] = field(default=(), compare=False, repr=False)


def finding(code: str, path: str, line: int, message: str, column: int = 1) -> Finding:
    """Return a finding with its code's usual severity."""
    return Finding(path, line, code, CODES[code].severity, message, column)


def say_once(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings in order, with one for all those that state one fact of the repository.

    Such facts are that bodies are keyed, and that a platform may or may not have the app.
    """
    said = []
    repeated: dict[tuple[str, Question | None], list[Finding]] = {}
    for found in findings:
        if found.code == "keyed-body" or (found.code == "fallback-changed" and found.question):
            repeated.setdefault((found.code, found.question), []).append(found)
        else:
            said.append(found)
    for group in repeated.values():
        first, *others = sorted(group, key=lambda found: (found.accepted, found))
        places = [Location(found.path, found.line) for found in others if not found.accepted]
        message = first.message
        if places and first.code == "fallback-changed":
            message += f" This concerns {len(places) + 1:,} tests, such as {places[0].path}."
        said.append(replace(first, message=message, also_at=tuple(places)))
    return sorted(said)


class Refusal(Exception):
    """Abandons one unit. It is caught per unit, and its findings are reported as values."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(*findings)
        self.findings = findings
