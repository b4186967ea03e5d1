"""Any text at all is reviewed without a failure."""

import random

from migrate.references.paths import PathChecker
from migrate.references.vacant import Vacancies

MOVES = {
    "trails/pay/ios.trail.yaml": "trails/pay/trail.yaml",
    "trails/pay/blaze.yaml": "trails/pay/trail.yaml",
    "packs/shop/pack.yaml": "trailmaps/shop/trailmap.yaml",
    "packs/shop/a/b.png": "trailmaps/shop/a/b.png",
}
PIECES = r"""
    trails/ pay/ trails/pay/ios.trail.yaml ios.trail.yaml *.trail.yaml .trail.yaml blaze.yaml
    \.trail\.yaml packs/ packs/shop pack.yaml a/b.png ../ ./ / // \ %2F %C3%A9 % * ** ? $T ${T}
    {T} {a,b} $( ) ( [ ] ]( " ' ` _ # #L3 :4 ; | ! , = T= - -name -path -maxdepth~1 find~ cd~
    for~T~in~ include( from( .endsWith( paths: ~ ~ ~
""".split()  # noqa: SIM905 (as a list it would take a page)
NAMES = ("a.sh", "a.py", "a.md", "a.gradle", ".github/workflows/a.yml", "packs/shop/pack.yaml")


def texts(count):
    chance, pieces = (
        random.Random(14),
        [*(piece.replace("~", " ") for piece in PIECES), "\n", "\n "],
    )
    for _ in range(count):
        yield chance.choice(NAMES), "".join(chance.choices(pieces, k=chance.randint(1, 12)))


def test_every_finding_has_a_place_and_an_impact(tmp_path):
    review = PathChecker(MOVES, [], rewrite=True)
    vacancies = Vacancies(tmp_path, [], {"trails/pay/trail.yaml"})
    reviewed = 0
    for path, text in texts(1500):
        result = review.of(path, text, writable=True)
        reviewed += bool(result)
        for found in (*(result.findings if result else ()), *vacancies.review(path, text)):
            assert found.impact and found.line <= text.count("\n") + 1, text
    assert reviewed > 200
