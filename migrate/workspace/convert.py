"""Read, merge and verify one unit: bytes in, a proven Conversion out."""
