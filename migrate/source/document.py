"""Read YAML files, from their bytes to their root nodes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from migrate.conversion import MAX_BYTES
from migrate.findings import Finding, Refusal, finding
from migrate.source.compose import compose
from migrate.source.flaws import BOM, Flaw
from migrate.source.indentation import is_block_scalar
from migrate.source.node import Node, find_last_leaf
from migrate.source.text import SourceText, apply_edits, find_comments

_NEWLINE = re.compile(r"\r\n?|\n")
_BLOCK_SCALAR_HEADER = re.compile(r"([|>])[+-]?(\d?)[+-]?")


@dataclass(frozen=True, slots=True, eq=False)
class Document:
    """A file that was read. `newline` is the line end that it was saved with.

    `text` has LF line ends and a last newline. `flaws` are what Trailblaze's loader refuses in the
    file as it was saved. In `text` the BOM is gone and refused tabs are spaces, but tags remain.
    """

    source: SourceText
    root: Node
    newline: str
    flaws: tuple[Flaw, ...] = ()

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def name(self) -> str:
        return self.source.path.rpartition("/")[2]

    @property
    def text(self) -> str:
        return self.source.text

    @property
    def data(self) -> Any:
        """Dicts, lists, text and None."""
        return self.root.data

    def with_text(self, text: str) -> Document:
        """Return the same file with another text."""
        if text == self.text:
            return self
        return read_text(self.path, text)

    def saved(self, text: str) -> str:
        """Return `text` with this file's line endings."""
        if self.newline == "\n":
            return text
        return text.replace("\n", self.newline)


Content = bytes | Finding  # a file's bytes, or why it could not be read
Read = Document | tuple[Finding, ...]  # a file, or why it could not be read


def read_all(files: Mapping[str, Content]) -> dict[str, Read]:
    """Read each file, in the order of the paths. One that is refused gives its findings."""
    documents: dict[str, Read] = {}
    for path, content in sorted(files.items()):
        if not isinstance(content, bytes):
            documents[path] = (content,)
            continue
        try:
            documents[path] = read(path, content)
        except Refusal as refusal:
            documents[path] = refusal.findings
    return documents


def require_documents(files: Iterable[Read]) -> list[Document]:
    """Return the documents. Raises Refusal with the findings of each that could not be read."""
    documents = []
    findings: list[Finding] = []
    for file in files:
        if isinstance(file, Document):
            documents.append(file)
        else:
            findings += file
    if findings:
        raise Refusal(*findings)
    return documents


def read(path: str, content: bytes) -> Document:
    """Parse a file's bytes.

    Raises Refusal if Trailblaze could not read the file, or it is past a limit.
    """
    if len(content) > MAX_BYTES:
        message = f"The file is larger than {MAX_BYTES // 2**20} MiB. Split it."
        raise Refusal(finding("too-large", path, 1, message))
    try:
        text = content.decode("utf-8")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        byte = content[error.start]
        message = f"The file is not UTF-8 text (byte 0x{byte:02X}). Save it as UTF-8."
        raise Refusal(finding("invalid-yaml", path, line, message)) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        message = "The file is binary or UTF-16: it has NUL bytes. Save it as UTF-8 text."
        raise Refusal(finding("invalid-yaml", path, line, message))
    return read_text(path, text)


def read_text(path: str, text: str) -> Document:
    """Parse a file's text, which is decoded already. Raises Refusal as `read` does."""
    newline = "\n"
    if "\r" in text:
        newline = _NEWLINE.findall(text)[0]
        text = _NEWLINE.sub("\n", text)
    flaws: tuple[Flaw, ...] = ()
    if text.startswith("\ufeff"):
        flaws = (BOM,)
        text = text.lstrip("\ufeff")
    if not text.endswith("\n"):
        text = _add_last_newline(path, text)
    parsed = compose(path, text)
    if parsed.data is None:
        message = "The file is empty, or has only comments. Fill it in or delete it."
        raise Refusal(finding("invalid-shape", path, 1, message))
    if parsed.flaws:
        text = _replace_tabs(text, parsed.flaws)
    source = find_comments(path, text, parsed.scalars_with_hash)
    root = Node.root(source, parsed.root, parsed.data)
    return Document(source, root, newline, flaws + parsed.flaws)


def _replace_tabs(text: str, flaws: Iterable[Flaw]) -> str:
    """Return the text with a space for each refused tab, so that every offset stays right."""
    edits = []
    for flaw in flaws:
        if flaw.kind == "tab":
            edits.append((flaw.start, flaw.end, " " * (flaw.end - flaw.start)))
    return apply_edits(text, edits)


def _add_last_newline(path: str, text: str) -> str:
    """Return the text with a last newline, and with the values that it had without one.

    A block scalar that ends the file would take the newline into its value, so it becomes `|-`.
    """
    last = _find_final_block_scalar(path, text)
    if last is None:
        return text + "\n"
    if last.value.endswith("\n"):  # only spaces follow the last newline
        return text.rstrip(" ")
    at = last.start_mark.index
    return text[:at] + _BLOCK_SCALAR_HEADER.sub(r"\1\2-", text[at:], count=1) + "\n"


def _find_final_block_scalar(path: str, text: str) -> Any:
    """Return the parser's node for the block scalar that ends the text, or None."""
    if not _BLOCK_SCALAR_HEADER.search(text):
        return None
    root = compose(path, text).root
    if root is None:
        return None
    leaf = find_last_leaf(root)
    ends_the_text = not text[leaf.end_mark.index :].strip(" ")
    if is_block_scalar(leaf) and ends_the_text:
        return leaf
    return None
