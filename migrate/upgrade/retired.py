"""Report the tools and features that Trailblaze no longer has."""

from __future__ import annotations

from migrate.ledger import Ledger
from migrate.model.recording import REMOVED_TOOLS, RENAMED_TOOLS, Recording
from migrate.model.step import Step
from migrate.source import Node


def report_step(step: Step, ledger: Ledger) -> None:
    if step.origin == "postcondition":
        message = (
            "`postcondition` is retired. It became a `verify:` step that calls assertWaypoint."
        )
        ledger.warn(step.node, "retired-tool", message)
    elif step.recording:
        report_calls(step.recording, ledger, step.node)


def report_calls(recording: Recording, ledger: Ledger, owner: Node) -> None:
    """Calls that the source spells in some other way have no line, and take their `owner`'s."""
    for call in recording.retired():
        report_call(call.key or "", call if call.source is owner.source else owner, ledger)


def report_call(name: str, place: Node, ledger: Ledger) -> None:
    if name in RENAMED_TOOLS:
        message = (
            f"`{name}` is retired. It became `{RENAMED_TOOLS[name]}`, with the same arguments."
        )
    else:
        successor = REMOVED_TOOLS[name]
        message = f"`{name}` is retired. Replace it with `{successor}`, which has other arguments."
    ledger.warn(place, "retired-tool", message)
