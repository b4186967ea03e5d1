"""Which platform a file is for, when its name does not say."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from migrate.conversion import Options, kind_of
from migrate.lineage import PLATFORMS, USUAL_CLASSIFIERS
from migrate.model.waypoint import FLAT_KEYS
from migrate.source import Document
from migrate.source.data import mapping, sequence

if TYPE_CHECKING:
    from migrate.model.legacy import LegacyTrail

PLATFORM_KEYS = ("platform", "driver", "platforms")
PLATFORM_SPELLINGS = {**{name: name for name in PLATFORMS}, "compose": "desktop"}
DRIVER_WORDS = {**PLATFORM_SPELLINGS, "playwright": "web"}
SELECTOR_KEYS = {
    "androidAccessibility": "android",
    "androidMaestro": "android",
    "iosMaestro": "ios",
    "iosAxe": "ios",
    "web": "web",
    "compose": "desktop",
}
# How the names of Trailblaze's own tools start. Before other words, `compose` is the verb.
TOOL_PREFIXES = {
    "android": ("android_", "androidSystemUiDemoMode"),
    "ios": ("ios_",),
    "web": ("web_", "playwright_"),
    "desktop": tuple(
        f"compose_{verb}" for verb in ("click", "request_", "scroll", "type", "verify_", "wait")
    ),
}


class _Signs(NamedTuple):
    """What a file says that may show its platform."""

    name: str
    keys: Mapping[str, Any]  # a trail's config, or another file's root
    body: Any
    calls: Sequence[Any] = ()
    id_parts: Sequence[str] = ()
    destinations: Collection[str] = ()  # the keys of `toByPlatform`


def is_classifier(name: str, options: Options) -> bool:
    """Whether a file's stem, or a dotted part of its name, is a classifier."""
    if name in PLATFORMS or name in options.classifiers or name in options.devices:
        return True
    lineage = options.lineage
    return any(
        known in USUAL_CLASSIFIERS or known in lineage.parents for known in lineage.chain(name)
    )


def trail_platforms(trail: LegacyTrail, options: Options) -> list[str]:
    """The classifiers that a trail belongs under, if it is not named for one."""
    calls = [call for step in trail.steps if step.recording for call in step.recording.data]
    said = {key: trail.setting(key) for key in ("platform", "driver")}
    parts = _parts("/", trail.config["id"].data) if "id" in trail.config else []
    return _platforms(_Signs(trail.document.name, said, calls, calls, parts), options)


def flat_platforms(document: Document, options: Options, key: str | None = None) -> list[str]:
    """The classifiers that a waypoint's or an edge's flat body belongs under.

    With `key`, the body of that classifier stands for the flat one.
    """
    root = mapping(document.data)
    parts = _parts("/", root.get("id"))
    if kind_of(document.name) == "waypoints":
        block = root if key is None else mapping(root[key])
        body = [block.get(name) for name in FLAT_KEYS]
        return _platforms(_Signs(document.name, root, body, id_parts=parts), options)
    calls = sequence(root.get("tools" if key is None else key))
    ends = mapping(root.get("shortcut") or root.get("trailhead"))
    parts += _parts("_", root.get("id")) + _parts("/", ends.get("from"), ends.get("to"))
    destinations = mapping(ends.get("toByPlatform"))
    return _platforms(_Signs(document.name, root, calls, calls, parts, destinations), options)


def stated_platform(platform: str, options: Options) -> str | None:
    """What a `platform:` value means, if it is one we know."""
    word = platform.lower()
    return PLATFORM_SPELLINGS.get(word) or (word if is_classifier(word, options) else None)


def _platforms(signs: _Signs, options: Options) -> list[str]:
    return next(filter(None, _evidence(signs, options)), [])


def _evidence(signs: _Signs, options: Options) -> Iterator[list[str]]:
    """Each kind of sign's answer, the surest first."""
    of_trailmap = [PLATFORM_SPELLINGS.get(name, name) for name in options.trailmap_platforms]

    def stated(words: Iterable[object]) -> list[str]:
        return sorted({found for word in words if (found := stated_platform(str(word), options))})

    def guessed(platforms: Iterable[str]) -> list[str]:
        """The one platform that names point to, if there is just one.

        A name is a weak sign, which never counts against the trailmap's list.
        """
        return _only(p for p in platforms if p in (of_trailmap or PLATFORMS))

    platform, driver = (str(signs.keys.get(key) or "") for key in ("platform", "driver"))
    yield stated(signs.name.split(".")[1:-2])
    yield stated([platform])
    yield _only(DRIVER_WORDS.get(word) for word in driver.lower().split("_"))
    yield stated(signs.destinations)
    yield sorted(set(_selector_platforms(signs.body)))
    tools = {next(iter(call)) for call in signs.calls if isinstance(call, dict) and call}
    yield guessed(
        p for tool in tools for p, starts in TOOL_PREFIXES.items() if tool.startswith(starts)
    )
    yield guessed(part for part in signs.id_parts if part in PLATFORMS)
    listed = signs.keys.get("platforms")
    yield stated(listed if isinstance(listed, list | dict) else [listed])
    yield _only(of_trailmap)
    yield [options.platform] if options.platform else []


def _parts(separator: str, *ids: object) -> list[str]:
    return [part for id_ in ids if isinstance(id_, str) for part in id_.lower().split(separator)]


def _only(platforms: Iterable[str | None]) -> list[str]:
    distinct = {platform for platform in platforms if platform}
    return list(distinct) if len(distinct) == 1 else []


def _selector_platforms(data: Any) -> Iterator[str]:
    if isinstance(data, dict):
        for key, value in data.items():
            if key in SELECTOR_KEYS and isinstance(value, dict):
                yield SELECTOR_KEYS[key]
            yield from _selector_platforms(value)
    elif isinstance(data, list):
        for item in data:
            yield from _selector_platforms(item)
