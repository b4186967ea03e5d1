"""Merge two branches of which one has migrated, and the other still edits legacy files.

    operation.py   which three commits: for `merge REF`, or for what git is in the middle of
    formats.py     which side has migrated
    converting.py  convert the merge base and the other side, in a scratch work tree (scratch.py)
    trees.py       merge the three trees: git does the paths, and files.py Trailblaze's files
    by_hand.py     leave alone what the user has resolved
    install.py     put the result into the index and the work tree

files.py cuts a file into blocks of lines (blocks.py), pairs the three versions' blocks (slots.py)
and merges them by key (entries.py), or by step and device (steps.py). The proof then judges it.

`main` is always the side that has migrated, and `branch` the other, whichever is checked out.
"""
