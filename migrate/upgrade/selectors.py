"""Turn the old `selector` argument into a `nodeSelector`, in the block of the device's driver.

`selector: {idRegex: pay}` becomes `nodeSelector: {iosMaestro: {resourceIdRegex: pay}}` on iOS.
Beside a `nodeSelector`, which alone is read, the old one is removed. This module decides on plain
data, and `selector_text` makes the edits.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from migrate.conversion import Options
from migrate.findings import Severity
from migrate.phrasing import join_names
from migrate.releases.tools import Vocabulary, load_old_selector
from migrate.schema.arguments import find_argument_faults, is_template
from migrate.source import Editor, Node, is_false, mapping, sequence
from migrate.upgrade import selector_text
from migrate.upgrade.calls import CallSite, NoRewrite, Rewrite
from migrate.upgrade.devices import Device

_FAULT = "`selector` is no longer read, so this call fails."
_RECORD_AGAIN = "Record the step again, or write a `nodeSelector`."
_INDEX = re.compile(r"\s*[+-]?(?:\d{1,9}\.?\d*|\.\d+)\s*|\{\{\s*\w+\s*\}\}")
# The blocks of a node selector, in the order in which they count. Each has the fields that
# Maestro takes for an element's text.
_TEXT_FIELDS = {
    "androidAccessibility": ("textRegex", "contentDescriptionRegex", "hintTextRegex"),
    "androidMaestro": ("textRegex", "hintTextRegex", "accessibilityTextRegex"),
    "web": (),
    "compose": (),
    "iosMaestro": ("textRegex", "hintTextRegex", "accessibilityTextRegex"),
    "iosAxe": (),
}
# When their block is for another driver, these tools do not try again through Maestro.
_TOOLS_WITHOUT_FALLBACK = ("tapOnElementBySelector", "assertVisibleBySelector")


class _NoEquivalent(Exception):
    """No node selector says the same. The message is the advice."""


def find_rewrite(
    tool: str, arguments: dict[str, Any], device: Device, known: Vocabulary, options: Options
) -> Rewrite | NoRewrite | None:
    """Return how to upgrade a call's `selector`, or why that fails; None if it has none."""
    old = arguments.get("selector")
    if old is None:
        return None
    if arguments.get("nodeSelector") is not None:
        return _drop_old_selector(old, arguments["nodeSelector"], device, options)
    try:
        block = _choose_block(old, device, known)
        new = _convert(old, block, device)
    except _NoEquivalent as advice:
        return NoRewrite(_FAULT, str(advice))
    faults = find_argument_faults(tool, {"nodeSelector": new}, known)
    if faults:
        return NoRewrite(_FAULT, f"It cannot be upgraded as it is: {faults[0].message}")

    def edit(editor: Editor, call: Node) -> None:
        selector_text.write_node_selector(editor, call, block, keep_values=not options.drop_unused)

    caution = ""
    if block == "iosMaestro":
        caution = _find_caution_on_ios(old)
    return Rewrite("`selector` to `nodeSelector`", _FAULT, edit, caution=caution)


def _get_driver(block: str) -> str:
    return load_old_selector().blocks[block].driver


# A `selector` alone


def _choose_block(old: Any, device: Device, known: Vocabulary) -> str:
    """Return the name of the block that the device reads. Raises _NoEquivalent if none is sure."""
    block_by_driver = {block.driver: name for name, block in load_old_selector().blocks.items()}
    platform, driver = device.platform, device.driver
    if len(device.platforms) > 1:
        raise _NoEquivalent(
            f"A `nodeSelector` serves one platform, and these calls serve "
            f"{join_names(device.platforms)}. Give each platform a file or a body of its own."
        )
    if platform is None:
        raise _NoEquivalent(
            "Nothing says which platform it is for. Put it under a platform's key, or for a "
            "legacy file pin the driver or pass --platform, and convert again."
        )
    if platform == "ios" and not driver:
        return "iosMaestro"  # the default driver's
    if platform == "ios" and driver in block_by_driver:
        return block_by_driver[driver]
    if platform != "android" or driver in load_old_selector().drivers_without_block:
        raise _NoEquivalent(f"It has no equivalent on {driver or platform}. {_RECORD_AGAIN}")
    flag = _find_flag(old)
    if flag is None:  # this block is right on every Android driver, and outlives the others
        return "androidAccessibility"
    if driver in known.retired_drivers:
        raise _NoEquivalent(
            f"`{flag}` is spelled by driver, and {driver} is retired. "
            f"Pin {_get_driver('androidAccessibility')}, and convert again."
        )
    if driver not in block_by_driver:
        raise _NoEquivalent(
            f"Android's drivers spell `{flag}` differently, and the wrong spelling is not checked. "
            "Pin the trail's driver and convert again, or write a `nodeSelector`."
        )
    return block_by_driver[driver]


