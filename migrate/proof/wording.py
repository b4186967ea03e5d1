"""Warn where a recorded step is another to the LLM, which gets it without replay or to heal it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.proof.actions import Prompt
from migrate.proof.audience import Viewer
from migrate.proof.commented import Commented
from migrate.proof.differences import run_of
from migrate.proof.explain import failure, on, shown, value_change
from migrate.proof.script import TRAILHEAD_TEXT, Script, ScriptStep
from migrate.source.data import Place


def rewordings(
    viewer: Viewer, sources: Sequence[Script], result: Script, options: Options
) -> Iterator[Finding]:
    """A warning for each recording that stands under another text, kind or budget.

    Merging by position does that, although the device runs the same calls.
    """
    device, source, _ = viewer
    old, new = (run_of(script, device, options.lineage)[1] for script in (source, result))
    steps = zip(old, new, strict=True) if len(old) == len(new) else ()
    first: dict[Place, tuple[Prompt, ScriptStep]] = {}
    # A trailhead's later calls move to a step of their own.
    for was, now in steps:
        first.setdefault(was.place, (was.prompt, now))
    moved = {place: (was, now) for place, (was, now) in first.items() if was != now.prompt}
    if not moved:
        return
    rivals = [step.prompt for other in sources if other is not source for step in other.steps]
    change = _Change(result, rivals, options.drop_unused)
    for place, (prompt, step) in moved.items():
        for code, what in (
            *change.of_text(prompt, step.prompt),
            *change.of_budget(prompt, step.prompt),
        ):
            message = f"{on(device)}, {what}"
            found = failure(source.document, place, message, result.document, step.place)
            yield replace(found, code=code, severity="warning")


class _Change:
    """Words how a step changed.

    What gave way to another file's step, a rival, may be a comment, or be dropped if unused.
    """

    def __init__(self, result: Script, rivals: Sequence[Prompt], drop_unused: bool) -> None:
        self._commented, self._drop_unused = Commented(result.document), drop_unused
        self._texts = {rival.text for rival in rivals}
        self._steps = {rival[:2] for rival in rivals}
        # A step that was joined with another may have left it only its kind.
        kept = {step.prompt.text for step in result.steps}
        self._kinds = {rival.kind for rival in rivals if rival.text and rival.text not in kept}
        self._budgets = {rival.max_retries for rival in rivals}

    def of_text(self, was: Prompt, now: Prompt) -> Iterator[tuple[str, str]]:
        if was.text in ("", TRAILHEAD_TEXT):
            return
        if was.text != now.text and not self._gave_way(was.text, now.text in self._texts):
            what = f"the recording of {shown(was.text)} now stands under {shown(now.text)}"
        elif (
            was.text == now.text
            and now.kind not in (was.kind, *self._kinds)
            and now[:2] not in self._steps
        ):
            what = f"{shown(was.text)} was a `{was.kind}` and is a `{now.kind}`"
        else:
            return
        advice = "With recordings off or self-heal on, the LLM gets that text."
        yield "reworded", f"{what}. {advice} Check that it means the same."

    def of_budget(self, was: Prompt, now: Prompt) -> Iterator[tuple[str, str]]:
        old, new = was.max_retries, now.max_retries
        is_rivals = new in self._budgets
        if old != new and not (
            self._gave_way(f"maxRetries: {old}", is_rivals) if old else is_rivals
        ):
            what = value_change("maxRetries", old or None, new or None)
            code = "value-lost" if old else "config-filled"
            yield (
                code,
                f"at {shown(now.text)}, {what}. It limits the LLM's attempts to heal the step.",
            )

    def _gave_way(self, text: str, to_a_rival: bool) -> bool:
        return (self._drop_unused and to_a_rival) or text in self._commented
