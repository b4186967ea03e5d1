"""Describe tool calls in words, for a step that nobody worded.

Each call gets the first of these that exists: the user's `[wording]`, the recorder's reason, the
description of a repository's own tool, a phrase for a built-in tool, or else the words of the
tool's name. A description never quotes a template or anything that a call types, which may be a
password.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from migrate.conversion import Options
from migrate.model.recording import Call, Recording, note_keys
from migrate.phrasing import join_names
from migrate.releases.tool_phrases import NEEDS_NO_ARGUMENTS, PHRASES, SAYS_TOO_LITTLE
from migrate.source.data import mapping, normalize_text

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
_TYPING_TOOL = re.compile("input|type|secret")  # as in `inputText` or `web_type`
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class Description(NamedTuple):
    """A text for some calls, and what it leaves unsaid."""

    text: str
    is_clear: bool  # it would tell an LLM what each call did
    unworded_tools: tuple[str, ...] = ()  # those of which only the name is known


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
    return _find_common_text(describers)


def describe_by_tool_name(recording: Recording, options: Options) -> str:
    """Return the text that version 0.1 generated, with "Run shop_seed" for an unknown tool.

    The settings `same` and `apart` may know a step by it.
    """
    return _find_common_text([_Describer(recording, options, spells_out_names=False)])


def _find_common_text(describers: Sequence[_Describer]) -> str:
    """Return the most exact text that all agree on, or else one for the tools that all call."""
    generators = [describer.generate_texts() for describer in describers]
    for texts in zip(*generators, strict=True):
        if len(set(texts)) == 1:
            return str(texts[0])

    first, *others = describers
    shared_tools = set(first.recording.names)
    for other in others:
        shared_tools.intersection_update(other.recording.names)
    if not shared_tools:
        return ""
    return first.describe(exact=False, only=shared_tools).text


def find_users_wording(recordings: Sequence[Recording], options: Options) -> str:
    """Return the text that `[wording]` gives if it covers every call, or else ""."""
    tools = _list_tools(recordings)
    if tools and all(tool in options.wording for tool in tools):
        return describe(recordings, options)
    return ""


def assess(text: str, recording: Recording, options: Options) -> Description:
    """Return how well a generated text says what these calls do.

    A text that was made for other devices' calls, or for only some of these, is never clear.
    """
    describer = _Describer(recording, options)
    for description in describer.generate_descriptions():
        if description.text == text:
            return description
    fullest = next(describer.generate_descriptions())
    return Description(text, is_clear=False, unworded_tools=fullest.unworded_tools)


def is_generated(text: str, recording: Recording, options: Options) -> bool:
    """Return whether a merge gave these calls this text, in this version or an earlier one."""
    if any(_is_named_in(name, text) for name in recording.names):
        return True
    return text in _Describer(recording, options).generate_texts()


class _Phrase(NamedTuple):
    """The words for one call."""

    text: str
    is_clear: bool = True
    is_sentence: bool = False  # someone wrote it, so it is not bent to fit into a longer one
    unworded_tool: str = ""  # the call's tool, if only its name is known


class _Describer:
    """Describes the calls of one recording."""

    def __init__(
        self, recording: Recording, options: Options, *, spells_out_names: bool = True
    ) -> None:
        self.recording = recording
        self.options = options
        self.spells_out_names = spells_out_names
        self.only_checks = step_key_for(recording.calls) == "verify"
        self.typed = _find_typed_texts(recording.calls)

    def generate_descriptions(self) -> Iterator[Description]:
        """Yield the descriptions, from the one that says most to the one that suits most."""
        yield self.describe(exact=True, with_reasons=True)
        yield self.describe(exact=True)
        yield self.describe(exact=False)

    def generate_texts(self) -> Iterator[str]:
        for description in self.generate_descriptions():
            yield description.text

    def describe(
        self, *, exact: bool, with_reasons: bool = False, only: Collection[str] | None = None
    ) -> Description:
        """Describe the calls, or those of the tools in `only`. An `exact` text quotes arguments."""
        phrases: list[_Phrase] = []
        for call, written in zip(self.recording.calls, self.recording.data, strict=True):
            tool, arguments = call
            if only is not None and tool not in only:
                continue
            if with_reasons:
                arguments = written[tool]
            phrase = self._describe_call(tool, mapping(arguments), exact, with_reasons)
            if not phrases or phrases[-1] != phrase:
                phrases.append(phrase)

        unworded = []
        for phrase in phrases:
            if phrase.unworded_tool and phrase.unworded_tool not in unworded:
                unworded.append(phrase.unworded_tool)
        if len(phrases) > MAX_PHRASES:
            if exact:  # without their arguments, successive calls of one tool become one phrase
                return self.describe(exact=False, only=only)
            rest = "the other checks pass" if self.only_checks else "finish the set-up"
            phrases[MAX_PHRASES - 1 :] = [_Phrase(rest, is_clear=False)]
        is_clear = all(phrase.is_clear for phrase in phrases)
        return Description(self._join(phrases), is_clear, tuple(unworded))

    def _describe_call(
        self, tool: str, arguments: dict[str, Any], exact: bool, with_reasons: bool
    ) -> _Phrase:
        if tool in self.options.wording:
            return _Phrase(self.options.wording[tool], is_sentence=True)
        for explanation in (_find_note(tool, arguments), self.options.own_tools.get(tool, "")):
            if sentence := self._make_sentence(explanation):
                return _Phrase(sentence, is_sentence=True)
        if tool in PHRASES and tool not in self.options.own_tools:
            return self._describe_built_in(tool, arguments, exact)

        name = self._describe_by_name(tool)
        reason = self._make_sentence(normalize_text(arguments.get("reason")))
        if reason and with_reasons and self.spells_out_names:
            # Here `reason` may be a real argument, which says little alone: "Cancel: Too dear".
            return _Phrase(f"{_capitalize(name)}: {reason}", is_sentence=True)
        return _Phrase(name, is_clear=False, unworded_tool=tool)

    def _make_sentence(self, explanation: str) -> str:
        """Return the first sentence, or "" if it would not do as a step or has a typed text."""
        sentence = _cut_first_sentence(explanation)
        if any(text in sentence for text in self.typed):
            return ""
        return sentence

    def _describe_by_name(self, tool: str) -> str:
        """Return "clear directory" for `shop_clearDirectory`, or a text that quotes the name."""
        name_words = _split_name(tool)
        if not _QUOTABLE.fullmatch(tool):
            tool = "the recorded tool"
        elif name_words and self.spells_out_names:
            if not self.only_checks:
                return " ".join(name_words)
            subject = [word for word in name_words if word not in ("assert", "verify")]
            tool = f'"{" ".join(subject or name_words)}"'
        if self.only_checks:
            return f"the check {tool} passes"
        return f"run {tool}"

    def _describe_built_in(self, tool: str, arguments: dict[str, Any], exact: bool) -> _Phrase:
        phrases = list(PHRASES[tool])  # one without arguments, and perhaps one with them
        if normalize_text(arguments.get("longPress")).lower() == "true":
            phrases = [phrase.replace("tap ", "long-press ", 1) for phrase in phrases]
        text = phrases[0]
        is_clear = tool in NEEDS_NO_ARGUMENTS
        if exact and len(phrases) > 1:
            with_arguments = self._fill_in(phrases[1], arguments)
            if with_arguments:
                text = with_arguments
                is_clear = tool not in SAYS_TOO_LITTLE
        if _is_check(tool) and not self.only_checks:
            text = f"check that {text}"
        return _Phrase(text, is_clear)

    def _fill_in(self, phrase: str, arguments: dict[str, Any]) -> str:
        """Return the phrase with the call's values in it, or "" if one cannot be quoted."""
        values = {}
        for field in _FIELD.findall(phrase):
            if field == "label":
                value, quotable = _find_label(arguments), _LABEL
            else:
                value, quotable = normalize_text(arguments.get(field)), _QUOTABLE
            was_typed = any(value in text for text in self.typed)
            if was_typed or not quotable.fullmatch(value):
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
            text = join_names(texts) if self.only_checks else ", then ".join(texts)
            sentences.append(_capitalize(text))
        if len(sentences) < 2:
            return "".join(sentences)
        return " ".join(map(_add_full_stop, sentences))


