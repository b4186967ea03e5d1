"""What splitting a keyed waypoint and a keyed edge have in common."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Mapping

from migrate.conversion import Conversion, Options, kind_of
from migrate.lineage import ALL
from migrate.model.platform import stated_platform
from migrate.source import Document, Editor, Node
from migrate.split.labels import delivered
from migrate.split.ledger import SplitLedger
from migrate.split.names import require_file_safe


def only(document: Document, keyed: Mapping[str, Node], key: str) -> Editor:
    """An editor that has removed the bodies of the other classifiers."""
    editor = Editor(document)
    for name, body in keyed.items():
        if name != key:
            editor.remove(body)
    return editor


def are_alike(keyed: Mapping[str, Node]) -> bool:
    """Whether the bodies, comments and all, differ only in their key."""
    return len({body.block("key") for body in keyed.values()}) == 1


def dotted_path(path: str, classifier: str, options: Options) -> str:
    """The path with the classifier in its name, where `convert` finds it: `x.ios.shortcut.yaml`."""
    directory, name = posixpath.split(path)
    stem, *parts, kind, extension = name.split(".")
    parts = [part for part in parts if not stated_platform(part, options)]
    parts += [] if classifier == ALL else [classifier]
    return posixpath.join(directory, ".".join((stem, *parts, kind, extension)))


def paths_for(document: Document, keyed: Mapping[str, Node], options: Options) -> dict[str, str]:
    require_file_safe(keyed)
    order = options.lineage.broad_first(keyed)
    return {key: dotted_path(document.path, key, options) for key in order}


def warn_if_rekeyed(
    keyed: Mapping[str, Node], evidence: Collection[str], options: Options, ledger: SplitLedger
) -> None:
    """Warn if converting the flat file again would give it other keys.

    A flat file names no classifier, so `convert` would go by its other `evidence`.
    """
    if evidence and set(evidence) != set(keyed) and ALL not in keyed:
        key, body = next(iter(keyed.items()))
        name = posixpath.basename(dotted_path(body.source.path, key, options))
        message = (
            f"Converting the flat file again would key it {', '.join(evidence)}, not "
            f"{', '.join(keyed)}. A name such as {name} keeps the classifier."
        )
        ledger.warn(body, "fallback-changed", message)


def flat_conversion(
    document: Document, paths: Mapping[str, str], texts: Mapping[str, str], ledger: SplitLedger
) -> Conversion:
    """The conversion that replaces a keyed file with flat ones.

    `paths` and `texts` are by classifier.
    """
    writes = {paths[key]: document.saved(text) for key, text in delivered(texts).items()}
    kind = kind_of(document.name)
    assert kind is not None
    deletes = () if document.path in writes else (document.path,)
    path = next(iter(paths.values()))
    return Conversion(kind, path, (document.path,), writes, deletes, ledger.warnings())
