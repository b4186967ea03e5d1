"""Reviews one file against a small repository that is only described, without converting it."""

import posixpath
import re

from migrate.references.files import SearchedFile
from migrate.references.moves import Moves, TrailFacts
from migrate.references.review import Reviewer
from migrate.references.spelling import apply_edits

TESTS = {
    "trails/one/rate": ["android.trail.yaml"],
    "trails/one/scan": ["android.trail.yaml", "blaze.yaml"],
    "trails/two/pay": ["android.trail.yaml", "ios.trail.yaml", "blaze.yaml"],
    "trails/two/cart": ["android.trail.yaml", "ios.trail.yaml"],
    "trails/lab/draft": ["blaze.yaml"],
    "trails/lab/tips": ["ios.trail.yaml"],
    "trails/sizes/list": ["ios-iphone.trail.yaml", "ios-ipad.trail.yaml"],
    "trails/gift card (new)": ["ios.trail.yaml"],
    "trails/käse": ["ios.trail.yaml"],
}
MOVES = {f"{test}/{name}": f"{test}/trail.yaml" for test in TESTS for name in TESTS[test]}
STAYING = ["flows/smoke.trail.yaml", "trails/config/trailblaze.yaml", "kept/pay/ios.trail.yaml"]
SHORT = {
    "@RATE": "trails/one/rate/«android.»trail.yaml",
    "@SCAN": "trails/one/scan/«android.»trail.yaml",
    "@DROID": "trails/two/pay/«android.»trail.yaml",
    "@IOS": "trails/two/pay/«ios.»trail.yaml",
    "@BLAZE": "trails/two/pay/«blaze»⟦trail⟧.yaml",
    "@ANY": "*«.»trail.yaml",
}


def facts(paths):
    platforms = {re.split("[-.]", posixpath.basename(path))[0] for path in paths} - {"blaze"}
    return TrailFacts(frozenset(platforms), frozenset(), bool(platforms), ("Go",))


def review(path, text, moves=MOVES, staying=STAYING, others=None, **keywords):
    """Return the text with its repairs, and the notes that are left."""
    described = Moves(
        moves,
        staying,
        lambda old: facts([old]),
        lambda new: facts([old for old in moves if moves[old] == new]),
    )
    reviewer = Reviewer(described, read_file=(others or {}).get, **keywords)
    notes = reviewer.review(SearchedFile(path, text))
    edits = [edit for note in notes for edit in note.edits]
    return apply_edits(text, edits), [note for note in notes if not note.edits]


def versions(text):
    """Return a text before and after its repair, which takes out «this» and puts in ⟦that⟧."""
    for short, long in SHORT.items():
        text = text.replace(short, long)
    return re.sub("(?s)[«»]|⟦.*?⟧", "", text), re.sub("(?s)[⟦⟧]|«.*?»", "", text)


def assert_repaired(path, text, **keywords):
    for newline in ("\n", "\r\n"):
        before, after = versions(text.replace("\n", newline))
        result = review(path, before, **keywords)
        assert result == (after, []), result
        again = review(path, after, **keywords)
        assert again == (after, []), again


def assert_breaks(path, text, said="", **keywords):
    before, _ = versions(text)
    after, notes = review(path, before, **keywords)
    assert after == before, after
    assert any(note.impact == "breaks" and said in note.message for note in notes), notes


def assert_no_break(path, text, **keywords):
    before, _ = versions(text)
    after, notes = review(path, before, **keywords)
    assert after == before, after
    assert [note for note in notes if note.impact == "breaks"] == [], notes
