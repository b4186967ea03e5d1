"""Turn the old `selector` argument into a `nodeSelector`, in the block of the device's driver."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from migrate.conversion import Options
from migrate.phrasing import listed
from migrate.releases.tools import SelectorBlock, Vocabulary, old_selector
from migrate.source.data import is_false, mapping, sequence
from migrate.upgrade import both_selectors, selector_text
from migrate.upgrade.arguments import argument_faults
from migrate.upgrade.devices import Device
from migrate.upgrade.rewrite import Obstacle, Rewrite, Ruling, is_template

_FAULT = "`selector` is no longer read, so this call fails."
_AGAIN = "Record the step again, or write a `nodeSelector`."
_INDEX = re.compile(r"\s*[+-]?(?:\d{1,9}\.?\d*|\.\d+)\s*|\{\{\s*\w+\s*\}\}")
_OWN_SELECTORS = ("REVYL_ANDROID", "ANDROID_TEST")  # Android drivers that read no such block


class _Inexact(Exception):
    """No node selector says the same. The message is the advice."""


def ruling(
    tool: str, arguments: dict[str, Any], known: Vocabulary, device: Device, options: Options
) -> Ruling:
    old = arguments.get("selector")
    if old is None:
        return None
    if arguments.get("nodeSelector") is not None:
        return both_selectors.ruling(old, arguments["nodeSelector"], device, options)
    try:
        name = _block_name(old, device, known)
        block = old_selector().blocks[name]
        new = _converted(old, name, block, device)
    except _Inexact as inexact:
        return Obstacle(_FAULT, str(inexact))
    for found in argument_faults(tool, {"nodeSelector": new}, known):
        return Obstacle(_FAULT, f"It cannot be upgraded as it is: {found.message}")
    edits = partial(selector_text.edits, name, block, not options.drop_unused)
    caution = _ignored_on_ios(old) if name == "iosMaestro" else ""
    return Rewrite("`selector` to `nodeSelector`", _FAULT, edits, caution=caution)


def _block_name(old: Any, device: Device, known: Vocabulary) -> str:
    by_driver = {block.driver: name for name, block in old_selector().blocks.items()}
    platform, driver = device.platform, device.driver
    if device.platforms[1:]:
        raise _Inexact(
            f"A `nodeSelector` serves one platform, and these calls serve "
            f"{listed(device.platforms)}. Give each platform a file or a body of its own."
        )
    if platform is None:
        raise _Inexact(
            "Nothing says which platform it is for. Put it under a platform's key, or for a "
            "legacy file pin the driver or pass --platform, and convert again."
        )
    if platform == "ios" and (driver or "IOS_HOST") in by_driver:
        return by_driver[driver or "IOS_HOST"]
    if platform != "android" or driver in _OWN_SELECTORS:
        raise _Inexact(f"It has no equivalent on {driver or platform}. {_AGAIN}")
    levels = list(_levels(old))
    flag = next((f for f in old_selector().flags if any(f in level for level in levels)), None)
    if flag is None:  # this block is right on every Android driver, and outlives the others
        return "androidAccessibility"
    if driver in known.retired_drivers:
        raise _Inexact(
            f"`{flag}` is spelled by driver, and {driver} is retired. "
            "Pin ANDROID_ONDEVICE_ACCESSIBILITY, and convert again."
        )
    if driver not in by_driver:
        raise _Inexact(
            f"Android's drivers spell `{flag}` differently, and the wrong spelling is not checked. "
            "Pin the trail's driver and convert again, or write a `nodeSelector`."
        )
    return by_driver[driver]


def _levels(old: Any) -> Iterator[dict[str, Any]]:
    """The selector and each one inside it, without the fields that are null."""
    grammar = old_selector()
    level = {key: value for key, value in mapping(old).items() if value is not None}
    yield level
    nested = (level[key] for key in grammar.relations if key in level)
    for inner in (*nested, *sequence(level.get(grammar.list_relation))):
        yield from _levels(inner)


def _converted(old: Any, name: str, block: SelectorBlock, device: Device) -> dict[str, Any]:
    """The node selector's data. The text is `selector_text`'s job."""
    if not isinstance(old, dict):
        raise _Inexact(f"A selector is a mapping, and one here is not. {_AGAIN}")
    grammar, new = old_selector(), dict[str, Any]()
    for key, value in old.items():
        if value is None or (key == "optional" and is_false(value)):
            continue
        if key in block.fields:
            new.setdefault(name, {})[block.fields[key]] = value
        elif key in grammar.relations:
            new[key] = _converted(value, name, block, device)
        elif key == grammar.list_relation and isinstance(value, list):
            new[key] = [_converted(item, name, block, device) for item in value]
        elif key == "index":
            if not isinstance(value, str) or not _INDEX.fullmatch(value):
                raise _Inexact("`index` is now a whole number. Write one, and convert again.")
            new[key] = value if is_template(value) else selector_text.whole_number(value)
        elif key == "optional":
            raise _Inexact(
                "`optional` has no equivalent. A `mobile_maestro` command with `optional: true` "
                "may stand in."
            )
        elif not _was_unused(key, name, block, device):
            known = key in (*grammar.flags, *grammar.others)
            said = f"has no equivalent in `{name}`" if known else "was no field of `selector`"
            raise _Inexact(f"`{key}` {said}. {_AGAIN}")
    if not any(new.values()):
        raise _Inexact(f"Nothing of a selector here would be left in `{name}`. {_AGAIN}")
    return new


def _was_unused(key: str, name: str, block: SelectorBlock, device: Device) -> bool:
    """Where the block only stands in for the driver's own, no driver may have used the field."""
    if name == "androidAccessibility" and device.driver != block.driver:
        return all(key in other.unused for other in old_selector().blocks.values())
    return key in block.unused


def _ignored_on_ios(old: Any) -> str:
    for level in _levels(old):
        for inner in (level.get("containsChild"), *sequence(level.get("containsDescendants"))):
            for key in ("index", "childOf"):
                if mapping(inner).get(key) is not None:
                    return (
                        f"On iOS, a `nodeSelector` ignores `{key}` inside `containsChild` and "
                        "`containsDescendants`, so this call may find another element. Run it once."
                    )
    return ""
