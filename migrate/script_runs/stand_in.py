"""Stand in for `trailblaze`: log a call with the trail files that it names, and start nothing.

The files are read at the call, since a script may have made them and may remove them again.
"""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from migrate.conversion import kind_of
from migrate.references.command_line import DEVICE_VARIABLE, read_command_line

# Trailblaze does not enter these when it is given a directory.
_PASSED_OVER = {"build", ".gradle", ".git", "node_modules", ".trailblaze", ".claude"}
_MISUSE = 3  # Trailblaze's exit code for a path that does not exist


class LoggedCall(NamedTuple):
    """One call of the stand-in. Its paths are absolute."""

    arguments: list[str]
    default_device: str  # from the environment
    files: list[str]  # the paths that it was given, by what they turned out to be
    directories: list[str]
    missing: list[str]
    texts: dict[str, str]  # of those files, and of each trail file below those directories


def read_log(log: Path) -> list[LoggedCall]:
    """Return the calls that the stand-in has logged in a directory, in their order."""
    entries = sorted(log.glob("*.json"))
    return [LoggedCall(**json.loads(entry.read_bytes())) for entry in entries]


def main(log: str, arguments: Sequence[str]) -> int:
    """Log a call, and return the exit code of a Trailblaze whose tests all pass."""
    device = os.environ.get(DEVICE_VARIABLE, "")
    call = LoggedCall(list(arguments), device, files=[], directories=[], missing=[], texts={})
    for argument in read_command_line(arguments).paths:
        given = Path(argument.text)
        if given.is_dir():
            call.directories.append(str(given.resolve()))
            for file in _find_trail_files(given.resolve()):
                call.texts[str(file)] = read_trail_text(file)
            continue
        # A linked file is a test of its own, so only its directory is resolved.
        file = given.parent.resolve() / given.name
        if file.is_file() and kind_of(file.name) == "trails":
            call.files.append(str(file))
            call.texts[str(file)] = read_trail_text(file)
        else:
            call.missing.append(str(file))

    # Each call has a file of its own, because a script may make several at once.
    entry = Path(log, f"{time.time_ns()}-{os.getpid()}.part")
    entry.write_text(json.dumps(call._asdict()), encoding="ascii")
    entry.rename(entry.with_suffix(".json"))
    if call.missing:
        return _MISUSE
    return 0


def _find_trail_files(top: Path) -> Iterator[Path]:
    for directory, subdirectories, names in os.walk(top):
        subdirectories[:] = set(subdirectories) - _PASSED_OVER
        for name in names:
            file = Path(directory, name)
            if kind_of(name) == "trails" and file.is_file():
                yield file


def read_trail_text(file: Path) -> str:
    """Return the text by which a script's copy of a trail is matched with its original."""
    return file.read_text(encoding="utf-8-sig", errors="replace")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
