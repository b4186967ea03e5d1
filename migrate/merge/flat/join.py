"""Join several waypoints, or several edges, into one file that has all of their bodies.

`convert` joins the flat copies of an edge that was saved once for each platform, and
`--merge-twins` joins keyed files. The result is the first file's text, with the bodies of the
others below its own. Each comment outside the bodies appears once, and is labelled as in
`# [ios] ...` unless every file had it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from migrate.findings import Finding
from migrate.lineage import Lineage
from migrate.merge.comments import add_label, strip_label, weave
from migrate.merge.flat.keying import Keying
from migrate.merge.unused import UnusedValue, keep_as_comments
from migrate.model.keyed import KeyedFile, read_keyed_file
from migrate.source import Editor, Node, Remarks

# Comments are placed by their header key, or at one of these two. No YAML key has a NUL in it.
_TOP = "\0top"
_BOTTOM = "\0bottom"


@dataclass(frozen=True)
class JoinedFile:
    text: str
    findings: list[Finding]  # of the descriptions that only fitted as a comment


def join_files(
    parts: Sequence[Keying], order: Sequence[str], lineage: Lineage, *, label_first: bool
) -> JoinedFile:
    """Join files whose headers agree in all but `description` and `route`.

    `order` lists the classifiers of all but the first file, as they are to be written. Without
    `label_first`, the first file's comments stay as they are: an earlier join has labelled them.
    """
    routes = {str(part.file.document.data.get("route") or "") for part in parts}
    if len(routes) > 1:
        parts = [replace(part, file=_move_route_into_blocks(part.file, lineage)) for part in parts]
    joiner = _FileJoiner(parts, label_first)
    joiner.add_description()
    joiner.add_comments()
    joiner.add_bodies(order)
    return JoinedFile(joiner.editor.result(), joiner.findings)


class _FileJoiner:
    """Edits the first file, so that it takes in what the others say."""

    def __init__(self, parts: Sequence[Keying], label_first: bool) -> None:
        self._parts = parts
        self._first, *self._others = parts
        self._label_first = label_first
        # The header comments that are still to be placed. `add_description` places some.
        self._comments = {part: _collect_header_comments(part.file) for part in parts}
        self._counts = {part: _count_lines(self._comments[part]) for part in parts}
        self._overruled: dict[Keying, list[str]] = {}  # descriptions that lost, as comments

        self._base = self._first.file
        if label_first:
            self._base = self._label_first_file()
        self._root = self._base.document.root
        self.editor = Editor(self._base.document)
        self.findings: list[Finding] = []

    def add_description(self) -> None:
        """Keep the first description there is. One that differs becomes a comment."""
        winner = self._root.get("description")
        for part in self._others:
            node = part.file.document.root.get("description")
            if node is None:
                continue
            if winner is None and node.data:
                winner = node
                self._comments[part]["description"] = ()
                text = "\n".join([*_get_comments_above(node, part.file), node.text()])
                self.editor.insert(self._root, self._find_index("description"), text)
            elif winner is not None and node.data != winner.data:
                self._comments[part]["description"] = _get_comments_above(node, part.file)
                self._overruled[part] = _keep_as_comment(node, part.file)
                first_name = self._base.document.name
                message = f"The description of {first_name} wins; this one is a comment."
                self.findings.append(node.finding("kept-as-comment", message))

    def add_comments(self) -> None:
        """Add the header comments that the first file lacks, each where its own file had it."""
        present = Counter[str]()  # each comment of the first file stands for one of the others'
        for line, count in self._counts[self._first].items():
            present[self._identify(line)] += count

        places: list[str] = []
        for part in self._parts:
            places += self._comments[part]
        for place in dict.fromkeys(places):
            blocks = [(part, self._comments[part].get(place, ())) for part in self._others]
            new_lines = []
            for line, owners in weave(blocks):
                if present[self._identify(line)] > 0:
                    present[self._identify(line)] -= 1
                elif line:
                    new_lines.append(self._label(line, owners))
            # Bare `#` lines may be all that is left of a block that the first file has too.
            only_spacers = all(_is_spacer(line) for line in new_lines)
            if not new_lines or (only_spacers and self._counts[self._first]):
                continue
            if place == _BOTTOM:
                self.editor.append("\n".join(new_lines))
            else:
                self.editor.insert(self._root, self._find_index(place), "\n".join(new_lines))

    def add_bodies(self, order: Sequence[str]) -> None:
        """Key the first file's flat body, and add the bodies of the others after its last."""
        if self._first.new_keys:
            tools = self._base.flat[0]
            bodies = [tools.text(key) for key in self._first.new_keys]
            self.editor.replace(tools, "\n".join(bodies))

        texts = {}
        for part in self._others:
            introduction = self._overruled.get(part, [])  # goes above the file's first body
            for key in part.classifiers:
                body = part.file.bodies.get(key) or part.file.flat[0]
                lines = [*introduction, *_get_comments_above(body, part.file), body.text(key)]
                texts[key] = "\n".join(lines)
                introduction = []
        after_bodies = self._list_body_indexes()[-1] + 1
        for key in order:
            self.editor.insert(self._root, after_bodies, texts[key])

    def _label_first_file(self) -> KeyedFile:
        """Return the first file, with a label on each header comment that not every file has."""
        file = self._first.file
        source = file.document.source
        in_bodies = set()
        for body in [*file.flat, *file.bodies.values()]:
            in_bodies.update(source.between(body.start, body.stop))

        editor = Editor(file.document)
        for comment in source.comments:
            if comment in in_bodies or not self._counts[self._first][comment.text]:
                continue
            owners = [part for part in self._parts if self._counts[part][comment.text]]
            editor.replace_comment(comment, self._label(comment.text, owners))
        return read_keyed_file(editor.changed())

    def _label(self, comment: str, owners: Sequence[Keying]) -> str:
        """Return the comment, labelled with its owners' classifiers if it needs that."""
        if _is_spacer(comment) or len(owners) == len(self._parts):
            return comment
        keys: list[str] = []
        for owner in owners:
            for key in owner.file.bodies:
                # A keyed file may be the result of an earlier join, which labelled it already.
                if comment.startswith((f"# [{key}]", f"# [{key},")):
                    return comment
            keys += owner.classifiers
        return add_label(comment, keys)

    def _identify(self, comment: str) -> str:
        """Return what must be equal for two comments to count as the same one."""
        if _is_spacer(comment):
            return ""
        if self._label_first:
            return comment
        # The first file has `# [ios] Slow` where a copy that it was made from has `# Slow`.
        return strip_label(comment)

    def _find_index(self, place: str) -> int:
        """Return where in the first file a header key is, or else where its bodies start."""
        if place == _TOP:
            return 0
        node = self._root.get(place)
        if node is None:
            return self._list_body_indexes()[0]
        return self._root.children.index(node)

    def _list_body_indexes(self) -> list[int]:
        header = self._base.header
        return [index for index, node in enumerate(self._root.children) if node not in header]


