"""Which platform a file is for, when its name does not say.

`proof/platform.py` has the same tables on purpose, so that a wrong row here fails the proof.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from migrate.conversion import Options, kind_of
from migrate.lineage import PLATFORMS, USUAL_CLASSIFIERS
from migrate.model.keyed import FLAT_KEYS
from migrate.model.trail import Trail
from migrate.source import Document, Node, mapping, sequence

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
# How the names of Trailblaze's own tools start. In `compose_email`, `compose` is just the verb.
TOOL_PREFIXES = {
    "android": ("android_", "androidSystemUiDemoMode"),
    "ios": ("ios_",),
    "web": ("web_", "playwright_"),
    "desktop": (
        "compose_click",
        "compose_request_",
        "compose_scroll",
        "compose_type",
        "compose_verify_",
        "compose_wait",
    ),
}


class _PlatformEvidence(NamedTuple):
    """What a file says that may show its platform."""

    file_name: str
    keys: Mapping[str, Any]  # a trail's config, or another file's root
    body: Any  # where its selectors are
    calls: Sequence[Any] = ()
    id_parts: Sequence[str] = ()
    destinations: Collection[str] = ()  # the keys of `toByPlatform`


def is_classifier(name: str, options: Options) -> bool:
    """Return whether a file's stem, or a dotted part of its name, is a classifier."""
    if name in PLATFORMS or name in options.classifiers or name in options.devices:
        return True
    lineage = options.lineage
    for name_or_ancestor in lineage.chain(name):
        if name_or_ancestor in USUAL_CLASSIFIERS or name_or_ancestor in lineage.parents:
            return True
    return False


def stated_platform(platform: str, options: Options) -> str | None:
    """Return the classifier that a `platform:` value means, or None if it is unknown."""
    word = platform.lower()
    if word in PLATFORM_SPELLINGS:
        return PLATFORM_SPELLINGS[word]
    if is_classifier(word, options):
        return word
    return None


def trail_platforms(trail: Trail, options: Options) -> list[str]:
    """Return the classifiers that a legacy trail belongs under, if it is not named for one."""
    calls = []
    for step in trail.steps:
        if step.recording:
            calls += step.recording.data
    keys = {"platform": trail.setting("platform"), "driver": trail.setting("driver")}
    id_parts = []
    if "id" in trail.config:
        id_parts = _split_id(trail.config["id"].data, "/")
    evidence = _PlatformEvidence(
        trail.document.name, keys, body=calls, calls=calls, id_parts=id_parts
    )
    return _choose_platforms(evidence, options)


def flat_platforms(document: Document, options: Options, key: str | None = None) -> list[str]:
    """Return the classifiers that a waypoint's or an edge's flat body belongs under.

    With `key`, the body of that classifier stands for the flat one.
    """
    root = mapping(document.data)
    id_parts = _split_id(root.get("id"), "/")
    if kind_of(document.name) == "waypoints":
        block = root if key is None else mapping(root[key])
        body = [block.get(name) for name in FLAT_KEYS]
        evidence = _PlatformEvidence(document.name, root, body=body, id_parts=id_parts)
        return _choose_platforms(evidence, options)

    calls = sequence(root.get("tools" if key is None else key))
    ends = mapping(root.get("shortcut") or root.get("trailhead"))
    id_parts += _split_id(root.get("id"), "_")  # an edge's id is a tool's name: `app_ios_login`
    id_parts += _split_id(ends.get("from"), "/")
    id_parts += _split_id(ends.get("to"), "/")
    destinations = mapping(ends.get("toByPlatform"))
    evidence = _PlatformEvidence(
        document.name, root, body=calls, calls=calls, id_parts=id_parts, destinations=destinations
    )
    return _choose_platforms(evidence, options)


def _split_id(value: object, separator: str) -> list[str]:
    if not isinstance(value, str):
        return []
    return value.lower().split(separator)


def _choose_platforms(evidence: _PlatformEvidence, options: Options) -> list[str]:
    """Return the platforms that the surest kind of evidence shows, of those that show any."""
    for platforms in _weigh_evidence(evidence, options):
        if platforms:
            return platforms
    return []


