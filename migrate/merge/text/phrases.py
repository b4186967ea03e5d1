"""A text for tool calls that nobody worded. It quotes no template and nothing that is typed."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import NamedTuple

from migrate.conversion import Options
from migrate.ledger import listed
from migrate.model.recording import Call, Recording

MAX_PHRASES = 4


class _Phrase(NamedTuple):
    general: str
    argument: str = ""
    specific: str = ""


_PHRASES = {
    "launchApp": _Phrase("launch the app", "appId", "launch the app {}"),
    "openUrl": _Phrase("open the link", "url", "open {}"),
    "web_navigate": _Phrase("open the page", "url", "open {}"),
    "pressBack": _Phrase("go back"),
    "hideKeyboard": _Phrase("hide the keyboard"),
    "inputText": _Phrase("fill in the focused field"),
    "eraseText": _Phrase("clear the focused field"),
    "pressKey": _Phrase("press the key", "keyCode", "press the {} key"),
    "swipe": _Phrase("swipe", "direction", "swipe {}"),
    "wait": _Phrase("wait for the screen to settle"),
    "takeSnapshot": _Phrase("take a snapshot"),
    "mobile_maestro": _Phrase("run the Maestro commands"),
    "assertWaypoint": _Phrase("the expected waypoint shows", "waypoint", "the screen is {}"),
}
# Tools that find an element by its label.
_LABELLED = {
    "tapOn": 'tap "{}"',
    "tapOnElementBySelector": 'tap "{}"',
    "tapOnElementWithText": 'tap "{}"',
    "longPressOnElementWithText": 'long-press "{}"',
    "scrollUntilTextIsVisible": 'scroll to "{}"',
    "assertVisibleBySelector": 'the screen shows "{}"',
    "assertVisibleWithText": 'the screen shows "{}"',
    "assertVisible": 'the screen shows "{}"',
    "assertNotVisibleWithText": 'the screen does not show "{}"',
}
_LABEL = re.compile(r"[^\W\d](?:[\w' -]{0,38}\w)?")  # words, and nothing of a regular expression
# An id or a bare address: no template, query string or password.
_QUOTABLE = re.compile(r"(?:\w+://)?[\w./-]{1,80}(?::\d+[\w./-]*)?")


def kind_of(calls: Sequence[Call]) -> str:
    return "verify" if all(_is_check(name) for name, _ in calls) else "step"


def describe(recordings: Sequence[Recording], options: Options) -> str:
    """One text for each device's calls. It names an argument only if all of them agree on it."""
    texts = {_sentence(r.calls, specific=True) for r in recordings}
    if len(texts) > 1:
        texts = {_sentence(r.calls, specific=False) for r in recordings}
    return texts.pop() if len(texts) == 1 else ""


def descriptions(recording: Recording, options: Options) -> Collection[str]:
    """The texts that `describe` may have given these calls."""
    calls = recording.calls
    return _sentence(calls, specific=True), _sentence(calls, specific=False)


def _is_check(name: str) -> bool:
    return "assert" in name.lower() or "verify" in name.lower()


def _is_typing(name: str) -> bool:
    return "input" in name.lower() or "type" in name.lower()


def _sentence(calls: Sequence[Call], specific: bool) -> str:
    checking = kind_of(calls) == "verify"
    typed = " ".join(str(arguments) for name, arguments in calls if _is_typing(name))
    each = (_phrase(call, specific, checking, typed) for call in calls)
    phrases = [text for text, _ in groupby(each)]
    if len(phrases) > MAX_PHRASES:
        phrases[MAX_PHRASES - 1 :] = ["so do the other checks" if checking else "finish the set-up"]
    text = listed(phrases or [""]) if checking else ", then ".join(phrases)
    return text[:1].upper() + text[1:]


def _phrase(call: Call, specific: bool, checking: bool, typed: str) -> str:
    name, arguments = call
    if specific and name in _LABELLED and (label := _label(arguments)) and label not in typed:
        text = _LABELLED[name].format(label)
    elif phrase := _PHRASES.get(name):
        value = arguments.get(phrase.argument) if isinstance(arguments, dict) else None
        quotable = specific and isinstance(value, str) and _QUOTABLE.fullmatch(value)
        text = phrase.specific.format(value) if quotable else phrase.general
    else:
        tool = name if _QUOTABLE.fullmatch(name) else "the recorded tool"
        return f"the check {tool} passes" if checking else f"run {tool}"
    return f"check that {text}" if _is_check(name) and not checking else text


def _label(arguments: object) -> str:
    """The plain words that a call looks for: its `text`, or its one selector's `textRegex`."""
    if not isinstance(arguments, dict):
        return ""
    selector = arguments.get("nodeSelector")
    found = [arguments, arguments.get("selector")]
    found += selector.values() if isinstance(selector, dict) and len(selector) == 1 else ()
    for fields in found:
        label = isinstance(fields, dict) and (fields.get("text") or fields.get("textRegex"))
        if isinstance(label, str) and _LABEL.fullmatch(label):
            return label
    return ""
