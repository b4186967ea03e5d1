"""Values that the legacy formats have no place for. They stay as comments."""

from __future__ import annotations

from dataclasses import replace

from migrate.conversion import Options
from migrate.findings import Finding, Refusal
from migrate.source import Node, as_comment


class Leftovers:
    """Comments values out, and collects one finding for each however many files hold it."""

    def __init__(self, options: Options) -> None:
        self._accept = options.accept
        self._findings: dict[Finding, None] = {}

    def inert(self, node: Node) -> str:
        """A value that changes no run, as a comment. Those above it are not included."""
        message = f"`{node.key}` has no place in a legacy file, and stays as a comment."
        self.note(node.finding("kept-as-comment", message))
        return "\n".join(as_comment(node.text()))

    def unsupported(self, node: Node) -> str:
        """As `inert`, for a value that may change the run: it takes `--accept`."""
        cause = f"A legacy file has no place for `{node.key}`, which may change the run."
        self.fault(node, "unsupported-key", cause, "keep it as a comment", "Remove it")
        return "\n".join(as_comment(node.text()))

    def fault(self, node: Node, code: str, cause: str, outcome: str, way_out: str) -> None:
        """An error, or a warning if its code is accepted."""
        if code in self._accept:
            self.warn(node, code, cause)
        else:
            self.note(node.finding(code, f"{cause} {way_out}, or {outcome}: --accept {code}."))

    def warn(self, node: Node, code: str, message: str) -> None:
        """A warning, whatever the usual severity of its code."""
        self.note(replace(node.finding(code, message), severity="warning"))

    def note(self, found: Finding) -> None:
        self._findings[found] = None

    def findings(self) -> tuple[Finding, ...]:
        """The warnings. Raises Refusal if there is an error."""
        if errors := [found for found in self._findings if found.severity == "error"]:
            raise Refusal(*errors)
        return tuple(self._findings)
