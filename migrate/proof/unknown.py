"""Fail closed: a key that the proof does not understand must stay as it was."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.proof.comments import CommentIndex
from migrate.proof.explain import compare_values, make_failure
from migrate.proof.reader import (
    RUN_SETTINGS,
    STEP_KEYS,
    ReplayTrail,
    read_loose_recordings,
    read_step_text,
)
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


class UnknownKey(NamedTuple):
    """A key with a value. Two files have the same one if `scope` and `name` agree."""

    scope: str  # the mapping that holds it; for a step, its text
    name: str
    data: Any
    place: Place


class UnknownKeyCheck:
    """Compares the unknown keys of a new file with those of the old files.

    Call `expect` or `allow` for each old key, and then `list_findings`.
    """

    def __init__(self, result: Document, keys: Sequence[UnknownKey], options: Options) -> None:
        self._result = result
        self._keys = keys
        self._drop_unused = options.drop_unused
        self._comments = CommentIndex(result)
        self._new: dict[tuple[str, str], list[UnknownKey]] = defaultdict(list)
        for key in keys:
            self._new[key.scope, key.name].append(key)
        self._allowed: dict[tuple[str, str], list[Any]] = defaultdict(list)
        self._changed: list[Finding] = []

    def allow(self, scope: str, name: str, data: Any) -> None:
        """Let the new file have this value, although it need not."""
        self._allowed[scope, name].append(data)

    def expect(self, source: Document, key: UnknownKey, *, may_be_a_comment: bool) -> None:
        """Require the new file to have a key of an old one."""
        self.allow(key.scope, key.name, key.data)
        namesakes = self._new[key.scope, key.name]
        if any(other.data == key.data for other in namesakes):
            return
        may_vanish = self._drop_unused or _is_blank(key.data)
        if may_be_a_comment and (may_vanish or key.name in self._comments):
            return
        now = None
        place: Place = ()
        if namesakes:
            now, place = namesakes[0].data, namesakes[0].place
        message = f"{_describe_change(key.name, key.data, now)} Restore it."
        self._changed.append(make_failure(source, key.place, message, self._result, place))

    def list_findings(self) -> list[Finding]:
        """Return an error for each key that was changed or dropped, and each that was added."""
        found = list(self._changed)
        already_reported = {each.result for each in found}
        for key in self._keys:
            if key.data not in self._allowed[key.scope, key.name]:
                message = f"{_describe_change(key.name, None, key.data)} Remove it."
                added = make_failure(self._result, key.place, message, self._result, key.place)
                if added.result not in already_reported:
                    found.append(added)
        return found


def list_other_keys(
    known: Collection[str], holder: Any, scope: str, place: Place
) -> list[UnknownKey]:
    """Return the keys of a mapping that have a value, except the `known` ones."""
    keys = []
    for name, data in mapping(holder).items():
        if name not in known and data is not None:
            keys.append(UnknownKey(scope, name, data, (*place, name)))
    return keys


def find_trail_key_changes(
    sources: Sequence[ReplayTrail], result: ReplayTrail, options: Options
) -> list[Finding]:
    """Return an error for each unknown key of a trail that was changed, dropped or added.

    What another format has no place for may become a comment.
    """
    check = UnknownKeyCheck(result.document, _list_trail_keys(result), options)
    for source in sources:
        if keys := _list_trail_keys(source):
            changes_format = source.is_legacy != result.is_legacy or source.is_early
            for key in keys:
                check.expect(source.document, key, may_be_a_comment=changes_format)
        # The old format may have understood a key that the new one ignores.
        for name, data in source.config.items():
            check.allow("config", name, data)
    return check.list_findings()


def _is_blank(data: Any) -> bool:
    if isinstance(data, str):
        return not data.strip()
    return not data


def _describe_change(name: str, old: Any, new: Any) -> str:
    return f"{compare_values(name, old, new).text}, and nothing proves that to be harmless."


def _list_trail_keys(trail: ReplayTrail) -> list[UnknownKey]:
    """Return the keys of a trail that the proof does not understand."""
    if trail.is_legacy:
        return list(_list_legacy_keys(trail.document.data))
    return list(_list_unified_keys(mapping(trail.document.data)))


def _list_legacy_keys(items: list[Any]) -> Iterator[UnknownKey]:
    for index, item in enumerate(map(mapping, items)):
        yield from list_other_keys(_LEGACY_ITEMS, item, "root", (index,))
        yield from list_other_keys(_LEGACY_CONFIG, item.get("config"), "config", (index, "config"))
        trailhead = item.get("trailhead")
        yield from list_other_keys(_LEGACY_TRAILHEAD, trailhead, "trailhead", (index, "trailhead"))
        for at, step in enumerate(map(mapping, sequence(item.get("prompts")))):
            recording = mapping(step.get("recording"))
            if step.keys() <= _LEGACY_STEP and recording.keys() <= _LEGACY_RECORDING:
                continue
            scope, place = f"step {read_step_text(step)}", (index, "prompts", at)
            yield from list_other_keys(_LEGACY_STEP, step, scope, place)
            yield from list_other_keys(_LEGACY_RECORDING, recording, scope, (*place, "recording"))


def _list_unified_keys(root: dict[str, Any]) -> Iterator[UnknownKey]:
    yield from list_other_keys(_ROOT, root, "root", ())
    yield from list_other_keys(_UNIFIED_CONFIG, root.get("config"), "config", ("config",))
    trailhead = mapping(root.get("trailhead"))
    known = STEP_KEYS.union(read_loose_recordings(trailhead))
    yield from list_other_keys(known, trailhead, "trailhead", ("trailhead",))
    for index, step in enumerate(map(mapping, sequence(root.get("trail")))):
        if not step.keys() <= STEP_KEYS:
            known = STEP_KEYS.union(read_loose_recordings(step))
            yield from list_other_keys(
                known, step, f"step {read_step_text(step)}", ("trail", index)
            )
