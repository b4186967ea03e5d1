"""Work out which platform a file was for, and which keys a device can reach.

The tables repeat those of the merge on purpose: a wrong row there must not be wrong here too.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from migrate.conversion import Options, kind_of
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
    calls = _legacy_calls(trail.document.data)
    header = {"platform": trail.config.get("platform"), "driver": trail.config.get("driver")}
    id_parts = normalize_text(trail.config.get("id")).split("/")
    return _decide(_PlatformSigns(trail.name, header, calls, calls, id_parts), options)


def infer_for_flat_file(document: Document, options: Options) -> list[str]:
    """Return the classifiers that the flat body of a waypoint or an edge was for, if it has one."""
    root = mapping(document.data)
    own_id = normalize_text(root.get("id"))
    id_parts = own_id.split("/")
    if kind_of(document.name) == "waypoints":
        lists = [root[key] for key in ("required", "forbidden") if key in root]
        if not lists:
            return []
        return _decide(_PlatformSigns(document.name, root, lists, (), id_parts), options)
    body = root.get("tools")
    if body is None:
        return []
    ends = mapping(root.get("shortcut") or root.get("trailhead"))
    id_parts += own_id.split("_")
    id_parts += normalize_text(ends.get("from")).split("/") + normalize_text(ends.get("to")).split(
        "/"
    )
    targets = mapping(ends.get("toByPlatform"))
    signs = _PlatformSigns(document.name, root, body, sequence(body), id_parts, targets)
    return _decide(signs, options)


def infer_for_classifier(classifier: str, options: Options) -> str | None:
    """Return the platform of a device: by its lineage, else by how its name starts."""
    return options.lineage.platform(classifier) or min(
        collect_from_keys([classifier]), default=None
    )


def list_for_trailmap(options: Options) -> set[str]:
    """Return the platforms that the file's trailmap lists."""
    return {_OTHER_NAMES.get(name, name) for name in options.trailmap_platforms}


def read_from_config(trail: ReplayTrail, options: Options) -> str | None:
    """Return the platform that a legacy trail's `platform` names."""
    for classifier in _classifiers_among([trail.config.get("platform")], options):
        return infer_for_classifier(classifier, options)
    return None


def collect_from_keys(keys: Iterable[str]) -> set[str]:
    """Return the platforms that a trail with these keys is offered to; none if to all."""
    return {key.split("-")[0].lower() for key in keys}.intersection(PLATFORMS)


def collect_root_keys(files: Iterable[PlatformFile]) -> set[str]:
    """Return the keys at the root of any of the files."""
    keys: set[str] = set()
    for file in files:
        keys.update(mapping(file.document.data))
    return keys


def find_unreachable(keys: Iterable[str], known: Collection[str], options: Options) -> list[str]:
    """Return the keys that no device reaches. `known` are the classifiers of the old files."""
    odd = {key for key in keys if key not in known and not _is_classifier(key, options)}
    odd.discard(ALL)
    if odd:
        lineage = options.lineage
        given = (*options.classifiers, *options.devices, *lineage.parents, *options.platforms)
        for device in (*known, *given, *USUAL_CLASSIFIERS):
            odd.difference_update(lineage.device_chain(device))
    return sorted(odd)


def _decide(signs: _PlatformSigns, options: Options) -> list[str]:
    """Return the platforms that the surest sign shows."""
    listed = signs.header.get("platforms")
    if not isinstance(listed, list | dict):
        listed = [listed]
    of_app = list_for_trailmap(options)
    # A name is weak evidence, so it cannot point outside the trailmap's platforms.
    possible = set(PLATFORMS)
    if of_app:
        possible &= of_app
    found = (
        _classifiers_among(signs.file_name.split(".")[1:-2], options)
        or _classifiers_among([signs.header.get("platform")], options)
        or _if_only_one(_of_driver(signs.header.get("driver")))
        or _classifiers_among(signs.targets, options)
        or _of_selectors(signs.body)
        or _if_only_one(possible & _of_tools(signs.calls))
        or _if_only_one(possible.intersection(map(str.lower, signs.id_parts)))
        or _classifiers_among(listed, options)
        or _if_only_one(of_app)
        or possible & _of_folder(options)
    )
    return sorted(found or options.platforms)


def _of_folder(options: Options) -> set[str]:
    return {"android"} if options.in_android_tests else set()


def _classifiers_among(values: Iterable[Any], options: Options) -> set[str]:
    classifiers = set()
    for value in values:
        word = normalize_text(value).lower()
        name = _OTHER_NAMES.get(word, word)
        if name and _is_classifier(name, options):
            classifiers.add(name)
    return classifiers


def _is_classifier(name: str, options: Options) -> bool:
    if name in PLATFORMS or name in options.classifiers or name in options.devices:
        return True
    chain = options.lineage.chain(name)
    return any(each in USUAL_CLASSIFIERS or each in options.lineage.parents for each in chain)


def _if_only_one(platforms: set[str]) -> set[str]:
    return platforms if len(platforms) == 1 else set()


def _of_driver(driver: Any) -> set[str]:
    parts = normalize_text(driver).lower().split("_")
    return {_DRIVERS.get(part, part) for part in parts}.intersection(PLATFORMS)


def _of_selectors(body: Any) -> set[str]:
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


def _of_tools(calls: Iterable[Any]) -> set[str]:
    """Return the platforms of the built-in tools that only one has, such as `web_click`."""
    platforms = set()
    for call in calls:
        match = _BUILT_IN_TOOL.match(next(iter(mapping(call)), ""))
        if match and match.lastgroup:
            platforms.add(match.lastgroup)
    return platforms


def _legacy_calls(items: Any) -> list[Any]:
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
