"""The merge rules, one to a module, and the way back."""