def _weigh_evidence(evidence: _PlatformEvidence, options: Options) -> Iterator[list[str]]:
    """Yield the platforms that each kind of evidence shows, the surest kind first."""
    # What the author stated: `login.ios.trail.yaml`, `platform: ios`, `driver: IOS_HOST`.
    yield classifiers_in_name(evidence.file_name, options)
    yield _parse_platforms([evidence.keys.get("platform") or ""], options)
    yield _find_driver_platform(evidence.keys.get("driver"))
    yield _parse_platforms(evidence.destinations, options)

    # A selector such as `iosMaestro:` matches on no other platform.
    yield sorted(set(_find_selector_platforms(evidence.body)))

    # Names: a tool `ios_clearKeychain`, an id `app/ios/home`. They may be chance, so they count
    # only if they agree, and never against the platforms that the trailmap lists.
    of_trailmap = {PLATFORM_SPELLINGS.get(name, name) for name in options.trailmap_platforms}
    possible = of_trailmap or set(PLATFORMS)
    yield _keep_if_only_one(_find_tool_platforms(evidence.calls) & possible)
    yield _keep_if_only_one(possible.intersection(PLATFORMS, evidence.id_parts))

    # What is said of more than this body: where it may run, where the app does, and `--platform`.
    listed = evidence.keys.get("platforms")
    if not isinstance(listed, list | dict):
        listed = [listed]
    yield _parse_platforms(listed, options)
    yield _keep_if_only_one(of_trailmap - {""})
    if options.in_android_tests:  # Gradle builds `src/androidTest/` for Android alone
        yield _keep_if_only_one(possible & {"android"})
    yield list(options.platforms)


def find_contradiction(document: Document, classifier: str, options: Options) -> Node | None:
    """Return a legacy trail's `platform` or `driver`, if it is of another platform than this."""
    lineage = options.lineage
    own = lineage.platform(classifier)
    if own is None:
        return None
    items = document.root.children
    if not items:
        return None
    config = items[0].get("config")
    if config is None:
        return None
    keys = mapping(config.data)
    classifiers_by_key = {
        "platform": _parse_platforms([str(keys.get("platform")).strip()], options),
        "driver": _find_driver_platform(keys.get("driver")),
    }
    for key, classifiers in classifiers_by_key.items():
        for name in classifiers:
            if lineage.platform(name) not in (own, None):
                return config[key]
    return None


def classifiers_in_name(file_name: str, options: Options) -> list[str]:
    """Return the classifiers among the dotted parts of a name, as in `login.ios.trail.yaml`."""
    return _parse_platforms(file_name.split(".")[1:-2], options)


def _find_driver_platform(driver: object) -> list[str]:
    """Return the platform in a driver's name, such as `ios` in `IOS_HOST`."""
    words = str(driver or "").strip().lower().split("_")
    platforms = {DRIVER_WORDS[word] for word in words if word in DRIVER_WORDS}
    return _keep_if_only_one(platforms)


def _parse_platforms(values: Iterable[object], options: Options) -> list[str]:
    """Return the classifiers that these values name."""
    platforms = set()
    for value in values:
        if platform := stated_platform(str(value), options):
            platforms.add(platform)
    return sorted(platforms)


def _keep_if_only_one(platforms: set[str]) -> list[str]:
    """Return the platform if there is just one, since signs that disagree show nothing."""
    if len(platforms) == 1:
        return list(platforms)
    return []


def _find_tool_platforms(calls: Iterable[Any]) -> set[str]:
    """Return the platforms whose own tools are among the calls."""
    platforms = set()
    for call in calls:
        tool = next(iter(mapping(call)), "")
        for platform, prefixes in TOOL_PREFIXES.items():
            if tool.startswith(prefixes):
                platforms.add(platform)
    return platforms


def _find_selector_platforms(data: Any) -> Iterator[str]:
    """Yield the platform of each selector, at any depth."""
    if isinstance(data, dict):
        for key, value in data.items():
            if key in SELECTOR_KEYS and isinstance(value, dict):
                yield SELECTOR_KEYS[key]
            yield from _find_selector_platforms(value)
    elif isinstance(data, list):
        for item in data:
            yield from _find_selector_platforms(item)
