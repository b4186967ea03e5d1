"""Warn where a recording stands under another prompt, which the LLM gets to heal the step."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from migrate.findings import Finding
from migrate.proof.actions import Prompt
from migrate.proof.comments import CommentIndex
from migrate.proof.differences import DeviceComparison
from migrate.proof.explain import compare_values, failure, on, quote_value
from migrate.proof.reader import TRAILHEAD_TEXT, ReplayStep


def find_rewordings(comparison: DeviceComparison) -> list[Finding]:
    """Return a warning for each recording that stands under another text, kind or budget.

    Merging steps by their position does that, although the device replays the same calls.
    """
    old_steps, new_steps = comparison.old_trace.steps, comparison.new_trace.steps
    if len(old_steps) != len(new_steps):
        return []
    moved = []
    previous = None
    for was, now in zip(old_steps, new_steps, strict=True):
        # Only a step's first call counts: a trailhead's later ones move to a step of their own.
        if was is not previous and was.prompt != now.prompt:
            moved.append((was, now))
        previous = was
    if not moved:
        return []
    check = _WordingCheck(comparison)
    found: list[Finding] = []
    for was, now in moved:
        found += check.warnings(was, now)
    return found


class _WordingCheck:
    """Tells a careless change of a prompt from one that joining two files' steps forced.

    A step of another old file is a rival. What gave way to a rival is kept as a comment, or is
    dropped under `--drop-unused`.
    """

    def __init__(self, comparison: DeviceComparison) -> None:
        self._comparison = comparison
        self._comments = CommentIndex(comparison.result.document)
        self._rivals: set[Prompt] = set()
        for source in comparison.sources:
            if source is not comparison.device.source:
                self._rivals.update(step.prompt for step in source.steps)
        self._rival_texts = {rival.text for rival in self._rivals}
        self._rival_steps = {(rival.kind, rival.text) for rival in self._rivals}
        self._rival_budgets = {rival.max_retries for rival in self._rivals}
        # A rival that lost its text in a join may still have given the step its kind.
        lost_texts = self._rival_texts - {step.prompt.text for step in comparison.result.steps}
        lost_texts.discard("")
        self._rival_kinds = {rival.kind for rival in self._rivals if rival.text in lost_texts}

    def warnings(self, was: ReplayStep, now: ReplayStep) -> Iterator[Finding]:
        """Yield what is wrong with an old step's recording standing at a new step."""
        if change := self._text_change(was.prompt, now.prompt):
            advice = "With recordings off or self-heal on, the LLM gets that text."
            what = f"{change}. {advice} Check that it means the same."
            yield self._warning("reworded", what, was, now)
        if self._budget_changed(was.prompt, now.prompt):
            old, new = was.prompt.max_retries, now.prompt.max_retries
            change = compare_values("maxRetries", old or None, new or None).text
            advice = "It limits the LLM's attempts to heal the step."
            code = "value-lost" if old else "config-filled"
            yield self._warning(
                code, f"at {quote_value(now.prompt.text)}, {change}. {advice}", was, now
            )

    def _text_change(self, was: Prompt, now: Prompt) -> str | None:
        if was.text in ("", TRAILHEAD_TEXT):
            return None
        if was.text != now.text:
            if self._gave_way(was.text, to_a_rival=now.text in self._rival_texts):
                return None
            return (
                f"the recording of {quote_value(was.text)} now stands under {quote_value(now.text)}"
            )
        has_rivals_kind = now.kind in self._rival_kinds or (now.kind, now.text) in self._rival_steps
        if now.kind == was.kind or has_rivals_kind:
            return None
        return f"{quote_value(was.text)} was a `{was.kind}` and is a `{now.kind}`"

    def _budget_changed(self, was: Prompt, now: Prompt) -> bool:
        if was.max_retries == now.max_retries:
            return False
        is_a_rivals = now.max_retries in self._rival_budgets
        if not was.max_retries:
            return not is_a_rivals
        return not self._gave_way(f"maxRetries: {was.max_retries}", to_a_rival=is_a_rivals)

    def _gave_way(self, text: str, *, to_a_rival: bool) -> bool:
        return (self._comparison.options.drop_unused and to_a_rival) or text in self._comments

    def _warning(self, code: str, what: str, was: ReplayStep, now: ReplayStep) -> Finding:
        device, result = self._comparison.device, self._comparison.result
        message = f"{on(device.name)}, {what}"
        found = failure(device.source.document, was.place, message, result.document, now.place)
        return replace(found, code=code, severity="warning")
