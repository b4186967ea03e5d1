"""Which steps of the files are one step, and whose wording it gets."""
