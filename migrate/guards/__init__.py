"""Hold back the units that are proven, and would still do harm where they are written.

The proof sees only the texts. Each guard looks at one thing around them: git's rules, symbolic
links, JUnit tests or empty submodules.
"""
