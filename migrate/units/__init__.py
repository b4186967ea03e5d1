"""One unit, from its bytes to a proven Conversion: read, merge, and verify the very text."""
