"""Comments of several files in one place: each once, and labelled unless all of them had it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from migrate.merge.text import directives
from migrate.pairing.track import Track
from migrate.source import Document, Edit, Node, Remarks, as_comment
from migrate.source.comments import Comment
from migrate.source.writing import takes_blank_lines

Owner = TypeVar("Owner")  # what stands for a file
_SPACING = re.compile(r"[\s#]")
_MARKER = re.compile(r"^---(?!\S)", re.MULTILINE)
KEPT_LABEL = "# From "
_KEPT = re.compile(rf"^{KEPT_LABEL}.*\n(?:#(?:   .*)?\n)*", re.MULTILINE)


class CommentMerger:
    """Merges the comments that files have in one place. An existing trail has `known` there."""

    def __init__(self, tracks: Iterable[Track], known: Iterable[str] = ()) -> None:
        self._everyone = [track for track in tracks if track.binding]
        self._known = Counter(map(_unlabelled, known)) if known else None

    def merged(self, said: Iterable[tuple[Track, Remarks]]) -> list[str]:
        lines = weave((track, remarks) for track, remarks in said if track.role != "existing")
        if self._known:
            lines = [line for line in lines if not self._is_known(line[0])]
            if not any(text.strip("#") for text, _ in lines):
                return []
        return [self.labelled(text, owners) for text, owners in lines]

    def shared(
        self, holders: Sequence[tuple[Track, Node]], below: bool = True
    ) -> tuple[list[str], list[Edit]]:
        """For the first node to stand for all: the comments that it lacks, and labels for its own.

        Without `below`, the comments on the lines after a value are left to the caller.
        """
        if not any(node.comments if below else node.opening for _, node in holders):
            return [], []
        said = [(t, node.comments if below else node.opening) for t, node in holders]
        (first, node), own = holders[0], Counter(said[0][1])
        if first.role == "existing":
            own = Counter() if self._known else own  # `known` has them, and each counts once
            return self.merged((track, _beyond(lines, own)) for track, lines in said), []
        edits, texts = [], [(track, set(lines)) for track, lines in said]
        for comment in node.source.between(node.start, node.stop):
            owners = [track for track, lines in texts if comment.text in lines]
            if owners and (labelled := self.labelled(comment.text, owners)) != comment.text:
                edits.append((comment.start, comment.end, labelled))
        for directive, edit in directives.carried_over((other for _, other in holders[1:]), node):
            own[directive] += 1
            edits.append(edit)
        return self.merged((track, _beyond(lines, own)) for track, lines in said[1:]), edits

    def _is_known(self, text: str) -> bool:
        assert self._known
        self._known[_unlabelled(text)] -= 1
        return self._known[_unlabelled(text)] >= 0

    def labelled(self, text: str, owners: Sequence[Track]) -> str:
        if len(owners) >= len(self._everyone) or not text.strip("#"):
            return text
        if not all(track.binding and track.keys for track in owners):
            return text
        return with_label(text, (key for track in owners for key in track.keys))


def weave(said: Iterable[tuple[Owner, Remarks]]) -> list[tuple[str, list[Owner]]]:
    """Return the comments that several files have in one place: each once, with who had it."""
    lines: list[tuple[str, list[Owner]]] = []
    last: set[str] = set()  # these must stay right above what they are about
    for owner, remarks in said:
        if remarks:
            _weave(lines, owner, remarks)
            if directives.is_for_the_next_line(remarks[-1]):
                last.add(remarks[-1])
    if last:
        lines.sort(key=lambda line: line[0] in last)
    return lines


def with_label(comment: str, keys: Iterable[str]) -> str:
    """The comment, saying whose it is, unless a tool has to read it."""
    if directives.is_directive(comment):
        return comment
    return f"# [{', '.join(keys)}] {comment[1:].removeprefix(' ')}"


def kept(values: Iterable[tuple[str, str]]) -> list[str]:
    """Values with no place in the result, as comments. Each pair is a file's name and a text."""
    files: dict[str, list[str]] = {}
    for name, text in values:
        names = files.setdefault(text, [])
        names.append(name)
    lines: list[str] = []
    for text, names in files.items():
        source = f"{KEPT_LABEL}{', '.join(map(_one_line, dict.fromkeys(names)))}:"
        indented = [f"#   {line[2:]}".rstrip() for line in as_comment(text)]
        block = [f"{source} {text}".rstrip()] if len(indented) == 1 else [source, *indented]
        lines += block * (max(map(names.count, names)) if "#" in text else 1)
    return lines


