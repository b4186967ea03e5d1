"""The user's files: discovering them, staging edits in a tree, and writing the plan safely."""