def _find_flag(old: Any) -> str | None:
    """Return a flag such as `enabled` that the selector has at any depth."""
    keys: set[str] = set()
    for level in _walk_levels(old):
        keys.update(level)
    for flag in load_old_selector().flags:
        if flag in keys:
            return flag
    return None


def _walk_levels(old: Any) -> Iterator[dict[str, Any]]:
    """Yield the selector and each one inside it, without the fields that are null."""
    grammar = load_old_selector()
    level = {key: value for key, value in mapping(old).items() if value is not None}
    yield level
    for relation in grammar.relations:
        if relation in level:
            yield from _walk_levels(level[relation])
    for inner in sequence(level.get(grammar.list_relation)):
        yield from _walk_levels(inner)


def _convert(old: Any, block: str, device: Device) -> dict[str, Any]:
    """Return the data of the node selector. Raises _NoEquivalent if it would say less."""
    if not isinstance(old, dict):
        raise _NoEquivalent(f"A selector is a mapping, and one here is not. {_RECORD_AGAIN}")
    grammar = load_old_selector()
    fields = grammar.blocks[block].fields
    new: dict[str, Any] = {}
    for key, value in old.items():
        if value is None or (key == "optional" and is_false(value)):
            continue
        if key in fields:
            new.setdefault(block, {})[fields[key]] = value
        elif key in grammar.relations:
            new[key] = _convert(value, block, device)
        elif key == grammar.list_relation and isinstance(value, list):
            new[key] = [_convert(item, block, device) for item in value]
        elif key == "index":
            new[key] = _convert_index(value)
        elif not _was_unused(key, block, device):
            raise _NoEquivalent(_advise_on_lost_field(key, block))
    if not any(new.values()):
        raise _NoEquivalent(
            f"Nothing of a selector here would be left in `{block}`. {_RECORD_AGAIN}"
        )
    return new


def _convert_index(index: Any) -> str:
    if not isinstance(index, str) or not _INDEX.fullmatch(index):
        raise _NoEquivalent("`index` is now a whole number. Write one, and convert again.")
    if is_template(index):
        return index
    return selector_text.truncate_index(index)


def _was_unused(key: str, block: str, device: Device) -> bool:
    """Return whether the device's driver never read this field, so that it can be dropped."""
    blocks = load_old_selector().blocks
    if block == "androidAccessibility" and device.driver != _get_driver(block):
        # The block only stands in for the driver's own, so no driver may have read the field.
        return all(key in other.unused for other in blocks.values())
    return key in blocks[block].unused


def _advise_on_lost_field(key: str, block: str) -> str:
    """Return what to do about a field that the block has no place for."""
    grammar = load_old_selector()
    if key == "optional":
        return (
            "`optional` has no equivalent. A `mobile_maestro` command with `optional: true` "
            "may stand in."
        )
    if key in grammar.flags or key in grammar.others:
        return f"`{key}` has no equivalent in `{block}`. {_RECORD_AGAIN}"
    return f"`{key}` was no field of `selector`. {_RECORD_AGAIN}"


def _find_caution_on_ios(old: Any) -> str:
    """Return why the node selector may find another element on iOS; "" if it finds the same."""
    for level in _walk_levels(old):
        contained = [level.get("containsChild"), *sequence(level.get("containsDescendants"))]
        for inner in contained:
            for key in ("index", "childOf"):
                if mapping(inner).get(key) is not None:
                    return (
                        f"On iOS, a `nodeSelector` ignores `{key}` inside `containsChild` and "
                        "`containsDescendants`, so this call may find another element. Run it once."
                    )
    return ""


# A `selector` beside a `nodeSelector`


