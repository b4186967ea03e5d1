"""Reads the files that are searched, and passes over those that cannot hold a reference."""

from __future__ import annotations

import codecs
import os
import posixpath
import re
import stat
from collections.abc import Collection, Container, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from migrate.conversion import MAX_BYTES, kind_of
from migrate.findings import Finding, finding
from migrate.references.files import detect_language, may_be_script
from migrate.workspace import git
from migrate.workspace.discover import Selection
from migrate.workspace.paths import path_from
from migrate.workspace.scan import walk

BOM = "\ufeff"

# A *sign* is a text without which a file cannot hold a reference. Most files have none, which
# shows without the cost of a review.
SIGNS_OF_TRAILS = (b"yaml", b"y*ml", b"ya?ml", b"trail", b"android*", b"ios*", b"web*")
SIGNS_OF_PACKS = (b"packs", b"../")
SIGNS_OF_CALLS = (b"trailblaze", b"TRAILBLAZE")
SIGNS_IN_A_TRAIL = (b"packs", b".yaml")  # all that `may_hold_reference` looks for in one

# A large repository hides many scripts, and most have nothing to do with its tests.
_WORDS_OF_TRAILS = r"trail|blaze|packs/|pack\.yaml|\.(shortcut|waypoint)"
_BINARY_PROBE_SIZE = 8000  # as in git, a NUL among this many bytes makes a file binary
_UTF16_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# A YAML file with a directory before it, such as `../login/ios.trail.yaml`.
_PATH_IN_A_TRAIL = re.compile(r"[/\\][^/\n]{0,256}\.yaml")


class SearchedText(NamedTuple):
    text: str
    is_writable: bool  # False for a link, and for a file that is not UTF-8


def read_searched(
    root: Path, path: str, signs: Iterable[bytes], searched: Container[str] = ()
) -> SearchedText | None:
    """Return a file's text, unless it is binary or has none of the signs. Raises OSError.

    A link to a file that is `searched` anyway is passed over, and no link may be written.
    """
    location = f"{root}/{path}"
    try:
        status = os.lstat(location)
        is_link = stat.S_ISLNK(status.st_mode)
        if is_link:
            if path_from(root, os.path.realpath(location)) in searched:
                return None
            status = os.stat(location)
    except FileNotFoundError:  # git also lists what is deleted, or not checked out
        return None
    if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_BYTES:
        return None  # anything larger is data or a log, not a script
    with open(location, "rb", buffering=0) as file:
        data = file.read(_BINARY_PROBE_SIZE)
        is_utf16 = data.startswith(_UTF16_BOMS)
        if b"\0" in data and not is_utf16:
            return None
        if len(data) != status.st_size:
            data += file.readall()
    if not is_utf16 and not any(sign in data for sign in signs):
        return None
    content = decode(data)
    return SearchedText(content.text, content.is_writable and not is_link)


def decode(data: bytes) -> SearchedText:
    """Return a file's text in any encoding. Only UTF-8 may be written back."""
    if data.startswith(_UTF16_BOMS):
        return SearchedText(data.decode("utf-16", "replace"), is_writable=False)
    try:
        return SearchedText(data.decode(), is_writable=True)
    except UnicodeDecodeError:
        return SearchedText(data.decode("latin-1"), is_writable=False)


def read_called_file(root: Path, files: Container[str], path: str) -> str | None:
    """Return the text of a list or a script that another script names, if it is among `files`."""
    if path not in files:
        return None
    try:
        content = read_searched(root, path, signs=[b""])  # every file has this sign
    except OSError:
        return None
    if content is None:
        return None
    return content.text


def may_hold_reference(path: str, text: str) -> bool:
    """Return whether a text is worth a review. In a trail, only a path with a directory is."""
    if not kind_of(posixpath.basename(path)):
        return True
    return "packs" in text or (".yaml" in text and bool(_PATH_IN_A_TRAIL.search(text)))


def list_files(selection: Selection, tracked_only: bool = False) -> set[str]:
    """Return the files of the git work tree or, outside one, those below the PATHs.

    Git lists a large checkout many times faster than a walk.
    """
    top = git.find_work_tree(selection.root)
    if top == selection.root:
        listed = git.read_index(top) if tracked_only else git.list_unignored(top)
        if listed is not None:
            return set(listed)
    return set(walk(selection.root, selection.search))


def report_unread(path: str, error: OSError) -> Finding:
    """Return the warning for a file that could not be searched."""
    message = f"Could not be searched: {error.strerror}. Make it readable, or pass it to --exclude."
    found = finding("stale-reference", path, 1, message)
    if detect_language(path) in ("document", "history"):
        return replace(found, impact="prose")
    return replace(found, impact="unknown")


def report_hidden_scripts(selection: Selection) -> list[Finding]:
    """Return one error for the scripts that a sparse checkout hides, and that may name a test."""
    hidden = []
    for path, file in sorted(git.list_tracked(selection.root).items()):
        if file.is_sparse and may_be_script(path) and not selection.options_for.is_excluded(path):
            hidden.append(path)
    if hidden:
        hidden = _select_about_trails(selection.root, hidden)
    if not hidden:
        return []
    others = ""
    if len(hidden) > 1:
        others = f" and {len(hidden) - 1:,} more"
    message = (
        f"The sparse checkout hides this script{others} from the search for the old files' names. "
        "Run `git sparse-checkout disable`, and then this command again."
    )
    return [selection.options_for.overrule(finding("not-checked-out", hidden[0], 1, message))]


def _select_about_trails(top: Path, paths: list[str]) -> list[str]:
    """Return the files whose text in git's index speaks of trails, or all if git cannot say."""
    command = ["grep", "--cached", "-l", "-z", "-i", "-E", _WORDS_OF_TRAILS]
    try:
        with_signs = set(git.query(top, command))
    except git.GitError:
        return paths
    return [path for path in paths if path in with_signs]


def mark_breaks(findings: Collection[Finding], selection: Selection) -> list[Finding]:
    """Return the findings with each break as an error, unless `--accept` names it."""
    marked = []
    for found in map(selection.options_for.mark_accepted, findings):
        if found.impact == "breaks" and not found.accepted:
            found = replace(found, severity="error")
        marked.append(found)
    return marked
