"""Find where two values, or two runs, differ, and say it in a sentence."""

from __future__ import annotations

import json
import shlex
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from migrate.diffing import Stretch, find_stretches
from migrate.findings import Finding, Location
from migrate.lineage import ALL
from migrate.proof.reader import Action, Call, Prompt
from migrate.source import Document, Unquoted
from migrate.source.data import Place, node_at

_SHOWN_CHARACTERS = 70
_SHOWN_CHANGES = 3
_SHOWN_BEFORE_A_CHANGE = 20  # characters


class ValueChange(NamedTuple):
    """How a value changed."""

    text: str  # such as: `text` was "Pay" and is "Buy"
    place: Place = ()  # the way into the new value, to where it first differs


class RunChange(NamedTuple):
    """Where two runs part, as the indexes of their actions, and how."""

    old: int
    new: int
    what: str
    is_addition: bool = False
    within: Place = ()  # the way from the new call to the argument that differs


def make_failure(
    document: Document,
    place: Place,
    message: str,
    result: Document | None = None,
    result_place: Place = (),
) -> Finding:
    """Return a `verify-failed` at a place of the old file, with its place in the new one."""
    found = node_at(document, place).finding("verify-failed", message)
    if result is None:
        return found
    return replace(found, result=Location(result.path, node_at(result, result_place).line))


def report_unreachable_key(document: Document, place: Place, key: str) -> Finding:
    """Return the error about a new key that no device reaches."""
    message = (
        f"No known device reaches the key `{key}`, so none runs what is under it. "
        f"Correct it, or pass --classifier {shlex.quote(key)} if it is a device of yours."
    )
    return make_failure(document, place, message, document, place)


def list_errors(findings: Iterable[Finding]) -> list[Finding]:
    return [found for found in findings if found.severity == "error"]


def say_on_device(device: str) -> str:
    """Return how a message about this device starts. `all` is one that no other key reaches."""
    return "On every device" if device == ALL else f"On {device}"


def quote_value(value: Any) -> str:
    """Return a value as a message quotes it."""
    if isinstance(value, Unquoted):
        return f"unquoted {_shorten(value)}"
    if isinstance(value, str):
        return '"' + _shorten(value).replace("\n", "\\n") + '"'
    return _shorten(json.dumps(value, ensure_ascii=False))


