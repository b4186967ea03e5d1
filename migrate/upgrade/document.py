"""Upgrade every call of one file, as edits of its text, and report what was upgraded."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from migrate.conversion import Options
from migrate.findings import Finding, Location, Refusal
from migrate.releases.tools import Vocabulary, load_flat_body_vocabulary, load_vocabulary
from migrate.source import Document, Edit, Editor, Node, mapping, node_at
from migrate.upgrade import rules
from migrate.upgrade.calls import (
    CallList,
    CallSite,
    Rewrite,
    find_bodies,
    find_calls,
    find_flat_body,
    is_edge,
)
from migrate.upgrade.devices import FileDevices

# The one key of a header that was renamed, in tool, shortcut and trailhead files.
OLD_LLM_KEY = "is_for_llm"
NEW_LLM_KEY = "surface_to_llm"


class Upgrade(NamedTuple):
    """One rewrite that was made. `node` and `site` are of the file as it was."""

    node: Node
    site: CallSite | None  # None for a key of the header
    rewrite: Rewrite


class _LineStretch(NamedTuple):
    """Lines of an upgraded text that run in step with those of the original."""

    first_line: int
    first_original_line: int
    last_original_line: int | None = None  # within an edit, whose added lines all come from it


@dataclass(frozen=True, eq=False)
class Upgraded:
    """A file before and after. The two are one if there was nothing to upgrade."""

    original: Document
    document: Document
    upgrades: Sequence[Upgrade] = ()
    edits: Sequence[Edit] = ()
    is_current: bool = False  # its text has no word that an upgrade looks for

    def original_line(self, line: int) -> int:
        """Return the line of the user's file that a line of the upgraded text comes from."""
        index = bisect_right(self._stretches, line, key=lambda stretch: stretch.first_line)
        stretch = self._stretches[index - 1]
        original = stretch.first_original_line + line - stretch.first_line
        if stretch.last_original_line is None:
            return original
        return min(original, stretch.last_original_line)

    @cached_property
    def _stretches(self) -> list[_LineStretch]:
        """The stretches of the upgraded text. Each edit that adds or removes lines starts two."""
        source = self.original.source
        stretches = [_LineStretch(1, 1)]
        lines_gained = 0
        for start, end, new in sorted(self.edits):
            first, last = source.line_at(start), source.line_at(end)
            change = new.count("\n") - (last - first)
            if change:
                stretches.append(_LineStretch(first + lines_gained, first, last))
                lines_gained += change
                stretches.append(_LineStretch(last + lines_gained, last))
        return stretches


def upgrade_file(
    document: Document, options: Options, *, is_member: bool = False, may_inherit: bool = False
) -> Upgraded:
    """Upgrade the file's calls as far as the target. The keywords are those of `FileDevices`."""
    known = load_vocabulary(options.release.name)
    if find_flat_body(document):
        known = load_flat_body_vocabulary(options.release.name)
    if not rules.may_have_outdated(document.text, known) and OLD_LLM_KEY not in document.text:
        return Upgraded(document, document, is_current=True)
    if not options.upgrade:
        return Upgraded(document, document)
    editor = Editor(document)
    devices = FileDevices(document, options, is_member=is_member, may_inherit=may_inherit)
    upgrades: list[Upgrade] = []
    for body in find_bodies(document):
        calls = []
        for call in find_calls(body, rules.list_changed_tools(known)):
            if rules.may_be_outdated(call, known) and call.tool not in options.own_tools:
                calls.append(call)
        if calls:
            upgrades += _upgrade_body(editor, body, calls, devices, known)
    if is_edge(document) and has_old_llm_key(document):
        rewrite = Rewrite(f"`{OLD_LLM_KEY}` to `{NEW_LLM_KEY}`", "", _rename_llm_key)
        rewrite.edit(editor, document.root[OLD_LLM_KEY])
        upgrades.append(Upgrade(document.root[OLD_LLM_KEY], None, rewrite))
    try:
        return Upgraded(document, editor.changed(), upgrades, editor.splices)
    except Refusal as refusal:
        message = (
            f"The upgraded text could not be read back ({refusal.findings[0].message}) "
            "Nothing was written: pass --no-upgrade for this file, and please report it."
        )
        raise upgrades[0].node.refusal("verify-failed", message) from None


