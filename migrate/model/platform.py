"""Which platform a file is for, when its name does not say."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from migrate.conversion import Options, kind_of
from migrate.lineage import PLATFORMS, USUAL_CLASSIFIERS
from migrate.model.waypoint import FLAT_KEYS
from migrate.source import Document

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
_WORD = re.compile(r"iOS|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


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
    calls = [step.recording.data for step in trail.steps if step.recording]
    said = {key: trail.setting(key) for key in ("platform", "driver")}
    ids = [trail.config["id"].data] if "id" in trail.config else []
    return next(filter(None, _evidence(trail.document.name, said, calls, ids, options)), [])


def flat_platforms(document: Document, options: Options, key: str | None = None) -> list[str]:
    """The classifiers that a waypoint's or an edge's flat body belongs under.

    With `key`, the body of that classifier stands for the flat one.
    """
    root = _mapping(document.data)
    ids = [root.get("id")]
    if kind_of(document.name) == "waypoints":
        block = root if key is None else _mapping(root[key])
        body = [block.get(name) for name in FLAT_KEYS]
    else:
        body = root.get("tools" if key is None else key) or []
        ends = _mapping(root.get("shortcut") or root.get("trailhead"))
        ids += [ends.get("from"), ends.get("to")]
    return next(filter(None, _evidence(document.name, root, body, ids, options)), [])


def stated_platform(platform: str, options: Options) -> str | None:
    """What a `platform:` value means, if it is one we know."""
    word = platform.lower()
    return PLATFORM_SPELLINGS.get(word) or (word if is_classifier(word, options) else None)


def _evidence(
    name: str, said: Mapping[str, Any], body: Any, ids: Iterable[Any], options: Options
) -> Iterator[list[str]]:
    """The first answer that is not empty decides."""
    platform, driver = (str(said.get(key) or "") for key in ("platform", "driver"))
    yield sorted(
        {found for part in name.split(".")[1:-2] if (found := stated_platform(part, options))}
    )
    yield [found] if (found := stated_platform(platform, options)) else []
    yield _only(DRIVER_WORDS.get(word) for word in driver.lower().split("_"))
    yield sorted(set(_selector_platforms(body)))
    # Not `compose`: in an id that is far more often the verb.
    words = (word.lower() for id_ in ids if isinstance(id_, str) for word in _WORD.findall(id_))
    yield _only(word for word in words if word in PLATFORMS)
    listed = said.get("platforms")
    names = listed if isinstance(listed, list | dict) else [listed]
    yield sorted({found for each in names if (found := stated_platform(str(each), options))})
    yield _only(options.trailmap_platforms)
    yield [options.platform] if options.platform else []


def _mapping(data: Any) -> dict[str, Any]:
    return data if isinstance(data, dict) else {}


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
