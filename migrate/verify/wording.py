"""Tell what the LLM gets of a recorded step, with recordings off or self-heal on, if it changed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.verify.audience import Viewer
from migrate.verify.commented import Commented
from migrate.verify.differences import run_of
from migrate.verify.explain import failure, on, shown, value_change
from migrate.verify.script import TRAILHEAD_TEXT, Script


def rewordings(
    viewer: Viewer, sources: Sequence[Script], result: Script, options: Options
) -> Iterator[Finding]:
    """Merging by position keeps the order of the calls, but puts them under the wrong steps.

    The device's run is the same. A text or a budget that gave way to another may be a comment.
    """
    device, source, _ = viewer
    old, new = (run_of(script, device, options.lineage)[1] for script in (source, result))
    steps = zip(old, new, strict=True) if len(old) == len(new) else ()
    moved = {was.place: (was.prompt, now) for was, now in steps if was.prompt != now.prompt}
    if not moved:
        return
    commented = Commented(result.document)
    rivals = [step.prompt for other in sources if other is not source for step in other.steps]
    texts = {rival.text for rival in rivals} if options.drop_unused else set()
    budgets = {rival.max_retries for rival in rivals} if options.drop_unused else set()
    for place, (was, step) in moved.items():
        now = step.prompt
        is_kept = was.text in ("", TRAILHEAD_TEXT, now.text) or was.text in commented
        if not is_kept and now.text not in texts:
            message = (
                f"{on(device)}, the recording of {shown(was.text)} now stands under "
                f"{shown(now.text)}. With recordings off or self-heal on, the LLM gets "
                "that text. Check that it means the same."
            )
            found = failure(source.document, place, message, result.document, step.place)
            yield replace(found, code="reworded", severity="warning")
        budget = was.max_retries
        is_kept = budget in ("", now.max_retries) or f"maxRetries {budget}" in commented
        if not is_kept and now.max_retries not in budgets:
            change = value_change("maxRetries", budget, now.max_retries or None)
            message = f"{on(device)}, at {shown(now.text)}, {change}. Self-heal obeys it."
            place = (*place, "maxRetries")
            found = failure(source.document, place, message, result.document, step.place)
            yield replace(found, code="value-lost", severity="warning")