def _collect_header_comments(file: KeyedFile) -> dict[str, Remarks]:
    """Return the comments that belong to no body, by their place."""
    root = file.document.root
    comments = {_TOP: root.children[0].above}
    for node in file.header:
        comments[node.key or ""] = (*_get_comments_above(node, file), *node.comments)
    comments[_BOTTOM] = root.closing
    return comments


def _is_spacer(line: str) -> bool:
    """Return whether a line among comments is blank, or has nothing but `#`."""
    return not line.strip("#")


def _count_lines(comments: dict[str, Remarks]) -> Counter[str]:
    counts = Counter[str]()
    for lines in comments.values():
        counts.update(lines)
    return counts


def _get_comments_above(root_key: Node, file: KeyedFile) -> Remarks:
    """Return the comments about a root key. Those above the first are about the whole file."""
    if root_key is file.document.root.children[0]:
        return ()
    return root_key.above


def _keep_as_comment(node: Node, file: KeyedFile) -> list[str]:
    return keep_as_comments([UnusedValue(file.document.name, node.text())])


def _move_route_into_blocks(waypoint: KeyedFile, lineage: Lineage) -> KeyedFile:
    """Return the waypoint with its root `route` in each block that used it.

    Left at the root, Android's `route: shop://cart` would become the last resort of iOS too.
    """
    route = waypoint.document.root.get("route")
    if route is None or not route.data:
        return waypoint
    editor = Editor(waypoint.document)
    routed = {key for key, block in waypoint.bodies.items() if block.get("route")}
    is_used = False
    for key in lineage.broad_first(waypoint.bodies):
        if not lineage.winner(routed, key):
            editor.insert(waypoint.bodies[key], 0, route.block())
            routed.add(key)
            is_used = True
    if is_used:
        editor.remove(route)
    else:
        editor.replace(route, "\n".join(_keep_as_comment(route, waypoint)))
    return read_keyed_file(editor.changed())
