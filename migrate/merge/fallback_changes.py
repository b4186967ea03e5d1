"""Whether the devices that had no file of their own run something else afterwards."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from migrate.ledger import Ledger, excerpt, listed
from migrate.lineage import ALL, Lineage
from migrate.merge.alignment.judge import prompt
from migrate.merge.config import has_value, setting_value
from migrate.merge.keys.collapse import value_for
from migrate.merge.keys.devices import setting
from migrate.merge.merged import Merged
from migrate.merge.track import Row, Track
from migrate.model.unified import RUN_SETTINGS

Action = tuple[object, ...]  # a call's name and arguments, or a prompt's kind, text and budget


def report_fallback(track: Track, merged: Merged, keyed: bool, ledger: Ledger) -> None:
    """If its values were `keyed` by its platform, only that platform's devices count."""
    lineage, roster = ledger.options.lineage, merged.roster
    devices = [ALL, *roster.without_file]
    if keyed:
        own = [key for key in track.keys if key not in roster.devices]
        devices = own + [name for name in roster.without_file if lineage.winner(own, name)]
    was = [
        action
        for step in track.all_steps
        for action in (step.recording.calls if step.recording else [prompt(step)])
    ]
    seen = set()
    for device in devices:
        view = tuple(name for name in lineage.device_chain(device) if name in merged.keys)
        if view in seen:
            continue
        seen.add(view)
        change = _run_change(was, list(_run(merged.rows, device, lineage)))
        if change := change or _setting_change(track, merged, device, lineage):
            who = "Devices without a file" if device == ALL else f"{device} has no file, and"
            _warn(track, f"{who} ran this one. Now {change}.", ledger)
            return
    named = lineage.platforms_named(merged.offering_keys)
    served = track.keys or (roster.without_file if ledger.options.devices else ())
    if named and (lost := [d for d in served if lineage.platform(d) not in (None, *named)]):
        _warn(track, f"This file served {listed(lost)}, but no key offers the test there.", ledger)


def report_existing(track: Track, merged: Merged, had: Sequence[str], ledger: Ledger) -> None:
    """Devices that trail.yaml served without naming them. `had` are the keys that offered it."""
    lineage = ledger.options.lineage
    before, after = (lineage.platforms_named(keys) for keys in (had, merged.offering_keys))
    if after and not before:
        offer = ", ".join(sorted(after))
        _warn(track, f"This trail was offered to every platform, and now only to {offer}.", ledger)
        return
    added = [row for row in merged.rows if track not in row.members]
    for device in merged.roster.without_file:
        offered = not before or lineage.platform(device) in before
        if offered and (actions := list(_run(added, device, lineage))):
            _warn(track, f"{device} has no key here. Now it also {_does(actions[0])}.", ledger)
            return


def _warn(track: Track, message: str, ledger: Ledger) -> None:
    ledger.warn(track.document.root, "fallback-changed", f"{message} Check that this is wanted.")


def _run(rows: Sequence[Row], device: str, lineage: Lineage) -> Iterator[Action]:
    for row in rows:
        calls = value_for(row.bodies, device, lineage)
        yield from calls if isinstance(calls, list) else [(row.kind, row.text, row.budget)]


def _run_change(was: Sequence[Action], now: Sequence[Action]) -> str:
    for at, (old, new) in enumerate(zip(was, now, strict=False)):
        if old != new:
            if old[:2] == new[:2]:
                return f"{_named(old)} has another `maxRetries`"
            stays, is_known = old in now[at:], new in was[at:]
            if stays and not is_known:
                return f"{_named(new)} runs too"
            if is_known:
                return f"{_named(old)} {'runs later' if stays else 'does not run'}"
            if _named(old) == _named(new):
                return f"{_named(old)} {'has other arguments' if len(old) == 2 else 'is reworded'}"
            return f"{_named(new)} runs in place of {_named(old)}"
    if len(now) > len(was):
        return f"{_named(now[len(was)])} runs too"
    return f"{_named(was[len(now)])} does not run" if len(was) > len(now) else ""


def _setting_change(track: Track, merged: Merged, device: str, lineage: Lineage) -> str:
    for name, keyed in (("driver", merged.drivers), ("skip", merged.skips)):
        own = setting(track, name)
        if (own and own.value) != value_for(keyed, device, lineage):
            return f"the `{name}` differs"
    config = track.trail.config
    for entry in merged.entries:
        if entry.name in (*RUN_SETTINGS, "electron"):
            node = config.get(entry.name)
            was = setting_value(node) if node and has_value(node) else None
            if was != (setting_value(entry.holders[0][1]) if entry.holders else None):
                return f"`{entry.name}` differs"
    return ""


def _named(action: Action) -> str:
    return f"the tool {action[0]}" if len(action) == 2 else excerpt(str(action[1]))


def _does(action: Action) -> str:
    return f"runs {_named(action)}"
