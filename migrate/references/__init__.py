"""References to the files that move: repaired where that is exact, and otherwise reported.

`stage.py` searches the repository for `convert`, and `afterwards.py` for `verify`, `check` and
`split`. Both pass each file to `review.py`, which takes two steps:

1. A reader in `readers/` turns the file into `Use`s: which files a place selects, and for what.
2. `judge.py` repairs the uses that are known to mean the same afterwards. Any other is a break.

`merged_lines.py` finds the lines that git has just merged in from before a migration.
"""
