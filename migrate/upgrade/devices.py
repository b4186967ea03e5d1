"""Work out which devices replay a list of calls, and with which driver."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from migrate.conversion import Options
from migrate.findings import Refusal
from migrate.lineage import ALL, GENERIC_NAMES, USUAL_LOCAL_CLASSIFIERS, stem_of
from migrate.model.platform import flat_platforms, is_classifier, stated_platform, trail_platforms
from migrate.model.reader import read_trail
from migrate.model.trail import is_legacy
from migrate.releases import NEWEST
from migrate.releases.tools import load_vocabulary
from migrate.source import Document, Place, mapping, normalize_text
from migrate.upgrade.calls import CallList, find_bodies, is_edge


class Device(NamedTuple):
    """What decides how a call is spelled. A body that is not keyed may serve many `platforms`."""

    platforms: tuple[str, ...]  # none if they are not known
    driver: str = ""  # in capitals; "" if none is pinned

    @property
    def platform(self) -> str | None:
        """The platform, if there is just one."""
        if len(self.platforms) == 1:
            return self.platforms[0]
        return None


class FileDevices:
    """The devices of one file.

    `is_member` says that the file is part of a bundle, so its name is known to be a classifier.
    `may_inherit` says that the merge may give it another file's driver. If it then pins none
    itself, its device counts as unknown.
    """

    def __init__(
        self,
        document: Document,
        options: Options,
        *,
        is_member: bool = False,
        may_inherit: bool = False,
    ) -> None:
        self.document = document
        self.options = options
        self._is_member = is_member
        self._may_inherit = may_inherit
        self._readers_by_keys: dict[tuple[str, ...], dict[str, Device]] = {}

    def find_readers(self, body: CallList) -> dict[str, Device]:
        """Return the devices that read a body, by classifier, broad first.

        The first one is the device that the body's key is for.
        """
        if body.key is None:
            return {"": self._device_of_unkeyed_file}
        keys = (body.key, *body.keys)
        if keys not in self._readers_by_keys:
            self._readers_by_keys[keys] = self._find_keyed_readers(body.key, body.keys)
        return self._readers_by_keys[keys]

    # A file that is keyed by classifier

    def _find_keyed_readers(self, key: str, rivals: Collection[str]) -> dict[str, Device]:
        """Return the devices for which `key` is the closest of the `rivals`."""
        lineage = self.options.lineage
        candidates = {key, *self._drivers}
        always_count: Collection[str] = ()
        if key == ALL:
            candidates |= self._platforms | self._keys_without_platform
            if len(self._platforms) > 1:
                # Any device of a platform may read `all`, and must not find another's call there.
                always_count = self._platforms
        names = []
        for name in candidates:
            reads_the_key = name == key or lineage.winner(rivals, name) == key
            if reads_the_key and (name in always_count or not self._is_only_a_name(name)):
                names.append(name)
        readers = {}
        for name in lineage.broad_first(names or [key]):
            driver = lineage.resolve(self._drivers, name) or ""
            readers[name] = _make_device([lineage.platform(name)], driver)
        return readers

    def _is_only_a_name(self, key: str) -> bool:
        """Return whether every device below the key has a driver or platform that the key lacks.

        If `ios-iphone` and `ios-ipad` each pin a driver, no device runs as a bare `ios`.
        """
        if key == ALL:
            return bool(self._platforms)
        lineage = self.options.lineage
        if lineage.resolve(self._drivers, key):
            return False
        known = self.options.devices or USUAL_LOCAL_CLASSIFIERS
        family = [name for name in known if key in lineage.chain(name)]
        if not family:
            return False
        return all(lineage.resolve(self._drivers, name) for name in family)

    @cached_property
    def _drivers(self) -> dict[str, str]:
        """The driver of each declared device, or "". A multi-device set-up is no device."""
        drivers = {}
        for name, entry in mapping(self._config.get("devices")).items():
            if not isinstance(entry, dict):
                drivers[name] = normalize_text(entry)
            elif "devices" not in entry:
                drivers[name] = normalize_text(entry.get("driver"))
        return drivers

    @cached_property
    def _platforms(self) -> set[str]:
        """The platforms that a trail is offered to, if it names any."""
        if is_edge(self.document):
            return set()
        return self.options.lineage.platforms_named({*self._drivers, *self._body_keys})

    @cached_property
    def _keys_without_platform(self) -> set[str]:
        """The multi-device set-ups, and the keys whose platform is not known."""
        keys = {*mapping(self._config.get("devices")), *self._body_keys}
        return {key for key in keys if not self.options.lineage.platform(key)}

    @cached_property
    def _body_keys(self) -> set[str]:
        return {body.key for body in find_bodies(self.document) if body.key}

    @cached_property
    def _config(self) -> dict[str, Any]:
        return _find_config(self.document)

    # A legacy trail or a flat edge

    @cached_property
    def _device_of_unkeyed_file(self) -> Device:
        driver = normalize_text(self._config.get("driver"))
        if self._may_inherit and not driver:
            return Device(())
        platforms = [self.options.lineage.platform(name) for name in self._find_classifiers()]
        return _make_device(platforms, driver)

    def _find_classifiers(self) -> list[str]:
        """Return the classifiers that the file's calls will go under."""
        document, options = self.document, self.options
        if is_edge(document):
            return flat_platforms(document, options)
        stem = stem_of(document.name)
        if document.name in GENERIC_NAMES:  # the files beside it count before --platform does
            options = options.without_platform_flag()
        elif self._is_member or (not options.named and is_classifier(stem, options)):
            stated = stated_platform(normalize_text(self._config.get("platform")), options)
            return [options.lineage.platform(stem) or stated or stem]
        try:
            return trail_platforms(read_trail(document), options)
        except Refusal:  # whoever converts the file reports that
            return []


def pinned_drivers(document: Document) -> Iterator[tuple[Place, str]]:
    """Yield each driver that a trail names, with its place, also inside a multi-device set-up."""
    config = _find_config(document)
    if not is_legacy(document):
        yield from _find_drivers(("config", "devices"), config.get("devices"))
    elif normalize_text(config.get("driver")):
        yield (0, "config", "driver"), normalize_text(config["driver"])


def _find_drivers(place: Place, devices: Any) -> Iterator[tuple[Place, str]]:
    for name, entry in mapping(devices).items():
        if normalize_text(entry):
            yield (*place, name), normalize_text(entry)
        elif isinstance(entry, dict):
            if normalize_text(entry.get("driver")):
                yield (*place, name, "driver"), normalize_text(entry["driver"])
            yield from _find_drivers((*place, name, "devices"), entry.get("devices"))


def _find_config(document: Document) -> dict[str, Any]:
    """Return a trail's config, which in a legacy trail is the first item. An edge has none."""
    if is_edge(document):
        return {}
    holder = document.data
    if is_legacy(document) and holder:
        holder = holder[0]
    return mapping(mapping(holder).get("config"))


def _make_device(platforms: list[str | None], driver: str) -> Device:
    """Return the device. If its driver is known, that decides the platform."""
    driver = driver.upper()
    drivers_platform = load_vocabulary(NEWEST.name).drivers.get(driver)
    if drivers_platform:
        return Device((drivers_platform,), driver)
    if None in platforms:
        return Device((), driver)
    named = set(filter(None, platforms))
    return Device(tuple(sorted(named)), driver)
