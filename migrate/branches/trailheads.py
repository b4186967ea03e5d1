"""Line up a trailhead with the first step that another version has in its place.

A test's opening `- tools:` item becomes the trailhead while it is one call, and a step once it is
two. So a side that adds a call seems to drop the trailhead, which the other may have changed.
"""

from __future__ import annotations

from dataclasses import replace

from migrate.branches.blocks import Block, cut, make_block
from migrate.branches.entries import Blocks, children_of
from migrate.branches.slots import Versions
from migrate.source import mapping, normalize_text, read_text, scalar, sequence


def align_trailheads(roots: Blocks) -> Blocks:
    """Return the trails with their trailheads as steps, if the sides' edits meet only so."""
    base, branch, main = roots
    if base is None or branch is None or main is None:
        return roots
    if (branch.get("trailhead") is None) == (main.get("trailhead") is None):
        return roots
    old, mine, theirs = map(_get_opening, (base, branch, main))
    have_one_text = normalize_text(mine.get("step")) == normalize_text(theirs.get("step"))
    if not have_one_text or old in (mine, theirs):
        return roots
    return Versions(_make_first_step(base), _make_first_step(branch), _make_first_step(main))


def _get_opening(root: Block) -> dict[str, object]:
    """Return the trailhead, or else the first step."""
    steps = sequence(root.data.get("trail")) or [None]
    return mapping(root.data.get("trailhead") or steps[0])


def _make_first_step(root: Block) -> Block:
    """Return the trail with its trailhead as the first step."""
    trailhead, trail = root.get("trailhead"), root.get("trail")
    if trailhead is None or trail is None or not trail.children:
        return root

    entries = []
    for entry in trailhead.unfold().children:
        if entry.key == "recording":
            recording = entry.unfold()
            entries.append(recording.with_children(list(map(_make_list, recording.children))))
        else:
            entries.append(entry)
    step = Block(None, None, 0, above=trailhead.above, below=trailhead.below).with_children(entries)
    second, *rest = trail.children
    trail = trail.with_children([step, replace(second, gap=trail.gap), *rest])

    children = []
    for child in root.children:
        if child.key == "trail":
            children.append(replace(trail, gap=trailhead.gap))
        elif child.key != "trailhead":
            children.append(child)
    # Reading the text again gives each block its new data.
    return cut(read_text("", "\n".join(root.with_children(children).render()) + "\n"))


def _make_list(body: Block) -> Block:
    """Return a device's one call as a list of calls."""
    body = body.unfold()
    if not body.data:
        return make_block(f"{scalar(body.key or '')}: []").move_to(body.column)
    return body.with_children([Block(None, None, 0).with_children(children_of(body))])
