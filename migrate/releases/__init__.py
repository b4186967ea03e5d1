"""What each Trailblaze release loads. A new release is a row of `RELEASES`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Release:
    """A value of `--target`. Code asks for a capability, and never for a name.

    Every capability is something that the release accepts, so a file is fine for some release
    of several if any of them has it.
    """

    name: str
    device_mappings: bool = False  # a `devices` entry may be a mapping, and so may lack a driver
    config_locale: bool = False  # `config.locale` does not reject a unified trail
    all_key: bool = False  # the classifier `all` ends every chain
    nested_metadata: bool = False  # `metadata` values may be lists and mappings
    labels: bool = False  # `config.labels` and `config.generatedLabels` are read
    shortcut_files: bool = False  # `*.shortcut.yaml` is a kind of file
    flat_bodies: bool = False  # a shortcut, trailhead or tool file may have a `tools:` body
    keyed_bodies: bool = False  # or a body for each classifier
    dynamic_trailheads: bool = False  # a trailhead file may have `dynamic: true` for `to`
    optional_trailhead_to: bool = False  # a trailhead file needs neither
    root_config_directory: bool = False  # `trailblaze-config/` is found at the workspace's root


# Oldest first.
RELEASES = (
    Release(
        "2026.07",
        config_locale=True,
        shortcut_files=True,
        flat_bodies=True,
        dynamic_trailheads=True,
    ),
    Release(
        "2026.10",
        device_mappings=True,
        all_key=True,
        nested_metadata=True,
        labels=True,
        optional_trailhead_to=True,
        root_config_directory=True,
    ),
)
TARGETS = {release.name: release for release in RELEASES}
NEWEST = RELEASES[-1]
FIRST_WITH_DEVICE_MAPPINGS = next(release for release in RELEASES if release.device_mappings)


def judges(target: str | None) -> tuple[Release, ...]:
    """Return the releases of which one must accept a file: the target, or with none named, all."""
    if target:
        return (TARGETS[target],)
    return RELEASES


def name_trailblaze(target: str | None) -> str:
    """Return "Trailblaze" for a message, with the target's name if there is one."""
    if target:
        return f"Trailblaze {target}"
    return "Trailblaze"
