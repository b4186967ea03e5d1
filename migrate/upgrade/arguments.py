"""Hold the arguments of a call against the signature of a built-in tool."""

from __future__ import annotations

import re
from typing import Any, Literal, NamedTuple

from migrate.phrasing import excerpt
from migrate.releases.tools import NOTE, Signature, Vocabulary, signature
from migrate.source.data import Place
from migrate.upgrade.rewrite import is_template

_INTEGER = re.compile(r"[+-]?\d+|-?0x[0-9a-fA-F]+|-?0o[0-7]+")
_BOOLEANS = frozenset(("true", "True", "TRUE", "false", "False", "FALSE"))
_WANTED = {
    "text": "text",
    "int": "a whole number",
    "bool": "`true` or `false`",
}


class Fault(NamedTuple):
    place: Place  # from the tool's name
    effect: Literal["rejected", "fails", "ignored"]  # the file; the call; the argument
    message: str


def argument_faults(tool: str, arguments: dict[str, Any], known: Vocabulary) -> list[Fault]:
    """What is wrong with a call's arguments; nothing for a tool whose arguments are not known."""
    faults: list[Fault] = []
    if wanted := signature(known.tools.get(tool, "*")):
        _check_keys(tool, arguments, wanted, (), known, faults)
    return faults


def is_plainly_right(given: dict[str, Any], wanted: Signature | None, known: Vocabulary) -> bool:
    """A quick test that most calls pass. One that does not may still have no fault."""
    if wanted is None:
        return False
    types, required, one_of = wanted
    for name, value in given.items():
        kind = types.get(name)
        if type(value) is str:
            if kind != "text" and (_expected(value, kind, known) if kind else name != NOTE):
                return False
        elif (
            type(value) is not dict
            or (shape := known.shapes.get(kind or "")) is None
            or not is_plainly_right(value, signature(shape), known)
        ):
            return False
    return (not one_of or one_of[0] in given) and (not required or given.keys() >= set(required))


def _check_keys(
    owner: str,
    given: dict[str, Any],
    wanted: Signature,
    place: Place,
    known: Vocabulary,
    faults: list[Fault],
) -> None:
    types = wanted.types
    for name, value in given.items():
        if (kind := types.get(name)) is None:
            if name != NOTE:
                faults.append(Fault((*place, name), "ignored", _ignored(owner, name, wanted)))
        elif value is not None and (kind != "text" or not isinstance(value, str)):
            _check_value(name, value, kind, (*place, name), known, faults)
    for name in wanted.required:
        if given.get(name) is None:
            faults.append(Fault(place, "rejected", f"`{owner}` needs `{name}`. Add it."))
    for name in wanted.one_of:
        if given.get(name) is not None:
            break
    else:
        if wanted.one_of:
            names = " or ".join(f"`{name}`" for name in wanted.one_of)
            faults.append(Fault(place, "fails", f"`{owner}` fails without {names}. Add it."))


def _check_value(
    name: str, value: Any, kind: str, place: Place, known: Vocabulary, faults: list[Fault]
) -> None:
    if kind in known.shapes and isinstance(value, dict):
        if wanted := signature(known.shapes[kind]):
            _check_keys(name, value, wanted, place, known, faults)
    elif kind[0] == "[" and isinstance(value, list):
        for index, item in enumerate(value):
            _check_value(name, item, kind[1:-1], (*place, index), known, faults)
    elif not is_template(value) and (expected := _expected(value, kind, known)):
        subject = f"Each item of `{name}`" if isinstance(place[-1], int) else f"`{name}`"
        faults.append(
            Fault(place, "rejected", f"{subject} must be {expected}, not {_said(value)}.")
        )


def _expected(value: Any, kind: str, known: Vocabulary) -> str:
    """What the value should be; "" if it is that."""
    if kind == "any":
        return ""
    if kind[0] == "[":
        return "a list"
    if kind == "map" or kind in known.shapes:
        return "" if isinstance(value, dict) else "a mapping"
    is_text = isinstance(value, str)
    if kind in _WANTED:
        fits = is_text and (
            kind == "text" or (value in _BOOLEANS if kind == "bool" else _INTEGER.fullmatch(value))
        )
        return "" if fits else _WANTED[kind]
    choices = kind.lstrip("=").split("|")
    if is_text and str(value if kind[0] == "=" else value.upper()) in choices:
        return ""
    return f"one of {', '.join(choices)}" if choices[1:] else choices[0]


def _said(value: Any) -> str:
    if isinstance(value, str):
        return excerpt(" ".join(value.split()))
    return "empty" if value is None else "a list" if isinstance(value, list) else "a mapping"


def _ignored(owner: str, name: str, wanted: Signature) -> str:
    takes = ", ".join(f"`{name}`" for name in wanted.types) or "no arguments"
    if len(wanted.types) > 8:
        from difflib import get_close_matches

        close = get_close_matches(name, wanted.types, 1)
        advice = f"Did you mean `{close[0]}`?" if close else "Correct or remove it."
        return f"`{owner}` ignores `{name}`. {advice}"
    return f"`{owner}` ignores `{name}`. Correct or remove it: it takes {takes}."
