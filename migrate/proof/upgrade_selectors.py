"""The node selectors that find what an old `selector` found, on one driver."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

from migrate.releases.tools import old_selector
from migrate.source.data import is_false

_OTHER_ANDROID_DRIVERS = ("REVYL_ANDROID", "ANDROID_TEST")


class _Different(Exception):
    """The block cannot say this."""


def node_selectors(old: Any, platform: str | None, driver: str) -> Iterator[dict[str, Any]]:
    """The driver's own block, and on any Android driver that of accessibility without flags."""
    grammar = old_selector()
    own = driver or ("IOS_HOST" if platform == "ios" else "")
    choices = [
        (name, dict(block.fields), set(block.unused))
        for name, block in grammar.blocks.items()
        if block.driver == own
    ]
    if platform == "android" and driver not in _OTHER_ANDROID_DRIVERS:
        fields = grammar.blocks["androidAccessibility"].fields
        unused = set(grammar.blocks["androidMaestro"].unused)
        choices.append(("androidAccessibility", {key: fields[key] for key in grammar.text}, unused))
    for choice in choices:
        try:
            yield _spelled(old, *choice)
        except _Different:
            continue


def _spelled(old: Any, block: str, fields: dict[str, str], unused: set[str]) -> dict[str, Any]:
    if not isinstance(old, dict):
        raise _Different
    grammar = old_selector()
    left = {key: value for key, value in old.items() if value is not None and key not in unused}
    if is_false(left.get("optional")):
        del left["optional"]
    new: dict[str, Any] = {}
    if matched := {fields[key]: left.pop(key) for key in list(left) if key in fields}:
        new[block] = matched
    for key in [key for key in left if key in grammar.relations]:
        new[key] = _spelled(left.pop(key), block, fields, unused)
    if isinstance(left.get(key := grammar.list_relation), list):
        new[key] = [_spelled(item, block, fields, unused) for item in left.pop(key)]
    if isinstance(left.get("index"), str):
        new["index"] = _index(left.pop("index"))
    if left or not any(new.values()):
        raise _Different
    return new


def _index(text: str) -> str:
    if text.startswith("{{") and text.endswith("}}"):
        return text
    try:
        number = Decimal(text)
    except InvalidOperation:
        raise _Different from None
    if not number.is_finite() or number.adjusted() > 9:
        raise _Different
    return str(int(number))
