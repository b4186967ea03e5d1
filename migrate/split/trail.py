"""Split a unified trail into one legacy file for each classifier."""

from __future__ import annotations

from collections.abc import Iterator

from migrate.conversion import Conversion, Options
from migrate.lineage import Lineage
from migrate.merge.text.remarks import above_marker
from migrate.model.unified import ROOT_KEYS, STEP_KEYS, UnifiedStep, UnifiedTrail
from migrate.source import Node, as_item, paragraphs
from migrate.split.config import legacy_config
from migrate.split.labels import delivered
from migrate.split.layout import lines, remarks_of, section, shared_remarks
from migrate.split.ledger import SplitLedger
from migrate.split.names import left_without_file, legacy_paths, newly_served


def split_trail(trail: UnifiedTrail, options: Options) -> tuple[Conversion, dict[str, str]]:
    """The conversion, and the path of each classifier's file. Raises Refusal."""
    document, ledger = trail.document, SplitLedger(options)
    paths = legacy_paths(trail, options)
    texts = delivered({key: _legacy_text(trail, key, options.lineage, ledger) for key in paths})
    # Narrow first: once ios.trail.yaml exists, an iPad without its own file yet would run that.
    writes = {paths[key]: document.saved(texts[key]) for key in reversed(paths)}
    conversion = Conversion(
        "trails",
        next(iter(paths.values())),
        (document.path,),
        writes,
        deletes=() if document.path in writes else (document.path,),
        findings=(
            *ledger.warnings(),
            *left_without_file(trail, paths, options),
            *newly_served(trail, paths, options),
        ),
    )
    return conversion, paths


def _legacy_text(
    trail: UnifiedTrail, classifier: str, lineage: Lineage, ledger: SplitLedger
) -> str:
    root = trail.document.root
    first = root.children[0]

    def above(node: Node | None) -> tuple[str, ...]:
        return node.above if node and node is not first else ()

    def keys(step: UnifiedStep) -> list[str]:
        return list(_step_keys(step, lineage.resolve(step.bodies, classifier), ledger))

    config = legacy_config(trail, classifier, lineage, ledger)
    blocks = [lines((*above(root.get("config")), config))]
    for node in sorted(root.children, key=lambda node: node.key != "trailhead"):
        if node.key == "config":
            continue
        if node.key not in ROOT_KEYS:
            text = ledger.unsupported(node)
        elif not node.data:
            text = lines(node.comments)
        elif trail.trailhead and node.key == "trailhead":
            text = as_item(section("trailhead", keys(trail.trailhead), node.opening))
        else:
            steps = paragraphs(
                lines((*step.node.above, as_item(lines((*step.node.opening, *keys(step))))))
                for step in trail.steps
            )
            text = as_item(section("prompts", (steps, *node.closing), node.opening))
        blocks.append(lines((*above(node), text)))
    body = paragraphs([*blocks, lines(root.closing).rstrip("\n")])
    header = list(first.above)
    if (before := above_marker(trail.document)) is not None:
        header.insert(len(before), "---")
    return lines((*header, body, ""))


def _step_keys(step: UnifiedStep, body: Node | None, ledger: SplitLedger) -> Iterator[str]:
    is_trailhead = step.node.key == "trailhead"
    for key in step.node.children:
        if key.key == "recording":
            yield from shared_remarks(key, step.bodies.values())
            if body and is_trailhead:
                yield from _single_call(body)
            elif body:
                yield section("recording", [body.block("tools")])
        elif key.key not in STEP_KEYS:
            yield lines((*key.above, ledger.unsupported(key)))
        elif key.key == "recordable" and is_trailhead:
            yield lines((*key.above, ledger.inert(key)))
        else:
            yield key.block()
    yield from step.node.closing


def _single_call(body: Node) -> list[str]:
    if not body.children:
        return [*remarks_of(body), "tools: []"]
    if len(body.children) > 1:
        cause = "A trailhead has one tool call for each classifier. Move the others to a step."
        raise body.children[1].refusal("invalid-shape", cause)
    return [
        *body.above,
        section("tools", (body.children[0].as_item(), *body.closing), body.opening),
    ]
