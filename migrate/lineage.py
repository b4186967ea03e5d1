"""Classifiers, their ancestors, and the one rule that picks a value for a device."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

PLATFORMS = ("android", "ios", "web", "desktop")
USUAL_CLASSIFIERS = (
    "android-phone",
    "android-tablet",
    "android-revyl-cloud",
    "ios-iphone",
    "ios-ipad",
    "ios-revyl-cloud",
    "desktop-compose",
)
USUAL_LOCAL_CLASSIFIERS = tuple(name for name in USUAL_CLASSIFIERS if not name.endswith("-cloud"))
ALL = "all"
TRAIL_SUFFIX = ".trail.yaml"
UNIFIED_NAME = "trail.yaml"
FALLBACK_NAME = "blaze.yaml"
GENERIC_NAMES = (UNIFIED_NAME, FALLBACK_NAME, "trailblaze.yaml")  # in the order a device tries

Value = TypeVar("Value")


def stem_of(path: str) -> str:
    """A trail file's name or path without `.trail.yaml`. A generic name stays as it is."""
    return path.removesuffix(TRAIL_SUFFIX)


class Lineage:
    """Trailblaze's classifier hierarchy, with optional `{child: parent}` overrides.

    A device is given by the segments it reports (`["ios", "iphone"]`) or by its classifier
    (`"ios-iphone"`).
    """

    def __init__(self, parents: Mapping[str, str] | None = None) -> None:
        self.parents = dict(parents or {})
        for child, parent in self.parents.items():
            if not child.strip() or not parent.strip():
                raise ValueError(f"the override '{child}={parent}' has a blank side")
            if child == parent:
                raise ValueError(f"the override '{child}={parent}' makes a name its own parent")
        self._chains: dict[str, tuple[str, ...]] = {}
        self._lookups: dict[str, tuple[str, ...]] = {}

    def parent(self, classifier: str) -> str | None:
        """The override if there is one, else the name without its last `-segment`."""
        if classifier in self.parents:
            return self.parents[classifier]
        head, _, last = classifier.rpartition("-")
        return head if head and last else None

    def chain(self, classifier: str) -> tuple[str, ...]:
        """The classifier, then its ancestors. A cycle stops at the first repeat."""
        if classifier not in self._chains:
            chain: list[str] = []
            name: str | None = classifier
            while name and name not in chain:
                chain.append(name)
                name = self.parent(name)
            self._chains[classifier] = tuple(chain)
        return self._chains[classifier]

    def device_chain(self, device: str | Sequence[str]) -> tuple[str, ...]:
        """The chain of the joined segments, then that of each segment, last first."""
        # What follows the platform is one segment, as in [android, revyl-cloud].
        segments = _present(device.split("-", 1) if isinstance(device, str) else device)
        names = ["-".join(segments), *reversed(segments)]
        return tuple(dict.fromkeys(name for start in names for name in self.chain(start)))

    def winner(self, keys: Container[str], device: str | Sequence[str]) -> str | None:
        """Closest wins: the first of `keys` on the device's chain, which `all` ends."""
        for name in self._lookup(device):
            if name in keys:
                return name
        return None

    def resolve(self, keyed: Mapping[str, Value], device: str | Sequence[str]) -> Value | None:
        """The value under the winning key, or None if no key reaches the device."""
        key = self.winner(keyed, device)
        return None if key is None else keyed[key]

    def platform(self, classifier: str) -> str | None:
        """The platform that a classifier descends from, if any."""
        return next((name for name in self.chain(classifier) if name in PLATFORMS), None)

    def platforms_named(self, keys: Collection[str]) -> set[str]:
        """The platforms that a trail with these keys is offered to; empty if to every one.

        Only a key's text before its first hyphen counts, in any case. Overrides do not.
        """
        return {key.partition("-")[0].lower() for key in keys}.intersection(PLATFORMS)

    def is_offered(self, keys: Collection[str], device: str) -> bool:
        """Whether a trail with these keys is offered to the device.

        A device of no known platform is taken to be offered a trail that has a key for it.
        """
        named = self.platforms_named(keys)
        platform = self.platform(device) or next(iter(self.platforms_named([device])), None)
        if platform:
            return not named or platform in named
        return not named or self.winner(keys, device) is not None

    def broad_first(self, classifiers: Iterable[str]) -> list[str]:
        """Families by name, and in each an ancestor before its descendants."""
        return sorted(classifiers, key=lambda name: (name != ALL, self.chain(name)[::-1]))

    @staticmethod
    def file_names(device: str | Sequence[str]) -> tuple[str, ...]:
        """The files that a device tries in a directory, in order. Overrides do not count."""
        segments = _present(device.split("-") if isinstance(device, str) else device)
        own = ("-".join(segments[:n]) + TRAIL_SUFFIX for n in range(len(segments), 0, -1))
        return (*own, *GENERIC_NAMES)

    @staticmethod
    def file_run_by(names: Container[str], device: str | Sequence[str]) -> str | None:
        """The one of a directory's file names that the device runs."""
        tried = _file_names(device if isinstance(device, str) else tuple(device))
        return next(filter(names.__contains__, tried), None)

    def _lookup(self, device: str | Sequence[str]) -> tuple[str, ...]:
        if not isinstance(device, str):
            return (*self.device_chain(device), ALL)
        if device not in self._lookups:
            self._lookups[device] = (*self.device_chain(device), ALL)
        return self._lookups[device]


_file_names = lru_cache(maxsize=256)(Lineage.file_names)


def _present(segments: Iterable[str]) -> list[str]:
    return [segment for segment in segments if segment.strip()]
