"""Read tool calls as what they do and to what, whatever the driver's spelling."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from migrate.model.recording import Call
from migrate.pairing.words import read_words

# The first pattern that a tool's name matches gives its kind. A repository's own tool has none.
_KINDS = {
    "absent": r"(assert|verify|until)\w*(not|absent|gone)",
    "check": r"assert|verify",
    "launch": r"launch|(open|start)_?app",
    "url": r"navigate$|openurl",
    "keyboard": r"keyboard",
    "type": r"inputtext|(^|_)type$|fillsecret",
    "back": r"(press|_|^)back$",
    "tap": r"(^|_)(double)?tap|click|longpress|selectoption",
    "swipe": r"swipe|scroll|drag",
    "key": r"presskey",
    "idle": r"(^|_)(wait|sleep)|snapshot|details|listinstalled|cleartext|erasetext",
}
_MAIN_FIRST = [
    "launch",
    "url",
    "type",
    "tap",
    "own",
    "back",
    "absent",
    "check",
    "swipe",
    "key",
    "keyboard",
]
_LABEL = re.compile(r"(?i)text|label|name|title|descript|target|element$|assertion|expected|value")
_ID = re.compile(r"(?i)(^|resource|unique|test|element)id|tag|css|waypoint")
_NO_EVIDENCE = re.compile(r"(?i)class|mode|^(below|above|leftOf|rightOf|childOf|reason\w*)$")
_STATE = re.compile(r"(?i)(?:is)?(checked|selected|enabled?|connected|direction)")
_REGEX_SYNTAX = re.compile(r"\(\?\w+\)|\\[dswbQE][+*?]?|\.[*+]\??|[\\^]|\$$")
_HOST = re.compile(r"^(https?://[^/]*|\{\{.*?\}\}|\w+://)")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_.-]")
_ID_NOISE = re.compile(r"^.*:id/|^css=|data-test-?id|(?i:android|ios|web|mobile)(?=[_.]|$)")


class Deeds(NamedTuple):
    kind: str  # what they are for: a tap that comes with typing only finds the field
    labels: frozenset[frozenset[str]]  # the words of each text that it looks for
    names: frozenset[frozenset[str]]  # and those of each id, and of a repository's own tool
    typed: frozenset[str]
    typed_words: frozenset[str]
    states: frozenset[tuple[str, str]]  # such as ("checked", "true") and ("direction", "up")
    words: frozenset[str]  # of all these
    size: int  # how many calls do something


@lru_cache(maxsize=1024)
def action_of(tool: str) -> str:
    name = tool.lower()
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, name)), "own")


def launches(calls: Iterable[Call]) -> bool:
    return any(_kind(call) in ("launch", "url") for call in _unwrapped(calls))


def read_deeds(calls: Iterable[Call]) -> Deeds:
    kinds, labels, names, typed, states, words = set(), set(), set(), set(), set(), set[str]()
    size = 0
    for call in _unwrapped(calls):
        kinds.add(kind := _kind(call))
        size += kind not in ("idle", "keyboard")
        if kind == "own":
            names.add(_name_words(call[0]))
        for key, value in () if kind in ("launch", "idle") else _arguments(call[1], "text"):
            if state := _STATE.fullmatch(key):
                states.add((state[1].lower(), value.lower()))
            elif key == "url":
                names.add(_name_words(_HOST.sub("", value)))
            elif kind == "type" and key in ("text", "value"):
                typed.add(_as_typed(value))
                words |= read_words(value).content
            elif key == "ref" and '"' in value:  # a role and a name: button "Pay"
                labels.add(_label_words(value.partition('"')[2].rpartition('"')[0]))
            elif _ID.search(key) or (key == "ref" and "=" in value):
                names.add(_name_words(value))
            elif _LABEL.search(key) or kind == "own":
                labels.add(_label_words(value))
    labels.discard(frozenset())
    names.discard(frozenset())
    return Deeds(
        next((kind for kind in _MAIN_FIRST if kind in kinds), ""),
        frozenset(labels),
        frozenset(names),
        frozenset(typed - {""}),
        frozenset(words),
        frozenset(states),
        frozenset(words.union(*labels, *names)),
        size,
    )


def _unwrapped(calls: Iterable[Call]) -> Iterator[Call]:
    """The calls, with each of Maestro's commands as a call of its own."""
    for name, arguments in calls:
        commands = arguments.get("commands") if isinstance(arguments, dict) else None
        if not (name.endswith("maestro") and isinstance(commands, list)):
            yield name, arguments
            continue
        for command in commands:
            yield from command.items() if isinstance(command, dict) else [(str(command), {})]


def _kind(call: Call) -> str:
    name, arguments = call
    kind = action_of(str(name))
    if kind in ("key", "url") and isinstance(arguments, dict):
        said = (str(arguments.get(key)).lower() for key in ("keyCode", "key", "action"))
        return "back" if "back" in said else kind
    return kind


def _arguments(value: object, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            if not _NO_EVIDENCE.search(str(name)):
                yield from _arguments(inner, str(name))
    elif isinstance(value, list):
        for inner in value:
            yield from _arguments(inner, key)
    elif value is not None:
        yield key, str(value)[:200]


def _label_words(pattern: str) -> frozenset[str]:
    return read_words(_REGEX_SYNTAX.sub("", pattern)).content


def _name_words(name: str) -> frozenset[str]:
    return _label_words(_WORD_BREAK.sub(" ", _ID_NOISE.sub("", _REGEX_SYNTAX.sub("", name))))


def _as_typed(text: str) -> str:
    """Without the separators that one platform's field adds by itself."""
    return re.sub(r"[.,]00$|\W", "", text.casefold())
