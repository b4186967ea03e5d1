"""Merge two branches of which one has migrated, and the other still edits legacy files.

carry.py does it for `merge REF`, and stopped.py for `convert` in the middle of git's own merge:

    operation.py   which three commits
    formats.py     which side has migrated
    unsaved.py     which flags the migration had
    converting.py  convert the merge base and the other side, in a scratch work tree
    trees.py       merge the three trees: git does the paths, and files.py Trailblaze's files
    by_hand.py     leave alone what the user has resolved
    install.py     put the result into the index and the work tree

files.py cuts a file into blocks of lines (blocks.py), pairs the three versions' blocks (versions.py)
and merges them by key (entries.py), or by step and device (steps.py, devices.py).
The proof then judges it.

`main` is always the side that has migrated, and `branch` the other, whichever is checked out.
"""
