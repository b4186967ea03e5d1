"""The new spellings that a path or a pattern may take. The judge tries each on the new files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from migrate.lineage import UNIFIED_NAME
from migrate.references.files import SearchedFile, Span
from migrate.references.moves import Matcher, Moves
from migrate.references.patterns import Pattern
from migrate.references.spelling import UNKNOWN, TextEdit
from migrate.references.uses import Use

# A dot, also as a regex spells it.
_DOT = r"(?:\\*\.|\[\.\])"
# A name for any device, such as `*.trail`, `.*\.trail` or `*.{trail,smoke}`. Its group is the dot.
_ANY_DEVICE = re.compile(
    rf"(?:\*+|\^?\.[*+]|\[\^/\]\*|.*[(|])?({_DOT})(?:[({{](?:\?:)?[\w|,]*)?trail\b"
)
# Its group is the `ios.` of `ios.trail.yaml`.
_ONE_DEVICE = re.compile(rf"\^?(.+?{_DOT})trail{_DOT}")
# Its group is the `blaze` of `blaze.yaml`, or the `trailblaze` of `trailblaze.yaml`.
_FALLBACK = re.compile(rf"\^?((?:trail)?blaze){_DOT}y")
_NEEDS_NO_QUOTES = re.compile(r"[\w./-]+")
# What stands before and after an entry of a YAML list, as in `  - 'PATH'  # why`. The first has the
# indentation as its group, and the second the line's end, unless a comment follows.
_LIST_ITEM = re.compile(r"""([ \t]*)- +["']?""")
_REST_OF_ITEM = re.compile(r"""["']?[ \t]*(?:(?=#)|(\r?\n|\Z))""")
# What stands before a later entry of `["a", "PATH"]`.
_COMMA_BEFORE = re.compile(r""",\s*["']?\Z""")


def list_respellings(stale: Sequence[Pattern], matcher: Matcher) -> Iterator[list[TextEdit]]:
    """Yield the ways to respell the patterns of one use, the smallest change first.

    To widen is to write `*trail.yaml` for `*.trail.yaml`, which still finds the trails that
    keep their names. To rename is to write `trail.yaml`.
    """
    only_widened = []
    mostly_widened = []
    mostly_renamed = []
    for pattern in stale:
        widened = widen(pattern)
        renamed = rename(pattern, matcher.select_moving(pattern), matcher.moves)
        only_widened += widened
        mostly_widened += widened or renamed
        mostly_renamed += renamed or widened
    for edits in (only_widened, mostly_widened, mostly_renamed):
        if edits:
            yield sorted(set(edits))


def widen(pattern: Pattern) -> list[TextEdit]:
    """Return the edits, if any, that drop the first dot of `*.trail.yaml`."""
    found = _ANY_DEVICE.match(pattern.name)
    if not found:
        return []
    is_dotfile = pattern.syntax == "glob" and found.start(1) == 0  # as a suffix, it is any name
    if is_dotfile:
        return []
    return _replace_group(pattern, found, "")


def _replace_group(pattern: Pattern, in_name: re.Match[str], new: str) -> list[TextEdit]:
    """Return the edits that replace the group of a match in the pattern's name."""
    start, end = in_name.span(1)
    return pattern.spelling.make_edits(pattern.name_start + start, pattern.name_start + end, new)


def rename(pattern: Pattern, files: Sequence[str], moves: Moves) -> list[TextEdit]:
    """Return the edits, if any, that make a pattern name what these files become."""
    if pattern.is_exact and len(files) == 1:
        return _rename_exact_path(pattern, files[0], moves.destinations[files[0]])
    new_names = {posixpath.basename(new) for new in moves.follow(files)}
    if UNKNOWN in pattern.name or new_names != {UNIFIED_NAME}:
        return []
    device = _ONE_DEVICE.match(pattern.name)
    if device:
        return _replace_group(pattern, device, "")
    fallback = _FALLBACK.match(pattern.name)
    if fallback:
        return _replace_group(pattern, fallback, "trail")
    # In a glob such as `android*` the whole name can go. In a test of a path, * may be directories.
    if pattern.syntax == "glob" or (pattern.syntax == "wildcard" and pattern.of_name):
        return pattern.spelling.make_edits(pattern.name_start, len(pattern.spelling), UNIFIED_NAME)
    return []


