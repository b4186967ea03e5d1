"""Spell out the radios that `networkConnection: {connected: ...}` used to switch.

On Android that was `wifi`, `cellular` and `bluetooth`. On iOS it was `airplaneMode`, reversed.
"""

from __future__ import annotations

from typing import Any

from migrate.source import Editor, Node, normalize_text
from migrate.upgrade.calls import NoRewrite, Rewrite
from migrate.upgrade.devices import Device

_FAULT = "`networkConnection` no longer takes `connected`, so this call fails."
_RADIOS = ("wifi", "cellular", "bluetooth")
_OPPOSITE = {"true": "false", "false": "true"}


def find_rewrite(arguments: dict[str, Any], device: Device) -> Rewrite | NoRewrite | None:
    """Return the rewrite for this device, or why there is none; None if the call needs none."""
    has_new_arguments = not arguments.keys().isdisjoint((*_RADIOS, "airplaneMode"))
    if arguments.get("connected") is None or has_new_arguments:
        return None
    connected = normalize_text(arguments["connected"]).lower()
    is_template = "{" in connected  # it can be copied, but not reversed
    if device.platform == "android" and (connected in _OPPOSITE or is_template):
        return Rewrite("`connected` to each radio", _FAULT, _switch_each_radio)
    if device.platform == "ios" and connected in _OPPOSITE:
        return Rewrite("`connected` to `airplaneMode`", _FAULT, _switch_airplane_mode)
    advice = "Set `wifi`, `cellular` and `bluetooth` on Android, and `airplaneMode` on iOS."
    return NoRewrite(_FAULT, advice)


def _switch_each_radio(editor: Editor, call: Node) -> None:
    connected = call["connected"]
    first, *others = _RADIOS
    editor.rename(connected, first, keep_quotes=True)
    value = connected.value_text()
    entries = [f"{connected.quote_alike(radio)}: {value}" for radio in others]
    editor.add_after(connected, entries)


def _switch_airplane_mode(editor: Editor, call: Node) -> None:
    connected = call["connected"]
    old = connected.data.strip()
    spelled = connected.value_text().replace(old, _OPPOSITE[old.lower()], 1)
    editor.rename(connected, "airplaneMode", keep_quotes=True)
    editor.splice(connected.value_start, connected.end, spelled)
