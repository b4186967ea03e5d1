"""Read from a repository's scripts and build files which Trailblaze it runs.

`files.py` chooses the files, `code.py` hides their prose, `spellings.py` finds the pins in them,
and `target.py` turns the pins into the target, or into the errors that stop a run.
"""
