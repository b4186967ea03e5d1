"""Split a keyed shortcut or trailhead into flat files."""

from __future__ import annotations

from dataclasses import replace

from migrate.conversion import Conversion, Options
from migrate.model import shape
from migrate.model.edge import Edge
from migrate.model.platform import flat_platforms
from migrate.phrasing import listed
from migrate.source import Node, edited
from migrate.split import flat
from migrate.split.ledger import SplitLedger


def split_edge(edge: Edge, options: Options) -> tuple[Conversion, dict[str, str]]:
    """The conversion, and the path of each classifier's file. Raises Refusal."""
    document, bodies, ledger = edge.document, edge.bodies, SplitLedger(options)
    first, body = next(iter(bodies.items()))
    if tools := document.root.get("tools"):
        cause = f"The file has both `tools` and `{first}`. Remove one of them."
        raise tools.refusal("invalid-shape", cause)
    evidence = flat_platforms(document, options, first)
    if len(bodies) == 1 or (flat.are_alike(bodies) and set(evidence) == set(bodies)):
        flat.warn_if_rekeyed(bodies, evidence, options, ledger)
        paths, written = dict.fromkeys(bodies, document.path), [first]
    else:
        paths, written = flat.paths_for(document, bodies, options), list(bodies)
        message = (
            f"Each of {listed(paths)} gets a file with the id {edge.id}. "
            "If your Trailblaze loads several of them at once, give each an id of its own."
        )
        found = (document.root.get("id") or body).finding("duplicate-id", message)
        ledger.findings.append(replace(found, severity="warning"))
    texts = {key: _flat_text(edge, key, ledger) for key in written}
    return flat.flat_conversion(document, paths, texts, ledger), paths


def _flat_text(edge: Edge, key: str, ledger: SplitLedger) -> str:
    editor = flat.only(edge.document, edge.bodies, key)
    for node in filter(_defers_to_llm, edge.header):
        editor.replace(node, ledger.unsupported(node))
    document = edge.document.changed(editor.result())
    return edited(document.text, [document.root[key].renamed("tools")])


def _defers_to_llm(node: Node) -> bool:
    """`recordable: false`, for the whole edge or in place of one classifier's body."""
    flag = node.get("recordable") if isinstance(node.data, dict) else node
    return flag is not None and flag.key == "recordable" and shape.is_false(flag)
