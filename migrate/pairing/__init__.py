"""Decide which steps of a bundle's files are one step, and whose wording it gets.

Each file is a `Track`, and each step of the result is a `Row` (track.py). A merge calls, in order:

    trailhead.py   which opening calls become the trailhead
    align.py       line up all files, adding one at a time (matching.py, subsequence.py)
    fallback.py    add blaze.yaml
    wording.py     choose each row's text
    doubts.py      ask about the steps that may be one and were left apart

They ask comparer.py whether a step belongs in a row. For steps that are not equal, it reads the
texts (words.py, lexicon.py) and the calls (evidence.py), and asks two things: how much speaks for
their being one (likeness.py), and whether they only look alike (contrast.py, opposites.py). Those
modules are imported on demand, because most bundles have only equal steps and their tables are
slow to build.

A wrong join hides one step behind another's text, whereas a missed join only makes the trail
longer. So in doubt steps stay apart. tests/pairing/labelled.py scores a change to any of this.
"""
