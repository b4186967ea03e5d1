"""The options of a run: flags, the settings file, and how they apply to each file."""
