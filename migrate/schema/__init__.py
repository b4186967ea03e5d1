"""What Trailblaze loads: one description of each format, and the findings that follow from it.

`shapes` has the terms of a description and the check. `trails`, `keyed` and `arguments` describe
the formats, `files` finds a file's faults, and `verdicts` says what they mean for a conversion.
"""

from migrate.schema.verdicts import (
    explained,
    ignored_keys,
    load_failures,
    loadable_trail,
    own_faults,
    rejections,
    require_loading,
    separable_faults,
    unmet_needs,
    unsupported,
)

__all__ = [
    "explained",
    "ignored_keys",
    "load_failures",
    "loadable_trail",
    "own_faults",
    "rejections",
    "require_loading",
    "separable_faults",
    "unmet_needs",
    "unsupported",
]
