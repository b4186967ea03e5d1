"""What a conversion lets through or leaves as it is, it names."""

from legacy_tree import shortcut, trail

from migrate import convert_texts

UNRECORDED = "- prompts:\n    - step: Press button 1\n"


def test_a_leftover_that_is_held_only_by_an_accepted_leak_says_so():
    files = {"t/ios.trail.yaml": trail(1), "t/ios-ipad.trail.yaml": UNRECORDED}
    merged = convert_texts(files, accept=["lineage-leak"]).files
    again = convert_texts(files | merged, accept=["lineage-leak"])
    assert again.files == merged
    assert [(f.code, f.path, f.accepted) for f in again.findings] == [
        ("lineage-leak", "t/ios-ipad.trail.yaml", True)
    ]


def test_copies_that_stay_flat_are_named():
    files = {
        f"shortcuts/{name}.shortcut.yaml": "description: Go.\n" + shortcut(block)
        for name, block in (("a", "androidAccessibility"), ("i", "iosMaestro"))
    }
    result = convert_texts(files, target="2026.07")
    assert result.files == files
    assert [(f.code, f.severity, f.path, f.line) for f in result.findings] == [
        ("duplicate-id", "warning", "shortcuts/i.shortcut.yaml", 2)
    ]