def freeze(value: Any) -> Any:
    """Return a hashable value that is equal for equal data."""
    if isinstance(value, dict):
        return frozenset((key, freeze(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(freeze, value))
    return value


def compare_values(name: str, old: Any, new: Any) -> ValueChange:
    """Describe how two unequal values differ. None stands for a missing one."""
    changes = []
    if isinstance(old, dict | list) and type(old) is type(new):
        changes = _list_inner_changes(name, old, new)
    if not changes:
        return ValueChange(_describe_change(name, old, new))
    texts = sorted(change.text for change in changes)
    text = ", ".join(texts[:_SHOWN_CHANGES])
    if len(texts) > _SHOWN_CHANGES:
        text += f", with {len(texts) - _SHOWN_CHANGES} more"
    first = min(changes, key=lambda change: _rank_in_reading_order(new, change.place))
    return ValueChange(text, first.place)


def compare_runs(old: Sequence[Action], new: Sequence[Action]) -> list[RunChange]:
    """Return a change for each action that differs, or for a whole stretch of another length."""
    if old == new:
        return []
    changes = []
    for stretch in _find_changed_stretches(freeze(old), freeze(new)):
        start, new_start = stretch.old.start, stretch.new.start
        was, now = old[stretch.old], new[stretch.new]
        if len(was) != len(now):
            text = _describe_replacement(was, now)
            changes.append(RunChange(start, new_start, text, is_addition=not was))
            continue
        for at in range(len(was)):
            if was[at] != now[at]:
                text, within = _compare_actions(was[at], now[at])
                changes.append(RunChange(start + at, new_start + at, text, within=within))
    return changes


def _list_inner_changes(name: str, old: Any, new: Any) -> list[ValueChange]:
    """Return each difference inside two mappings or two lists."""
    from deepdiff import DeepDiff
    from deepdiff.helper import notpresent

    changes = []
    for levels in DeepDiff(old, new, view="tree", threshold_to_diff_deeper=0).values():
        for level in levels:
            was = None if level.t1 is notpresent else level.t1
            now = None if level.t2 is notpresent else level.t2
            path = _spell_path(name, level.path(output_format="list"))
            # What was removed has no place in the new value, so it is shown at its parent.
            shown_at = level.up if level.t2 is notpresent else level
            place = tuple(shown_at.path(output_format="list", use_t2=True))
            changes.append(ValueChange(_describe_change(path, was, now), place))
    return changes


def _find_changed_stretches(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Stretch]:
    """Return where two runs differ, with actions that changed in place set beside each other.

    A diff takes two swapped calls for one that went and one that came, and does the same when the
    first of three equal calls changes. Each is better told as a value that was and is.
    """
    changed: list[Stretch] = []
    for stretch in find_stretches(old, new):
        if stretch.equal:
            continue
        if changed:
            previous = changed[-1]
            both = Stretch(
                False,
                slice(previous.old.start, stretch.old.stop),
                slice(previous.new.start, stretch.new.stop),
            )
            is_shifted = len(old[previous.old]) != len(new[previous.new])
            moved = 0
            for part in (previous, stretch):
                moved += len(old[part.old]) + len(new[part.new])
            if is_shifted and _is_changed_in_place(old[both.old], new[both.new], moved):
                changed[-1] = both
                continue
        changed.append(stretch)
    return changed


def _is_changed_in_place(old: Sequence[Hashable], new: Sequence[Hashable], moved: int) -> bool:
    """Return whether two runs are better compared position by position than by their diff.

    The diff removes and adds `moved` actions. It is the better account if one call came and another
    went, since by position all between them would seem to have changed.
    """
    if len(old) != len(new):
        return False
    differences = sum(was != now for was, now in zip(old, new, strict=True))
    if Counter(old) == Counter(new):  # they were swapped
        return differences <= moved
    return 2 * differences <= moved  # a diff counts a changed action twice: it went, and it came


def _spell_path(name: str, path: Sequence[str | int]) -> str:
    """Return the way to a part of a value as in `memory.users[0]`."""
    for part in path:
        if isinstance(part, int):
            name += f"[{part}]"
        else:
            name += f".{part}"
    return name.lstrip(".")


def _rank_in_reading_order(data: Any, place: Place) -> list[int]:
    """Return a key that sorts places as their lines are, with a parent after all its parts."""
    positions = []
    for part in place:
        if isinstance(data, dict):
            positions.append(list(data).index(part))
        else:
            positions.append(int(part))
        data = data[part]
    if isinstance(data, dict | list):
        positions.append(len(data))
    return positions


def _shorten(text: str) -> str:
    if len(text) <= _SHOWN_CHARACTERS:
        return text
    return text[: _SHOWN_CHARACTERS - 1] + "…"


def _describe_change(name: str, old: Any, new: Any, unnamed: str = "it") -> str:
    """Return a sentence such as: `text` was "Pay" and is "Buy"."""
    was = "not set" if old is None else quote_value(old)
    now = "not set" if new is None else quote_value(new)
    if was == now and isinstance(old, str) and isinstance(new, str):
        # Both were cut short before they differ, so show them from there.
        shared = 0
        while shared < min(len(old), len(new)) and old[shared] == new[shared]:
            shared += 1
        start = max(0, shared - _SHOWN_BEFORE_A_CHANGE)
        was, now = quote_value("…" + old[start:]), quote_value("…" + new[start:])
    subject = f"`{name}`" if name else unnamed
    return f"{subject} was {was} and is {now}"


def _compare_actions(old: Action, new: Action) -> ValueChange:
    if isinstance(old, Call) and isinstance(new, Call) and old.tool == new.tool:
        change = compare_values("", old.arguments, new.arguments)
        return ValueChange(f"in `{old.tool}`, {change.text}", (new.tool, *change.place))
    if not isinstance(old, Prompt) or not isinstance(new, Prompt):
        return ValueChange(_describe_replacement([old], [new]))
    if old.text != new.text:
        return ValueChange(_describe_change("", old.text, new.text, "the LLM's prompt"))
    if old.kind != new.kind:
        return ValueChange(f"it was a `{old.kind}` and is a `{new.kind}`")
    return compare_values("maxRetries", old.max_retries or None, new.max_retries or None)


def _describe_replacement(old: Sequence[Action], new: Sequence[Action]) -> str:
    if not new:
        return f"it no longer runs {_describe_actions(old)}"
    if not old:
        return f"it now also runs {_describe_actions(new)}"
    return f"it ran {_describe_actions(old)} and now runs {_describe_actions(new)}"


def _describe_call(call: Call) -> str:
    """Return the tool's name with its first values, which tell it from other calls of the tool."""
    values = list(_list_values(call.arguments))
    if not values:
        return f"`{call.tool}`"
    if len(values) > _SHOWN_CHANGES:
        values[_SHOWN_CHANGES:] = ["…"]
    return f"`{call.tool}` ({', '.join(values)})"


def _list_values(data: Any, key: str = "") -> Iterator[str]:
    """Yield each plain value with its nearest key, as in `textRegex: "Pay"`."""
    if isinstance(data, dict):
        for name, value in data.items():
            if name not in ("reason", "reasoning"):  # the LLM's remarks, which say little
                yield from _list_values(value, name)
    elif isinstance(data, list):
        for value in data:
            yield from _list_values(value, key)
    elif data is not None:
        yield f"{key}: {quote_value(data)}".removeprefix(": ")


def _describe_actions(actions: Sequence[Action]) -> str:
    names = []
    for action in actions[:_SHOWN_CHANGES]:
        if isinstance(action, Call):
            names.append(_describe_call(action))
        else:
            names.append(f"the LLM on {quote_value(action.text)}")
    text = ", ".join(names)
    if len(actions) > len(names):
        text += f" and {len(actions) - len(names)} more"
    return text
