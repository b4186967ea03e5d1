"""Which platform a file is for, when its name does not say."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any

from migrate.conversion import Options
from migrate.lineage import PLATFORMS, USUAL_CLASSIFIERS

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


def platforms_of(
    name: str,
    options: Options,
    body: Any,
    platform: str = "",
    driver: str = "",
    ids: Iterable[str] = (),
) -> list[str]:
    """The classifiers that a file's body belongs under, by the first evidence that gives any."""
    return next(filter(None, _evidence(name, options, body, platform, driver, ids)), [])


def stated_platform(platform: str, options: Options) -> str | None:
    """What a `platform:` value means, if it is one we know."""
    word = platform.lower()
    return PLATFORM_SPELLINGS.get(word) or (word if is_classifier(word, options) else None)


def _evidence(
    name: str, options: Options, body: Any, platform: str, driver: str, ids: Iterable[str]
) -> Iterator[list[str]]:
    yield sorted(
        {found for part in name.split(".")[1:-2] if (found := stated_platform(part, options))}
    )
    yield [found] if (found := stated_platform(platform, options)) else []
    yield _only(DRIVER_WORDS.get(word) for word in driver.lower().split("_"))
    yield sorted(set(_selector_platforms(body)))
    # Not `compose`: in an id that is far more often the verb.
    yield _only(
        word for id_ in ids for word in map(str.lower, _WORD.findall(id_)) if word in PLATFORMS
    )
    yield _only(options.trailmap_platforms)
    yield [options.platform] if options.platform else []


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
