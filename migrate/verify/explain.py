"""Say in a sentence how two values, or two runs, differ."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from migrate.findings import Finding
from migrate.lineage import ALL
from migrate.source import Document, Unquoted
from migrate.source.data import Place, node_at
from migrate.verify.actions import Action, Call, Prompt

SHOWN_CHARACTERS = 70
SHOWN_CHANGES = 3


class Difference(NamedTuple):
    """The indexes are those of the actions at which the two runs part."""

    old: int
    new: int
    what: str
    is_addition: bool = False


def failure(document: Document, place: Place, message: str) -> Finding:
    return node_at(document, place).finding("verify-failed", message)


def on(device: str) -> str:
    """How a message about this device starts. `all` stands for one that no other key reaches."""
    return "On every device" if device == ALL else f"On {device}"


def shown(value: Any) -> str:
    if isinstance(value, Unquoted):
        return f"unquoted {_short(value)}"
    if isinstance(value, str):
        return '"' + _short(value).replace("\n", "\\n") + '"'
    return _short(json.dumps(value, ensure_ascii=False))


def _short(text: str) -> str:
    return text if len(text) <= SHOWN_CHARACTERS else text[: SHOWN_CHARACTERS - 1] + "…"


def value_change(name: str, old: Any, new: Any) -> str:
    """Such as "`selector.text` was "Pay" and is "Buy"". None stands for a missing value."""
    if old is None or new is None or type(old) is not type(new) or isinstance(old, str):
        return _was_and_is(name, old, new)
    from deepdiff import DeepDiff

    changes = []
    for levels in DeepDiff(old, new, view="tree", threshold_to_diff_deeper=0).values():
        for level in levels:
            parts = level.path(output_format="list")
            path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts)
            was, now = (
                v if isinstance(v, str | list | dict) else None for v in (level.t1, level.t2)
            )
            changes.append(_was_and_is((name + path).lstrip("."), was, now))
    rest = len(changes) - SHOWN_CHANGES
    told = ", ".join(sorted(changes)[:SHOWN_CHANGES]) or _was_and_is(name, old, new)
    return told + (f", with {rest} more" if rest > 0 else "")


def _was_and_is(name: str, old: Any, new: Any) -> str:
    was, now = ("not set" if value is None else shown(value) for value in (old, new))
    if was == now and isinstance(old, str) and isinstance(new, str):  # both were cut short
        pairs = enumerate(zip(old, new, strict=False))
        at = next((i for i, (a, b) in pairs if a != b), min(len(old), len(new)))
        was, now = (shown("…" + text[max(0, at - 20) :]) for text in (old, new))
    return f"{f'`{name}`' if name else 'it'} was {was} and is {now}"


def run_differences(old: Sequence[Action], new: Sequence[Action]) -> list[Difference]:
    """One difference for each stretch of actions that changed."""
    from difflib import SequenceMatcher

    matcher = SequenceMatcher(None, _fingerprints(old), _fingerprints(new), autojunk=False)
    found = []
    for tag, start, stop, new_start, new_stop in matcher.get_opcodes():
        was, now = old[start:stop], new[new_start:new_stop]
        if tag == "equal":
            continue
        if len(was) == len(now):
            pairs = enumerate(zip(was, now, strict=True))
            found += [Difference(start + i, new_start + i, _change(*pair)) for i, pair in pairs]
        else:
            found.append(Difference(start, new_start, _replacement(was, now), not was))
    return found


def _fingerprints(actions: Sequence[Action]) -> list[Any]:
    return [_frozen(action) for action in actions]


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return frozenset((key, _frozen(item)) for key, item in value.items())
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _change(old: Action, new: Action) -> str:
    if isinstance(old, Call) and isinstance(new, Call) and old.tool == new.tool:
        return f"in `{old.tool}`, {value_change('', old.arguments, new.arguments)}"
    if isinstance(old, Prompt) and isinstance(new, Prompt):
        if old.text != new.text:
            return "the LLM's prompt " + _was_and_is("", old.text, new.text).removeprefix("it ")
        if old.kind != new.kind:
            return f"it was a `{old.kind}` and is a `{new.kind}`"
        return _was_and_is("maxRetries", old.max_retries or None, new.max_retries or None)
    return _replacement([old], [new])


def _replacement(old: Sequence[Action], new: Sequence[Action]) -> str:
    if not new:
        return f"it no longer runs {_listed(old)}"
    if not old:
        return f"it now also runs {_listed(new)}"
    return f"it ran {_listed(old)} and now runs {_listed(new)}"


def _listed(actions: Sequence[Action]) -> str:
    names = [
        f"`{action.tool}`" if isinstance(action, Call) else f"the LLM on {shown(action.text)}"
        for action in actions[:SHOWN_CHANGES]
    ]
    rest = len(actions) - len(names)
    return ", ".join(names) + (f" and {rest} more" if rest else "")
