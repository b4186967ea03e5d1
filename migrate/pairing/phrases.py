"""Word the tool calls that nobody worded. A text quotes no template and nothing that is typed.

For each call, the first that there is: the user's `[wording]`, the recorder's reason, the tool's
own description, a phrase for a built-in tool, or else the tool's name.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from migrate.conversion import Options
from migrate.model.recording import Call, Recording, note_keys
from migrate.pairing.tool_phrases import PHRASES
from migrate.phrasing import listed
from migrate.source.data import mapping, words

MAX_PHRASES = 4
MAX_SENTENCE = 200  # characters; a longer one is an essay, and no step

_LABEL = re.compile(r"[^\W\d](?:[\w' -]{0,38}\w)?")  # words, and nothing of a regular expression
# An id or a bare address: no template, query string or password.
_QUOTABLE = re.compile(r"(?:\w+://)?[\w./-]{1,80}(?::\d+[\w./-]*)?")
_FIELD = re.compile(r"\{(\w+)\}")
_END_OF_SENTENCE = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?]+(?= [^a-z]|$)|\u3002")
# A template, or the recorder's name for a node of one screen: `[u997]`, `ref y477`, `Node 20`.
_NOT_FOR_A_STEP = re.compile(r"\{\{|\$\{|\[[a-z]?\d+\]|(?i:\b(?:node|element|ref) [a-z]?\d+\b)")


class _Part(NamedTuple):
    text: str
    is_sentence: bool = False  # someone wrote it, so it is not bent to fit into a longer one


def step_key_for(calls: Sequence[Call]) -> str:
    return "verify" if all(_is_check(name) for name, _ in calls) else "step"


def describe(recordings: Sequence[Recording], options: Options) -> str:
    """One text that suits each device's calls, as exact as they agree; "" if there is none."""
    each = [list(_Describer(recording, options).texts()) for recording in recordings]
    for texts in zip(*each, strict=True):
        if len(set(texts)) == 1:
            return str(texts[0])
    shared = set.intersection(*(set(recording.names) for recording in recordings))
    return _Describer(recordings[0], options).text(exact=False, only=shared) if shared else ""


def worded_by_user(recordings: Sequence[Recording], options: Options) -> str:
    """The text that `[wording]` gives, if it covers every call. It outranks any other."""
    names = [name for recording in recordings for name in recording.names]
    return describe(recordings, options) if names and options.wording.keys() >= {*names} else ""


def unworded_tools(recordings: Sequence[Recording], text: str) -> list[str]:
    """The tools that `text` can only call by their name."""
    names = dict.fromkeys(name for recording in recordings for name in recording.names)
    return [name for name in names if _is_named_in(name, text)]


def is_generated(text: str, recording: Recording, options: Options) -> bool:
    """Whether a merge gave these calls this text, in this version or in an earlier one."""
    if any(_is_named_in(name, text) for name in recording.names):
        return True
    return text in _Describer(recording, options).texts()


