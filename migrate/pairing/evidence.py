"""Read what one step says and does, in a form that is the same for every driver.

`tapOnElementWithText: {text: Pay}` and `web_click: {ref: 'button "Pay"'}` are both a tap on the
label "pay".
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from migrate.model.recording import Call
from migrate.pairing import lexicon
from migrate.pairing.words import VERIFY, Words, read_words, stem_words

WordSet = frozenset[str]


class RecordedActions(NamedTuple):
    """What a step's calls do, and to what."""

    kind: str  # what they are mainly for: one of `_KINDS_BY_IMPORTANCE`, or ""
    labels: frozenset[WordSet]  # the words of each text that they look for
    names: frozenset[WordSet]  # the words of each id, address and repository's own tool
    typed: frozenset[str]  # each text that they type, without its separators
    typed_words: WordSet
    states: frozenset[tuple[str, str]]  # such as ("checked", "true") and ("direction", "up")
    words: WordSet  # of the labels, the names and the typed texts
    size: int  # how many calls do something


class Evidence(NamedTuple):
    """What one step says and does."""

    words: Words  # of its text
    actions: RecordedActions
    mentioned: WordSet  # the content of its text, and the words of its calls
    roots: WordSet  # those words, cut short
    kind: str  # of its calls; or, without any, "launch" if its text says so; or else ""
    is_check: bool  # it looks at the screen, and does not act on it
    is_aside: bool  # it gets something out of the way, such as a cookie banner
    purposes: frozenset[str]  # lines of `lexicon.PURPOSES`


def read_evidence(step_kind: str, text: str, calls: Sequence[Call]) -> Evidence:
    """Return the evidence of a `step` or `verify`. Its text or its calls may be empty."""
    words = read_words(text)
    actions = _read_actions(calls)
    mentioned = words.content | actions.words

    kind = actions.kind
    if not kind and "launch" in words.stems:
        kind = "launch"

    says_verify = step_kind == "verify" or words.stems[:1] == (VERIFY,)
    is_check = says_verify or actions.kind in ("check", "absent")
    says_aside = not is_check and not _ASIDES.isdisjoint(words.tokens + words.stems)
    answers_prompt = bool(actions.labels) and actions.labels <= _ASIDE_LABELS
    purposes: frozenset[str] = frozenset()
    if not is_check:
        purposes = _find_purposes(words, actions)

    return Evidence(
        words=words,
        actions=actions,
        mentioned=mentioned,
        roots=frozenset(map(cut_to_root, mentioned)),
        kind=kind,
        is_check=is_check,
        is_aside=says_aside or answers_prompt,
        purposes=purposes,
    )


def cut_to_root(stem: str) -> str:
    """Return a word's first five letters.

    So "promo" meets "promotions", and a verb meets its other forms in any language.
    """
    if stem.isalpha():
        return stem[:5]
    return stem


def has_launch(calls: Iterable[Call]) -> bool:
    """Return whether any of the calls starts the app or opens an address."""
    kinds = set(map(_classify_call, _unwrap_maestro(calls)))
    return "launch" in kinds or "url" in kinds


def are_both_launches(kind: str, other_kind: str) -> bool:
    """Return whether both start the app. The web does that by opening an address."""
    return {kind, other_kind} in ({"launch"}, {"launch", "url"})


# What a step is for

_ASIDES = frozenset(lexicon.ASIDES.split())
_ASIDE_LABELS = {read_words(label).content for label in lexicon.ASIDE_LABELS.split(",")}


def _read_purposes() -> dict[str, str]:
    """Return the line of `lexicon.PURPOSES` on which each stem stands."""
    purposes = {}
    for line in lexicon.PURPOSES.splitlines():
        for stem in stem_words(line):
            purposes[stem] = line
    return purposes


_PURPOSES = _read_purposes()


def _find_purposes(words: Words, actions: RecordedActions) -> frozenset[str]:
    """Return the purposes that the verb, the kind of call or a one-word button stands for."""
    clues = {words.lead, actions.kind}
    for label in actions.labels:
        if len(label) == 1:
            clues |= label
    return frozenset(_PURPOSES[clue] for clue in clues if clue in _PURPOSES)


# The kind of a call

