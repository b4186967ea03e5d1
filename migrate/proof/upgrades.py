"""Decide whether a new call is the right upgrade of an old one, and so the same call.

It repeats the rules of `migrate.upgrade` on purpose, on plain data. Only the tables are shared.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple, TypeVar

from migrate.conversion import Options
from migrate.lineage import ALL, USUAL_LOCAL_CLASSIFIERS
from migrate.proof.reader import Action, Call
from migrate.releases import list_judging_releases
from migrate.releases.tools import Rename, Vocabulary, load_old_selector, load_vocabulary
from migrate.source import Document
from migrate.source.data import is_false, mapping, normalize_text, sequence

SomeAction = TypeVar("SomeAction", bound=Action)

# These do not read an `androidAccessibility` block.
_OTHER_ANDROID_DRIVERS = ("REVYL_ANDROID", "ANDROID_TEST")
_MAX_INDEX_DIGITS = 10
_OPPOSITES = {"true": "false", "false": "true"}


class _Runner(NamedTuple):
    """What replays a call."""

    platform: str | None
    driver: str = ""  # in capitals; "" if the trail pins none


class _BlockSpelling(NamedTuple):
    """How one driver's block of a node selector spells an old selector."""

    name: str
    fields: Mapping[str, str]  # from an old selector's key to the block's
    unused: Collection[str]  # the old keys that the driver never read


class _Inexpressible(Exception):
    """The block cannot say what the old selector said."""


def apply_upgrades(
    old: Sequence[SomeAction],
    new: Sequence[SomeAction],
    device: str,
    drivers: Mapping[str, str],
    keys: Collection[str],
    options: Options,
    stated: str | None = None,
) -> list[SomeAction]:
    """Return `old`, with each call that `new` has rightly upgraded spelled as it is there.

    `drivers` are the result's by classifier, and `keys` all its classifiers. `stated` is the
    device's platform, for one whose name does not tell. Under `--no-upgrade`, no upgrade is right.
    """
    result = list(old)
    if not options.upgrade:
        return result
    runners = []
    for runner in _find_runners(device, drivers, keys, options):
        runners.append(_Runner(runner.platform or stated, runner.driver))
    new_by_repr: dict[str, SomeAction] = {}
    for at, action in enumerate(old):
        if not isinstance(action, Call) or action in new[at : at + 1]:
            continue
        upgrades = _list_upgrades(action, runners, options)
        if not upgrades:
            continue
        if at < len(new) and new[at] in upgrades:
            result[at] = new[at]
            continue
        # The call may have moved. Then something else has changed, and only that is to be reported.
        if not new_by_repr:
            new_by_repr = {repr(other): other for other in new}
        for upgrade in upgrades:
            if repr(upgrade) in new_by_repr:
                result[at] = new_by_repr[repr(upgrade)]
                break
    return result


def is_upgraded_among(call: tuple[str, Any], calls: Collection[Any], options: Options) -> bool:
    """Return whether `calls` have an upgrade of the call, for whichever device."""
    runners = []
    for driver, platform in _get_vocabulary(options).drivers.items():
        runners.append(_Runner(platform, driver))
    upgrades = _list_upgrades(Call(*call), runners, options)
    return any(upgrade in calls for upgrade in upgrades)


def collect_dropped_values(document: Document) -> set[str]:
    """Return the values that a right upgrade respells, or drops because they said nothing."""
    return set(_walk_dropped_values(document.data, in_selector=False)) - {""}


def _walk_dropped_values(data: Any, *, in_selector: bool) -> Iterator[str]:
    for item in sequence(data):
        yield from _walk_dropped_values(item, in_selector=in_selector)
    for key, value in mapping(data).items():
        if key in load_old_selector().tools:
            yield from _walk_dropped_values(mapping(value).get("selector"), in_selector=True)
        elif key == "networkConnection":
            yield normalize_text(mapping(value).get("connected"))
        elif not isinstance(value, str):
            yield from _walk_dropped_values(value, in_selector=in_selector)
        elif in_selector and key in ("index", "optional"):
            yield value


def _get_vocabulary(options: Options) -> Vocabulary:
    """Return the tools of the target, or with none named of the newest release."""
    return load_vocabulary(list_judging_releases(options.target)[-1].name)


def _find_runners(
    device: str, drivers: Mapping[str, str], keys: Collection[str], options: Options
) -> list[_Runner]:
    """Return the platforms and drivers that may run a call for the device.

    A broad name stands for the narrower ones that the trail is for: `all` for the platforms that
    it names, and `android` for android-phone and android-tablet if both pin a driver.
    """
    lineage = options.lineage
    platform = lineage.platform(device)
    driver = (lineage.resolve(drivers, device) or "").upper()
    pinned = _Runner(_get_vocabulary(options).drivers.get(driver, platform), driver)
    named = lineage.platforms_named(keys)
    is_of_another_platform = platform is not None and platform not in named
    if named and (device == ALL or is_of_another_platform):
        runners = [pinned]
        if not driver:
            runners = [_Runner(name) for name in named]
        narrower = list(named)
        for key in drivers:
            if lineage.platform(key) in named:
                narrower.append(key)
    elif driver:
        return [pinned]
    else:
        runners = [_Runner(platform)]
        narrower = _list_pinned_relatives(device, drivers, options)
    for name in narrower:
        runners += _find_runners(name, drivers, keys, options)
    return runners


