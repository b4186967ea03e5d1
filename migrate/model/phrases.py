"""Describe tool calls in words, for a step that nobody worded.

Each call gets the first of these that exists: the user's `[wording]`, the recorder's reason, the
description of a repository's own tool, a phrase for a built-in tool, or else the tool's name.
A description never quotes a template or anything that a call types, which may be a password.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from migrate.conversion import Options
from migrate.model.recording import Call, Recording, note_keys
from migrate.phrasing import listed
from migrate.releases.tool_phrases import PHRASES
from migrate.source.data import mapping, words

MAX_PHRASES = 4  # in one description; the calls beyond are summed up as "finish the set-up"
MAX_SENTENCE = 200  # characters; a longer reason is an essay, and no step

# Plain words, such as `Add to cart`. A regular expression such as `Total: \d+` does not match.
_LABEL = re.compile(r"[^\W\d](?:[\w' -]{0,38}\w)?")
_LABEL_KEYS = ("text", "textRegex", "accessibilityText", "labelRegex", "contentDescriptionRegex")
# An id or a bare address: no template, query string or password.
_QUOTABLE = re.compile(r"(?:\w+://)?[\w./-]{1,80}(?::\d+[\w./-]*)?")
_FIELD = re.compile(r"\{(\w+)\}")
_END_OF_SENTENCE = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?]+(?= [^a-z]|$)|\u3002")
# A template, or the recorder's name for a node of one screen: `[u997]`, `ref y477`, `Node 20`.
_NOT_FOR_A_STEP = re.compile(r"\{\{|\$\{|\[[a-z]?\d+\]|(?i:\b(?:node|element|ref) [a-z]?\d+\b)")


def step_key_for(calls: Sequence[Call]) -> str:
    """Return `verify` if the calls only check, or else `step`."""
    if all(_is_check(name) for name, _ in calls):
        return "verify"
    return "step"


def describe(recordings: Sequence[Recording], options: Options) -> str:
    """Return one text that suits each device's calls, or "" if they share no tool.

    It is as exact as the devices agree: `Tap "Pay"` if all tap that, or else `Tap the element`.
    """
    describers = [_Describer(recording, options) for recording in recordings]
    for texts in zip(*(describer.list_texts() for describer in describers), strict=True):
        if len(set(texts)) == 1:
            return str(texts[0])
    shared_tools = set.intersection(*(set(recording.names) for recording in recordings))
    if not shared_tools:
        return ""
    return describers[0].describe(exact=False, only=shared_tools)


def worded_by_user(recordings: Sequence[Recording], options: Options) -> str:
    """Return the text that `[wording]` gives if it covers every call, or else ""."""
    tools = _list_tools(recordings)
    if tools and all(tool in options.wording for tool in tools):
        return describe(recordings, options)
    return ""


def unworded_tools(recordings: Sequence[Recording], text: str) -> list[str]:
    """Return the tools that `text` can only call by their name, as in "Run shop_seed"."""
    return [tool for tool in _list_tools(recordings) if _is_named_in(tool, text)]


def is_generated(text: str, recording: Recording, options: Options) -> bool:
    """Return whether a merge gave these calls this text, in this version or an earlier one."""
    if any(_is_named_in(name, text) for name in recording.names):
        return True
    return text in _Describer(recording, options).list_texts()


class _Phrase(NamedTuple):
    text: str
    is_sentence: bool = False  # someone wrote it, so it is not bent to fit into a longer one


class _Describer:
    """Describes the calls of one recording."""

    def __init__(self, recording: Recording, options: Options) -> None:
        self.recording = recording
        self.options = options
        self.only_checks = step_key_for(recording.calls) == "verify"
        self.typed = _find_typed_texts(recording.calls)

    def list_texts(self) -> list[str]:
        """Return the descriptions, from the one that says most to the one that suits most."""
        return [
            self.describe(exact=True, with_reasons=True),
            self.describe(exact=True),
            self.describe(exact=False),
        ]

    def describe(
        self, *, exact: bool, with_reasons: bool = False, only: Collection[str] | None = None
    ) -> str:
        """Describe the calls, or those of the tools in `only`. An `exact` text quotes arguments."""
        phrases: list[_Phrase] = []
        for call, written in zip(self.recording.calls, self.recording.data, strict=True):
            tool, arguments = call
            if only is not None and tool not in only:
                continue
            reason = ""
            if with_reasons:
                reason = _find_reason(written)
            phrase = self._describe_call(tool, mapping(arguments), reason, exact)
            if not phrases or phrases[-1] != phrase:
                phrases.append(phrase)

        if len(phrases) > MAX_PHRASES:
            if exact:  # without their arguments, successive calls of one tool become one phrase
                return self.describe(exact=False, only=only)
            rest = "the other checks pass" if self.only_checks else "finish the set-up"
            phrases[MAX_PHRASES - 1 :] = [_Phrase(rest)]
        return self._join(phrases)

    def _describe_call(
        self, tool: str, arguments: dict[str, Any], reason: str, exact: bool
    ) -> _Phrase:
        if tool in self.options.wording:
            return _Phrase(self.options.wording[tool], is_sentence=True)
        for explanation in (reason, self.options.own_tools.get(tool, "")):
            sentence = _first_sentence(explanation)
            if sentence and not any(text in sentence for text in self.typed):
                return _Phrase(sentence, is_sentence=True)
        if tool in PHRASES and tool not in self.options.own_tools:
            return _Phrase(self._describe_built_in(tool, arguments, exact))
        if not _QUOTABLE.fullmatch(tool):
            tool = "the recorded tool"
        if self.only_checks:
            return _Phrase(f"the check {tool} passes")
        return _Phrase(f"run {tool}")

    def _describe_built_in(self, tool: str, arguments: dict[str, Any], exact: bool) -> str:
        phrases = list(PHRASES[tool])
        if words(arguments.get("longPress")).lower() == "true":
            phrases = [phrase.replace("tap ", "long-press ", 1) for phrase in phrases]
        text = phrases[0]
        if exact and len(phrases) > 1:
            text = self._fill_in(phrases[1], arguments) or text
        if _is_check(tool) and not self.only_checks:
            return f"check that {text}"
        return text

    def _fill_in(self, phrase: str, arguments: dict[str, Any]) -> str:
        """Return the phrase with the call's values in it, or "" if one cannot be quoted."""
        values = {}
        for field in _FIELD.findall(phrase):
            if field == "label":
                value, quotable = _find_label(arguments), _LABEL
            else:
                value, quotable = words(arguments.get(field)), _QUOTABLE
            if not quotable.fullmatch(value) or any(value in text for text in self.typed):
                return ""
            values[field] = value
        return phrase.format_map(values)

    def _join(self, phrases: Sequence[_Phrase]) -> str:
        """Make sentences of the phrases. A single sentence gets no full stop."""
        sentences = []
        for is_sentence, group in groupby(phrases, lambda phrase: phrase.is_sentence):
            texts = [phrase.text for phrase in group]
            if is_sentence:
                sentences += texts
                continue
            text = listed(texts) if self.only_checks else ", then ".join(texts)
            sentences.append(text[:1].upper() + text[1:])
        if len(sentences) < 2:
            return "".join(sentences)
        return " ".join(map(_with_full_stop, sentences))