def _capitalize(text: str) -> str:
    return text[:1].upper() + text[1:]


def _split_name(tool: str) -> list[str]:
    """Return the words of a tool's name: `shop_clearDirectory` gives "clear" and "directory".

    What stands before a name in camelCase is its trailmap or platform. In `reset_database` it
    may as well be the verb, so there it stays.
    """
    name = tool.rpartition("_")[2]
    if not _CAMEL_HUMP.search(name):
        name = tool
    name_words = []
    for word in re.findall(r"[^\W_]+", _CAMEL_HUMP.sub(" ", name)):
        is_acronym = len(word) > 1 and word.isupper()
        name_words.append(word if is_acronym else word.lower())
    return name_words


def _add_full_stop(sentence: str) -> str:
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
    """Return whether the text calls the tool by its bare name, as in "Run shop_seed"."""
    return bool(re.search(rf"(?:^Run|\b[Rr]un|[Tt]he check) {re.escape(tool)}(?![\w-])", text))


def _find_typed_texts(calls: Sequence[Call]) -> list[str]:
    """Return what the calls type into the app. Any of it may be a password."""
    typed = []
    for tool, arguments in calls:
        if not _TYPING_TOOL.search(tool.lower()):
            continue
        for key in ("text", "value"):
            value = mapping(arguments).get(key)
            if isinstance(value, str) and value.strip():
                typed.append(value)
    return typed


def _find_note(tool: str, arguments: dict[str, Any]) -> str:
    """Return the recorder's note on why it made the call, or ""."""
    for key in reversed(note_keys(tool)):
        if reason := normalize_text(arguments.get(key)):
            return reason
    return ""


def _cut_first_sentence(text: str) -> str:
    """Return the first sentence without its full stop, or "" if it would not do as a step."""
    first_paragraph = normalize_text(text.strip().partition("\n\n")[0])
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
            if label := normalize_text(mapping(block).get(key)):
                return label
    return ""
