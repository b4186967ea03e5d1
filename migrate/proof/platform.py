"""Work out which platform a file was for, and which keys a device can reach.

The tables repeat those of the merge on purpose: a wrong row there must not be wrong here too.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from migrate.conversion import Options, kind_of
from migrate.findings import Finding, Location
from migrate.lineage import ALL, PLATFORMS, USUAL_CLASSIFIERS
from migrate.proof.reader import ReplayTrail
from migrate.source import Document
from migrate.source.data import is_false, mapping, normalize_text, sequence

_OTHER_NAMES = {"compose": "desktop"}
_DRIVERS = {"playwright": "web", **_OTHER_NAMES}  # besides a platform's own name
_BLOCKS = {
    "android": {"androidAccessibility", "androidMaestro"},
    "ios": {"iosMaestro", "iosAxe"},
    "web": {"web"},
    "desktop": {"compose"},
}
_BUILT_IN_TOOL = re.compile(
    r"(?P<android>android_|androidSystemUiDemoMode)|(?P<ios>ios_)|(?P<web>web_|playwright_)"
    r"|(?P<desktop>compose_(?:click|request_|scroll|type|verify_|wait))"
)


class PlatformFile(NamedTuple):
    """An old waypoint or edge, with the classifiers of its flat body: none if for any device."""

    document: Document
    platforms: Sequence[str]


class _PlatformSigns(NamedTuple):
    """The parts of a file that may show its platform."""

    file_name: str
    header: Mapping[str, Any]  # with `platform`, `driver` or `platforms`
    body: Any  # with selectors, at any depth
    calls: Sequence[Any]
    id_parts: Sequence[str]
    targets: Collection[str] = ()  # the keys of `toByPlatform`


def infer_for_trail(trail: ReplayTrail, options: Options) -> list[str]:
    """Return the classifiers that a legacy trail was for, if its name is no device's."""
    calls = _list_legacy_calls(trail.document.data)
    header = {"platform": trail.config.get("platform"), "driver": trail.config.get("driver")}
    id_parts = normalize_text(trail.config.get("id")).split("/")
    return _weigh_signs(_PlatformSigns(trail.name, header, calls, calls, id_parts), options)


def infer_for_flat_file(document: Document, options: Options) -> list[str]:
    """Return the classifiers that the flat body of a waypoint or an edge was for, if it has one."""
    root = mapping(document.data)
    own_id = normalize_text(root.get("id"))
    id_parts = own_id.split("/")
    if kind_of(document.name) == "waypoints":
        lists = [root[key] for key in ("required", "forbidden") if key in root]
        if not lists:
            return []
        return _weigh_signs(_PlatformSigns(document.name, root, lists, (), id_parts), options)
    body = root.get("tools")
    if body is None:
        return []
    ends = mapping(root.get("shortcut") or root.get("trailhead"))
    id_parts += own_id.split("_")
    for end in ("from", "to"):
        id_parts += normalize_text(ends.get(end)).split("/")
    targets = mapping(ends.get("toByPlatform"))
    signs = _PlatformSigns(document.name, root, body, sequence(body), id_parts, targets)
    return _weigh_signs(signs, options)


def infer_for_classifier(classifier: str, options: Options) -> str | None:
    """Return the platform of a device: by its lineage, else by how its name starts."""
    if by_lineage := options.lineage.platform(classifier):
        return by_lineage
    return min(collect_from_keys([classifier]), default=None)


def assume_for_keys(
    old: Document, keys: Collection[str], new: Document, options: Options
) -> tuple[list[str], list[Finding]]:
    """Return the new keys that a file with no sign of a platform may have been for, and a warning.

    Whoever migrated the file knew better than the proof, unless the trailmap lacks that platform.
    """
    possible = list_for_trailmap(options)
    assumed = []
    for key in keys:
        key_platform = infer_for_classifier(key, options)
        if not possible or key_platform is None or key_platform in possible:
            assumed.append(key)
    if not assumed or ALL in assumed:
        return assumed, []
    message = (
        "Nothing says which platform this file was for, so it is taken on trust that it belongs "
        f"under {', '.join(assumed)}. Confirm that with --platform."
    )
    found = old.root.finding("no-platform", message)
    return assumed, [replace(found, severity="warning", result=Location(new.path, 1))]


def list_for_trailmap(options: Options) -> set[str]:
    """Return the platforms that the file's trailmap lists."""
    return {_OTHER_NAMES.get(name, name) for name in options.trailmap_platforms}


def read_from_config(trail: ReplayTrail, options: Options) -> str | None:
    """Return the platform that a legacy trail's `platform` names."""
    stated = _pick_classifiers([trail.config.get("platform")], options)
    if not stated:
        return None
    return infer_for_classifier(stated.pop(), options)


def collect_from_keys(keys: Iterable[str]) -> set[str]:
    """Return the platforms that a trail with these keys is offered to; none if to all.

    Trailblaze reads only a key's text before its first hyphen, so `ipad` names no platform.
    """
    platforms = set()
    for key in keys:
        start = key.partition("-")[0].lower()
        if start in PLATFORMS:
            platforms.add(start)
    return platforms


