"""Merge legacy files into unified ones. `combine.py` applies the rules in their order."""
