"""Choose the kind of rewrite that a call needs on a release, if any."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache

from migrate.conversion import Options
from migrate.releases.tools import Vocabulary
from migrate.source import Document, find_explicit_key, node_at
from migrate.upgrade import extras, radios, renames, selectors
from migrate.upgrade.calls import CallSite, NoRewrite, Rewrite
from migrate.upgrade.devices import Device

# By the kind of rewrite, the argument that only an older call has.
_OLD_ARGUMENTS = {"selector": "selector", "extras": "extras", "radios": "connected"}
_NAME_START = len("playwright")


@cache
def list_changed_tools(known: Vocabulary) -> Collection[str]:
    """Return the tools of which a call may need an upgrade."""
    return {*known.renamed, *known.reshaped}


def may_have_outdated(text: str, known: Vocabulary) -> bool:
    """Return whether a file's text may have an outdated call. Most files fail this quick test."""
    return any(word in text for word in _find_telltale_words(known))


@cache
def _find_telltale_words(known: Vocabulary) -> Collection[str]:
    """Return the words of which a file with an outdated call has at least one."""
    words = set()
    for kind in known.reshaped.values():
        words.add(_OLD_ARGUMENTS[kind])
    # Many old names start alike, as with `playwright`, so their starts are fewer to look for.
    for tool in known.renamed:
        words.add(tool[:_NAME_START])
    return words


def may_be_outdated(call: CallSite, known: Vocabulary) -> bool:
    """Return whether a call may need an upgrade. Most calls fail this quick test."""
    if not isinstance(call.arguments, dict):
        return False  # such a call never loaded
    if call.tool in known.reshaped:
        return _OLD_ARGUMENTS[known.reshaped[call.tool]] in call.arguments
    return call.tool in known.renamed


def find_rewrite(
    document: Document, call: CallSite, device: Device, known: Vocabulary, options: Options
) -> Rewrite | NoRewrite | None:
    """Return how to upgrade a call that `may_be_outdated`, why it cannot be, or None if fine."""
    match known.reshaped.get(call.tool):
        case "selector":
            found = selectors.find_rewrite(call.tool, call.arguments, device, known, options)
        case "extras":
            found = extras.find_rewrite(call.arguments)
        case "radios":
            found = radios.find_rewrite(call.arguments, device)
        case _:
            found = renames.find_rewrite(call.tool, call.arguments, known)
    if not isinstance(found, Rewrite) or not find_explicit_key(node_at(document, call.place)):
        return found
    # No edit handles a key that is written `? name`.
    if not found.fault:  # the call runs as it is
        return None
    advice = "Write its keys as `name: value`, without `?`, and convert again."
    return NoRewrite(found.fault, advice)
