"""What each device runs, before and after. It shares only `source` and `lineage` with the merge."""