def has_old_llm_key(document: Document) -> bool:
    """Return whether the file has `is_for_llm`, and can have it under its new name.

    It cannot beside the new key, which counts, or beside `class`, which rejects the new key.
    """
    root = mapping(document.data)
    return OLD_LLM_KEY in root and NEW_LLM_KEY not in root and not root.get("class")


def _rename_llm_key(editor: Editor, old_key: Node) -> None:
    editor.rename(old_key, NEW_LLM_KEY, keep_quotes=True)


def _upgrade_body(
    editor: Editor,
    body: CallList,
    calls: Sequence[CallSite],
    devices: FileDevices,
    known: Vocabulary,
) -> list[Upgrade]:
    """Upgrade these calls of one body, for each device that reads it.

    A device that needs other text than it would inherit gets a copy under a key of its own. So
    where `ios-ipad` pins another driver than `ios`, it gets the selectors of its driver.
    """
    document, options = devices.document, devices.options
    own_key = body.key or ""
    upgrades = []
    drafts: dict[str, Editor] = {}  # by key; the first device's is for the body itself
    for name, device in devices.find_readers(body).items():
        draft = Editor(document)
        for call in calls:
            rewrite = rules.find_rewrite(document, call, device, known, options)
            if isinstance(rewrite, Rewrite):
                node = node_at(document, call.place)
                rewrite.edit(draft, node)
                upgrades.append(Upgrade(node, call, rewrite))
        if not drafts:
            drafts[own_key] = draft
            continue
        inherited = options.lineage.resolve(drafts, name)
        if inherited is None or inherited.splices != draft.splices:
            drafts[name] = draft
    for start, end, text in drafts.pop(own_key).splices:
        editor.splice(start, end, text)
    if drafts:
        _add_copies(editor, node_at(document, body.place), drafts)
    return upgrades


def _add_copies(editor: Editor, body: Node, drafts: Mapping[str, Editor]) -> None:
    """Add the body again under each of these keys, with the changes of that key's draft."""
    copies = []
    for key, draft in drafts.items():
        draft.rename(body, key)
        copies.append(draft.text_between(body.start, body.entry_end))
    editor.add_after(body, copies)


def report_upgrades(upgrades: Iterable[Upgrade], result: Document) -> Iterator[Finding]:
    """Yield each call's own caution, and one `retired-tool` finding for each source file."""
    by_file: dict[str, dict[Node, Upgrade]] = {}  # a call counts once, for however many devices
    for upgrade in upgrades:
        by_node = by_file.setdefault(upgrade.node.source.path, {})
        by_node.setdefault(upgrade.node, upgrade)
        if upgrade.rewrite.caution:
            caution = upgrade.node.finding("will-not-run", upgrade.rewrite.caution)
            yield replace(caution, severity="warning", is_doubt=True)
    for by_node in by_file.values():
        in_order = sorted(by_node.values(), key=lambda upgrade: upgrade.node.start)
        yield _summarise(in_order, result)


def _summarise(upgrades: Sequence[Upgrade], result: Document) -> Finding:
    """Return one finding for the upgrades of a file, at the first of them."""
    changes = []
    counts = Counter(upgrade.rewrite.change for upgrade in upgrades)
    for change, count in counts.items():
        if count > 1:
            change += f" ({count} calls)"
        changes.append(change)
    sentences = [f"Upgraded {'; '.join(changes)}."]
    for upgrade in upgrades:
        if upgrade.rewrite.note and upgrade.rewrite.note not in sentences:
            sentences.append(upgrade.rewrite.note)
    summary = upgrades[0].node.finding("retired-tool", " ".join(sentences))
    if upgrades[0].site is None:  # the proof places calls in the result, but no key of the header
        key = result.root.get(NEW_LLM_KEY)
        if key:
            return replace(summary, result=Location(result.path, key.line))
    return summary
