"""Any text at all is reviewed without a failure."""

import os
import random

from reviewed import MOVES, review

from migrate.references.packs import PackMoves
from migrate.releases import RELEASES

PIECES = r"""
    trails/ pay/ trails/two/pay/ios.trail.yaml trails/one/rate/android.trail.yaml ios.trail.yaml
    *.trail.yaml .trail.yaml blaze.yaml \.trail\.yaml packs/ packs/shop pack.yaml ../ ./ / // \ %2F
    %C3%A9 % * ** ? $T ${T} ${T:- ${T% ${{ }} {T} {a,b} { } $( ) ( [ ] [[ ]] ]( " ' ` ``` _ # #L3
    :4 ; ;; | && ! , = T= - < > <<E -name~ -path~ -o~ -exec~ {} -maxdepth~ find~ cd~ for~T~in~ do~
    done if~ then~ case~ in~ xargs~ grep~ git~ sh~-c~ cp~ sed~ eval~ shift~ read~ include( from(
    .endsWith( .glob( open( .join( paths: run:~ matrix: $(foreach~ $(call~ trailblaze~ run~ -d~
    "trailblaze", trailblaze~run~ --port~ desktop ~ ~ ~
""".split()  # noqa: SIM905 (as a list it would take pages)
NAMES = (
    *("a.sh", "a.sh", "a.py", "a.md", "a.gradle", "Makefile", "justfile", "CODEOWNERS", "a.json"),
    *(".github/workflows/a.yml", "packs/shop/pack.yaml", "a/trail.yaml", "Dockerfile"),
)


def test_every_note_has_a_place():
    chance = random.Random(14)
    pieces = [*(piece.replace("~", " ") for piece in PIECES), "\n", "\n ", "\n\t"]
    packs = PackMoves({"packs/shop/pack.yaml": "trailmaps/shop/trailmap.yaml"}, MOVES)
    noted = 0
    for _ in range(int(os.environ.get("ODD_TEXTS", "1200"))):
        path = chance.choice(NAMES)
        text = "".join(chance.choices(pieces, k=chance.randint(1, 16)))
        after, notes = review(path, text, packs=packs, releases=RELEASES)
        assert all(0 <= note.offset < len(text) for note in notes), text
        noted += bool(notes) or after != text
    assert noted > 100
