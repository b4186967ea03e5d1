"""Comment out the values that the legacy formats have no place for, and report them."""

from __future__ import annotations

from migrate.findings import Finding
from migrate.ledger import Ledger
from migrate.source import Node, as_comment


class SplitLedger(Ledger):
    """Comments a value out and enters its finding. The comments above it are the caller's."""

    def inert(self, node: Node) -> str:
        """Comment out a value that changes no run, and warn of it."""
        message = f"`{node.key}` has no place in a legacy file, and stays as a comment."
        self.warn(node, "kept-as-comment", message)
        return "\n".join(as_comment(node.text()))

    def unsupported(self, node: Node) -> str:
        """Comment out a value that may change the run, and so takes `--accept`."""
        cause = f"`{node.key}` may change the run, but a legacy file can only have it as a comment."
        self.refuse_unless_accepted(node, "unsupported-key", cause, "Remove it")
        return "\n".join(as_comment(node.text()))

    def warnings(self) -> tuple[Finding, ...]:
        """The warnings, each once, however many files hold its value.

        Raises Refusal if there is an error.
        """
        self.findings = list(dict.fromkeys(self.findings))
        self.close()
        return tuple(self.findings)
