"""Mentions of the ids that a plan renames."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from migrate.findings import Finding, Impact
from migrate.references.files import SearchedFile, Span
from migrate.references.notes import Note, to_findings
from migrate.references.readers.code import CodeReader
from migrate.references.search import read_searched, report_unread
from migrate.references.uses import Reading
from migrate.workspace.scan import walk

# `shop/cart` is no id in `shop/cart/empty`, `shop/cart-2` or `shop/cart.yaml`.
_NAME_CONTINUES = re.compile(r"[\w/-]|\.\w")


class OldIds:
    """Finds the mentions of renamed ids.

    It looks for the few first words that ids share, so that their number does not matter.
    """

    def __init__(self, renames: Mapping[str, str]) -> None:
        self._new_ids = {old: new for old, new in renames.items() if old != new}
        words = sorted(set(map(_take_first_word, self._new_ids)))
        self.signs = [word.encode(errors="replace") for word in words]
        any_word = "|".join(map(re.escape, words))
        self._first_word = re.compile(rf"(?<![\w/-])(?:{any_word})")
        # The longest comes first, since one id may start with another.
        self._lengths = sorted({len(old) for old in self._new_ids}, reverse=True)

    def review(self, path: str, text: str) -> Iterator[Finding]:
        """Yield a finding for each mention of an old id in a file."""
        return to_findings(path, text, self._find_notes(SearchedFile(path, text)))

    def _find_notes(self, file: SearchedFile) -> Iterator[Note]:
        if file.language == "history":
            return
        for word in self._first_word.finditer(file.text):
            start = word.start()
            for length in self._lengths:
                old = file.text[start : start + length]
                if old in self._new_ids and not _NAME_CONTINUES.match(file.text, start + len(old)):
                    message = f"The id {old} becomes {self._new_ids[old]}. Use the new id here."
                    yield Note(start, message, _find_impact(file, Span(start, start + len(old))))
                    break


def _take_first_word(old_id: str) -> str:
    """Return `shop` for `shop/ios/cart` and for `shop_iosOpen`."""
    return re.split(r"(?<=.)[/_-]", old_id)[0]


def _find_impact(file: SearchedFile, span: Span) -> Impact:
    """Return what an old id does. In a message, or in captured data, it may do nothing."""
    if file.is_prose(span.start):
        return "prose"
    is_data = file.name.endswith(".json") and not file.is_script
    if is_data or CodeReader(file, Reading()).is_sentence(span):
        return "unknown"
    return "breaks"


def find_mentions(
    root: Path, search: Iterable[Path], renames: Mapping[str, str], excluded: Callable[[str], bool]
) -> list[Finding]:
    """Return a finding for each mention of an old id in the files that are not `excluded`."""
    if not renames:
        return []
    old_ids = OldIds(renames)
    files = set(walk(root, search))
    findings: list[Finding] = []
    for path in sorted(files):
        if excluded(path):
            continue
        try:
            content = read_searched(root, path, old_ids.signs, files)
        except OSError as error:
            findings.append(report_unread(path, error))
            continue
        if content:
            findings += old_ids.review(path, content.text)
    return findings
