"""Finds the mentions that belong together: the items of a list, and the alternatives of a test."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

from migrate.references.usages import Usage

Groups = dict[Usage, list[Usage]]  # for each place its group, of which it is a member

_FARTHEST = 2000  # characters between two items, with the comments among them
_WORD = re.compile(r"\w+")
_ANOTHER_SEARCH = re.compile(r"\b(?:find|git|if|elif|for)\b|;|\s\|\s+\w+ ")
_ASSIGNED = re.compile(r"\s*(\w+) *(?:\+?=|\.extend\()")
_ADDED = re.compile(r"\s*(\w+) *(?:\+=|\.extend\()")
_OR = re.compile(r"\|\||\bor\b")


def alternatives(usages: Sequence[Usage]) -> Groups:
    """Group the mentions that are alternatives of one test.

    As in `-name A -o -name B`: a file that several of them match is still selected once.
    """
    return _runs(usages, _are_alternatives)


def items(usages: Sequence[Usage]) -> Groups:
    """Group the mentions that are items of one list.

    As in `run A B`: the same is done with each, so equal ones would do it twice.
    """
    runs = _runs(usages, _are_items)
    alike: dict[object, list[Usage]] = defaultdict(list)
    for usage in usages:
        if not usage.is_prose and len(runs[usage]) == 1:
            rest = _WORD.findall(f"{usage.before} _ {usage.after} {usage.body}")
            alike[(*(at for at, _ in usage.heads[:1]), *rest)].append(usage)
    return runs | {usage: group for group in alike.values() for usage in group}


def _runs(usages: Sequence[Usage], belong: Callable[[Usage, Usage, str], bool]) -> Groups:
    groups = {usage: [usage] for usage in usages}
    for is_prose in (False, True):
        for one, other in pairwise(usage for usage in usages if usage.is_prose == is_prose):
            start, end = one.mention.end, other.mention.start
            text = one.file.text if is_prose else one.file.code
            if end - start < _FARTHEST and belong(one, other, text[start:end]):
                groups[one].append(other)
                groups[other] = groups[one]
    return groups


def _are_items(one: Usage, other: Usage, between: str) -> bool:
    """Nothing is between them but punctuation, and what stands before the first one too.

    Or the second line adds to the list that the first one makes.
    """
    if one.is_prose or one.takes_away != other.takes_away:
        return False
    if (name := _ASSIGNED.match(one.before)) and between.count("\n") == 1:
        added = _ADDED.match(other.before)
        if added and added[1] == name[1]:
            return True
    words = _WORD.findall(between)
    return not words or _WORD.findall(one.before)[-len(words) :] == words


def _are_alternatives(one: Usage, other: Usage, between: str) -> bool:
    is_one_statement = other.mention.start < one.last
    if one.is_prose:
        return is_one_statement
    if "path" in (one.use, other.use) or "apart" in (one.use, other.use):
        return False
    if one.takes_away != other.takes_away or _ANOTHER_SEARCH.search(between):
        return False
    is_continued = between.count("\n") == 1 and _OR.search(between)
    return bool(is_one_statement or is_continued or _are_items(one, other, between))
