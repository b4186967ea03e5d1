"""Classifiers, their ancestors, and the one rule that picks a value for a device."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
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

Key = TypeVar("Key")
Value = TypeVar("Value")


def stem_of(path: str) -> str:
    """Return a trail file's name or path without `.trail.yaml`. A generic name stays as it is."""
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
        # Every step of every file asks about the same few devices.
        self._chains = _Memo(self._build_chain)
        self._keys_tried = _Memo(self._list_keys_tried)

    def parent(self, classifier: str) -> str | None:
        """Return the override if there is one, else the name without its last `-segment`."""
        if classifier in self.parents:
            return self.parents[classifier]
        head, _, last = classifier.rpartition("-")
        if head and last:
            return head
        return None

    def chain(self, classifier: str) -> tuple[str, ...]:
        """Return the classifier, then its ancestors. A cycle stops at the first repeat."""
        return self._chains[classifier]

    def device_chain(self, device: str | Sequence[str]) -> tuple[str, ...]:
        """Return the chain of the joined segments, then that of each segment, last first.

        For `ios-iphone` it is `ios-iphone`, `ios`, `iphone`.
        """
        if not isinstance(device, str):
            device = tuple(device)
        return self._keys_tried[device][:-1]  # without `all`

    def winner(self, keys: Container[str], device: str | Sequence[str]) -> str | None:
        """Return the first of `keys` on the device's chain, else `all` if it is one, else None."""
        if not isinstance(device, str):
            device = tuple(device)
        for name in self._keys_tried[device]:
            if name in keys:
                return name
        return None

    def resolve(self, keyed: Mapping[str, Value], device: str | Sequence[str]) -> Value | None:
        """Return the value under the winning key, or None if no key reaches the device."""
        key = self.winner(keyed, device)
        if key is None:
            return None
        return keyed[key]

    def platform(self, classifier: str) -> str | None:
        """Return the platform that a classifier descends from, if any."""
        for name in self._chains[classifier]:
            if name in PLATFORMS:
                return name
        return None

    def platforms_named(self, keys: Collection[str]) -> set[str]:
        """Return the platforms that a trail with these keys is offered to; none if to every one.

        Only a key's text before its first hyphen counts, in any case. Overrides do not.
        """
        return set(map(_get_first_segment, keys)).intersection(PLATFORMS)

    def is_offered(self, keys: Collection[str], device: str) -> bool:
        """Return whether a trail with these keys is offered to the device.

        A device of no known platform is taken to be offered a trail that has a key for it.
        """
        named = self.platforms_named(keys)
        if not named:
            return True
        platform = self.platform(device) or _get_first_segment(device)
        if platform in PLATFORMS:
            return platform in named
        return self.winner(keys, device) is not None

    def broad_first(self, classifiers: Iterable[str]) -> list[str]:
        """Sort `all` first, then families by name, each with an ancestor before its descendants."""
        return sorted(classifiers, key=lambda name: (name != ALL, self._chains[name][::-1]))

    @staticmethod
    def file_names(device: str | Sequence[str]) -> tuple[str, ...]:
        """Return the files that a device tries in a directory, in order. Overrides do not count."""
        if not isinstance(device, str):
            device = tuple(device)
        return _list_file_names(device)

    @staticmethod
    def file_run_by(names: Container[str], device: str | Sequence[str]) -> str | None:
        """Return the one of a directory's file names that the device runs."""
        for name in Lineage.file_names(device):
            if name in names:
                return name
        return None

    def _build_chain(self, classifier: str) -> tuple[str, ...]:
        chain: list[str] = []
        name: str | None = classifier
        while name and name not in chain:
            chain.append(name)
            name = self.parent(name)
        return tuple(chain)

    def _list_keys_tried(self, device: str | Sequence[str]) -> tuple[str, ...]:
        """Return the device's chain, and then `all`."""
        if isinstance(device, str):
            # What follows the platform is one segment, as in [android, revyl-cloud].
            device = device.split("-", 1)
        segments = _drop_blanks(device)
        names = list(self.chain("-".join(segments)))
        for segment in reversed(segments):
            names += self.chain(segment)
        return (*dict.fromkeys(names), ALL)


class _Memo(dict[Key, Value]):
    """A function's results by its argument. Unlike `functools.cache`, it can go to a worker."""

    def __init__(self, function: Callable[[Key], Value]) -> None:
        self._function = function

    def __missing__(self, key: Key) -> Value:
        self[key] = self._function(key)
        return self[key]


@lru_cache(maxsize=256)  # every bundle asks about the same few devices
def _list_file_names(device: str | Sequence[str]) -> tuple[str, ...]:
    if device in USUAL_CLASSIFIERS:
        # These report two segments, so [android, revyl-cloud] tries no android-revyl.trail.yaml.
        device = str(device).split("-", 1)
    elif isinstance(device, str):
        # A company's own device may report any number, as in [android, phone, 37].
        device = device.split("-")
    segments = _drop_blanks(device)
    names = []
    while segments:
        names.append("-".join(segments) + TRAIL_SUFFIX)
        segments.pop()
    return (*names, *GENERIC_NAMES)


def _get_first_segment(key: str) -> str:
    return key.partition("-")[0].lower()


def _drop_blanks(segments: Iterable[str]) -> list[str]:
    return [segment for segment in segments if segment.strip()]
