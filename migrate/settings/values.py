"""What each setting may be, and the explanation for a value that is something else."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any

from migrate.conversion import KINDS
from migrate.findings import ACCEPTABLE, CODES
from migrate.lineage import Lineage
from migrate.model.prompt import prompt_text
from migrate.phrasing import nearest
from migrate.releases import TARGETS

FORMATS = ("text", "json", "github", "sarif", "markdown", "html")
EVERYWHERE = "**"


def parsed(table: Mapping[str, object]) -> dict[str, Any]:
    """The table as fields of `Settings`. An unknown key or a wrong value raises ValueError."""
    values = {}
    for spelling, value in table.items():
        key = _one_of(READERS, spelling.replace("_", "-"), "setting")
        try:
            values[key.replace("-", "_")] = READERS[key](value)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None
    if "no_collapse" in values:
        values["collapse"] = not values.pop("no_collapse")
    return values


def _one_of(choices: Collection[str], value: object, noun: str = "value") -> str:
    if not isinstance(value, str):
        raise ValueError(f"expected text in quotes ({', '.join(choices)}), not {value!r}")
    if value in choices:
        return value
    meant = nearest(value, choices)
    hint = f"Did you mean {meant!r}?" if meant else f"Choose from {', '.join(choices)}."
    raise ValueError(f"unknown {noun} {value!r}. {hint}")


def _texts(value: object) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, Sequence | set | frozenset) or not all(
        isinstance(item, str) and item.strip() for item in items
    ):
        raise ValueError(f"expected text or a list of texts, none of them blank, not {value!r}")
    return tuple(items)


def _words(value: object) -> tuple[str, ...]:
    return tuple(word for text in _texts(value) for word in text.replace(",", " ").split())


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false, not {value!r}")
    return value


def _count(value: object) -> int:
    if type(value) is not int or value < 1:
        raise ValueError(f"expected a whole number of at least 1, not {value!r}")
    return value


def _classifier(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"\w[\w.+-]*", value):
        raise ValueError(f"{value!r} is not a classifier, such as android or ios-ipad")
    return value


def _classifiers(value: object) -> tuple[str, ...]:
    return tuple(map(_classifier, _words(value)))


def _kinds(value: object) -> tuple[str, ...]:
    return tuple(_one_of(KINDS, word, "kind") for word in _words(value))


def _globs(value: object) -> tuple[str, ...]:
    globs = _texts(value)
    for glob in globs:
        from pathspec import GitIgnoreSpec

        try:
            GitIgnoreSpec.from_lines([glob])
        except (ValueError, re.error):
            raise ValueError(f"{glob!r} is not a valid glob") from None
    return globs


def _platforms(value: object) -> tuple[tuple[str, str], ...]:
    if not isinstance(value, Mapping):
        return ((EVERYWHERE, _classifier(value)),)
    longest_first = sorted(_globs(list(value)), key=len, reverse=True)
    return tuple((glob, _classifier(value[glob])) for glob in longest_first)


def _parents(value: object) -> dict[str, str]:
    if isinstance(value, Mapping):
        value = [f"{child}={_classifier(parent)}" for child, parent in value.items()]
    parents = {}
    for text in _texts(value):
        child, equals, parent = text.partition("=")
        if not equals:
            raise ValueError(f"expected CHILD=PARENT, such as foldable=android, not {text!r}")
        parents[child.strip()] = parent.strip()
    return {_classifier(child): _classifier(up) for child, up in Lineage(parents).parents.items()}


def _step_groups(value: object) -> tuple[frozenset[str], ...]:
    groups = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(group, list | tuple) and len(group) > 1 for group in groups):
        raise ValueError('expected lists of two or more step texts, such as [["Pay", "Check out"]]')
    return tuple(frozenset(map(prompt_text, _texts(group))) for group in groups)


def _wordings(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping) or not all(isinstance(t, str) for t in value.values()):
        raise ValueError('expected a text for each tool, such as shop_reset = "Empty the basket"')
    return {tool: prompt_text(_texts(text)[0]) for tool, text in value.items()}


def _accepted(value: object) -> tuple[tuple[str, str], ...]:
    acceptable = [code for code, about in CODES.items() if about.can_be_accepted]
    pairs = []
    for text in _texts(value):
        codes, colon, glob = text.partition(":")
        for code in _words(codes):
            if code in CODES and code not in acceptable:
                raise ValueError(
                    f"{code} cannot be accepted. Of the errors, only {', '.join(ACCEPTABLE)} can."
                )
            where = _globs(glob)[0] if colon else EVERYWHERE
            pairs.append((where, _one_of(acceptable, code, "code")))
    return tuple(pairs)


READERS: dict[str, Callable[[object], object]] = {
    "platform": _platforms,
    "classifier": _classifiers,
    "named": _globs,
    "devices": _classifiers,
    "parent": _parents,
    "target": partial(_one_of, TARGETS),
    "accept": _accepted,
    "collapse": _switch,
    "no-collapse": _switch,
    "keyed-bodies": _switch,
    "upgrade": _switch,
    "drop-unused": _switch,
    "same": _step_groups,
    "apart": _step_groups,
    "wording": _wordings,
    "exclude": _globs,
    "only": _kinds,
    "skip": _kinds,
    "tracked-only": _switch,
    "keep-legacy": _switch,
    "merge-twins": _switch,
    "rewrite-references": _switch,
    "strict": _switch,
    "jobs": _count,
    "format": partial(_one_of, FORMATS),
}
