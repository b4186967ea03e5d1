"""`verify --run`: run a user's command on the old and the new tree, and compare what it starts.

`scratch.py` runs the command in a copy of a tree. There `trailblaze` is `stand_in.py`, which only
logs each call. `resolve.py` works out which tests a call would have run, and `comparison.py`
reports the differences.
"""
