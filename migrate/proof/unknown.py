"""Fail closed: a key that the proof does not understand must stay as it was."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.proof.commented import Commented
from migrate.proof.explain import failure, value_change
from migrate.proof.script import RUN_SETTINGS, STEP_KEYS, Script, loose_recordings, step_text
from migrate.source import Document
from migrate.source.data import Place, mapping, sequence

_DESCRIPTIVE = ("id", "title", "description", "priority", "tags", "metadata")
_CONFIG = frozenset({*RUN_SETTINGS, *_DESCRIPTIVE, "displayName", "source", "platform", "skip"})
_LEGACY_CONFIG = _CONFIG | {"app", "driver"}
_UNIFIED_CONFIG = _CONFIG | {"devices"}
_LEGACY_ITEMS = frozenset({"config", "trailhead", "tools", "prompts", "maestro"})
_LEGACY_STEP = STEP_KEYS | {"text", "postcondition"}
_LEGACY_TRAILHEAD = frozenset({"step", "text", "tools", "maxRetries", "recordable"})
_LEGACY_RECORDING = frozenset({"tools", "autoSatisfied"})
_ROOT = frozenset({"config", "trailhead", "trail"})


class Key(NamedTuple):
    """A key with a value. Two files have the same one if `scope` and `name` agree."""

    scope: str  # the mapping that holds it; for a step, its text
    name: str
    data: Any
    place: Place


def keys_beside(known: Collection[str], holder: Any, scope: str, place: Place) -> list[Key]:
    """The keys of a mapping but for the `known` ones, and those with no value at all."""
    pairs = ((key, data) for key, data in mapping(holder).items() if key not in known)
    return [Key(scope, key, data, (*place, key)) for key, data in pairs if data is not None]


def of_trail(sources: Sequence[Script], result: Script, options: Options) -> list[Finding]:
    """A finding for each unknown key of a trail that was changed, dropped or added.

    What an older or other format has no place for may become a comment.
    """
    before = [(source, _trail_keys(source)) for source in sources]
    new = _trail_keys(result)
    if not new and not any(keys for _, keys in before):
        return []
    found = []
    for source, keys in before:
        may_go = keys if source.is_legacy != result.is_legacy or source.is_early else ()
        found += changed(source.document, keys, result.document, new, may_go, options)
    # The old format may have understood a key that the new one ignores.
    known = [Key("config", *pair, ()) for source in sources for pair in source.config.items()]
    old = [*known, *(key for _, keys in before for key in keys)]
    return found + added(old, result.document, new, told=found)


def changed(
    before: Document,
    old: Sequence[Key],
    after: Document,
    new: Sequence[Key],
    may_go: Sequence[Key],
    options: Options,
) -> list[Finding]:
    """A finding for each of `old` that is not among `new`. Those that `may_go` may be comments."""
    now, commented, found = _by_name(new), Commented(after), []
    free = {key.place for key in may_go}
    for key in old:
        others = now[key[:2]]
        if any(other.data == key.data for other in others):
            continue
        if key.place in free and (options.drop_unused or _is_blank(key) or key.name in commented):
            continue
        data, place = (others[0].data, others[0].place) if others else (None, ())
        message = f"{_told(key.name, key.data, data)} Restore it."
        found.append(failure(before, key.place, message, after, place))
    return found


def added(
    old: Sequence[Key], after: Document, new: Sequence[Key], told: Sequence[Finding]
) -> list[Finding]:
    """A finding for each of `new` that is not among `old`, unless its change was `told`."""
    had, places = _by_name(old), {found.result for found in told}
    found = (
        failure(after, key.place, f"{_told(key.name, None, key.data)} Remove it.", after, key.place)
        for key in new
        if all(other.data != key.data for other in had[key[:2]])
    )
    return [each for each in found if each.result not in places]


def _is_blank(key: Key) -> bool:
    return not (key.data.strip() if isinstance(key.data, str) else key.data)


def _told(name: str, old: Any, new: Any) -> str:
    return f"{value_change(name, old, new)}, and nothing proves that to be harmless."


def _by_name(keys: Sequence[Key]) -> dict[tuple[str, str], list[Key]]:
    named = defaultdict(list)
    for key in keys:
        named[key[:2]].append(key)
    return named


def _trail_keys(trail: Script) -> list[Key]:
    return list((_legacy_keys if trail.is_legacy else _unified_keys)(trail.document.data))


def _legacy_keys(items: list[Any]) -> Iterator[Key]:
    for index, item in enumerate(map(mapping, items)):
        yield from keys_beside(_LEGACY_ITEMS, item, "root", (index,))
        yield from keys_beside(_LEGACY_CONFIG, item.get("config"), "config", (index, "config"))
        head = item.get("trailhead")
        yield from keys_beside(_LEGACY_TRAILHEAD, head, "trailhead", (index, "trailhead"))
        for at, step in enumerate(map(mapping, sequence(item.get("prompts")))):
            recording = mapping(step.get("recording"))
            if not (step.keys() <= _LEGACY_STEP and recording.keys() <= _LEGACY_RECORDING):
                scope, place = f"step {step_text(step)}", (index, "prompts", at)
                yield from keys_beside(_LEGACY_STEP, step, scope, place)
                yield from keys_beside(_LEGACY_RECORDING, recording, scope, (*place, "recording"))


def _unified_keys(data: Any) -> Iterator[Key]:
    root = mapping(data)
    yield from keys_beside(_ROOT, root, "root", ())
    yield from keys_beside(_UNIFIED_CONFIG, root.get("config"), "config", ("config",))
    head = mapping(root.get("trailhead"))
    yield from keys_beside({*STEP_KEYS, *loose_recordings(head)}, head, "trailhead", ("trailhead",))
    for index, step in enumerate(map(mapping, sequence(root.get("trail")))):
        if not step.keys() <= STEP_KEYS:
            known = {*STEP_KEYS, *loose_recordings(step)}
            yield from keys_beside(known, step, f"step {step_text(step)}", ("trail", index))
