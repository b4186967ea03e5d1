"""One module for each kind of file. Each records in a `Reading` what the file does with paths."""
