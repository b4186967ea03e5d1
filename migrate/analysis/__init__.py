"""What each device runs, the navigation graph, and the lint, for files of any format."""
