"""What the proofs of waypoints and of edges share."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.proof import platform
from migrate.proof.explain import no_device
from migrate.source import Document
from migrate.source.data import mapping


class Source(NamedTuple):
    """An old file, with the classifiers that its flat body was for: none if for any device."""

    document: Document
    platforms: Sequence[str]

    @classmethod
    def of(cls, document: Document, options: Options) -> Source:
        return cls(document, platform.of_flat(document, options))


def unreachable_bodies(
    sources: Sequence[Source], after: Document, keys: Collection[str], options: Options
) -> Iterator[Finding]:
    """A finding for each new key that no device reaches. A misspelt one loads all the same."""
    known = {key for source in sources for key in mapping(source.document.data)}
    return (no_device(after, (key,), key) for key in platform.unreachable(keys, known, options))
