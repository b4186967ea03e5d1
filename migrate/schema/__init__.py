"""What Trailblaze loads: one description of each format, and the findings that follow from it.

`schema` has the terms of a description, and `walker` holds a file's data against one.
"""

from migrate.schema.sources import (
    explained,
    loadable_trail,
    require_loading,
    separable_faults,
)
from migrate.schema.verdicts import (
    ignored_keys,
    load_failures,
    own_faults,
    rejections,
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
    "unsupported",
]
