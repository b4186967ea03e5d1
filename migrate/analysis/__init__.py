"""Answer questions about files of any format, without changing them.

bundle.py and navigation.py say which part of a file serves which device. `show` (view.py),
`coverage`, `graph` and `check` (lint.py) are built on those two. outline.py sets a migrated trail
beside its old files, for the reports.
"""
