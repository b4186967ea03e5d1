"""What loads as a legacy trail, with the older spellings that `convert` still reads.

The order of the items, and which text a step has, are for its reader to judge.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from migrate.schema.schema import (
    BOOLEAN,
    CALLS,
    INTEGER,
    TEXT,
    Breach,
    Shape,
    either,
    is_true,
    list_of,
    optional,
    record,
)
from migrate.schema.settings import SETTINGS, TEXTS


def _has_calls(recording: dict[str, Any]) -> Iterator[Breach]:
    if "tools" not in recording and not is_true(recording.get("autoSatisfied")):
        cause = "`recording` has no `tools`. Write `tools: []` to do nothing, or remove it."
        yield Breach((), cause)


_RECORDED = replace(
    CALLS, spelling="its calls below it, `tools: []` to do nothing, or no recording for the LLM"
)
_LEGACY_STEP = record(
    {
        **dict.fromkeys(("step", "verify", "text"), TEXT),
        "recordable": BOOLEAN,
        "maxRetries": optional(INTEGER),
        "recording": optional(
            record({"tools": _RECORDED, "autoSatisfied": BOOLEAN}, "tools:", rules=(_has_calls,))
        ),
        "postcondition": optional(
            record(
                {"waypoint": TEXT, "timeoutMs": INTEGER, "pollIntervalMs": INTEGER},
                "waypoint: shop/home",
                required=("waypoint",),
            )
        ),
    },
    "step: Pay",
)
_LEGACY_CONFIG = record(
    {
        **SETTINGS,
        **dict.fromkeys(("platform", "driver", "skip", "app"), optional(TEXT)),
        "metadata": optional(TEXTS),
        "source": optional(
            either(
                record(dict.fromkeys(("type", "reason"), optional(TEXT)), "type: HANDWRITTEN"), TEXT
            )
        ),
    },
    "id: shop/pay",
)
_LEGACY_TRAILHEAD = record(
    {"step": optional(TEXT), "tools": optional(CALLS), "maxRetries": optional(INTEGER)},
    "step: Sign in",
)
_ITEMS = {
    "config": optional(_LEGACY_CONFIG),
    "trailhead": optional(either(_LEGACY_TRAILHEAD, TEXT)),
    "tools": CALLS,
    "prompts": list_of(_LEGACY_STEP, "a list of steps", "`- step: Pay` below it, or remove it"),
}
LEGACY_TRAIL = list_of(
    Shape(dict, "a mapping", "`- prompts:` or `- tools:`", fields=_ITEMS), "a list", "`- prompts:`"
)