@dataclass(frozen=True)
class _Describer:
    recording: Recording
    options: Options

    @property
    def _written(self) -> list[dict[str, Any]]:
        """The calls with their notes. A unified trailhead's body is one call, and no list."""
        body = self.recording.node.data
        return [body] if isinstance(body, dict) and self.recording.calls else self.recording.data

    def texts(self) -> Iterator[str]:
        """The calls' texts, from the one that says most to the one that suits most devices."""
        yield self.text(exact=True, reasons=True)
        yield self.text(exact=True)
        yield self.text(exact=False)

    def text(self, *, exact: bool, reasons: bool = False, only: set[str] | None = None) -> str:
        calls = self.recording.calls
        checking = step_key_for(calls) == "verify"
        typed = [
            text for name, arguments in calls if _is_typing(name) for text in _texts(arguments)
        ]
        each = (
            self._part(call, _reason(written) if reasons else "", exact, checking, typed)
            for call, written in zip(calls, self._written, strict=True)
            if only is None or call[0] in only
        )
        parts = [part for part, _ in groupby(each)]
        if len(parts) > MAX_PHRASES and exact:
            return self.text(exact=False, only=only)  # calls of one tool become one phrase
        if len(parts) > MAX_PHRASES:
            rest = "the other checks pass" if checking else "finish the set-up"
            parts[MAX_PHRASES - 1 :] = [_Part(rest)]
        return _joined(parts, checking)

    def _part(
        self, call: Call, reason: str, exact: bool, checking: bool, typed: list[str]
    ) -> _Part:
        name, arguments = call
        if name in self.options.wording:
            return _Part(self.options.wording[name], is_sentence=True)
        for said in (reason, self.options.own_tools.get(name, "")):
            if (sentence := _first_sentence(said)) and not any(text in sentence for text in typed):
                return _Part(sentence, is_sentence=True)
        if name not in PHRASES or name in self.options.own_tools:
            tool = name if _QUOTABLE.fullmatch(name) else "the recorded tool"
            return _Part(f"the check {tool} passes" if checking else f"run {tool}")
        is_held = words(mapping(arguments).get("longPress")).lower() == "true"
        general, *specific = (p.replace("tap ", "long-press ", is_held) for p in PHRASES[name])
        text = (exact and specific and _filled(specific[0], mapping(arguments), typed)) or general
        return _Part(f"check that {text}" if _is_check(name) and not checking else text)


def _joined(parts: Sequence[_Part], checking: bool) -> str:
    sentences = []
    for is_sentence, group in groupby(parts, lambda part: part.is_sentence):
        texts = [part.text for part in group]
        if is_sentence:
            sentences += texts
        else:
            text = listed(texts) if checking else ", then ".join(texts)
            sentences.append(text[:1].upper() + text[1:])
    if len(sentences) < 2:
        return "".join(sentences)
    return " ".join(text if text[-1] in ".!?" else f"{text}." for text in sentences)


def _is_check(name: str) -> bool:
    return "assert" in name.lower() or "verify" in name.lower()


def _is_typing(name: str) -> bool:
    return any(word in name.lower() for word in ("input", "type", "secret"))


def _is_named_in(tool: str, text: str) -> bool:
    return bool(re.search(rf"(?:^Run|\b[Rr]un|[Tt]he check) {re.escape(tool)}(?![\w-])", text))


def _texts(arguments: object) -> list[str]:
    """What a call types."""
    values = (mapping(arguments).get(key) for key in ("text", "value"))
    return [value for value in values if isinstance(value, str) and value.strip()]


def _reason(call: dict[str, Any]) -> str:
    name, arguments = next(iter(call.items()))
    notes = (words(mapping(arguments).get(key)) for key in reversed(note_keys(name)))
    return next(filter(None, notes), "")


def _first_sentence(text: str) -> str:
    """Without its full stop; "" if it would not do as a step."""
    sentence = _END_OF_SENTENCE.split(words(text.strip().partition("\n\n")[0]), 1)[0]
    return "" if len(sentence) > MAX_SENTENCE or _NOT_FOR_A_STEP.search(sentence) else sentence


def _filled(phrase: str, arguments: dict[str, Any], typed: list[str]) -> str:
    """The phrase with the call's values in it; "" if one of them cannot be quoted."""
    values = {}
    for field in _FIELD.findall(phrase):
        value = _label(arguments) if field == "label" else words(arguments.get(field))
        fits = _LABEL if field == "label" else _QUOTABLE
        if not fits.fullmatch(value) or any(value in text for text in typed):
            return ""
        values[field] = value
    return phrase.format_map(values)


def _label(arguments: dict[str, Any]) -> str:
    """The words that a call looks for: its `text`, or that of its selector's one block."""
    selector = mapping(arguments.get("nodeSelector") or arguments.get("selector"))
    blocks = [arguments, selector, *(selector.values() if len(selector) == 1 else ())]
    keys = ("text", "textRegex", "accessibilityText", "labelRegex", "contentDescriptionRegex")
    labels = (words(mapping(block).get(key)) for block in blocks for key in keys)
    return next(filter(None, labels), "")
