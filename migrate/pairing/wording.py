"""Choose a row's text, `maxRetries` and `recordable: false`, and report the ones not chosen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.diffing import count_shared_start
from migrate.findings import Question
from migrate.ledger import Ledger
from migrate.model import phrases
from migrate.model.recording import Recording
from migrate.model.trail import DEFAULT_TRAILHEAD_TEXT, Step
from migrate.pairing.track import Row, Track
from migrate.phrasing import excerpt, join_names

# An existing trail.yaml keeps its text. blaze.yaml is next, since it was written for all devices.
_PRECEDENCE = {"existing": 0, "fallback": 1, "device": 2, "hidden": 3}


def choose_wording(row: Row, binding: Sequence[Track], options: Options) -> None:
    """Give the row its text and settings.

    `binding` are the files whose devices must run what they ran, also those without this step. A
    prompt that the LLM runs must stay as it is, so it wins over any other text.
    """
    prompted = row.prompted_by
    if prompted:
        row.budgeted_by = _find_budget(row, [prompted])
        row.unrecordable = _is_unrecordable_for_all(row, binding)
        row.worded_by = prompted
    else:
        ranked = sorted(row.members, key=lambda track: _PRECEDENCE[track.role])
        row.budgeted_by = _find_budget(row, ranked)
        row.unrecordable = False
        row.worded_by = _choose_author(row, ranked)

    worded = _find_worded_step(row)
    users_text = ""
    if options.wording and _is_only_tools(row):
        users_text = phrases.find_users_wording(_list_recordings(row), options)
    # The user's `[wording]` wins over any other text.
    if worded and (not users_text or users_text == worded.text):
        row.kind, row.text = worded.kind, worded.text
    else:
        _generate_wording(row, users_text, options)


def _is_unrecordable_for_all(row: Row, binding: Sequence[Track]) -> bool:
    """Return whether every one of these files has the step, with `recordable: false`."""
    for track in binding:
        step = row.members.get(track)
        if step is None or not step.unrecordable:
            return False
    return True


def _find_budget(row: Row, ranked: Sequence[Track]) -> Track | None:
    """Return the first of the tracks whose step has a `maxRetries`."""
    for track in ranked:
        if row.members[track].retries:
            return track
    return None


def _choose_author(row: Row, ranked: Sequence[Track]) -> Track | None:
    """Return the track whose text the row gets, or None if no file worded the step.

    Among device files a `verify` wins, then the commonest text, and then the first file's.
    """
    wordings = {}  # the kind and text of each track that has one
    for track in ranked:
        step = row.members[track]
        if step.wording:
            wordings[track] = (step.kind, step.text)
    if not wordings:
        return None
    first = next(iter(wordings))
    all_agree = len(set(wordings.values())) == 1
    if first.role != "device" or all_agree:
        return first
    counts = Counter(wordings.values())

    def rank(track: Track) -> tuple[bool, bool, int]:
        is_verify = row.members[track].kind == "verify"
        return track.role == "device", is_verify, counts[wordings[track]]

    return max(wordings, key=rank)


def _find_worded_step(row: Row) -> Step | None:
    """Return the author's step, or else one that was given a text, such as a borrowed one."""
    if row.worded_by:
        return row.members[row.worded_by]
    for step in row.members.values():
        if step.text:
            return step
    return None


def _is_only_tools(row: Row) -> bool:
    """Return whether each binding file has this step as a `- tools:` item."""
    for track, step in row.members.items():
        if track.binding and step.origin != "tools":
            return False
    return True


def _generate_wording(row: Row, users_text: str, options: Options) -> None:
    """Word the row by the user's `[wording]`, or else by its calls."""
    recordings = _list_recordings(row)
    row.worded_by = None
    row.text = users_text or phrases.describe(recordings, options)
    # There is no text yet if the devices share no tool.
    if row.is_head:
        row.kind = "step"
        row.text = row.text or DEFAULT_TRAILHEAD_TEXT
    else:
        row.kind = phrases.step_key_for(recordings[0].calls)
        row.text = row.text or phrases.describe(recordings[:1], options)


def _list_recordings(row: Row) -> list[Recording]:
    """Return the recordings that the binding files have of this step."""
    recordings = []
    for track, step in row.members.items():
        if track.binding and step.recording:
            recordings.append(step.recording)
    return recordings


