"""Comments that instruct a tool, such as yamllint. They work only as written, and in place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from migrate.source import Edit, Node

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


def is_directive(comment: str) -> bool:
    return _DIRECTIVE.match(comment) is not None


def is_for_the_file(comment: str) -> bool:
    """Whether the comment is a directive that its tool looks for on a file's first line."""
    return _FOR_THE_FILE.match(comment) is not None


def is_for_the_next_line(comment: str) -> bool:
    return is_directive(comment) and _FOR_THE_NEXT_LINE.search(comment) is not None


def carried_over(others: Iterable[Node], node: Node) -> Iterator[tuple[str, Edit]]:
    """Each directive that ends a line of `others`, with the edit that ends that line of `node`."""
    wanted: dict[str, tuple[str, str]] = {}
    for other in others:
        text = other.source.text
        for comment in other.source.between(other.start, other.stop):
            line = text[max(other.start, comment.start - comment.column) : comment.start]
            if line.strip() and is_directive(comment.text):
                wanted.setdefault(line.strip(), (line[len(line.rstrip()) :], comment.text))
    text, at = node.source.text, node.start
    has_comment = node.stop > node.end and "\n" not in text[node.end : node.stop]
    for line in text[at : node.stop if has_comment else node.end].split("\n") if wanted else ():
        end = at + len(line)
        if line.strip() in wanted and not text[end : text.index("\n", end)].strip():
            gap, directive = wanted.pop(line.strip())
            yield directive, (end, end, gap + directive)
        at = end + 1