def _list_pinned_relatives(device: str, drivers: Mapping[str, str], options: Options) -> list[str]:
    """Return the keys with a driver in the device's nearest family whose members all have one."""
    lineage = options.lineage
    real = options.devices or USUAL_LOCAL_CLASSIFIERS
    for family in lineage.chain(device):
        members = [name for name in real if family in lineage.chain(name)]
        are_all_pinned = all(lineage.resolve(drivers, name) for name in members)
        if members and are_all_pinned:
            relatives = []
            for key, driver in drivers.items():
                if driver and family in lineage.chain(key):
                    relatives.append(key)
            return relatives
    return []


def _list_upgrades(call: Call, runners: Collection[_Runner], options: Options) -> list[Call]:
    """Return each upgrade of the call that is right for one of the runners."""
    if not isinstance(call.arguments, dict):
        return []
    known = _get_vocabulary(options)
    upgrades: list[Call] = []
    # What a flat body needs is exact in a trail too, so it is right wherever it stands.
    rename = known.renamed.get(call.tool) or known.renamed_in_flat_bodies.get(call.tool)
    if rename:
        upgrades += _rename_call(call, rename)
    elif call.tool in known.reshaped:
        reshape = _RESHAPINGS[known.reshaped[call.tool]]
        for runner in runners:
            for arguments in reshape(call.arguments, runner):
                upgrades.append(Call(call.tool, arguments))
    # The repository's own tools are looked up last, since that reads its files.
    if upgrades and call.tool in options.own_tools:
        return []
    return upgrades


def _rename_call(call: Call, rename: Rename) -> Iterator[Call]:
    """Yield the call under the tool's new name, unless that would lose an argument."""
    arguments = dict(rename.adds)
    for name, value in call.arguments.items():
        new_name = rename.arguments.get(name, name)
        if new_name in arguments:
            return  # the call has both names of an argument, so one would be lost
        arguments[new_name] = [value] if name in rename.listed else value
    yield Call(rename.to, arguments)


def _reshape_extras(arguments: dict[str, Any], runner: _Runner) -> Iterator[dict[str, Any]]:
    """Yield `extras: {a: b}` as `extras: [{key: a, value: b}]`."""
    extras = arguments.get("extras")
    if not isinstance(extras, dict) or not all(key.strip() for key in extras):
        return
    entries = []
    for key, value in extras.items():
        entry = value if isinstance(value, dict) else {"value": value}
        entries.append(entry | {"key": key})
    yield arguments | {"extras": entries}


def _reshape_radios(arguments: dict[str, Any], runner: _Runner) -> Iterator[dict[str, Any]]:
    """Yield `connected` as the switches that it set on the platform."""
    rest = dict(arguments)
    connected = rest.pop("connected", None)
    if connected is None:
        return
    if runner.platform == "android":
        yield rest | {"wifi": connected, "cellular": connected, "bluetooth": connected}
    elif runner.platform == "ios":
        opposite = _OPPOSITES.get(normalize_text(connected).lower())
        if opposite:
            yield rest | {"airplaneMode": opposite}


def _reshape_selector(arguments: dict[str, Any], runner: _Runner) -> Iterator[dict[str, Any]]:
    """Yield `selector` as each `nodeSelector` that finds the same element on the runner."""
    if "selector" not in arguments:
        return
    rest = dict(arguments)
    selector = rest.pop("selector")
    if rest.get("nodeSelector") is not None:  # Trailblaze ignored `selector` beside it
        yield rest
        return
    for block in _list_readable_blocks(runner):
        try:
            yield rest | {"nodeSelector": _spell_selector(selector, block)}
        except _Inexpressible:
            continue


def _list_readable_blocks(runner: _Runner) -> Iterator[_BlockSpelling]:
    """Yield the driver's own block, and on any Android driver that of accessibility, for texts."""
    grammar = load_old_selector()
    driver = runner.driver
    if not driver and runner.platform == "ios":
        driver = "IOS_HOST"
    for name, block in grammar.blocks.items():
        if block.driver == driver:
            yield _BlockSpelling(name, block.fields, block.unused)
    if runner.platform == "android" and driver not in _OTHER_ANDROID_DRIVERS:
        fields = grammar.blocks["androidAccessibility"].fields
        texts = {key: fields[key] for key in grammar.text}
        yield _BlockSpelling("androidAccessibility", texts, grammar.blocks["androidMaestro"].unused)


def _spell_selector(old: Any, block: _BlockSpelling) -> dict[str, Any]:
    """Return an old selector as a node selector with this block. Raises _Inexpressible."""
    if not isinstance(old, dict):
        raise _Inexpressible
    grammar = load_old_selector()
    new: dict[str, Any] = {}
    for key, value in old.items():
        if value is None or key in block.unused or (key == "optional" and is_false(value)):
            continue
        if key in block.fields:
            new.setdefault(block.name, {})[block.fields[key]] = value
        elif key in grammar.relations:
            new[key] = _spell_selector(value, block)
        elif key == grammar.list_relation and isinstance(value, list):
            new[key] = [_spell_selector(item, block) for item in value]
        elif key == "index" and isinstance(value, str):
            new[key] = _spell_index(value)
        else:
            raise _Inexpressible
    if not any(new.values()):
        raise _Inexpressible
    return new


def _spell_index(text: str) -> str:
    """Return an index as the whole number that Trailblaze made of it: "1.0" is 1."""
    if text.startswith("{{") and text.endswith("}}"):
        return text
    try:
        number = Decimal(text)
    except InvalidOperation:
        raise _Inexpressible from None
    if not number.is_finite() or number.adjusted() >= _MAX_INDEX_DIGITS:
        raise _Inexpressible
    return str(int(number))


# By the names that `reshaped` has in releases/tools.toml.
_RESHAPINGS = {
    "selector": _reshape_selector,
    "extras": _reshape_extras,
    "radios": _reshape_radios,
}