def not_yet_kept(lines: Iterable[str], known: str) -> list[str]:
    """The lines, without the blocks of `kept` that the text `known` has already."""
    there = "\n".join(("", *map(str.strip, known.split("\n")), ""))
    text = _KEPT.sub(
        lambda m: "" if f"\n{m[0]}" in there else m[0], "".join(f"{x}\n" for x in lines)
    )
    return text.split("\n")[:-1]


def is_kept(node: Node, name: str, known: str) -> bool:
    """Whether the text `known` has `node` in a block of `kept` that names the file `name`."""
    blocks = _KEPT.findall("".join(line.strip() + "\n" for line in known.split("\n")))
    own = (block for block in blocks if name in re.split(r"[,:]\s", block.removeprefix(KEPT_LABEL)))
    said = _SPACING.sub("", node.text(below=False))
    return any(said in _SPACING.sub("", block) for block in own)


def without_comment(text: str, comment: Comment) -> str:
    """The text without the comment, and without a line or a gap that only it needed."""
    before, after = text[: comment.start].rstrip(" \t"), text[comment.end :]
    if before and not before.endswith("\n"):
        return before + after
    after = after[1:]
    if not before or before.endswith("\n\n") or takes_blank_lines(before):
        after = after.lstrip("\n")
    if not after and not takes_blank_lines(before):
        before = before.rstrip("\n") + "\n"
    return before + after


def above_marker(document: Document) -> Remarks | None:
    """The comments above the `---` that opens the document. None if it has no such line."""
    first = document.root.children[0].start if document.root.children else len(document.text)
    marker = _MARKER.search(document.text, 0, first)
    return marker and document.source.remarks(0, marker.start())


def trimmed(lines: Sequence[str]) -> list[str]:
    """The lines without blank ones at the end, where the layout has its own."""
    lines = list(lines)
    while lines and not lines[-1]:
        lines.pop()
    return lines


def _one_line(name: str) -> str:
    return name if name.isprintable() else ascii(name)


def _unlabelled(text: str) -> str:
    said = text.lstrip("# ")
    return said.partition("] ")[2].lstrip("# ") if said.startswith("[") and "] " in said else said


def _beyond(lines: Remarks, own: Counter[str]) -> Remarks:
    left = own.copy()
    extra = []
    for line in filter(None, lines):
        left[line] -= 1
        if left[line] < 0:
            extra.append(line)
    return tuple(extra)


def _weave(lines: list[tuple[str, list[Owner]]], track: Owner, remarks: Remarks) -> None:
    """Add a track's comments to `lines`.

    A new line goes before the next one that is shared, so each file's order holds.
    """
    if not lines:
        lines += [(text, [track]) for text in remarks]
        return
    free: dict[str, list[int]] = {}  # where each text stands that `track` has not said yet
    for at, (text, owners) in enumerate(lines):
        if track not in owners:
            free.setdefault(text, []).append(at)
    cursor = 0
    waiting: list[tuple[str, list[Owner]]] = []
    before: dict[int, list[tuple[str, list[Owner]]]] = {}
    for text in remarks:
        places = free.get(text, [])
        ahead = bisect_left(places, cursor)
        # A blank line is the same one only where it stands in the same place.
        in_place = not waiting and places[ahead : ahead + 1] == [cursor]
        if not (places and (text.strip("#") or in_place)):
            waiting.append((text, [track]))
            continue
        at = places.pop(ahead if ahead < len(places) else 0)
        lines[at][1].append(track)
        if at >= cursor:
            before[at], cursor, waiting = waiting, at + 1, []
    lines[:] = [new for at, line in enumerate(lines) for new in (*before.get(at, ()), line)]
    if any(text.strip("#") for text, _ in waiting):
        lines += waiting
