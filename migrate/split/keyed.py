"""Split a keyed waypoint or edge into flat files.

If one flat file can stand for every body, the file is flattened where it is. Otherwise each
classifier gets a file named for it, such as `open.ios.shortcut.yaml`.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection
from dataclasses import replace

from migrate.conversion import Options
from migrate.lineage import ALL
from migrate.model.keyed import FLAT_KEYS, KeyedFile
from migrate.model.platform import flat_platforms, stated_platform
from migrate.phrasing import join_names
from migrate.source import Editor, Node, is_false, text_of
from migrate.split.files import (
    SplitFiles,
    SplitLedger,
    deliver_labelled_comments,
    require_file_safe,
)

_FLAT_FIELDS = (*FLAT_KEYS, "route")  # what a flat waypoint can hold of a block


def split_keyed_file(file: KeyedFile, options: Options) -> SplitFiles:
    """Return the flat files that replace a keyed one. Raises Refusal."""
    _require_no_flat_body(file)
    ledger = SplitLedger(options)
    first = next(iter(file.bodies))
    evidence = flat_platforms(file.document, options, first)
    if _fits_one_file(file, evidence):
        _warn_if_keys_are_lost(file, evidence, ledger)
        paths = dict.fromkeys(file.bodies, file.path)
        to_write = [first]
    else:
        require_file_safe(file.bodies)
        paths = {}
        for key in options.lineage.broad_first(file.bodies):
            paths[key] = _add_classifier_to_name(file.path, key, options)
        _report_shared_id(file, paths, ledger)
        to_write = list(file.bodies)

    texts = {key: _flatten(file, key, ledger) for key in to_write}
    if len(to_write) == len(file.bodies):  # a file for several classifiers still needs its labels
        texts = deliver_labelled_comments(texts)
    writes = {}
    for key, text in texts.items():
        writes[paths[key]] = file.document.saved(text)
    return SplitFiles.replacing(file.document, paths, writes, ledger.collect_warnings())


def _require_no_flat_body(file: KeyedFile) -> None:
    """Raise Refusal if the file has a flat body beside the keyed ones, in their way."""
    first = next(iter(file.bodies))
    if file.is_waypoint:
        if file.flat:
            flat = file.flat[0]
            cause = f"The file has both `{flat.key}` and `{first}` at its root. Move it in."
            raise flat.refusal("invalid-shape", cause)
    elif tools := file.document.root.get("tools"):  # even an empty one is in the body's way
        cause = f"The file has both `tools` and `{first}`. Remove one of them."
        raise tools.refusal("invalid-shape", cause)


def _fits_one_file(file: KeyedFile, evidence: Collection[str]) -> bool:
    """Return whether one flat file can stand for all the bodies.

    `evidence` are the classifiers that `convert` would give that file.
    """
    spellings = {body.block("key") for body in file.bodies.values()}
    if len(spellings) > 1:  # they differ, if only in a comment
        return False
    # Waypoints may not share an id, so one file is their only way. Edges may, and separate files
    # keep the classifiers that `convert` could not tell from one.
    return file.is_waypoint or len(file.bodies) == 1 or set(evidence) == set(file.bodies)


def _warn_if_keys_are_lost(file: KeyedFile, evidence: Collection[str], ledger: SplitLedger) -> None:
    """Warn if converting the flat file again would give it other keys than it has now."""
    if not evidence or set(evidence) == set(file.bodies) or ALL in file.bodies:
        return
    key, body = next(iter(file.bodies.items()))
    name = posixpath.basename(_add_classifier_to_name(file.path, key, ledger.options))
    message = (
        f"Converting the flat file again would key it {', '.join(evidence)}, not "
        f"{', '.join(file.bodies)}. A name such as {name} keeps the classifier."
    )
    ledger.warn(body, "fallback-changed", message)


def _report_shared_id(file: KeyedFile, classifiers: Collection[str], ledger: SplitLedger) -> None:
    """Report that several files will have one id: an error for waypoints, else a warning."""
    node = file.document.root.get("id") or next(iter(file.bodies.values()))
    if file.is_waypoint:
        ledger.refuse_unless_accepted(
            node,
            "duplicate-id",
            f"The blocks of {join_names(classifiers)} differ, so each needs a flat file, and files "
            f"that share the id {file.id} clash in Trailblaze.",
            "Give each block a file and an id of its own",
        )
    else:
        message = (
            f"Each of {join_names(classifiers)} gets a file with the id {file.id}. "
            "If your Trailblaze loads several of them at once, give each an id of its own."
        )
        ledger.findings.append(replace(node.finding("duplicate-id", message), severity="warning"))


def _add_classifier_to_name(path: str, classifier: str, options: Options) -> str:
    """Return the path with the classifier in its name, in place of any that it had."""
    directory, name = posixpath.split(path)
    stem, *middle, kind, extension = name.split(".")
    middle = [part for part in middle if not stated_platform(part, options)]
    if classifier != ALL:
        middle.append(classifier)
    return posixpath.join(directory, ".".join([stem, *middle, kind, extension]))


def _flatten(file: KeyedFile, classifier: str, ledger: SplitLedger) -> str:
    """Return the text of one classifier's flat file."""
    editor = Editor(file.document)
    for key, body in file.bodies.items():
        if key != classifier:
            editor.remove(body)
    if file.is_waypoint:
        _complete_block(editor, file, classifier, ledger)
    else:
        for node in file.header:
            if _turns_recording_off(node):
                editor.replace(node, ledger.comment_out_unsupported(node))

    editor = Editor(editor.changed())
    body = editor.document.root[classifier]
    if file.is_waypoint:
        editor.unnest(body)
    else:
        editor.rename(body, "tools")
    return editor.result()


def _turns_recording_off(node: Node) -> bool:
    """Return whether this is `recordable: false`, for the edge or in place of one body."""
    flag: Node | None = node
    if isinstance(node.data, dict):
        flag = node.get("recordable")
    return flag is not None and flag.key == "recordable" and is_false(text_of(flag))


def _complete_block(
    editor: Editor, waypoint: KeyedFile, classifier: str, ledger: SplitLedger
) -> None:
    """Give a block the fields that it inherits, and comment out what a flat file cannot hold."""
    block = waypoint.bodies[classifier]
    for node in block.children:
        if node.key not in _FLAT_FIELDS:
            editor.replace(node, ledger.comment_out_harmless(node))

    for field in _FLAT_FIELDS:
        # Each field is resolved by itself, and an empty one is passed over.
        filled = {}
        for key, body in waypoint.bodies.items():
            if body.data.get(field):
                filled[key] = body[field]
        winner = ledger.options.lineage.resolve(filled, classifier)
        own = block.get(field)
        if winner and classifier not in filled:
            if own:
                editor.replace(own, "\n".join([*own.comments, winner.block()]))
            else:
                editor.insert(block, None, winner.block())

        # A flat file has room for one `route`. The root's is only the last resort.
        root_route = waypoint.document.root.get("route")
        if field == "route" and root_route:
            if winner:
                editor.replace(root_route, ledger.comment_out_harmless(root_route))
            elif own:
                editor.replace(own, ledger.comment_out_harmless(own))
