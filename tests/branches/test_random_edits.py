"""Merging after one side has migrated gives each device the run of migrating after the merge."""

from collections import Counter

import oracle
import pytest
from branches.two_sides import Clash, make_sides, merge_legacy, spell, try_seed

pytestmark = pytest.mark.slow


def test_each_merge_is_right_or_a_conflict():
    outcomes = Counter(map(try_seed, range(120)))
    assert outcomes["merged"] > 70
    assert outcomes["needless conflict"] <= 3


def test_a_repository_of_random_tests(team):
    """The same through git and the command, with one directory for each seed."""
    sides = {f"t{seed}": make_sides(seed) for seed in range(1000, 1025)}

    def write(side):
        team.git("rm", "-rq", "--ignore-unmatch", *sides)
        team.write(spell_all(side))

    def spell_all(side):
        files = {}
        for directory, tests in sides.items():
            files |= {f"{directory}/{name}": text for name, text in spell(tests[side]).items()}
        return files

    team.start(lambda: write(1), lambda: (write(2), team.run("convert")), spell_all(0))
    team.run("merge", "main", exit=1)
    judged = 0
    for directory, tests in sides.items():
        path = f"{directory}/trail.yaml"
        assert [file.name for file in (team.root / directory).iterdir()] == ["trail.yaml"]
        try:
            expected = merge_legacy(*tests)
        except Clash:
            continue
        if path not in team.unmerged():
            judged += 1
            for device in expected:
                result = oracle.behaviour({"trail.yaml": team.text(path)}, device)
                assert result == oracle.behaviour(spell(expected), device), (directory, device)
    assert judged >= 15
