"""What Trailblaze loads: one description of each format, and the findings that follow from it.

`shapes` has the terms of a description and the check. `trails`, `keyed` and `arguments` describe
the formats, and `files` finds a file's faults and says what they mean for a conversion.
"""

from migrate.schema.files import (
    explained,
    find_separable_faults,
    find_source_faults,
    find_unmet_needs,
    ignored_keys,
    load_failures,
    make_loadable,
    rejections,
    require_loading,
    unsupported,
)

__all__ = [
    "explained",
    "find_separable_faults",
    "find_source_faults",
    "find_unmet_needs",
    "ignored_keys",
    "load_failures",
    "make_loadable",
    "rejections",
    "require_loading",
    "unsupported",
]
