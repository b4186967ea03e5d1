"""The classifiers that a flat waypoint's or edge's body goes under."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from migrate.conversion import Options
from migrate.lineage import ALL
from migrate.model.platform import platforms_of, stated_platform
from migrate.source import Document, Node


def keys_for(
    document: Document,
    body: Sequence[Node],
    ids: Sequence[str],
    taken: Collection[str],
    options: Options,
) -> list[str]:
    """`taken` are the classifiers that the file already has. Raises Refusal if it finds none."""
    root, data = document.data, [node.data for node in body]
    platform, driver = (str(root.get(key) or "") for key in ("platform", "driver"))
    unaided = replace(options, platform=None, trailmap_platforms=())
    keys = platforms_of(document.name, unaided, data, platform, driver, ids)
    keys = keys or _listed(root.get("platforms"), options) or platforms_of("", options, None)
    if not keys and not options.newer_target:
        stem, _, suffix = document.name.partition(".")
        raise body[0].refusal(
            "no-platform",
            f"Nothing says which platform `{body[0].key}` goes under. Pass --platform, or put it "
            f"in the file's name, as in {stem}.ios.{suffix}.",
        )
    for key in keys or [ALL]:
        if key in taken:
            cause = f"The flat `{body[0].key}` belongs under `{key}`, which this file already has."
            raise body[0].refusal("invalid-shape", f"{cause} Join the two, or remove one.")
    return keys or [ALL]


def _listed(platforms: object, options: Options) -> list[str]:
    names = platforms if isinstance(platforms, list | dict) else [platforms]
    return sorted({key for name in names if (key := stated_platform(str(name), options))})
