"""Report what was upgraded: a file's calls in one finding, and each retired part of a trail."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from migrate.findings import Finding
from migrate.ledger import Ledger, listed
from migrate.model.step import Step
from migrate.source import Node
from migrate.upgrade.document import Upgrade


def findings_of(upgrades: Iterable[Upgrade]) -> Iterator[Finding]:
    """One `retired-tool` a file, at its first upgrade, and each call's own caution."""
    by_file: dict[str, dict[Node, Upgrade]] = {}
    for upgrade in upgrades:
        by_file.setdefault(upgrade.node.source.path, {}).setdefault(upgrade.node, upgrade)
        if caution := upgrade.rewrite.caution:
            yield replace(upgrade.node.finding("will-not-run", caution), severity="warning")
    for made in by_file.values():
        nodes = sorted(made, key=lambda node: node.start)
        counts = Counter(made[node].rewrite.change for node in nodes)
        changes = (f"{change} ({n} calls)" if n > 1 else change for change, n in counts.items())
        notes = dict.fromkeys(filter(None, (made[node].rewrite.note for node in nodes)))
        yield nodes[0].finding("retired-tool", " ".join((f"Upgraded {listed(changes)}.", *notes)))


def report_step(step: Step, ledger: Ledger) -> None:
    """Report a part of a legacy trail that the unified format has only as a call."""
    if step.origin == "postcondition":
        message = (
            "`postcondition` is retired. It became a `verify:` step that calls assertWaypoint."
        )
        ledger.warn(step.node, "retired-tool", message)
    elif step.node.key == "maestro":
        message = "A `maestro` item is retired. It became a call of `mobile_maestro`."
        ledger.warn(step.node, "retired-tool", message)
