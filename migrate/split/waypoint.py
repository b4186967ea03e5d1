"""Split a keyed waypoint into flat files."""

from __future__ import annotations

import re
from collections.abc import Mapping

from migrate.conversion import Conversion, Options
from migrate.lineage import Lineage
from migrate.model.platform import flat_platforms
from migrate.model.waypoint import FLAT_KEYS, Waypoint
from migrate.phrasing import listed
from migrate.source import Document, Editor, Node
from migrate.split import flat
from migrate.split.layout import lines
from migrate.split.ledger import SplitLedger

_FLAT_FIELDS = (*FLAT_KEYS, "route")


def split_waypoint(waypoint: Waypoint, options: Options) -> tuple[Conversion, dict[str, str]]:
    """The conversion, and the path of each classifier's file. Raises Refusal."""
    document, blocks, ledger = waypoint.document, waypoint.known_blocks, SplitLedger(options)
    first, block = next(iter(blocks.items()))
    if waypoint.flat:
        cause = f"The file has both `{waypoint.flat[0].key}` and `{first}` at its root. Move it in."
        raise waypoint.flat[0].refusal("invalid-shape", cause)
    if flat.are_alike(blocks):
        evidence = flat_platforms(document, options, first)
        flat.warn_if_rekeyed(blocks, evidence, options, ledger)
        paths, written = dict.fromkeys(blocks, document.path), [first]
    else:
        paths, written = flat.paths_for(document, blocks, options), list(blocks)
        ledger.refuse_unless_accepted(
            document.root.get("id") or block,
            "duplicate-id",
            f"The blocks of {listed(paths)} differ, so each needs a flat file, and files that "
            f"share the id {waypoint.id} clash in Trailblaze.",
            "Give each block a file and an id of its own",
        )
    texts = {
        key: _unkeyed(_resolved(document, blocks, key, options.lineage, ledger), key)
        for key in written
    }
    return flat.flat_conversion(document, paths, texts, ledger), paths


def _resolved(
    document: Document, blocks: Mapping[str, Node], key: str, lineage: Lineage, ledger: SplitLedger
) -> Document:
    """The waypoint with one block, which holds all that it inherited and a flat file can hold."""
    editor, own = flat.only(document, blocks, key), blocks[key]
    for node in own.children:
        if node.key not in _FLAT_FIELDS:
            editor.replace(node, ledger.inert(node))
    for field in _FLAT_FIELDS:
        filled = {name: block[field] for name, block in blocks.items() if block.data.get(field)}
        winner, empty = lineage.resolve(filled, key), own.get(field)
        if winner and key not in filled:
            if empty:
                editor.replace(empty, lines((*empty.comments, winner.block())))
            else:
                editor.insert(own, None, winner.block())
        if field == "route" and (last_resort := document.root.get(field)) and (winner or empty):
            overruled = last_resort if winner else own[field]
            editor.replace(overruled, ledger.inert(overruled))
    return document.changed(editor.result())


def _unkeyed(document: Document, key: str) -> str:
    """The text without the block's key, and with its lines as far left as the key was."""
    block, text = document.root[key], document.text
    if not block.is_block:
        editor = Editor(document)
        body = lines((*block.opening, block.inner())) if block.children else lines(block.comments)
        editor.replace(block, body)
        return editor.result()
    below = text.index("\n", block.start) + 1
    margin = re.compile(rf"^ {{1,{block.children[0].column - block.column}}}", re.MULTILINE)
    opening = "".join(" " * block.column + comment + "\n" for comment in block.opening)
    above = text[: block.start - block.column]
    return above + opening + margin.sub("", text[below : block.stop]) + text[block.stop :]
