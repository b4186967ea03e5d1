"""A text for tool calls that nobody worded. It quotes no template and nothing that is typed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from migrate.merge.ledger import listed
from migrate.model.recording import Call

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
# An id or a bare address: no template, query string or password.
_QUOTABLE = re.compile(r"(?:\w+://)?[\w./-]{1,80}(?::\d+[\w./-]*)?")


def kind_of(calls: Sequence[Call]) -> str:
    return "verify" if all(_is_check(name) for name, _ in calls) else "step"


def describe(recordings: Sequence[Sequence[Call]]) -> str:
    """One text for each device's calls. It names an argument only if all of them agree on it."""
    texts = {_sentence(calls, specific=True) for calls in recordings}
    if len(texts) > 1:
        texts = {_sentence(calls, specific=False) for calls in recordings}
    return texts.pop() if len(texts) == 1 else ""


def descriptions(calls: Sequence[Call]) -> tuple[str, str]:
    """The texts that `describe` may have given these calls."""
    return _sentence(calls, specific=True), _sentence(calls, specific=False)


def _is_check(name: str) -> bool:
    return "assert" in name.lower() or "verify" in name.lower()


def _sentence(calls: Sequence[Call], specific: bool) -> str:
    checking = kind_of(calls) == "verify"
    phrases = [text for text, _ in groupby(_phrase(call, specific, checking) for call in calls)]
    if len(phrases) > MAX_PHRASES:
        phrases[MAX_PHRASES - 1 :] = ["so do the other checks" if checking else "finish the set-up"]
    text = listed(phrases or [""]) if checking else ", then ".join(phrases)
    return text[:1].upper() + text[1:]


def _phrase(call: Call, specific: bool, checking: bool) -> str:
    name, arguments = call
    if name not in _PHRASES:
        tool = name if _QUOTABLE.fullmatch(name) else "the recorded tool"
        return f"the check {tool} passes" if checking else f"run {tool}"
    phrase = _PHRASES[name]
    value = arguments.get(phrase.argument) if isinstance(arguments, dict) else None
    quotable = specific and isinstance(value, str) and _QUOTABLE.fullmatch(value)
    text = phrase.specific.format(value) if quotable else phrase.general
    return f"check that {text}" if _is_check(name) and not checking else text
