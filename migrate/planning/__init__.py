"""The plan of a run, its patch, and writing it safely.

It is not named `plan`, because a package of that name would hide the function `migrate.plan`.
"""