def _with_full_stop(sentence: str) -> str:
    if sentence[-1] in ".!?":
        return sentence
    return f"{sentence}."


def _list_tools(recordings: Sequence[Recording]) -> list[str]:
    """Return the name of each tool that the recordings call, once."""
    names: list[str] = []
    for recording in recordings:
        names += recording.names
    return list(dict.fromkeys(names))


def _is_check(tool: str) -> bool:
    return "assert" in tool.lower() or "verify" in tool.lower()


def _is_named_in(tool: str, text: str) -> bool:
    return bool(re.search(rf"(?:^Run|\b[Rr]un|[Tt]he check) {re.escape(tool)}(?![\w-])", text))


def _find_typed_texts(calls: Sequence[Call]) -> list[str]:
    typed = []
    for tool, arguments in calls:
        if not any(word in tool.lower() for word in ("input", "type", "secret")):
            continue
        for key in ("text", "value"):
            value = mapping(arguments).get(key)
            if isinstance(value, str) and value.strip():
                typed.append(value)
    return typed


def _find_reason(call: dict[str, Any]) -> str:
    """Return the recorder's note on why it made the call, or ""."""
    tool, arguments = next(iter(call.items()))
    for key in reversed(note_keys(tool)):
        if reason := words(mapping(arguments).get(key)):
            return reason
    return ""


def _first_sentence(text: str) -> str:
    """Return the first sentence without its full stop, or "" if it would not do as a step."""
    first_paragraph = words(text.strip().partition("\n\n")[0])
    sentence = _END_OF_SENTENCE.split(first_paragraph, maxsplit=1)[0]
    if len(sentence) > MAX_SENTENCE or _NOT_FOR_A_STEP.search(sentence):
        return ""
    return sentence


def _find_label(arguments: dict[str, Any]) -> str:
    """Return the words that a call looks for: its `text`, or that of its selector's one block."""
    selector = mapping(arguments.get("nodeSelector") or arguments.get("selector"))
    blocks = [arguments, selector]
    if len(selector) == 1:
        blocks += selector.values()
    for block in blocks:
        for key in _LABEL_KEYS:
            if label := words(mapping(block).get(key)):
                return label
    return ""
