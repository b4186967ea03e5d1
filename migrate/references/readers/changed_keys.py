"""Tells whether a search looks for a key of a trail that the migration respells or moves."""

from __future__ import annotations

import re
from functools import cache

from migrate.lineage import ALL, PLATFORMS
from migrate.model.reader import ITEM_KEYS, TEXT_KEYS
from migrate.model.trail import DESCRIPTIVE_SETTINGS, ROOT_KEYS, RUN_SETTINGS, STEP_KEYS
from migrate.releases import ALL_RELEASES
from migrate.releases.tools import load_old_selector, load_vocabulary

# No converted trail has these, so a search changes even if it leaves out the colon.
_LEGACY_KEYS = ("prompts", "tools", "platform", "postcondition", "displayName", "autoSatisfied")
_MOVED_SETTINGS = ("app", "devices", "driver", "skip", "source", "sourceReason", "type", "reason")
_RESHAPED_ARGUMENTS = (
    "selector", "nodeSelector", "extras", "connected", "wifi", "cellular", "bluetooth",
    "airplaneMode", "assertWaypoint", "mobile_maestro", "commands",
)  # fmt: skip
# What stands before the colon of `platform: ios` or `(skip|driver):`, but not of `https://`.
_BEFORE_COLON = re.compile(r"(\([^()]*\)|[^\s|(^]+)(?: [*?])?(?<![\[:]):(?![/:\]])")
# Any indentation at all, as in `^\s*`.
_ANY_INDENTATION = re.compile(r"(?:\\s|\[\[:(?:space|blank):\]\]|\[[ \\t-]+\]| )(?:\*|\\?\+)")
# A certain indentation, as in `^  x:`, `^\s{4}x:`, `^- ` or `^x:`.
_FIXED_INDENTATION = re.compile(r"(?<!\[)\^(?:[ -]|\\s|\[\[:|[a-z]\w*:)")


def asks_for_changed_key(expression: str, ignores_case: bool) -> bool:
    """Return whether an expression of `grep` depends on how a trail spells or indents its keys."""
    expression = _ANY_INDENTATION.sub("(", expression.replace("\\|", "|"))
    if _FIXED_INDENTATION.search(expression):
        return True
    keys = _list_changed_keys()
    legacy_keys = set(_LEGACY_KEYS)
    if ignores_case:
        expression = expression.lower()
        keys = frozenset(map(str.lower, keys))
        legacy_keys = set(map(str.lower, legacy_keys))
    for alternative in expression.split("|"):
        if alternative.strip("^$()\\- ") in legacy_keys:
            return True
    for before_colon in _BEFORE_COLON.findall(expression):
        for alternative in before_colon.split("|"):
            name = alternative.removeprefix("\\b").strip("()\\\"'")
            is_pattern = not re.fullmatch(r"[\w#/-]+", name)  # it may match any key
            is_classifier = name.partition("-")[0] in PLATFORMS
            if is_pattern or is_classifier or any(key.endswith(name) for key in keys):
                return True
    return False


@cache
def _list_changed_keys() -> frozenset[str]:
    """Return the keys of both formats, and the tools and arguments that an upgrade rewrites."""
    keys = {ALL, *ROOT_KEYS, *ITEM_KEYS, *STEP_KEYS, *TEXT_KEYS, *_LEGACY_KEYS}
    keys.update(DESCRIPTIVE_SETTINGS, RUN_SETTINGS, _MOVED_SETTINGS, _RESHAPED_ARGUMENTS)
    for release in ALL_RELEASES:
        for tool, rename in load_vocabulary(release).renamed.items():
            keys.update((tool, rename.to), rename.adds, *rename.arguments.items())
    for name, block in load_old_selector().blocks.items():
        keys.update((name,), block.unused, *block.fields.items())
    return frozenset(keys)
