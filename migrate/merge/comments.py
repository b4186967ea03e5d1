"""Merge the comments that several files have in one place.

Each comment is said once. Unless every file had it, it gets a label such as `# [ios] ...`.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from migrate.pairing.track import Holder, Track
from migrate.source import Document, Edit, Node, Remarks, read_text

# Comments that instruct a tool, such as yamllint. They work only as written, and only in place.
_DIRECTIVE = re.compile(
    r"#(?:!/|\s*(?:"
    r"yamllint\s+(?:dis|en)able|yaml-language-server\s*:|\$schema\s*:"
    r"|(?:prettier|dprint|trunk|biome|yamlfmt)-ignore|!yamlfmt!|@(?:format|prettier|formatter:)"
    r"|noqa\b|nosec\b|nosemgrep\b|noinspection\s|language=|pragma\s*:|editorconfig-checker-"
    r"|(?:checkov|gitleaks|trufflehog|trivy|tfsec|renovate|codespell|typos)\s*:|ggignore\b"
    r"|(?:cspell|spell-?checker)\s*:|secretlint-|kics-scan\s|keep-sorted\s|LINT\.|x-release-please"
    r"|SPDX-|REUSE-|vim?:|-\*-"
    r"))",
    re.IGNORECASE,
)
_FOR_THE_FILE = re.compile(r"#!|#\s*(?:yamllint\s+disable-file|yaml-language-server|\$schema|-\*-)")
_FOR_THE_NEXT_LINE = re.compile(r"disable-line|next-?line|prettier-ignore$|dprint-ignore$")
_DOCUMENT_MARKER = re.compile(r"^---(?!\S)", re.MULTILINE)


Owner = TypeVar("Owner")  # what stands for a file


class CommentLine(NamedTuple, Generic[Owner]):
    """A line of a merged comment, and the files that had it."""

    text: str
    owners: list[Owner]


class FileComments(NamedTuple):
    """The comments that one file has in one place."""

    track: Track
    lines: Remarks


class InnerComments(NamedTuple):
    """What must be added to one node's text, so that it has the comments of its equals too."""

    missing: list[str]  # the comments that only the others have
    edits: list[Edit]  # of its text: labels for its own comments, and the others' directives


class CommentMerger:
    """Merges the comments of `tracks`.

    The comments of an existing trail.yaml stay where they are. Those that it has in this place are
    `known`, and are not said again.
    """

    def __init__(self, tracks: Iterable[Track], known: Sequence[str] = ()) -> None:
        self._binding_count = 0
        for track in tracks:
            if track.binding:
                self._binding_count += 1
        self._known: Counter[str] | None = None
        if known:
            self._known = Counter(strip_label(line) for line in known)

    def merge(self, comments: Mapping[Track, Remarks]) -> list[str]:
        """Return the comments of each track as one list of lines, with their labels."""
        if not any(comments.values()):
            return []
        return self.merge_list([FileComments(track, lines) for track, lines in comments.items()])

    def merge_list(self, comments: Iterable[FileComments]) -> list[str]:
        """Do the same as `merge`, where a file may occur twice, as with `metadata` and `source`."""
        new = []
        for each in comments:
            if each.lines and each.track.role != "existing":
                new.append(each)
        if not new:
            return []
        lines = weave(new)
        if self._known:
            lines = _drop_known(lines, self._known)
        return [self._label(line.text, line.owners) for line in lines]

    def merge_above(self, holders: Iterable[Holder]) -> list[str]:
        """Return the merged comments that stand above these nodes."""
        comments = []
        for track, node in holders:
            if node.above:
                comments.append(FileComments(track, node.above))
        return self.merge_list(comments)

    def merge_whole(self, holders: Iterable[Holder]) -> list[str]:
        """Return the merged comments above and inside these nodes, whose text is not written."""
        comments = [FileComments(track, node.above + node.comments) for track, node in holders]
        return self.merge_list(comments)

    def merge_inside(self, holders: Sequence[Holder], below: bool = True) -> InnerComments:
        """Merge the comments inside equal nodes, of which only the first one's text is written.

        Without `below`, the comments on the lines after a value are left to the caller.
        """
        for _, node in holders:
            if _get_comments_inside(node, below):
                return self._merge_into_first(holders, below)
        return InnerComments([], [])

    def _merge_into_first(self, holders: Sequence[Holder], below: bool) -> InnerComments:
        comments = []
        for track, node in holders:
            comments.append(FileComments(track, _get_comments_inside(node, below)))

        first, *others = holders
        written = Counter(comments[0].lines)
        edits = []
        if first.track.role != "existing":
            edits = self._label_inside(first.node, comments)
            for carried in _carry_directives(others, first.node):
                written[carried.directive] += 1
                edits.append(carried.edit)
        elif self._known:
            written.clear()  # `known` has them too, and each must count only once

        missing = []
        for track, lines in comments[1:]:
            missing.append(FileComments(track, _subtract(lines, written)))
        return InnerComments(self.merge_list(missing), edits)

    def _label(self, text: str, owners: Sequence[Track]) -> str:
        """Return the comment with its owners' classifiers, unless it is everyone's."""
        if len(owners) >= self._binding_count or _is_blank(text):
            return text
        keys: list[str] = []
        for owner in owners:
            # A comment of blaze.yaml is everyone's.
            if owner.role in ("fallback", "hidden") or not owner.keys:
                return text
            keys += owner.keys
        return add_label(text, keys)

    def _label_inside(self, node: Node, comments: Sequence[FileComments]) -> list[Edit]:
        """Return the edits that label each comment in the node that not every file has."""
        owners_by_text: dict[str, list[Track]] = {}
        for track, lines in comments:
            for text in set(lines):
                owners_by_text.setdefault(text, []).append(track)
        edits = []
        for comment in node.source.between(node.start, node.stop):
            owners = owners_by_text.get(comment.text)
            if not owners:
                continue
            labelled = self._label(comment.text, owners)
            if labelled != comment.text:
                edits.append((comment.start, comment.end, labelled))
        return edits


