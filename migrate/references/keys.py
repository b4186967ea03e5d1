"""The keys of each mapping in a file that is not Python."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from migrate.findings import Refusal
from migrate.source import read_text

_MAY_HAVE_ONE = re.compile(r"""\.yaml["']?\s*:""")
_PLAIN_KEY = re.compile(r"(?<![^\s{,])([^\s{,]+\.yaml) *:(?!\S)")
# As in JavaScript, Groovy, Ruby, Kotlin and bash; and at the start of a line, as in TOML.
_QUOTED_KEY = re.compile(r"""["']([^"'\n]+\.yaml)["'] *(?::|=>|to\b|\] *=(?!=))""")
_ASSIGNED_KEY = re.compile(r"""(?m)^ *["']([^"'\n]+\.yaml)["'] *=""")


def mappings(path: str, text: str) -> list[list[str]]:
    """The keys of each mapping in the file.

    In a file that cannot be parsed, all that looks like a key counts as one mapping.
    """
    keys = _QUOTED_KEY.findall(text) + _ASSIGNED_KEY.findall(text)
    if path.endswith((".yaml", ".yml", ".json")) and _MAY_HAVE_ONE.search(text):
        with suppress(Refusal):
            return list(_keys_within(read_text(path, text).data))
        keys += _PLAIN_KEY.findall(text)
    return [keys]


def _keys_within(data: object) -> Iterator[list[str]]:
    if isinstance(data, dict):
        yield list(data)
        data = list(data.values())
    for item in data if isinstance(data, list) else ():
        yield from _keys_within(item)
