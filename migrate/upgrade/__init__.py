"""Rewrite the calls that the target release would not run, and report those that stay so.

`document` upgrades a file and `problems` reports on one. Both find its `calls` and the `devices`
that replay them, and ask `rules`, which has one module for each kind of rewrite.
"""