def collect_root_keys(files: Iterable[PlatformFile]) -> set[str]:
    """Return the keys at the root of any of the files."""
    keys: set[str] = set()
    for file in files:
        keys.update(mapping(file.document.data))
    return keys


def find_unreachable(keys: Iterable[str], known: Collection[str], options: Options) -> list[str]:
    """Return the keys that no device reaches. `known` are the classifiers of the old files."""
    unreached = set()
    for key in keys:
        if key != ALL and key not in known and not _is_classifier(key, options):
            unreached.add(key)
    if unreached:
        # A key may also be one segment of a device, as `ipad` is of ios-ipad.
        lineage = options.lineage
        given = (*options.classifiers, *options.devices, *lineage.parents, *options.platforms)
        for device in (*known, *given, *USUAL_CLASSIFIERS):
            unreached.difference_update(lineage.device_chain(device))
    return sorted(unreached)


def _weigh_signs(signs: _PlatformSigns, options: Options) -> list[str]:
    """Return the platforms that the surest sign shows, or else those of `--platform`.

    What an author stated, as in cart.ios.waypoint.yaml or `driver: IOS_HOST`, goes before what the
    calls show, such as an `iosMaestro` selector. Then come names, such as the id `shop/ios/cart`,
    and last what holds for the whole app or folder.
    """
    listed = signs.header.get("platforms")
    if not isinstance(listed, list | dict):
        listed = [listed]
    of_app = list_for_trailmap(options)
    # A name is weak evidence, so it cannot point outside the trailmap's platforms.
    possible = set(PLATFORMS)
    if of_app:
        possible &= of_app
    found = (
        _pick_classifiers(signs.file_name.split(".")[1:-2], options)
        or _pick_classifiers([signs.header.get("platform")], options)
        or _keep_if_single(_infer_from_driver(signs.header.get("driver")))
        or _pick_classifiers(signs.targets, options)
        or _infer_from_selectors(signs.body)
        or _keep_if_single(possible & _infer_from_tools(signs.calls))
        or _keep_if_single(possible.intersection(map(str.lower, signs.id_parts)))
        or _pick_classifiers(listed, options)
        or _keep_if_single(of_app)
        or possible & _infer_from_folder(options)
    )
    return sorted(found or options.platforms)


def _infer_from_folder(options: Options) -> set[str]:
    if options.in_android_tests:
        return {"android"}
    return set()


def _pick_classifiers(values: Iterable[Any], options: Options) -> set[str]:
    """Return those of the values that are classifiers, in lower case."""
    classifiers = set()
    for value in values:
        word = normalize_text(value).lower()
        name = _OTHER_NAMES.get(word, word)
        if name and _is_classifier(name, options):
            classifiers.add(name)
    return classifiers


def _is_classifier(name: str, options: Options) -> bool:
    """Return whether the name is a platform, a known device, or a descendant of such a device."""
    if name in PLATFORMS or name in options.classifiers or name in options.devices:
        return True
    for ancestor in options.lineage.chain(name):
        if ancestor in USUAL_CLASSIFIERS or ancestor in options.lineage.parents:
            return True
    return False


def _keep_if_single(platforms: set[str]) -> set[str]:
    """Return the platforms if there is just one. A sign that points to two decides nothing."""
    if len(platforms) == 1:
        return platforms
    return set()


def _infer_from_driver(driver: Any) -> set[str]:
    """Return the platforms among the words of a driver's name, such as `REVYL_IOS`."""
    words = normalize_text(driver).lower().split("_")
    names = {_DRIVERS.get(word, word) for word in words}
    return names.intersection(PLATFORMS)


def _infer_from_selectors(body: Any) -> set[str]:
    """Return the platforms of the selector blocks, such as `iosMaestro`, at any depth."""
    keys = set()
    pending = [body]
    while pending:
        data = pending.pop()
        if type(data) is list:
            pending += data
        elif type(data) is dict:
            for key, value in data.items():
                if type(value) is dict:
                    keys.add(key)
                pending.append(value)
    return {platform for platform, blocks in _BLOCKS.items() if blocks & keys}


def _infer_from_tools(calls: Iterable[Any]) -> set[str]:
    """Return the platforms of the built-in tools that only one has, such as `web_click`."""
    platforms = set()
    for call in calls:
        tool = next(iter(mapping(call)), "")
        match = _BUILT_IN_TOOL.match(tool)
        if match and match.lastgroup:
            platforms.add(match.lastgroup)
    return platforms


def _list_legacy_calls(items: Any) -> list[Any]:
    """Return the calls that a legacy trail replays, as they are written."""
    calls: list[Any] = []
    for item in map(mapping, sequence(items)):
        trailhead = item.get("trailhead")
        if isinstance(trailhead, str):
            calls.append({trailhead: {}})
        calls += sequence(mapping(trailhead).get("tools"))
        calls += sequence(item.get("tools"))
        if "maestro" in item:
            calls.append(item)
        for step in map(mapping, sequence(item.get("prompts"))):
            if not is_false(normalize_text(step.get("recordable"))):
                calls += sequence(mapping(step.get("recording")).get("tools"))
    return calls
