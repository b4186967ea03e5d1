"""Merge into a `trail.yaml` that is already there, as edits of its text."""