# Findings


def report_wording(row: Row, ledger: Ledger) -> None:
    """Report a vague generated text, and what a file said of the row that the result does not."""
    _report_reworded(row, ledger)
    for track, step in row.members.items():
        if track.role == "existing":
            continue
        if step.origin == "tools" and track.role == "device":
            _report_tools_block(row, step, ledger)
            _report_joined_tools(row, step, ledger)
        if step.retries and step.budget != row.budget:
            cause = "Another file has this step with a different `maxRetries`"
            ledger.warn(step.retries, "kept-as-comment", f"{cause}, so this one is {ledger.fate}.")
        if step.unrecordable and not row.unrecordable:
            message = f"`recordable: false` would hold for every device, so it is {ledger.fate}."
            ledger.warn(step.unrecordable, "kept-as-comment", f"{message} The LLM still runs it.")
        for key in step.ignored:
            message = f"`{key.key}` had no effect on this step, so it is {ledger.fate}."
            ledger.warn(key, "kept-as-comment", message)


def _report_reworded(row: Row, ledger: Ledger) -> None:
    """Warn once of each text that was replaced, unless the user has said that it is this step."""
    texts = {step.text for step in row.members.values()}
    settled = {row.text}
    for group in ledger.options.same:
        if len(group & texts) > 1:
            settled |= group
    advice = "Check that they are one step."
    if row.is_head:
        advice = "A trail has one trailhead: check that its text suits every device."
    for step in row.members.values():
        if not step.wording or step.text in settled:
            continue
        settled.add(step.text)
        old, new = quote_both(step.text, row.text)
        message = f"{old} became {new}, and the old text is {ledger.fate}."
        if _keep_letters(step.text) != _keep_letters(row.text):
            message += f" {advice}"
        ledger.warn(step.wording, "reworded", message)


def _report_joined_tools(row: Row, step: Step, ledger: Ledger) -> None:
    """Warn of a `- tools:` item that was paired with another device's step, and took its text.

    That is a guess, unless the user has said so. blaze.yaml words the steps of every device,
    and there is only one trailhead to join.
    """
    author = row.worded_by
    if author is None or author.role != "device" or row.is_head or not step.recording:
        return
    own_text = phrases.describe([step.recording], ledger.options)
    is_settled = any({own_text, row.text} <= group for group in ledger.options.same)
    if is_settled or _keep_letters(own_text) == _keep_letters(row.text):
        return
    old, new = quote_both(own_text, row.text)
    message = f"These tools, {old}, became the step {new}. Check that they are one step."
    ledger.warn(step.node, "reworded", message)


def _keep_letters(text: str) -> str:
    """Return the text without case, punctuation and a leading "Verify", which need no check."""
    return "".join(filter(str.isalnum, text.casefold().removeprefix("verify ")))


def _report_tools_block(row: Row, step: Step, ledger: Ledger) -> None:
    """Warn if the row's text would not tell an LLM what the step's calls did."""
    worded = _find_worded_step(row)
    has_authors_text = worded and worded.text == row.text and row.text != DEFAULT_TRAILHEAD_TEXT
    if has_authors_text or not step.recording:
        return
    description = phrases.assess(row.text, step.recording, ledger.options)
    if description.is_clear:
        return

    result = "the trailhead" if row.is_head else "the step"
    advice = "Reword it to say what they do."
    question = None
    tools = description.unworded_tools
    if tools:
        advice = f"Word {join_names(tools)} with `trail-migrate review`, or under `[wording]`."
        question = Question(tools)
    message = f"These tools became {result} {excerpt(row.text)}. {advice}"
    found = step.node.finding("tools-block", message)
    ledger.findings.append(replace(found, question=question))


def quote_both(one: str, other: str, limit: int = 60) -> tuple[str, str]:
    """Return two texts as a message quotes them, each cut to `limit` characters.

    Long texts that start alike are quoted from just before where they differ.
    """
    differs_at = count_shared_start(one, other)
    if max(len(one), len(other)) > limit and differs_at > limit // 2:
        start = differs_at - limit // 4
        space = one.rfind(" ", start - limit // 6, start)
        if space >= 0:  # start at a whole word, if one is near
            start = space + 1
        one, other = f"...{one[start:]}", f"...{other[start:]}"
    return excerpt(one, limit), excerpt(other, limit)
