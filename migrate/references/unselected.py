"""Finds the patterns in scripts that select no trail, because they ask for the legacy names."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from migrate.findings import Finding
from migrate.lineage import UNIFIED_NAME
from migrate.references.reading import read
from migrate.references.roles import may_be_script
from migrate.workspace import git
from migrate.workspace.discover import Selection, walk

if TYPE_CHECKING:
    from migrate.references.vacant import Vacancies

_NEEDLES = (b".trail", b"blaze")
_LEGACY_NAME = re.compile(r"\.trail\\*\.[y{*]|(?<!\w)blaze\\*\.y")


def selecting_nothing(selection: Selection, *, tracked_only: bool = False) -> list[Finding]:
    """A finding for each pattern in a script that selects no trail.

    Only patterns that miss a selected `trail.yaml` count, and only scripts are opened.
    """
    trails = {p for p in selection.files["trails"] if posixpath.basename(p) == UNIFIED_NAME}
    if not trails:
        return []
    files, options_for = _files(selection, tracked_only), selection.options_for
    vacancies: Vacancies | None = None
    findings: list[Finding] = []
    for path, text in _scripts(selection, files):
        if not vacancies:
            from migrate.references.vacant import Vacancies

            vacancies = Vacancies(selection.root, files, trails)
        findings += vacancies.review(path, text)
    return list(map(options_for.marked, findings))


def _files(selection: Selection, tracked_only: bool) -> set[str]:
    """The files of the work tree, or else of the search.

    Git lists a large checkout many times faster than a walk.
    """
    if top := git.work_tree(selection.root):
        listed = git.index(top) if tracked_only else git.listed(top)
        if listed is not None:
            return set(listed)
    return set(walk(selection.root, selection.search))


def _scripts(selection: Selection, files: set[str]) -> Iterator[tuple[str, str]]:
    for path in sorted(filter(may_be_script, files)):
        with suppress(OSError):  # git also lists what is deleted, or not checked out
            content = read(selection.root, path, lambda path: None, _NEEDLES, files)
            is_wanted = content and _LEGACY_NAME.search(content.text)
            if content and is_wanted and not selection.options_for.excluded(path):
                yield path, content.text