def _rename_exact_path(pattern: Pattern, old: str, new: str) -> list[TextEdit]:
    """Return the edits that replace a file's name, and the directories that the file leaves."""
    relative = posixpath.relpath(f"/{new}", f"/{posixpath.dirname(old)}")
    directories = pattern.spelling.text.split("/")[:-1]
    old_directories = old.split("/")[:-1]
    # Each `..` takes a written directory away: `ios/` goes from `pay/ios/cart.yaml`.
    while relative.startswith("../") and directories and directories[-1:] == old_directories[-1:]:
        relative = relative.removeprefix("../")
        directories.pop()
        old_directories.pop()
    if not _NEEDS_NO_QUOTES.fullmatch(relative):
        return []
    start = sum(len(directory) + 1 for directory in directories)
    device = _ONE_DEVICE.match(pattern.name)
    if device and relative == UNIFIED_NAME:
        return pattern.spelling.make_edits(start, start + device.end(1), "")
    fallback = _FALLBACK.match(pattern.name)
    if fallback and relative == UNIFIED_NAME:
        # `${1:-pay}/blaze.yaml` is both a path and a pattern, and the two must get the same edit.
        return pattern.spelling.make_edits(start, start + fallback.end(1), "trail")
    return pattern.spelling.make_edits(start, len(pattern.spelling), relative)


def drop_repeated_entries(
    file: SearchedFile, use: Use, stale: Sequence[Pattern], edits: list[TextEdit]
) -> list[TextEdit]:
    """Return the edits, changed to remove each entry of a list that comes to equal another.

    Otherwise `pay/ios.trail.yaml` and `pay/android.trail.yaml` would be one entry, written twice.
    A trailmap would load that file twice.
    """
    seen = {entry.spelling.text for entry in use.patterns if entry not in stale}
    for pattern in stale:
        place = pattern.place
        text = pattern.spelling.preview(edits)
        if place and text in seen:
            removal = _remove_entry(file, place)
            if removal:
                edits = [edit for edit in edits if not place.holds(edit.start)]
                edits.append(removal)
        seen.add(text)
    return edits


def _remove_entry(file: SearchedFile, span: Span) -> TextEdit | None:
    """Return the edit that takes an entry out of a list of YAML or JSON. Its comment stays."""
    start, end = span
    item = _LIST_ITEM.fullmatch(file.read_before(start))
    rest = _REST_OF_ITEM.match(file.text, end)
    if item and rest:
        has_comment = rest[1] is None
        indentation = item[1] if has_comment else ""
        return TextEdit(file.find_line_start(start), rest.end(), indentation)
    comma = _COMMA_BEFORE.search(file.text, max(start - 200, 0), start)
    if not comma:
        return None
    if file.text.startswith(("'", '"'), end):
        end += 1
    return TextEdit(comma.start(), end, "")


def describe_stale(written: str, pattern: Pattern, files: Sequence[str], moves: Moves) -> str:
    """Return the sentence that says which moving files a place names."""
    if not files:
        return f"{written} would select other tests."
    if len(files) > 1 and UNKNOWN in pattern.name:
        return f"{written} may name any of {len(files):,} files that move, such as {files[0]}."
    if len(files) > 1:
        return f"{written} selects {len(files):,} files that move, such as {files[0]}."
    if pattern.is_exact:
        return f"{written} becomes {moves.destinations[files[0]]}."
    return f"{written} selects 1 file that moves, such as {files[0]}."
