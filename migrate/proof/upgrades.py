"""Which other spellings of a call are the same call, on a release that retired the first."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from migrate.conversion import Options
from migrate.lineage import ALL, USUAL_LOCAL_CLASSIFIERS
from migrate.proof.actions import Action, Call
from migrate.proof.upgrade_selectors import node_selectors
from migrate.releases import judges
from migrate.releases.tools import Vocabulary, old_selector, vocabulary
from migrate.source import Document
from migrate.source.data import mapping, sequence, words

Runner = tuple[str | None, str]  # a platform, and a driver in capitals or ""
SomeAction = TypeVar("SomeAction", bound=Action)


def with_upgrades(
    old: Sequence[SomeAction],
    new: Sequence[SomeAction],
    device: str,
    devices: Mapping[str, str],
    keys: Collection[str],
    options: Options,
    stated: str | None = None,
) -> list[SomeAction]:
    """`old`, in which each call that `new` has rightly upgraded is spelled as it is there.

    `devices` are the result's drivers by classifier, and `keys` all its classifiers.
    `stated` is the device's platform, for one whose name does not tell.
    """
    runners = [(its or stated, driver) for its, driver in _runners(device, devices, keys, options)]
    anywhere: dict[str, SomeAction] = {}
    result = list(old)
    for at, action in enumerate(old):
        if not isinstance(action, Call) or action in new[at : at + 1]:
            continue
        right = list(spellings(action, runners, options))
        if right and at < len(new) and new[at] in right:
            result[at] = new[at]
        elif right:  # something else has changed too, and only that should be reported
            anywhere = anywhere or {repr(other): other for other in new}
            result[at] = next(filter(None, (anywhere.get(repr(call)) for call in right)), action)
    return result


def is_upgraded_among(call: tuple[str, Any], calls: Collection[Any], options: Options) -> bool:
    """Whether `calls` have an upgrade of the call, for whichever device."""
    runners = [(platform, driver) for driver, platform in _known(options).drivers.items()]
    return any(other in calls for other in spellings(Call(*call), runners, options))


def spellings(call: Call, runners: Collection[Runner], options: Options) -> Iterator[Call]:
    """Each upgrade of the call that is right for one of the runners."""
    known = _known(options)
    is_changed = call.tool in known.renamed or call.tool in known.reshaped
    if not is_changed or not isinstance(call.arguments, dict):
        return
    if call.tool in known.renamed:
        found = list(_renamed(call, known))
    else:
        kind = known.reshaped[call.tool]
        forms = (form for runner in runners for form in _FORMS[kind](call.arguments, *runner))
        found = [Call(call.tool, arguments) for arguments in forms]
    if found and call.tool not in options.own_tools:
        yield from found


def dropped_values(document: Document) -> set[str]:
    """The values that a right upgrade respells, or drops because they said nothing."""
    values: set[str] = set()
    pending = [(document.data, False)]
    while pending:
        data, in_selector = pending.pop()
        pending += [(item, in_selector) for item in sequence(data)]
        for key, value in mapping(data).items():
            if key in old_selector().tools:
                pending.append((mapping(value).get("selector"), True))
            elif key == "networkConnection":
                values.add(words(mapping(value).get("connected")))
            elif in_selector and key in ("index", "optional") and isinstance(value, str):
                values.add(value)
            else:
                pending.append((value, in_selector))
    return values - {""}


def _known(options: Options) -> Vocabulary:
    return vocabulary(judges(options.target)[-1].name)


def _runners(
    device: str, devices: Mapping[str, str], keys: Collection[str], options: Options
) -> list[Runner]:
    """The platforms and drivers that may run a call for the device.

    Where every device that the trail is for says more than a broader name, those decide.
    That is `all` above the platforms that it names, and `android` above two pinned drivers.
    """
    lineage = options.lineage
    platform = lineage.platform(device)
    driver = (lineage.resolve(devices, device) or "").upper()
    own = [(_known(options).drivers.get(driver, platform), driver)] if driver else []
    real, named = options.devices or USUAL_LOCAL_CLASSIFIERS, lineage.platforms_named(keys)
    if named and (device == ALL or (platform and platform not in named)):
        below = [*named, *(name for name in devices if lineage.platform(name) in named)]
        others = [run for name in below for run in _runners(name, devices, keys, options)]
        return [*(own or ((name, "") for name in named)), *others]
    if own:
        return own
    for broad in lineage.chain(device):
        family = [name for name in real if broad in lineage.chain(name)]
        if family and all(lineage.resolve(devices, name) for name in family):
            pinned = [name for name in devices if broad in lineage.chain(name) and devices[name]]
            others = [run for name in pinned for run in _runners(name, devices, keys, options)]
            return [(platform, ""), *others]
    return [(platform, "")]


def _renamed(call: Call, known: Vocabulary) -> Iterator[Call]:
    rename = known.renamed[call.tool]
    arguments = {
        rename.arguments.get(name, name): [value] if name in rename.listed else value
        for name, value in call.arguments.items()
    }
    if len(arguments) == len(call.arguments):
        yield Call(rename.to, arguments)


def _with_node_selector(
    arguments: dict[str, Any], platform: str | None, driver: str
) -> Iterator[dict[str, Any]]:
    rest = {name: value for name, value in arguments.items() if name != "selector"}
    if "selector" not in arguments:
        return
    if arguments.get("nodeSelector") is not None:
        yield rest
        return
    for selector in node_selectors(arguments["selector"], platform, driver):
        yield {**rest, "nodeSelector": selector}


def _with_listed_extras(
    arguments: dict[str, Any], _platform: str | None, _driver: str
) -> Iterator[dict[str, Any]]:
    if isinstance(extras := arguments.get("extras"), dict) and all(map(str.strip, extras)):
        entries = [
            {**(value if isinstance(value, dict) else {"value": value}), "key": key}
            for key, value in extras.items()
        ]
        yield {**arguments, "extras": entries}


def _with_radios(
    arguments: dict[str, Any], platform: str | None, _driver: str
) -> Iterator[dict[str, Any]]:
    rest = dict(arguments)
    if (connected := rest.pop("connected", None)) is None:
        return
    if platform == "android":
        yield {**rest, "wifi": connected, "cellular": connected, "bluetooth": connected}
    elif platform == "ios" and (said := words(connected).lower()) in ("true", "false"):
        yield {**rest, "airplaneMode": "false" if said == "true" else "true"}


_FORMS = {"selector": _with_node_selector, "extras": _with_listed_extras, "radios": _with_radios}
