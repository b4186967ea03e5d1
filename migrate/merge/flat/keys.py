"""The classifiers that a flat waypoint's or edge's body goes under."""

from __future__ import annotations

from collections.abc import Collection

from migrate.conversion import Options
from migrate.lineage import ALL
from migrate.model.platform import flat_platforms
from migrate.source import Document, Node


def keys_for(document: Document, body: Node, taken: Collection[str], options: Options) -> list[str]:
    """The classifiers that a flat body goes under.

    `taken` are the classifiers that the file already has. Raises Refusal if it finds none.
    """
    keys = flat_platforms(document, options)
    if not keys and not options.release.all_key:
        stem, _, suffix = document.name.partition(".")
        raise body.refusal(
            "no-platform",
            f"Nothing says which platform `{body.key}` goes under. Pass --platform, or put it "
            f"in the file's name, as in {stem}.ios.{suffix}.",
        )
    for key in keys or [ALL]:
        if key in taken:
            cause = f"The flat `{body.key}` belongs under `{key}`, which this file already has."
            raise body.refusal("invalid-shape", f"{cause} Join the two, or remove one.")
    return keys or [ALL]
