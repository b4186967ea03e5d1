"""Hold a file's data against its description."""

from __future__ import annotations

from typing import Any, NamedTuple

from migrate.phrasing import nearest
from migrate.schema.schema import Need, Shape
from migrate.source import Unquoted
from migrate.source.compose import TEMPLATE
from migrate.source.data import Place

_KINDS: dict[type, str] = {list: "a list", dict: "a mapping"}


class Faults(NamedTuple):
    """Where a file departs from what every release reads."""

    rejected: list[tuple[Place, str]]  # each with its cause and the way out
    needs: list[tuple[Place, Need]]
    ignored: list[tuple[Place, Shape]]  # each key with the mapping that does not read it


def walk(shape: Shape, data: Any, *, templates: bool) -> Faults:
    """Where the data departs from the shape.

    With `templates`, a `{{NAME}}` may become any value before the file is parsed.
    """
    walker = _Walker(templates)
    walker.visit(shape, data, ())
    return walker.faults


def advice_for(key: str, shape: Shape) -> str:
    """What to do with a key that the mapping does not read."""
    if shape.single:
        return "A call has one key: indent this to make it an argument, or start it with `-`."
    if key in shape.advice:
        return shape.advice[key]
    guess = nearest(key, shape.fields, 0.75)
    return f"Did you mean `{guess}`?" if guess else "Remove it, or make it a comment."


class _Walker:
    def __init__(self, templates: bool) -> None:
        self.templates = templates
        self.faults = Faults([], [], [])

    def visit(self, shape: Shape, data: Any, place: Place) -> None:
        if shape.needs:
            self.faults.needs.append((place, shape.needs))
        is_held = isinstance(data, shape.holds)
        if not is_held:
            if data is None and shape.nullable:
                return
            if other := next((it for it in shape.others if isinstance(data, it.holds)), None):
                self.visit(other, data, place)
            elif not (self.templates and isinstance(data, Unquoted) and TEMPLATE.fullmatch(data)):
                self._reject(shape, data, place)
        elif shape.holds is dict:
            self._mapping(shape, data, place)
        elif shape.each:
            self._items(shape.each, data, place)
        elif shape.test and not (shape.test(data) or (self.templates and TEMPLATE.search(data))):
            self._reject(shape, data, place)

    def _items(self, each: Shape, items: list[Any], place: Place) -> None:
        # Most of a file is lists of calls, so a sound call is passed without a visit.
        sound = each.each.settled if each.single and each.each else ()
        for index, item in enumerate(items):
            if sound and type(item) is dict and len(item) == 1:
                (arguments,) = item.values()
                if type(arguments) in sound:
                    continue
            self.visit(each, item, (*place, index))

    def _mapping(self, shape: Shape, data: dict[str, Any], place: Place) -> None:
        fields, each = shape.fields, shape.each
        if shape.single and not data:
            self._reject(shape, None, place)
        for key, value in data.items():
            if inner := fields.get(key, each):
                if type(value) not in inner.settled:
                    self.visit(inner, value, (*place, key))
            elif shape.closed:
                cause = f"Trailblaze rejects the key `{key}` here. {advice_for(key, shape)}"
                self.faults.rejected.append(((*place, key), cause))
            else:
                self.faults.ignored.append(((*place, key), shape))
            if shape.single:
                each = None
        for key in shape.required:
            if key not in data:
                cause = f"{_subject(place)} has no `{key}`. Add it."
                self.faults.rejected.append(((*place, key), cause))
        for rule in shape.rules:
            for below, found in rule(data):
                if isinstance(found, Need):
                    self.faults.needs.append(((*place, *below), found))
                else:
                    self.faults.rejected.append(((*place, *below), found))

    def _reject(self, shape: Shape, data: Any, place: Place) -> None:
        is_short = isinstance(data, str) and 0 < len(data) <= 40 and data.isprintable()
        key = next((part for part in reversed(place) if isinstance(part, str)), "key")
        pattern = shape.spelling(key) if callable(shape.spelling) else shape.spelling
        parts = (part.replace("KEY", key) for part in pattern.split("VALUE"))
        spelling = (data if is_short else "...").join(parts)
        if data is None:
            cause = f"is empty, and must be {shape.expected}"
        else:
            found = (
                f"`{data}`" if is_short else _KINDS.get(type(data), "this text" if data else '`""`')
            )
            cause = f"must be {shape.expected}, not {found}"
        message = f"{_subject(place)} {cause}. Write {spelling}."
        self.faults.rejected.append((place, message))


def _subject(place: Place) -> str:
    if not place:
        return "The file"
    if isinstance(place[-1], str):
        return f"`{place[-1]}`"
    return (
        f"This item of `{place[-2]}`" if place[1:] and isinstance(place[-2], str) else "This item"
    )
