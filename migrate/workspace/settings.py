"""The options of a run, from flags, keyword arguments and the settings file."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from migrate.conversion import KINDS, TARGETS, Kind
from migrate.findings import ACCEPTABLE, CODES
from migrate.lineage import PLATFORMS, Lineage
from migrate.workspace.globs import anchored

FORMATS = ("text", "json", "github", "sarif", "markdown")
EVERYWHERE = "**"


class UsageError(ValueError):
    """A path, an option or the settings file is wrong. Nothing has been changed."""


@dataclass(frozen=True)
class Settings:
    """Each field is named for its flag. `platform` and `accept` pair a glob with a value."""

    platform: tuple[tuple[str, str], ...] = ()
    classifier: tuple[str, ...] = ()
    named: tuple[str, ...] = ()
    devices: tuple[str, ...] = ()
    parent: Mapping[str, str] = field(default_factory=dict)
    target: str = TARGETS[0]
    accept: tuple[tuple[str, str], ...] = ()
    collapse: bool = True
    exclude: tuple[str, ...] = ()
    only: tuple[str, ...] = KINDS
    skip: tuple[str, ...] = ()
    keep_legacy: bool = False
    merge_twins: bool = False
    rewrite_references: bool = False
    strict: bool = False
    jobs: int | None = None
    format: str | None = None

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(kind for kind in KINDS if kind in self.only and kind not in self.skip)

    @property
    def lineage(self) -> Lineage:
        return Lineage(self.parent)


def load_settings(start: Path | None, given: Mapping[str, object]) -> Settings:
    """The nearest settings file at or above `start`, overridden by what was `given`.

    None and () stand for an option that was not given.
    """
    saved = _saved(start) if start else Settings()
    values = _parsed({key: value for key, value in given.items() if value not in (None, ())})
    # One more --exclude must not expose everything that the settings file protects.
    for key in {"classifier", "named", "accept", "exclude"} & values.keys():
        values[key] = getattr(saved, key) + values[key]
    values["parent"] = {**saved.parent, **values.get("parent", {})}
    if "only" in values:
        values.setdefault("skip", ())
    settings = replace(saved, **values)
    _refuse_misspelt_platform(settings)
    return settings


def _saved(start: Path) -> Settings:
    for directory in (start, *start.parents):
        for file in (directory / "trail-migrate.toml", directory / "pyproject.toml"):
            try:
                if (table := _table(file)) is not None:
                    return _anchored(Settings(**_parsed(table)), directory)
            except (OSError, ValueError) as error:
                raise UsageError(f"{file}: {getattr(error, 'strerror', error)}") from None
    return Settings()


def _table(file: Path) -> Mapping[str, object] | None:
    if not os.path.isfile(file):
        return None
    content = file.read_bytes()
    shared = file.name == "pyproject.toml"
    if shared and b"trail-migrate" not in content:
        return None
    import tomllib

    document = tomllib.loads(content.decode("utf-8-sig"))
    tools = document.get("tool")
    table = tools.get("trail-migrate") if isinstance(tools, dict) else None
    if table is None:
        return None if shared else document
    if not isinstance(table, dict):
        raise UsageError("tool.trail-migrate must be a table")
    return table


def _anchored(settings: Settings, directory: Path) -> Settings:
    def here(glob: str) -> str:
        return glob if glob == EVERYWHERE else anchored(glob, directory)

    return replace(
        settings,
        named=tuple(map(here, settings.named)),
        exclude=tuple(map(here, settings.exclude)),
        platform=tuple((here(glob), name) for glob, name in settings.platform),
        accept=tuple((here(glob), code) for glob, code in settings.accept),
    )


def _parsed(table: Mapping[str, object]) -> dict[str, Any]:
    values = {}
    for spelling, value in table.items():
        key = _one_of(_READERS, spelling.replace("_", "-"), "setting")
        try:
            values[key.replace("-", "_")] = _READERS[key](value)
        except ValueError as error:
            raise UsageError(f"{key}: {error}") from None
    if "no_collapse" in values:
        values["collapse"] = not values.pop("no_collapse")
    return values


def _one_of(choices: Collection[str], value: object, noun: str = "value") -> str:
    if not isinstance(value, str):
        raise UsageError(f"expected text in quotes ({', '.join(choices)}), not {value!r}")
    if value in choices:
        return value
    nearest = _nearest(value, choices)
    hint = f"Did you mean {nearest!r}?" if nearest else f"Choose from {', '.join(choices)}."
    raise UsageError(f"unknown {noun} {value!r}. {hint}")


def _nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word.lower(), list(choices), 1, cutoff)), None)


def _refuse_misspelt_platform(settings: Settings) -> None:
    """The vocabulary is open, but recordings filed under `andriod` would never run again."""
    for _, name in settings.platform:
        family = settings.lineage.chain(name)[-1]
        if family in PLATFORMS or name in settings.classifier + settings.devices:
            continue
        if nearest := _nearest(family, PLATFORMS, cutoff=0.8):
            raise UsageError(
                f"platform: unknown platform {family!r}. Did you mean {nearest!r}? "
                f"If not, declare it with --classifier {name}."
            )


def _texts(value: object) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, Sequence | set | frozenset) or not all(
        isinstance(item, str) and item.strip() for item in items
    ):
        raise UsageError(f"expected text or a list of texts, none of them blank, not {value!r}")
    return tuple(items)


def _words(value: object) -> tuple[str, ...]:
    return tuple(word for text in _texts(value) for word in text.replace(",", " ").split())


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise UsageError(f"expected true or false, not {value!r}")
    return value


def _count(value: object) -> int:
    if type(value) is not int or value < 1:
        raise UsageError(f"expected a whole number of at least 1, not {value!r}")
    return value


def _classifier(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"\w[\w.+-]*", value):
        raise UsageError(f"{value!r} is not a classifier, such as android or ios-ipad")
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
            raise UsageError(f"{glob!r} is not a valid glob") from None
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
            raise UsageError(f"expected CHILD=PARENT, such as foldable=android, not {text!r}")
        parents[child.strip()] = parent.strip()
    return {_classifier(child): _classifier(up) for child, up in Lineage(parents).parents.items()}


def _accepted(value: object) -> tuple[tuple[str, str], ...]:
    warnings = [code for code, about in CODES.items() if about.severity == "warning"]
    acceptable = (*ACCEPTABLE, *warnings, "shadowed-trail", "duplicate-id")
    pairs = []
    for text in _texts(value):
        codes, colon, glob = text.partition(":")
        for code in _words(codes):
            if code in CODES and code not in acceptable:
                raise UsageError(
                    f"{code} cannot be accepted. Of the errors, only {', '.join(ACCEPTABLE)} can."
                )
            where = _globs(glob)[0] if colon else EVERYWHERE
            pairs.append((where, _one_of(acceptable, code, "code")))
    return tuple(pairs)


_READERS: dict[str, Callable[[object], object]] = {
    "platform": _platforms,
    "classifier": _classifiers,
    "named": _globs,
    "devices": _classifiers,
    "parent": _parents,
    "target": partial(_one_of, TARGETS),
    "accept": _accepted,
    "collapse": _switch,
    "no-collapse": _switch,
    "exclude": _globs,
    "only": _kinds,
    "skip": _kinds,
    "keep-legacy": _switch,
    "merge-twins": _switch,
    "rewrite-references": _switch,
    "strict": _switch,
    "jobs": _count,
    "format": partial(_one_of, FORMATS),
}
