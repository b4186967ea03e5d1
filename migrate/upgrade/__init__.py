"""Rewrite the calls that the target release would not run, one module for each kind."""
