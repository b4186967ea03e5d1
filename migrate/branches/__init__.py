"""Merge two branches of which one has migrated, while the other still edits legacy files.

Throughout, `main` is the side that has migrated and `branch` the other, whichever is checked out.
`ours` and `theirs` are git's words: HEAD, and the commit that is merged into it.

merging.py does it for `merge REF`, and stopped.py for `convert` in the middle of git's own merge,
rebase or cherry-pick. Both take these steps, all but the last in a scratch work tree:

    operation.py   find the three commits
    sides.py       find which side has migrated, and in which commit
    settings.py    find the settings and flags that the migration had
    converting.py  convert the merge base and the branch with those
    trees.py       merge the three converted trees
    install.py     put the result into the user's index and work tree

trees.py passes each of Trailblaze's files that both sides changed to files.py, which uses:

    blocks.py      cut a file into blocks of lines
    versions.py    line up the items of three lists
    entries.py     merge mappings, lists and comments
    steps.py       merge a trail's steps
    devices.py     merge each device's recordings and settings

`proof/three_way.py` then judges the merged file.

revived.py is for afterwards: it finds a deleted test that git has brought back without stopping.
"""
