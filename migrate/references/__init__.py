"""Paths and ids named in other files: which go stale in a plan, and how to rewrite them."""
