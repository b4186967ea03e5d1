"""From a file's bytes to what it holds, or to the findings that say why not."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from migrate.conversion import Options
from migrate.findings import Finding, Refusal
from migrate.source import Document, read

Content = bytes | Finding  # a file, or why it could not be had
Held = TypeVar("Held")


def attempt(
    reader: Callable[[Document, Options], Held], path: str, content: Content, options: Options
) -> Held | Refusal:
    if isinstance(content, Finding):
        return Refusal(content)
    try:
        return reader(read(path, content), options)
    except Refusal as refusal:
        return refusal
