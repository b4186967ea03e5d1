"""Choose and read the files that can pin Trailblaze: scripts, workflows and build files."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from migrate.conversion import kind_of
from migrate.workspace import git
from migrate.workspace.files import read_content
from migrate.workspace.scan import list_visible_files

# Scripts, workflows and build files. A file with no extension counts if it starts with `#!`.
_BUILD_NAME = re.compile(
    r"""
    .*\.(sh|bash|zsh|command|ps1|bat|cmd|ya?ml|toml|gradle|kts|groovy|properties|nix|mk|env|pom
        |lockfile|hcl|tf|bzl|bazel)
    | (.*\.)?(docker|container|jenkins|brew|fast|rake|earth|just|(gnu)?make)file([.-](?!md$).*)?
    | \.env(rc|\..*)? | (package|\.?devcontainer)\.json | (pom|verification-metadata)\.xml
    | \.?trailblaze[-_.](skill-)?version(\.txt)?
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A file in these languages is a script only at the top or in such a directory. Elsewhere it is
# the application's code, of which there is too much to read before every commit.
_PROGRAM_SUFFIXES = (".py", ".rb", ".js", ".mjs", ".cjs", ".ts", ".kt")
_SCRIPT_DIRECTORY = re.compile(
    r"(^|/)\.?(scripts?|ci|bin|tools|tooling|e2e|github|buildkite|circleci|fastlane|buildSrc"
    r"|build-logic|[^/]*trailblaze[^/]*)/"
)
# What lies here describes, imitates or belongs to another project, and installs nothing.
_INERT_DIRECTORY = re.compile(
    r"(^|/)(docs?|node_modules|(__)?fixtures(__)?|testdata|ISSUE_TEMPLATE)/"
)


def read_build_files(
    top: Path, is_excluded: Callable[[str], bool], *, tracked_only: bool
) -> dict[str, bytes]:
    """Return the scripts, workflows and build files below `top` that are not ignored, by path."""
    contents = {}
    absent = set()
    for path in list_visible_files(top, tracked_only=tracked_only):
        if not _may_be_build_file(path) or is_excluded(path):
            continue
        if not os.path.lexists(f"{top}/{path}"):
            absent.add(path)
            continue
        if _needs_shebang(path) and not _has_shebang(f"{top}/{path}"):
            continue
        content = read_content(top, path)
        if isinstance(content, bytes):
            contents[path] = content
    if absent:
        with suppress(git.GitError):
            contents.update(_read_outside_sparse_checkout(top, absent))
    return contents


def mentions_trailblaze(path: str, content: bytes) -> bool:
    """Return whether a file may have a pin. Any other can only set a variable that a pin reads."""
    return _is_named_for_trailblaze(path) or b"trailblaze" in content.lower()


def _is_named_for_trailblaze(path: str) -> bool:
    """Return whether the name alone says what a version is of, as `.trailblaze-version` does."""
    return "trailblaze" in posixpath.basename(path).lower()


def _may_be_build_file(path: str) -> bool:
    """Return whether a file is worth opening, going by its path."""
    directory, _, name = path.rpartition("/")
    if kind_of(name):
        return False
    if name.endswith(_PROGRAM_SUFFIXES):
        is_candidate = not directory or bool(_SCRIPT_DIRECTORY.search(path))
    else:
        is_candidate = "." not in name or bool(_BUILD_NAME.fullmatch(name))
    return is_candidate and not _INERT_DIRECTORY.search(path)


def _needs_shebang(path: str) -> bool:
    """Return whether only its first line can tell a script, such as `bin/e2e`, from `LICENSE`."""
    name = posixpath.basename(path)
    return "." not in name and not _BUILD_NAME.fullmatch(name)


def _has_shebang(location: str) -> bool:
    if not os.path.isfile(location):
        return False
    with suppress(OSError), open(location, "rb") as file:
        return file.read(2) == b"#!"
    return False


def _read_outside_sparse_checkout(top: Path, paths: set[str]) -> dict[str, bytes]:
    """Return those of the files that mention Trailblaze, and that only git's index has."""
    index = git.read_index(top)
    hidden = [path for path in paths if path in index and index[path].is_sparse]
    if not hidden:
        return {}
    # The paths themselves could be too many for a command line, so git is given their extensions.
    globs = {f":(glob)**/*{os.path.splitext(path)[1]}" for path in hidden}
    mentioning = set(git.query(top, ["grep", "--cached", "-lziI", "trailblaze", "--", *globs]))
    contents = {}
    for path in hidden:
        if path in mentioning or _is_named_for_trailblaze(path):
            content = os.fsencode(git.run(top, ["cat-file", "blob", f":0:{path}"]))
            if content.startswith(b"#!") or not _needs_shebang(path):
                contents[path] = content
    return contents
