"""Read the value of a setting, as a flag, a keyword argument or the settings file gives it.

Each reader returns the value in the form that `Settings` holds. For a value that is wrong it
raises ValueError, with a message for the user.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from migrate.conversion import KINDS
from migrate.findings import ACCEPTABLE, CODES
from migrate.lineage import Lineage
from migrate.phrasing import find_closest
from migrate.settings.globs import EVERYWHERE


class ValueForGlob(NamedTuple):
    """A platform or a finding code, and the files that it applies to."""

    glob: str
    value: str


class OneOf(NamedTuple):
    """The reader of a setting that has one of a few values."""

    choices: Sequence[str]

    def __call__(self, value: object) -> str:
        return read_choice(value, self.choices, "value")


def read_choice(value: object, choices: Sequence[str], noun: str) -> str:
    """Return the value if it is one of the choices. `noun` is what a message calls it."""
    if not isinstance(value, str):
        # TOML reads `target = 2026.10` as the number 2026.1.
        raise ValueError(f"expected text in quotes ({', '.join(choices)}), not {value!r}")
    if value in choices:
        return value
    meant = find_closest(value, choices)
    if meant:
        raise ValueError(f"unknown {noun} {value!r}. Did you mean {meant!r}?")
    raise ValueError(f"unknown {noun} {value!r}. Choose from {', '.join(choices)}.")


def read_switch(value: object) -> bool:
    """Read true or false."""
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false, not {value!r}")
    return value


def read_count(value: object) -> int:
    """Read a whole number of at least 1."""
    if type(value) is not int or value < 1:  # `isinstance` would let True through
        raise ValueError(f"expected a whole number of at least 1, not {value!r}")
    return value


def is_classifier(name: str) -> bool:
    """Return whether the name can be a classifier, and so part of a file's name."""
    return re.fullmatch(r"\w[\w.+-]*", name) is not None


def read_classifiers(value: object) -> tuple[str, ...]:
    """Read classifiers from a list, or from a text such as `ios-iphone,ios-ipad`."""
    return tuple(map(_read_classifier, _read_words(value)))


def read_kinds(value: object) -> tuple[str, ...]:
    """Read kinds of file from a list, or from a text such as `trails,waypoints`."""
    return tuple(read_choice(word, KINDS, "kind") for word in _read_words(value))


def read_globs(value: object) -> tuple[str, ...]:
    """Read one glob or a list of them."""
    return tuple(map(_read_glob, _read_texts(value)))


def read_platforms(value: object) -> tuple[ValueForGlob, ...]:
    """Read the platforms of all files, or a table from glob to platforms.

    The longest glob comes first, so that `trails/apple` wins over `trails/*`.
    """
    if not isinstance(value, Mapping):
        return _pair_with_platforms(EVERYWHERE, value)
    pairs: list[ValueForGlob] = []
    for glob in sorted(read_globs(list(value)), key=len, reverse=True):
        pairs += _pair_with_platforms(glob, value[glob])
    return tuple(pairs)


def _pair_with_platforms(glob: str, value: object) -> tuple[ValueForGlob, ...]:
    """Read one platform, a list of them, or a text such as `android,ios`."""
    items = value if isinstance(value, list | tuple) else [value]
    platforms: set[str] = set()
    for item in items:
        names = item.split(",") if isinstance(item, str) else [item]
        platforms.update(map(_read_classifier, names))
    return tuple(ValueForGlob(glob, platform) for platform in sorted(platforms))


def read_parents(value: object) -> dict[str, str]:
    """Read a table from child to parent, or texts such as `foldable=android`."""
    if isinstance(value, Mapping):
        value = [f"{child}={_read_classifier(parent)}" for child, parent in value.items()]
    parents = {}
    for text in _read_texts(value):
        child, equals, parent = text.partition("=")
        if not equals:
            raise ValueError(f"expected CHILD=PARENT, such as foldable=android, not {text!r}")
        parents[child.strip()] = parent.strip()
    Lineage(parents)  # refuses a blank side, and a name that is its own parent
    for child, parent in parents.items():
        _read_classifier(child)
        _read_classifier(parent)
    return parents


def read_step_groups(value: object) -> tuple[frozenset[str], ...]:
    """Read a list of groups, each of two or more step texts."""
    if not isinstance(value, list | tuple) or not all(map(_is_group, value)):
        raise ValueError('expected lists of two or more step texts, such as [["Pay", "Check out"]]')
    groups = []
    for group in value:
        groups.append(frozenset(map(_normalize_prompt, _read_texts(group))))
    return tuple(groups)


def read_wordings(value: object) -> dict[str, str]:
    """Read a table from a tool's name to the text of the step that calls it."""
    if not isinstance(value, Mapping) or not all(isinstance(text, str) for text in value.values()):
        raise ValueError('expected a text for each tool, such as shop_reset = "Empty the basket"')
    wordings = {}
    for tool, written in value.items():
        (text,) = _read_texts(written)
        wordings[tool] = _normalize_prompt(text)
    return wordings


def read_accepted_codes(value: object) -> tuple[ValueForGlob, ...]:
    """Read texts such as `reworded` or `reworded,padded-step:trails/old`."""
    acceptable = [code for code, about in CODES.items() if about.can_be_accepted]
    accepted = []
    for text in _read_texts(value):
        codes, colon, written_glob = text.partition(":")
        for code in _read_words(codes):
            if code in CODES and code not in acceptable:
                raise ValueError(
                    f"{code} cannot be accepted. Of the errors, only {', '.join(ACCEPTABLE)} can."
                )
            glob = EVERYWHERE
            if colon:
                (glob,) = read_globs(written_glob)
            accepted.append(ValueForGlob(glob, read_choice(code, acceptable, "code")))
    return tuple(accepted)


def map_globs(change: Callable[[str], str], globs: Iterable[str]) -> tuple[str, ...]:
    """Return the globs, each changed."""
    return tuple(map(change, globs))


def map_paired_globs(
    change: Callable[[str], str], pairs: Iterable[ValueForGlob]
) -> tuple[ValueForGlob, ...]:
    """Return the pairs, each with its glob changed."""
    return tuple(ValueForGlob(change(glob), value) for glob, value in pairs)


def _read_texts(value: object) -> tuple[str, ...]:
    """Read a list of texts. A list of one may be written as its item."""
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, Sequence | set | frozenset) or not all(map(_is_text, items)):
        raise ValueError(f"expected text or a list of texts, none of them blank, not {value!r}")
    return tuple(items)


def _read_words(value: object) -> list[str]:
    """Read texts, and split them at commas and spaces."""
    words = []
    for text in _read_texts(value):
        words += text.replace(",", " ").split()
    return words


def _read_classifier(value: object) -> str:
    if not isinstance(value, str) or not is_classifier(value):
        raise ValueError(f"{value!r} is not a classifier, such as android or ios-ipad")
    return value


def _read_glob(glob: str) -> str:
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([glob])
    except (ValueError, re.error):
        raise ValueError(f"{glob!r} is not a valid glob") from None
    return glob


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value.strip() != ""


def _is_group(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) > 1


def _normalize_prompt(text: str) -> str:
    from migrate.model.trail import normalize_prompt  # not at start-up: it needs the YAML parser

    return normalize_prompt(text)
