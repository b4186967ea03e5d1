"""The merge rules, one to a module, and the text that they give. Nothing here is verified yet."""
