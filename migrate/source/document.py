"""One YAML file, from its bytes to its root node."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from migrate.conversion import MAX_BYTES
from migrate.findings import Refusal, finding
from migrate.source.comments import Text, find_comments
from migrate.source.compose import BLOCK_STYLES, compose
from migrate.source.flaws import BOM, Flaw
from migrate.source.node import Node, last_leaf
from migrate.source.writing import edited

_NEWLINE = re.compile(r"\r\n?|\n")
_BLOCK_HEADER = re.compile(r"([|>])[+-]?(\d?)[+-]?")


@dataclass(frozen=True, slots=True, eq=False)
class Document:
    """A file that was read. `newline` is the line end that it was saved with.

    `flaws` are what Trailblaze's loader refuses in the file as it was saved. `text` is free of them
    but for tags: it has no BOM and spaces for the refused tabs, LF line ends and a last newline.
    """

    source: Text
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

    def changed(self, text: str) -> Document:
        """The same file with another text."""
        return self if text == self.text else read_text(self.path, text)

    def saved(self, text: str) -> str:
        """`text` with this file's line endings."""
        return text if self.newline == "\n" else text.replace("\n", self.newline)


def read(path: str, content: bytes) -> Document:
    """Parse a file's bytes.

    Raises Refusal if Trailblaze could not read the file, or it is past a limit.
    """
    if len(content) > MAX_BYTES:
        cause = f"The file is larger than {MAX_BYTES // 2**20} MiB. Split it."
        raise Refusal(finding("too-large", path, 1, cause))
    try:
        text = content.decode("utf-8")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"The file is not UTF-8 text (byte 0x{error.object[error.start]:02X})."
        raise Refusal(finding("invalid-yaml", path, line, f"{cause} Save it as UTF-8.")) from None
    if "\0" in text:
        cause = "The file is binary or UTF-16: it has NUL bytes. Save it as UTF-8 text."
        raise Refusal(
            finding("invalid-yaml", path, text.count("\n", 0, text.index("\0")) + 1, cause)
        )
    return read_text(path, text)


def read_text(path: str, text: str) -> Document:
    """As `read`, for text that is already decoded."""
    newline = "\n"
    if "\r" in text:
        newline, text = _NEWLINE.findall(text)[0], _NEWLINE.sub("\n", text)
    bom = (BOM,) if text.startswith("\ufeff") else ()
    text = text.lstrip("\ufeff")
    if not text.endswith("\n"):
        text = _with_last_newline(path, text)
    raw, data, hashed, flaws = compose(path, text)
    if data is None:
        cause = "The file is empty, or has only comments. Fill it in or delete it."
        raise Refusal(finding("invalid-shape", path, 1, cause))
    if flaws:
        tabs = (flaw for flaw in flaws if flaw.kind == "tab")
        text = edited(text, ((tab.start, tab.end, " " * (tab.end - tab.start)) for tab in tabs))
    source = find_comments(path, text, hashed)
    return Document(source, Node.root(source, raw, data), newline, bom + flaws)


def _with_last_newline(path: str, text: str) -> str:
    """A block scalar that ends the file would take the newline into its value: `|-` prevents it."""
    root = compose(path, text).root if _BLOCK_HEADER.search(text) else None
    leaf = root and last_leaf(root)
    is_block = getattr(leaf, "style", None) in BLOCK_STYLES
    if leaf and is_block and not text[leaf.end_mark.index :].strip(" "):
        if leaf.value.endswith("\n"):
            return text.rstrip(" ")
        at = leaf.start_mark.index
        text = text[:at] + _BLOCK_HEADER.sub(r"\1\2-", text[at:], count=1)
    return text + "\n"
