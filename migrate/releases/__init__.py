"""What each Trailblaze release loads. A new release is a row of `RELEASES`."""

from __future__ import annotations

from typing import Any, NamedTuple


class Release(NamedTuple):
    """A value of `--target`, or a release between two.

    Code asks for a capability, and never for a name. Every capability is something that the
    release accepts, so a file is fine for some release of several if any of them has it.
    """

    name: str
    first_version: str  # the oldest version that runs its files, to be compared as text
    device_mappings: bool = False  # a `devices` entry may be a mapping, and so may lack a driver
    loose_device_entries: bool = False  # the keys of such a mapping may contradict each other
    config_locale: bool = False  # `config.locale` does not reject a unified trail
    all_key: bool = False  # the classifier `all` ends every chain
    keeps_family_keys: bool = False  # a pass that replayed a family's key leaves the file alone
    nested_metadata: bool = False  # `metadata` values may be lists and mappings
    labels: bool = False  # `config.labels` and `config.generatedLabels` are read
    shortcut_files: bool = False  # `*.shortcut.yaml` is a kind of file
    flat_bodies: bool = False  # a shortcut, trailhead or tool file may have a `tools:` body
    keyed_bodies: bool = False  # or a body for each classifier
    unlisted_scripts: bool = False  # a script is found without an entry in `target.tools`
    exported_scripts: bool = False  # a manifest's `exports` gives its scripts to other targets
    scripts_see_classifiers: bool = False  # at least its last versions tell a script the device
    dynamic_trailheads: bool = False  # a trailhead file may have `dynamic: true` for `to`
    optional_trailhead_to: bool = False  # a trailhead file needs neither
    root_config_directory: bool = False  # `trailblaze-config/` is found at the workspace's root


# Oldest first.
RELEASES = (
    Release(
        "2026.07",
        "2026.07.21",
        config_locale=True,
        shortcut_files=True,
        flat_bodies=True,
        dynamic_trailheads=True,
    ),
    Release(
        "2026.10",
        "2026.10",
        device_mappings=True,
        all_key=True,
        keeps_family_keys=True,
        nested_metadata=True,
        labels=True,
        unlisted_scripts=True,
        exported_scripts=True,
        scripts_see_classifiers=True,
        optional_trailhead_to=True,
        root_config_directory=True,
    ),
)
TARGETS = {release.name: release for release in RELEASES}
NEWEST = RELEASES[-1]
FIRST_WITH_DEVICE_MAPPINGS = next(release for release in RELEASES if release.device_mappings)


def _follow(earlier: Release, name: str, **gained: Any) -> Release:
    """Return a release that accepts what the earlier one did, and what it `gained`."""
    return earlier._replace(name=name, first_version=name, **gained)


# The releases between two targets. Files are written for the earlier target, but in a repository
# that pins one of these, it judges what will run. The day of each change in September is not
# known, so the month counts as one release.
_JULY_31 = _follow(RELEASES[0], "2026.07.31")
_AUGUST_11 = _follow(_JULY_31, "2026.08.11", all_key=True)
_AUGUST_18 = _follow(_AUGUST_11, "2026.08.18", root_config_directory=True)
_SEPTEMBER = _follow(
    _AUGUST_18,
    "2026.09",
    exported_scripts=True,
    device_mappings=True,
    loose_device_entries=True,
    nested_metadata=True,
)
ALL_RELEASES = {
    release.name: release
    for release in (RELEASES[0], _JULY_31, _AUGUST_11, _AUGUST_18, _SEPTEMBER, *RELEASES[1:])
}


def find_interim_release(version: str) -> str | None:
    """Return the name of a version's release, unless that is a target or the version is older."""
    for release in reversed(ALL_RELEASES.values()):
        if release.first_version <= version:
            if release.name in TARGETS:
                return None
            return release.name
    return None


def list_judging_releases(name: str | None) -> tuple[Release, ...]:
    """Return the releases of which one must accept a file: the named one, or else every target."""
    if name:
        return (ALL_RELEASES[name],)
    return RELEASES


def name_trailblaze(target: str | None) -> str:
    """Return "Trailblaze" for a message, with the target's name if there is one."""
    if target:
        return f"Trailblaze {target}"
    return "Trailblaze"
