"""What Trailblaze loads: one description of each format, and the findings that follow from it.

`shapes` has the terms of a description and the check. `trails`, `keyed` and `arguments` describe
the formats, and `verdicts` finds a file's faults and says what they mean for a conversion.
"""

from migrate.schema.verdicts import (
    explain_refusal,
    find_ignored_keys,
    find_rejections,
    find_separable_faults,
    find_source_faults,
    find_unmet_needs,
    find_unsupported,
    load_failures,
    make_loadable,
    require_loading,
)

__all__ = [
    "explain_refusal",
    "find_ignored_keys",
    "find_rejections",
    "find_separable_faults",
    "find_source_faults",
    "find_unmet_needs",
    "find_unsupported",
    "load_failures",
    "make_loadable",
    "require_loading",
]
