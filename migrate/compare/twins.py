"""Tell from the two trees which ids lost their platform when twins were merged."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from migrate.compare.flat import id_of
from migrate.compare.trees import Trees, readable
from migrate.conversion import Kind
from migrate.lineage import PLATFORMS, USUAL_CLASSIFIERS
from migrate.proof.twins import Renames
from migrate.twins.names import without_part, without_word


def renames_in(trees: Trees) -> Renames:
    owners: dict[str, str] = {}
    waypoints = _new_ids(trees, ("waypoints",), without_part, owners)
    tools = _new_ids(trees, ("shortcuts", "trailheads"), without_word, owners)
    return Renames(waypoints, tools, {}, owners)


def _new_ids(
    trees: Trees,
    kinds: Sequence[Kind],
    without: Callable[[str, list[str]], str],
    owners: dict[str, str],
) -> dict[str, str]:
    """Each id that is gone, with the id that is there now and lacks one platform word of it.

    `owners` receives the classifier that this word stands for.
    """
    now = {id_of(new) for kind in kinds for new in readable(trees.after, trees.anywhere[kind])}
    ids: dict[str, str] = {}
    for path in (path for kind in kinds for path in trees.old[kind]):
        name = next(map(id_of, readable(trees.before, [path])), "")
        options = trees.options_for(path)
        known = (*PLATFORMS, *USUAL_CLASSIFIERS, *options.classifiers, *options.devices)
        words = {word: word for key in known for word in options.lineage.chain(key)}
        words["compose"] = "desktop"
        for word in () if name in now else sorted(words, key=lambda word: (-len(word), word)):
            if name not in ids and (shorter := without(name, [word])) in now:
                ids[name], owners[name] = shorter, words[word]
    return ids