def _get_comments_inside(node: Node, below: bool) -> Remarks:
    if below:
        return node.comments
    return node.opening


def weave(comments: Iterable[tuple[Owner, Remarks]]) -> list[CommentLine[Owner]]:
    """Return the comments that several files have in one place: each once, with who had it.

    A directive such as `# prettier-ignore` is about the line below it, so it stays last.
    """
    lines: list[CommentLine[Owner]] = []
    must_be_last = set()
    for owner, remarks in comments:
        if not remarks:
            continue
        lines = _weave_in(lines, owner, remarks)
        if _is_for_the_next_line(remarks[-1]):
            must_be_last.add(remarks[-1])
    if must_be_last:
        lines.sort(key=lambda line: line.text in must_be_last)
    return lines


def add_label(comment: str, keys: Iterable[str]) -> str:
    """Return the comment with a label that says whose it is, unless a tool has to read it."""
    if is_directive(comment):
        return comment
    return f"# [{', '.join(keys)}] {comment[1:].removeprefix(' ')}"


def comments_above_marker(document: Document) -> Remarks | None:
    """Return the comments above the `---` that opens the document, or None if it has none."""
    first_key = len(document.text)
    if document.root.children:
        first_key = document.root.children[0].start
    marker = _DOCUMENT_MARKER.search(document.text, 0, first_key)
    if marker is None:
        return None
    return document.source.remarks(0, marker.start())


def trim_end(lines: Sequence[str]) -> list[str]:
    """Return the lines without the empty ones at the end, where the layout has its own."""
    lines = list(lines)
    while lines and not lines[-1]:
        lines.pop()
    return lines


def _is_blank(line: str) -> bool:
    """Return whether this is an empty line or a bare `#`."""
    return not line.strip("#")


def strip_label(comment: str) -> str:
    """Return the words of a comment: `# [ios] Slow` and `# Slow` both give `Slow`."""
    said = comment.lstrip("# ")
    if said.startswith("[") and "] " in said:
        return said.partition("] ")[2].lstrip("# ")
    return said


def _drop_known(lines: list[CommentLine[Track]], known: Counter[str]) -> list[CommentLine[Track]]:
    """Return the lines that are not `known`. Each known line is used up by one of them."""
    new = []
    for line in lines:
        said = strip_label(line.text)
        if known[said] > 0:
            known[said] -= 1
        else:
            new.append(line)
    if all(_is_blank(line.text) for line in new):
        return []
    return new


def _subtract(remarks: Remarks, written: Counter[str]) -> Remarks:
    """Return the comments that occur more often than in `written`, without empty lines."""
    left = written.copy()
    extra = []
    for line in remarks:
        if left[line] > 0:
            left[line] -= 1
        elif line:
            extra.append(line)
    return tuple(extra)


