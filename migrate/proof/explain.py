"""Say in a sentence how two values, or two runs, differ."""

from __future__ import annotations

import json
import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from migrate.diffing import find_stretches
from migrate.findings import Finding, Location
from migrate.lineage import ALL
from migrate.proof.actions import Action, Call, Prompt
from migrate.source import Document, Unquoted
from migrate.source.data import Place, node_at

SHOWN_CHARACTERS = 70
SHOWN_CHANGES = 3


class Difference(NamedTuple):
    """Where two runs part, as the indexes of their actions, and how."""

    old: int
    new: int
    what: str
    is_addition: bool = False
    within: Place = ()  # from the new call to the argument that differs


def failure(
    document: Document,
    place: Place,
    message: str,
    result: Document | None = None,
    result_place: Place = (),
) -> Finding:
    """A `verify-failed` at a place of the old file, with the matching place of the new one."""
    found = node_at(document, place).finding("verify-failed", message)
    if result is None:
        return found
    return replace(found, result=Location(result.path, node_at(result, result_place).line))


def no_device(document: Document, place: Place, key: str) -> Finding:
    message = (
        f"No known device reaches the key `{key}`, so none runs what is under it. "
        f"Correct it, or pass --classifier {shlex.quote(key)} if it is a device of yours."
    )
    return failure(document, place, message, document, place)


def first_change(old: Any, new: Any) -> Place:
    """The way into `new` to where it first differs from `old`."""
    pairs: list[tuple[str | int, Any, Any]] = []
    if isinstance(old, dict) and isinstance(new, dict):
        pairs = [(key, old.get(key), value) for key, value in new.items()]
    elif isinstance(old, list) and isinstance(new, list):
        pairs = [(at, old[at] if at < len(old) else None, item) for at, item in enumerate(new)]
    return next(((part, *first_change(was, now)) for part, was, now in pairs if was != now), ())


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
    """Say how a value changed: `text` was "Pay" and is "Buy". None stands for a missing one."""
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


def _was_and_is(name: str, old: Any, new: Any, unnamed: str = "it") -> str:
    was, now = ("not set" if value is None else shown(value) for value in (old, new))
    if was == now and isinstance(old, str) and isinstance(new, str):  # both were cut short
        pairs = enumerate(zip(old, new, strict=False))
        at = next((i for i, (a, b) in pairs if a != b), min(len(old), len(new)))
        was, now = (shown("…" + text[max(0, at - 20) :]) for text in (old, new))
    return f"{f'`{name}`' if name else unnamed} was {was} and is {now}"


def run_differences(old: Sequence[Action], new: Sequence[Action]) -> list[Difference]:
    """One difference for each stretch of actions that changed."""
    found = []
    for stretch in find_stretches(frozen(old), frozen(new)):
        if stretch.equal:
            continue
        start, new_start = stretch.old.start, stretch.new.start
        was, now = old[stretch.old], new[stretch.new]
        if len(was) != len(now):
            found.append(Difference(start, new_start, _replacement(was, now), not was))
            continue
        for at, pair in enumerate(zip(was, now, strict=True)):
            if pair[0] != pair[1]:
                within = _argument(*pair)
                found.append(Difference(start + at, new_start + at, _change(*pair), False, within))
    return found


def _argument(old: Action, new: Action) -> Place:
    if isinstance(old, Call) and isinstance(new, Call) and old.tool == new.tool:
        return (new.tool, *first_change(old.arguments, new.arguments))
    return ()


def frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return frozenset((key, frozen(item)) for key, item in value.items())
    return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value


def _change(old: Action, new: Action) -> str:
    if isinstance(old, Call) and isinstance(new, Call) and old.tool == new.tool:
        return f"in `{old.tool}`, {value_change('', old.arguments, new.arguments)}"
    if isinstance(old, Prompt) and isinstance(new, Prompt):
        if old.text != new.text:
            return _was_and_is("", old.text, new.text, "the LLM's prompt")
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
