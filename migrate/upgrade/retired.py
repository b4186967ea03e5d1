"""Report what was upgraded: a file's calls in one finding, and each retired part of a trail."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from migrate.findings import Finding, Location
from migrate.ledger import Ledger
from migrate.model.step import Step
from migrate.source import Document, Node
from migrate.upgrade import llm_key
from migrate.upgrade.document import Upgrade


def findings_of(upgrades: Iterable[Upgrade], result: Document) -> Iterator[Finding]:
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
        message = " ".join((f"Upgraded {'; '.join(changes)}.", *notes))
        key = None if made[nodes[0]].site else result.root.get(llm_key.NEW)
        place = Location(result.path, key.line) if key else None
        yield replace(nodes[0].finding("retired-tool", message), result=place)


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
