"""Spell out the radios that `networkConnection: {connected: ...}` used to switch."""

from __future__ import annotations

from functools import partial
from typing import Any

from migrate.source import Edit, Node
from migrate.source.data import words
from migrate.upgrade import text
from migrate.upgrade.devices import Device
from migrate.upgrade.rewrite import Obstacle, Rewrite, Ruling

_FAULT = "`networkConnection` no longer takes `connected`, so this call fails."
_RADIOS = ("wifi", "cellular", "bluetooth")
_OPPOSITE = {"true": "false", "false": "true"}


def ruling(arguments: dict[str, Any], device: Device) -> Ruling:
    connected = arguments.get("connected")
    if connected is None or not arguments.keys().isdisjoint((*_RADIOS, "airplaneMode")):
        return None
    opposite = _OPPOSITE.get(words(connected).lower())
    if device.platform == "android" and (opposite or "{" in words(connected)):
        return Rewrite("`connected` to each radio", _FAULT, _each_radio)
    if device.platform == "ios" and opposite:
        return Rewrite("`connected` to `airplaneMode`", _FAULT, partial(_airplane_mode, opposite))
    advice = "Set `wifi`, `cellular` and `bluetooth` on Android, and `airplaneMode` on iOS."
    return Obstacle(_FAULT, advice)


def _each_radio(call: Node) -> list[Edit]:
    connected = call["connected"]
    gap = ", " if connected.in_flow else "\n" + " " * connected.column
    end = connected.end if connected.in_flow else text.line_end(connected)
    others = (
        f"{gap}{text.quoted_like(connected, r)}: {connected.value_text()}" for r in _RADIOS[1:]
    )
    rest = call.source.text[text.key_end(connected) : end] + "".join(others)
    return [(connected.start, end, text.quoted_like(connected, _RADIOS[0]) + rest)]


def _airplane_mode(value: str, call: Node) -> list[Edit]:
    connected = call["connected"]
    spelled = connected.value_text().replace(connected.data.strip(), value, 1)
    return [
        text.renamed(connected, "airplaneMode"),
        (text.value_start(connected), connected.end, spelled),
    ]
