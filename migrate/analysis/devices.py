"""Tell whether a classifier could be a real device's, or is more likely a typing slip."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import pairwise

from migrate.analysis.bundle import Bundle
from migrate.analysis.navigation import Navigation
from migrate.lineage import ALL, PLATFORMS, USUAL_CLASSIFIERS, Lineage
from migrate.phrasing import find_closest

# How similar to a known name a name must be, from 0 to 1, to count as a typing slip.
_SLIP_OF_SIBLING = 0.85  # `ios-ipda` is at least this like `ios-ipad`; `ios-watch` is not
_SLIP_OF_LISTED = 0.8  # the user listed the name, so only a close match is held against it


def is_plausible(key: str, known: set[str], lineage: Lineage) -> bool:
    """Return whether an unknown key may be a real device.

    Teams name their own devices, so a new member of a known family (`ios-watch`) passes, unless it
    is spelled nearly like a known one (`ios-ipda`).
    """
    for name, parent in pairwise(lineage.chain(key)):
        if parent in known:
            siblings = [other for other in known if lineage.parent(other) == parent]
            return find_closest(name, siblings, _SLIP_OF_SIBLING) is None
    return False


def find_classifiers(subject: Bundle | Navigation) -> set[str]:
    """Return the classifiers that the files are named or written for."""
    classifiers: set[str] = set()
    if isinstance(subject, Bundle):
        classifiers.update(subject.own_files)
    for file in subject.files:
        classifiers.update(file.classifiers)
        for node in file.key_nodes:
            classifiers.add(node.key or "")
    return classifiers


def explain_unknown_device(
    device: str,
    lineage: Lineage,
    declared: Iterable[str],
    listed: Iterable[str],
    find_in_files: Callable[[], Iterable[str]],
) -> str | None:
    """Return why the device seems not to exist, or None if it may.

    `declared` are those of --classifier. `listed` are those of --devices, which may be in no file
    yet. `find_in_files` may read every trail, so it is called only if the name alone leaves doubt.
    """
    usual = (ALL, *PLATFORMS, *USUAL_CLASSIFIERS, *lineage.parents, *declared)
    known = _add_ancestors(usual, lineage)
    if device in known or is_plausible(device, known, lineage):
        return None
    chain = lineage.chain(device)
    in_files = _add_ancestors(find_in_files(), lineage) - known
    if in_files.intersection(chain):
        return None

    in_list = _add_ancestors(listed, lineage) - known
    if in_list.intersection(chain):
        guess = find_closest(device, known, _SLIP_OF_LISTED)
        if not guess:
            return None
    else:
        guess = find_closest(device, known | in_files)
    hint = f" Did you mean {guess!r}?" if guess else ""
    return f"unknown device {device!r}.{hint} If it is real, declare it with --classifier {device}."


def _add_ancestors(classifiers: Iterable[str], lineage: Lineage) -> set[str]:
    names: set[str] = set()
    for classifier in classifiers:
        names.update(lineage.chain(classifier))
    return names
