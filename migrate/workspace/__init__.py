"""Find and read files, on disk and in git, and share work among processes."""
