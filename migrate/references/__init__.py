"""What other files say of the files that move: repaired where that is exact, else reported.

A reader in `readers/` turns a file into `Use`s: which files a place selects, and for what.
`judge.py` repairs the uses that are known to mean the same afterwards. Any other is a break.
"""
