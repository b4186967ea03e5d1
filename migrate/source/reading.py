"""Read many files, keeping the findings of each that cannot be read as a value."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from migrate.findings import Finding, Refusal
from migrate.source.document import Document, read

Read = Document | tuple[Finding, ...]  # a file, or why it could not be read
Content = bytes | Finding  # a file's bytes, or why it could not be read


def read_all(files: Mapping[str, Content]) -> dict[str, Read]:
    documents: dict[str, Read] = {}
    for path, content in sorted(files.items()):
        try:
            documents[path] = read(path, content) if isinstance(content, bytes) else (content,)
        except Refusal as refusal:
            documents[path] = refusal.findings
    return documents


def readable(files: Iterable[Read]) -> list[Document]:
    """The documents. Raises Refusal with the findings of every file that could not be read."""
    files = list(files)
    if findings := [found for file in files if isinstance(file, tuple) for found in file]:
        raise Refusal(*findings)
    return [file for file in files if isinstance(file, Document)]
