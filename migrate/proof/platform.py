"""Work out which platform a file was for, and which keys a device can reach.

The tables repeat those of the merge on purpose: a wrong row there must not be wrong here too.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from migrate.conversion import Options, kind_of
from migrate.lineage import ALL, PLATFORMS, USUAL_CLASSIFIERS
from migrate.proof.script import Script
from migrate.source import Document
from migrate.source.data import mapping, sequence, words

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


def of_trail(trail: Script, options: Options) -> list[str]:
    """The classifiers that a legacy trail was for, if its name is no device's."""
    calls = list(_legacy_calls(trail.document.data))
    said = {key: trail.config.get(key) for key in ("platform", "driver")}
    parts = words(trail.config.get("id")).split("/")
    return _decide(trail.document.name, said, calls, _tools(calls), parts, (), options)


def of_flat(document: Document, options: Options) -> list[str]:
    """The classifiers that the flat body of a waypoint or an edge was for, if it has one."""
    root = mapping(document.data)
    name = words(root.get("id"))
    parts = name.split("/")
    if kind_of(document.name) == "waypoints":
        body = [root[key] for key in ("required", "forbidden") if key in root]
        return _decide(document.name, root, body, (), parts, (), options) if body else []
    if (calls := root.get("tools")) is None:
        return []
    ends = mapping(root.get("shortcut") or root.get("trailhead"))
    parts += name.split("_")
    parts += f"{words(ends.get('from'))}/{words(ends.get('to'))}".split("/")
    targets = mapping(ends.get("toByPlatform"))
    return _decide(document.name, root, calls, _tools(sequence(calls)), parts, targets, options)


def of_classifier(classifier: str, options: Options) -> str | None:
    """The platform of a device: by its lineage, else by how its name starts."""
    return options.lineage.platform(classifier) or next(iter(named_by([classifier])), None)


def stated_in(trail: Script, options: Options) -> str | None:
    """The platform that a legacy trail's `platform` names."""
    stated = _stated([trail.config.get("platform")], options)
    return next((of_classifier(name, options) for name in stated), None)


def named_by(keys: Iterable[str]) -> set[str]:
    """The platforms that a trail with these keys is offered to; empty if to all."""
    return {start for key in keys if (start := key.split("-")[0].lower()) in PLATFORMS}


def of_trailmap(options: Options) -> set[str]:
    return {_OTHER_NAMES.get(name, name) for name in options.trailmap_platforms}


def unreachable(keys: Iterable[str], known: Collection[str], options: Options) -> list[str]:
    """The keys that no device reaches. `known` are the classifiers that the old files name."""
    odd = [key for key in keys if key not in known and not _is_classifier(key, options)]
    if not odd:
        return []
    lineage = options.lineage
    given = (*options.classifiers, *options.devices, *lineage.parents, options.platform or ALL)
    devices = (*known, *given, *USUAL_CLASSIFIERS)
    reached = {ALL}.union(*map(lineage.device_chain, devices))
    return sorted(key for key in odd if key not in reached)


def _decide(
    file_name: str,
    said: Mapping[str, Any],
    body: Any,
    tools: Iterable[str],
    id_parts: Iterable[str],
    targets: Iterable[str],
    options: Options,
) -> list[str]:
    """The platforms that the surest evidence shows. No name outranks the trailmap's list."""
    driver = words(said.get("driver")).lower().split("_")
    listed = said.get("platforms")
    app = of_trailmap(options)
    possible = app.intersection(PLATFORMS) if app else set(PLATFORMS)
    found = (
        _stated(file_name.split(".")[1:-2], options)
        or _stated([said.get("platform")], options)
        or _sole({_DRIVERS.get(word, word) for word in driver}.intersection(PLATFORMS))
        or _stated(targets, options)
        or _selected(body)
        or _sole(possible & {m.lastgroup for tool in tools if (m := _BUILT_IN_TOOL.match(tool))})
        or _sole(possible & {part.lower() for part in id_parts})
        or _stated(listed if isinstance(listed, list | dict) else [listed], options)
        or _sole(app)
        or filter(None, [options.platform])
    )
    return sorted(found)


def _stated(values: Iterable[Any], options: Options) -> set[str]:
    names = (_OTHER_NAMES.get(word, word) for value in values if (word := words(value).lower()))
    return {name for name in names if _is_classifier(name, options)}


def _is_classifier(name: str, options: Options) -> bool:
    if name in PLATFORMS or name in options.classifiers or name in options.devices:
        return True
    chain = set(options.lineage.chain(name))
    return not (chain.isdisjoint(USUAL_CLASSIFIERS) and chain.isdisjoint(options.lineage.parents))


def _sole(platforms: set[str]) -> set[str]:
    return platforms if len(platforms) == 1 else set()


def _selected(body: Any) -> set[str]:
    """The platforms of the selector blocks, at any depth."""
    keys, pending = set(), [body]
    while pending:
        if type(data := pending.pop()) is list:
            pending += data
        elif type(data) is dict:
            keys.update([key for key, value in data.items() if type(value) is dict])
            pending += data.values()
    return {platform for platform, blocks in _BLOCKS.items() if blocks & keys}


def _tools(calls: Iterable[Any]) -> Iterator[str]:
    return (next(iter(call)) for call in calls if mapping(call))


def _legacy_calls(items: Any) -> Iterator[Any]:
    """The calls that a legacy trail replays, as they are written."""
    for item in map(mapping, sequence(items)):
        head = item.get("trailhead")
        yield from [{head: {}}] if isinstance(head, str) else sequence(mapping(head).get("tools"))
        yield from sequence(item.get("tools"))
        if "maestro" in item:
            yield item
        for step in map(mapping, sequence(item.get("prompts"))):
            if words(step.get("recordable")).lower() != "false":
                yield from sequence(mapping(step.get("recording")).get("tools"))