def _weave_in(
    lines: list[CommentLine[Owner]], owner: Owner, remarks: Remarks
) -> list[CommentLine[Owner]]:
    """Return `lines` with one more owner's comments among them.

    A new line goes before the next one that is shared, so that each file's order holds: A, C and
    A, B, C give A, B, C.
    """
    if not lines:
        return [CommentLine(text, [owner]) for text in remarks]
    unclaimed: dict[str, list[int]] = {}  # where each text stands that `owner` has not said yet
    for index, line in enumerate(lines):
        if owner not in line.owners:
            unclaimed.setdefault(line.text, []).append(index)

    cursor = 0  # just past the last shared line
    waiting: list[CommentLine[Owner]] = []
    new_before: dict[int, list[CommentLine[Owner]]] = {}
    for text in remarks:
        places = unclaimed.get(text, [])
        ahead = bisect_left(places, cursor)
        is_shared = bool(places)
        if _is_blank(text):  # it is the same blank line only where it stands in the same place
            is_shared = not waiting and ahead < len(places) and places[ahead] == cursor
        if not is_shared:
            waiting.append(CommentLine(text, [owner]))
        elif ahead == len(places):  # the files have it in another order
            lines[places.pop(0)].owners.append(owner)
        else:
            index = places.pop(ahead)
            lines[index].owners.append(owner)
            new_before[index] = waiting
            waiting = []
            cursor = index + 1

    woven: list[CommentLine[Owner]] = []
    for index, line in enumerate(lines):
        woven += new_before.get(index, ())
        woven.append(line)
    if not all(_is_blank(line.text) for line in waiting):
        woven += waiting
    return woven


# Directives


def strip_comments(text: str) -> str:
    """Return YAML without its comments, for a second copy of it. Directives stay."""
    if "#" not in text:
        return text
    for comment in reversed(read_text("copy.yaml", text + "\n").source.comments):
        if not is_directive(comment.text):
            # A comment on a line of its own takes that line with it.
            before = text[: comment.start].rstrip(" \t").removesuffix("\n")
            text = before + text[comment.end :]
    return text.lstrip("\n")


def is_directive(comment: str) -> bool:
    """Return whether the comment instructs a tool, as `# yamllint disable-line` does."""
    return _DIRECTIVE.match(comment) is not None


def is_for_the_file(comment: str) -> bool:
    """Return whether the comment is a directive that its tool looks for on a file's first line."""
    return _FOR_THE_FILE.match(comment) is not None


def _is_for_the_next_line(comment: str) -> bool:
    return is_directive(comment) and _FOR_THE_NEXT_LINE.search(comment) is not None


class _TrailingDirective(NamedTuple):
    gap: str  # the spaces before it
    text: str


class _CarriedDirective(NamedTuple):
    directive: str
    edit: Edit  # adds it to a line of the node whose text is written


def _carry_directives(others: Iterable[Holder], node: Node) -> list[_CarriedDirective]:
    """Return each directive that ends a line of `others`, and the edit that adds it to `node`.

    `password: x  # gitleaks:allow` must stay on that line, whichever file's text is written.
    """
    wanted = _find_trailing_directives(others)
    if not wanted:
        return []
    text = node.source.text
    stop = node.end
    if "\n" not in text[node.end : node.stop]:
        stop = node.stop  # the last line has its comment, if any, so it matches no bare line
    carried = []
    start = node.start
    for line in text[start:stop].split("\n"):
        end = start + len(line)
        ends_its_line = not text[end : text.index("\n", end)].strip()
        if line.strip() in wanted and ends_its_line:
            directive = wanted.pop(line.strip())
            insertion = (end, end, directive.gap + directive.text)
            carried.append(_CarriedDirective(directive.text, insertion))
        start = end + 1
    return carried


def _find_trailing_directives(holders: Iterable[Holder]) -> dict[str, _TrailingDirective]:
    """Return the directives that end a line of YAML in these nodes, by the text of that line."""
    found: dict[str, _TrailingDirective] = {}
    for _, node in holders:
        for comment in node.source.between(node.start, node.stop):
            start = max(node.start, comment.start - comment.column)
            line = node.source.text[start : comment.start]
            if line.strip() and is_directive(comment.text):
                gap = line[len(line.rstrip()) :]
                found.setdefault(line.strip(), _TrailingDirective(gap, comment.text))
    return found
