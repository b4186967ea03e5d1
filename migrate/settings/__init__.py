"""The options of a run: flags, the settings file, and how they apply to each file.

`table.py` declares each setting, and is the place to add one.
"""