# The first pattern that a tool's name matches gives its kind. Any other tool is the repository's
# own, of the kind "own".
_KIND_PATTERNS = {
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
# A step with several calls is for the first of these that it has. A tap that comes with typing
# only finds the field, and a swipe that comes with a tap only finds the button.
_KINDS_BY_IMPORTANCE = (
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
)


@lru_cache(maxsize=1024)
def _classify_tool(tool: str) -> str:
    for kind, pattern in _KIND_PATTERNS.items():
        if re.search(pattern, tool.lower()):
            return kind
    return "own"


def _classify_call(call: Call) -> str:
    """Return the kind of a call, such as "tap". Mostly the name of its tool tells."""
    tool, arguments = call
    kind = _classify_tool(str(tool))
    if kind in ("key", "url") and isinstance(arguments, dict):
        # `pressKey: {keyCode: BACK}` and `web_navigate: {action: BACK}` do what `pressBack` does.
        for key in ("keyCode", "key", "action"):
            if str(arguments.get(key)).lower() == "back":
                return "back"
    return kind


def _unwrap_maestro(calls: Iterable[Call]) -> Iterator[Call]:
    """Yield the calls, with each of Maestro's commands as a call of its own."""
    for tool, arguments in calls:
        commands = None
        if tool.endswith("maestro") and isinstance(arguments, dict):
            commands = arguments.get("commands")
        if not isinstance(commands, list):
            yield tool, arguments
            continue
        for command in commands:
            if isinstance(command, dict):
                yield from command.items()
            else:
                yield str(command), {}


# The arguments of a call

# Drivers spell their keys differently, so a key is known by a part of its name.
_LABEL_KEY = re.compile(
    r"(?i)text|label|name|title|descript|target|element$|assertion|expected|value"
)
_ID_KEY = re.compile(r"(?i)(^|resource|unique|test|element)id|tag|css|waypoint")
_STATE_KEY = re.compile(r"(?i)(?:is)?(checked|selected|enabled?|connected|direction)")
# These describe the platform's widget, a neighbour of the element or the recorder's thoughts.
_IRRELEVANT_KEY = re.compile(r"(?i)class|mode|^(below|above|leftOf|rightOf|childOf|reason\w*)$")
_MAX_VALUE = 200  # characters; an argument may be a whole script or an encoded file

_REGEX_SYNTAX = re.compile(r"\(\?\w+\)|\\[dswbQE][+*?]?|\.[*+]\??|[\\^]|\$$")
_HOST = re.compile(r"^(https?://[^/]*|\{\{.*?\}\}|\w+://)")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_.-]")
# What only one platform's id has: `com.shop:id/`, `css=`, or the `ios` of `ios_login`.
_ID_NOISE = re.compile(r"^.*:id/|^css=|data-test-?id|(?i:android|ios|web|mobile)(?=[_.]|$)")
# One platform's field adds these by itself: "12.00" is "12", and "555-0100" is "5550100".
_SEPARATORS = re.compile(r"[.,]00$|\W")


def _read_actions(calls: Iterable[Call]) -> RecordedActions:
    """Return what the calls do. An argument's key tells whether it is a state, id or label."""
    kinds = []
    labels: set[WordSet] = set()
    names: set[WordSet] = set()
    typed: set[str] = set()
    typed_words: set[str] = set()
    states = set()
    for call in _unwrap_maestro(calls):
        tool, arguments = call
        kind = _classify_call(call)
        kinds.append(kind)
        if kind == "own":
            names.add(_read_name(tool))
        if kind in ("launch", "idle"):  # an app's id differs by platform, and a pause says nothing
            continue
        # A bare argument, as in Maestro's `tapOn: Pay`, is a text.
        for key, value in _flatten(arguments, "text"):
            state = _STATE_KEY.fullmatch(key)
            if state:
                states.add((state[1].lower(), value.lower()))
            elif key == "url":
                names.add(_read_name(_HOST.sub("", value)))
            elif kind == "type" and key in ("text", "value"):
                typed.add(_SEPARATORS.sub("", value.casefold()))
                typed_words |= read_words(value).content
            elif key == "ref" and '"' in value:  # a role and a name: button "Pay"
                after_role = value.partition('"')[2]
                labels.add(_read_label(after_role.rpartition('"')[0]))
            elif _ID_KEY.search(key) or (key == "ref" and "=" in value):
                names.add(_read_name(value))
            elif _LABEL_KEY.search(key) or kind == "own":
                labels.add(_read_label(value))
    return RecordedActions(
        kind=_choose_main_kind(kinds),
        labels=frozenset(filter(None, labels)),
        names=frozenset(filter(None, names)),
        typed=frozenset(filter(None, typed)),
        typed_words=frozenset(typed_words),
        states=frozenset(states),
        words=frozenset(typed_words.union(*labels, *names)),
        size=len(kinds) - kinds.count("idle") - kinds.count("keyboard"),
    )


def _choose_main_kind(kinds: Sequence[str]) -> str:
    for kind in _KINDS_BY_IMPORTANCE:
        if kind in kinds:
            return kind
    return ""


def _flatten(value: object, key: str) -> Iterator[tuple[str, str]]:
    """Yield each scalar of the arguments, at any depth, with the nearest key above it."""
    if isinstance(value, dict):
        for name, inner in value.items():
            if not _IRRELEVANT_KEY.search(str(name)):
                yield from _flatten(inner, str(name))
    elif isinstance(value, list):
        for inner in value:
            yield from _flatten(inner, key)
    elif value is not None:
        yield key, str(value)[:_MAX_VALUE]


def _read_label(pattern: str) -> WordSet:
    """Return the words of a label, which may be a regular expression such as `(?i)^Pay.*`."""
    return read_words(_REGEX_SYNTAX.sub("", pattern)).content


def _read_name(name: str) -> WordSet:
    """Return the words of an id: `com.shop:id/pay_button` and `payButton` both give "pay"."""
    bare = _ID_NOISE.sub("", _REGEX_SYNTAX.sub("", name))
    return _read_label(_WORD_BREAK.sub(" ", bare))
