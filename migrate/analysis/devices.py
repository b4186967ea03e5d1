"""Whether a classifier could be a real device's, or is more likely a slip."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import pairwise

from migrate.analysis.bundle import Bundle
from migrate.analysis.navigation import Navigation
from migrate.lineage import ALL, PLATFORMS, USUAL_CLASSIFIERS, Lineage
from migrate.phrasing import nearest

_SLIP = 0.85  # `ios-ipda` is at least this like a known name; `ios-watch` is not


def is_plausible(key: str, known: set[str], lineage: Lineage) -> bool:
    """Whether an unknown key may be a real device.

    The vocabulary is open, so a new member of a known family passes unless it is a slip.
    """
    for name, parent in pairwise(lineage.chain(key)):
        if parent in known:
            siblings = (other for other in known if lineage.parent(other) == parent)
            return nearest(name, siblings, _SLIP) is None
    return False


def named_in(subject: Bundle | Navigation) -> set[str]:
    """The classifiers that the files are named or written for."""
    named = set(subject.own_files) if isinstance(subject, Bundle) else set()
    for file in subject.files:
        named.update(file.classifiers, (key.key or "" for key in file.keys))
    return named


def doubt_about(
    device: str,
    lineage: Lineage,
    declared: Iterable[str],
    listed: Iterable[str],
    found: Callable[[], Iterable[str]],
) -> str | None:
    """Why the device seems not to exist. One that is `listed` may be in no file yet."""

    def families(names: Iterable[str]) -> set[str]:
        return {family for name in names for family in lineage.chain(name)}

    known = families((ALL, *PLATFORMS, *USUAL_CLASSIFIERS, *lineage.parents, *declared))
    if device in known or is_plausible(device, known, lineage):
        return None
    chain, own = lineage.chain(device), families(found()) - known
    if own.intersection(chain):
        return None
    is_listed = bool((families(listed) - known).intersection(chain))
    guess = nearest(device, known, 0.8) if is_listed else nearest(device, known | own)
    if is_listed and not guess:
        return None
    hint = f" Did you mean {guess!r}?" if guess else ""
    return f"unknown device {device!r}.{hint} If it is real, declare it with --classifier {device}."
