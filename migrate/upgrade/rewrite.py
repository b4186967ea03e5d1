"""What a kind of rewrite answers about one call: how to upgrade it, or why it cannot be."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from migrate.source import Edit, Node


class Rewrite(NamedTuple):
    """An exact upgrade."""

    change: str  # completes "Upgraded ...", as in "`a` to `b`"
    fault: str  # why the call does not run as it is; "" if it does
    edits: Callable[[Node], list[Edit]]  # given the node of the tool's name
    note: str = ""  # what behaves differently afterwards, on every call of this kind
    caution: str = ""  # why this very call may no longer do the same


class Obstacle(NamedTuple):
    """The call is out of date, and has no exact upgrade."""

    fault: str
    advice: str


Ruling = Rewrite | Obstacle | None


def is_template(value: object) -> bool:
    """Whether a value is filled in later, so that nothing can be said about it."""
    return isinstance(value, str) and ("{{" in value or "${" in value)
