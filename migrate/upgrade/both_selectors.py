"""Remove the old `selector` from a call that has a `nodeSelector` too, which alone is read."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from migrate.conversion import Options
from migrate.releases.tools import old_selector
from migrate.source import Edit, Node
from migrate.source.data import is_false, mapping, sequence
from migrate.upgrade import text
from migrate.upgrade.devices import Device
from migrate.upgrade.rewrite import Rewrite

INSTRUMENTATION = "ANDROID_ONDEVICE_INSTRUMENTATION"
# In the order in which they count: each block's fields that Maestro takes for an element's text.
_TEXTS = {
    "androidAccessibility": ("textRegex", "contentDescriptionRegex", "hintTextRegex"),
    "androidMaestro": ("textRegex", "hintTextRegex", "accessibilityTextRegex"),
    "web": (),
    "compose": (),
    "iosMaestro": ("textRegex", "hintTextRegex", "accessibilityTextRegex"),
    "iosAxe": (),
}


def ruling(old: Any, new: Any, device: Device, options: Options) -> Rewrite:
    """The rewrite that drops a `selector` beside a `nodeSelector`.

    The old one stays as a comment, unless the new one has all that it said.
    """
    caution = ""
    if _went_through_maestro(device) and _plain(lowered(new)) != _plain(old):
        caution = (
            "This call may now find another element: on its driver `selector` used to count, and "
            "the `nodeSelector` that replaces it says something else. Run it once."
        )
    keep_value = not options.drop_unused and not set(_values(old)) <= set(_values(new))
    edits = partial(_edits, keep_value or (bool(caution) and not options.drop_unused))
    return Rewrite("`selector` to the `nodeSelector` beside it", "", edits, caution=caution)


def first_block(selector: Any) -> str | None:
    """The only one of a node selector's blocks that counts."""
    return next((name for name in _TEXTS if mapping(selector).get(name) is not None), None)


def lowered(selector: Any) -> dict[str, Any]:
    """The old selector that Trailblaze makes of a node selector for a driver that runs Maestro."""
    grammar, given, name = old_selector(), mapping(selector), first_block(selector) or ""
    block = mapping(given.get(name))
    old = {
        "textRegex": next(filter(None, map(block.get, _TEXTS.get(name, ()))), None),
        "idRegex": block.get("resourceIdRegex"),
        **{flag: block.get(flag) for flag in grammar.flags if name.endswith("Maestro")},
        "index": given.get("index"),
        **{key: lowered(given[key]) for key in grammar.relations if key in given},
        grammar.list_relation: list(map(lowered, sequence(given.get(grammar.list_relation)))),
    }
    return {key: value for key, value in old.items() if value}


def _went_through_maestro(device: Device) -> bool:
    if device.driver:
        return device.driver in (INSTRUMENTATION, "ANDROID_HOST", "IOS_HOST")
    return "ios" in device.platforms


def _plain(old: Any, key: str = "") -> Any:
    """An old selector without what made no difference."""
    if isinstance(old, list):
        return [_plain(item) for item in old]
    if isinstance(old, dict):
        return {
            name: _plain(value, name)
            for name, value in old.items()
            if value and name != "traits" and not (name == "optional" and is_false(value))
        }
    if key == "index":
        return str(old).partition(".")[0]
    return str(old).lower() if key in old_selector().flags else str(old)


def _values(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield str(data)
    for inner in (*mapping(data).values(), *sequence(data)):
        yield from _values(inner)


def _edits(keep_value: bool, call: Node) -> list[Edit]:
    return text.removed(call, call["selector"], keep_value=keep_value)
