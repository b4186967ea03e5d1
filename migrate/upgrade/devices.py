"""Work out which devices replay a list of calls, and with which driver."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from migrate.conversion import Options
from migrate.findings import Refusal
from migrate.lineage import ALL, GENERIC_NAMES, USUAL_LOCAL_CLASSIFIERS, stem_of
from migrate.model.legacy import is_legacy, read_legacy
from migrate.model.platform import flat_platforms, is_classifier, stated_platform, trail_platforms
from migrate.releases import NEWEST
from migrate.releases.tools import vocabulary
from migrate.source import Document
from migrate.source.data import Place, mapping, sequence, words
from migrate.upgrade.sites import Body, bodies, is_edge


class Device(NamedTuple):
    """What decides how a call is spelled. A body that is not keyed may serve many `platforms`."""

    platforms: tuple[str, ...]
    driver: str = ""  # in capitals; "" if none is pinned

    @property
    def platform(self) -> str | None:
        return self.platforms[0] if len(self.platforms) == 1 else None


@dataclass(eq=False)
class Fleet:
    """The devices of one file. `is_member` says that its name is known to be a classifier.

    If it `may_inherit` a driver in a merge, nothing is known of a device that pins none.
    """

    document: Document
    options: Options
    is_member: bool = False
    may_inherit: bool = False
    _readers: dict[tuple[str, ...], dict[str, Device]] = field(default_factory=dict)

    def readers(self, body: Body) -> dict[str, Device]:
        """The devices that read a body, by classifier, broad first.

        The first one is the device that the body's key is for.
        """
        if body.key is None:
            return {"": self._unkeyed}
        if (view := (body.key, *body.keys)) not in self._readers:
            self._readers[view] = self._of_key(body.key, body.keys)
        return self._readers[view]

    def _of_key(self, key: str, keys: Collection[str]) -> dict[str, Device]:
        lineage = self.options.lineage
        named = {key, *self._drivers, *((*self._platforms, *self._others) if key == ALL else ())}
        names = [name for name in named if lineage.winner(keys, name) == key or name == key]
        # Any device of a platform may read `all`, and must not find another platform's call there.
        needed = self._platforms if key == ALL and len(self._platforms) > 1 else ()
        real = [n for n in names if n in needed or not self._is_only_a_name(n)] or [key]
        return {name: self._device(name) for name in lineage.broad_first(real)}

    def _is_only_a_name(self, key: str) -> bool:
        """Whether every device below the key has a driver or platform that the key lacks."""
        if key == ALL:
            return bool(self._platforms)
        lineage = self.options.lineage
        if lineage.resolve(self._drivers, key):
            return False
        known = self.options.devices or USUAL_LOCAL_CLASSIFIERS
        family = [name for name in known if key in lineage.chain(name)]
        return bool(family) and all(lineage.resolve(self._drivers, name) for name in family)

    def _device(self, name: str) -> Device:
        lineage = self.options.lineage
        return _device([lineage.platform(name)], lineage.resolve(self._drivers, name) or "")

    @cached_property
    def _drivers(self) -> dict[str, str]:
        declared = mapping(self._config.get("devices"))
        return {
            name: words(entry.get("driver") if isinstance(entry, dict) else entry)
            for name, entry in declared.items()
            if "devices" not in mapping(entry)
        }

    @cached_property
    def _platforms(self) -> set[str]:
        """Those that the trail is offered to, if it names any."""
        keys = {*self._drivers, *self._body_keys}
        return set() if is_edge(self.document) else self.options.lineage.platforms_named(keys)

    @cached_property
    def _others(self) -> set[str]:
        """The multi-device set-ups, and the keys whose platform is not known."""
        keys = {*mapping(self._config.get("devices")), *self._body_keys}
        return {key for key in keys if not self.options.lineage.platform(key)}

    @cached_property
    def _body_keys(self) -> set[str]:
        return {body.key for body in bodies(self.document) if body.key}

    @cached_property
    def _config(self) -> dict[str, Any]:
        return {} if is_edge(self.document) else _config_of(self.document)

    @cached_property
    def _unkeyed(self) -> Device:
        driver = words(self._config.get("driver"))
        if self.may_inherit and not driver:
            return Device(())
        return _device(list(map(self.options.lineage.platform, self._classifiers())), driver)

    def _classifiers(self) -> list[str]:
        document, options = self.document, self.options
        if is_edge(document):
            return flat_platforms(document, options)
        stem = stem_of(document.name)
        if document.name in GENERIC_NAMES:  # the files beside it count before --platform does
            options = replace(options, platform=None)
        elif self.is_member or (not options.named and is_classifier(stem, options)):
            stated = stated_platform(words(self._config.get("platform")), options)
            return [options.lineage.platform(stem) or stated or stem]
        try:
            return trail_platforms(read_legacy(document), options)
        except Refusal:
            return []


def pinned_drivers(document: Document) -> Iterator[tuple[Place, str]]:
    """Each driver that a trail names, also inside a multi-device set-up."""
    config = {} if is_edge(document) else _config_of(document)
    if not is_legacy(document):
        yield from _in_devices(("config", "devices"), config.get("devices"))
    elif driver := words(config.get("driver")):
        yield (0, "config", "driver"), driver


def _in_devices(place: Place, devices: Any) -> Iterator[tuple[Place, str]]:
    for name, entry in mapping(devices).items():
        if driver := words(entry):
            yield (*place, name), driver
        elif driver := words(mapping(entry).get("driver")):
            yield (*place, name, "driver"), driver
        yield from _in_devices((*place, name, "devices"), mapping(entry).get("devices"))


def _config_of(document: Document) -> dict[str, Any]:
    holder = next(iter(sequence(document.data)), document.data)
    return mapping(mapping(holder).get("config"))


def _device(platforms: list[str | None], driver: str) -> Device:
    driver = driver.upper()
    if platform := vocabulary(NEWEST.name).drivers.get(driver):
        return Device((platform,), driver)
    return Device(() if None in platforms else tuple(sorted(set(filter(None, platforms)))), driver)