def _drop_old_selector(old: Any, new: Any, device: Device, options: Options) -> Rewrite:
    """Return the rewrite that removes `selector`. It stays as a comment if it said more."""
    caution = ""
    if _went_through_maestro(device) and not _is_equivalent(old, new):
        caution = (
            "This call may now find another element: on its driver `selector` used to count, and "
            "the `nodeSelector` that replaces it says something else. Run it once."
        )
    lost_texts = _collect_texts(old) - _collect_texts(new)
    said_more = bool(caution or lost_texts)
    keep_value = said_more and not options.drop_unused

    def edit(editor: Editor, call: Node) -> None:
        selector_text.remove_argument(editor, call, call["selector"], keep_value=keep_value)

    return Rewrite("`selector` to the `nodeSelector` beside it", "", edit, caution=caution)


def _went_through_maestro(device: Device) -> bool:
    """Return whether the device's driver handed the old `selector` to Maestro."""
    if device.driver:
        return device.driver in load_old_selector().maestro_drivers
    return "ios" in device.platforms  # its default driver did


def _is_equivalent(old: Any, node_selector: Any) -> bool:
    """Return whether Maestro gets the same from the node selector as it did from the old one."""
    converted = _convert_to_old(node_selector)
    return bool(_normalise(converted) == _normalise(old))


def _find_first_block(selector: Any) -> str:
    """Return the name of the only one of a node selector's blocks that counts, or ""."""
    for name in _TEXT_FIELDS:
        if mapping(selector).get(name) is not None:
            return name
    return ""


def _convert_to_old(node_selector: Any) -> dict[str, Any]:
    """Return the old selector that Trailblaze makes of a node selector, to hand to Maestro."""
    grammar = load_old_selector()
    given = mapping(node_selector)
    name = _find_first_block(given)
    block = mapping(given.get(name))
    old = {"idRegex": block.get("resourceIdRegex"), "index": given.get("index")}
    for field in _TEXT_FIELDS.get(name, ()):
        if block.get(field):
            old["textRegex"] = block[field]
            break
    if name.endswith("Maestro"):
        for flag in grammar.flags:
            old[flag] = block.get(flag)
    for relation in grammar.relations:
        if relation in given:
            old[relation] = _convert_to_old(given[relation])
    descendants = sequence(given.get(grammar.list_relation))
    old[grammar.list_relation] = [_convert_to_old(descendant) for descendant in descendants]
    return {key: value for key, value in old.items() if value}


def _normalise(old: Any, key: str = "") -> Any:
    """Return an old selector, or its value at `key`, without what made no difference.

    No driver read `traits`, and Trailblaze cut off the fraction of an `index`.
    """
    if isinstance(old, list):
        return [_normalise(item) for item in old]
    if isinstance(old, dict):
        level = {}
        for name, value in old.items():
            had_no_effect = name == "traits" or (name == "optional" and is_false(value))
            if value and not had_no_effect:
                level[name] = _normalise(value, name)
        return level
    if key == "index":
        return str(old).partition(".")[0]
    if key in load_old_selector().flags:
        return str(old).lower()
    return str(old)


def _collect_texts(data: Any) -> set[str]:
    """Return every scalar value in the data."""
    if isinstance(data, str):
        return {str(data)}
    texts: set[str] = set()
    for inner in (*mapping(data).values(), *sequence(data)):
        texts |= _collect_texts(inner)
    return texts


# A `nodeSelector` in the block of another driver


def find_wrong_block(
    call: CallSite, device: Device, known: Vocabulary
) -> tuple[Severity, str] | None:
    """Return a severity and a message if the `nodeSelector` finds nothing on the device's driver.

    It is only a warning while the command line may still choose a driver that fits.
    """
    selector = call.arguments.get("nodeSelector")
    if call.tool not in load_old_selector().tools or not isinstance(selector, dict):
        return None
    accessibility = _get_driver("androidAccessibility")
    instrumentation = _get_driver("androidMaestro")
    if device.driver == instrumentation and not _convert_to_old(selector):
        return "error", (
            f"{instrumentation} matches by text, id, index and relations, and this `nodeSelector` "
            f"has none. Add one, or pin {accessibility}."
        )
    if call.tool not in _TOOLS_WITHOUT_FALLBACK or _find_first_block(selector) != "androidMaestro":
        return None
    advice = "Record the step again, or write `androidAccessibility`."
    if device.driver == accessibility:
        return "error", f"`androidMaestro` matches nothing on {accessibility}. {advice}"
    if device.platform != "android" or device.driver:
        return None
    cause = "`androidMaestro` matches nothing on Android's default driver, and none is pinned."
    if instrumentation in known.retired_drivers:
        return "error", f"{cause} {advice}"
    return "warning", f"{cause} {advice}"
