"""Whether two steps say or do contrary things."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from itertools import pairwise, permutations, product

from migrate.pairing import lexicon
from migrate.pairing.deeds import Deeds
from migrate.pairing.words import FILLERS, PLAIN_VERBS, Words, is_number, stems_of

_ORDINALS = stems_of(lexicon.ORDINALS)
_PREFIXES = frozenset(("", *lexicon.PREFIXES.split()))
_TOWARDS = ("to", "into", "with")


def _opposites() -> dict[str, set[str]]:
    """Keyed by stem; but "open" by itself, because its synonym "tap" has no opposite."""
    table: dict[str, set[str]] = {}
    for line in lexicon.OPPOSITES.strip().splitlines():
        for ours, theirs in permutations(line.split("/"), 2):
            for word in ours.split():
                (stem,) = stems_of(word)
                key = word if stem in PLAIN_VERBS else stem
                table.setdefault(key, set()).update(stems_of(theirs) - PLAIN_VERBS)
    return table


_OPPOSITES = _opposites()


def are_opposed(one: Words, other: Words, did: Deeds, other_did: Deeds) -> bool:
    worded = one.tokens and other.tokens
    return bool(worded and _in_words(one, other, did, other_did)) or _in_deeds(
        one, other, did, other_did
    )


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many words, or letters, the two have in common from their start."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def _in_words(one: Words, other: Words, did: Deeds, other_did: Deeds) -> bool:
    # The "not" of a button that both tap, such as "Not now", negates neither.
    quoted = set().union(*did.labels & other_did.labels) if did.kind == "tap" else set()
    negated = [sum(word not in quoted for word in w.negations) % 2 for w in (one, other)]
    mine, theirs = (
        {*words.stems, *words.tokens} - same_swipe(did, other_did) for words in (one, other)
    )
    return (
        negated[0] != negated[1]
        or _differ(one.values, other.values)
        or _differ(one.currencies, other.currencies)
        or _differ(_ORDINALS & one.content, _ORDINALS & other.content)
        or _antonyms(mine, theirs)
        or _prefixed(mine - theirs, theirs - mine, english=one.english or other.english)
        or _reversed(one, other)
    )


def _in_deeds(one: Words, other: Words, did: Deeds, other_did: Deeds) -> bool:
    if {did.kind, other_did.kind} == {"check", "absent"} and did.words & other_did.words:
        return True
    if did.kind == other_did.kind:
        names = (
            {name for name, _ in a.states - b.states} for a, b in permutations((did, other_did))
        )
        if set.intersection(*names) - (set() if did.kind == "swipe" else {"direction"}):
            return True
    moot = same_swipe(did, other_did)
    mine, theirs = (one.content | did.words) - moot, (other.content | other_did.words) - moot
    if did.typed & other_did.typed:
        return _antonyms(mine - did.typed_words, theirs - other_did.typed_words)
    # Each says what it types, and the other neither types nor says that.
    if one.content & did.typed_words - theirs and other.content & other_did.typed_words - mine:
        return True
    numbers = [set(filter(is_number, words)) for words in (mine, theirs)]
    if (one.values or other.values) and all(numbers) and numbers[0].isdisjoint(numbers[1]):
        return True
    return _antonyms(mine, theirs) or _prefixed(mine - theirs, theirs - mine, english=True)


def same_swipe(did: Deeds, other_did: Deeds) -> set[str]:
    """The words that one swipe may go by: swiping up scrolls down."""
    same = did.kind == "swipe" and did.states and did.states == other_did.states
    return {"up", "down", "left", "right"} if same else set()


def _differ(mine: Set[str], theirs: Set[str]) -> bool:
    return bool(mine - theirs and theirs - mine)


def _antonyms(mine: Set[str], theirs: Set[str]) -> bool:
    return any(
        not _OPPOSITES[word].isdisjoint(b - a)
        for a, b in ((mine, theirs), (theirs, mine))
        for word in (a - b) & _OPPOSITES.keys()
    )


def _prefixed(mine: Set[str], theirs: Set[str], english: bool) -> bool:
    """Whether they have one stem behind different prefixes, as "lock" and "unlock" do.

    In English the prefixes are known. In any other language, any short ones count.
    """
    endings = {word[-2:] for word in mine} & {word[-2:] for word in theirs}
    alike = ([w for w in words - FILLERS if w[-2:] in endings] for words in (mine, theirs))
    for a, b in product(*alike) if endings else ():
        size = shared_start(a[::-1], b[::-1])
        for shared in range(2, size + 1):
            starts = {a[:-shared], b[:-shared]}
            if starts == {"un", "re"} or (starts <= _PREFIXES and shared >= 4 - ("un" in starts)):
                return True
        starts = {a[:-size], b[:-size]}
        if not english and size >= (4 if "" in starts else 6) and max(map(len, starts)) <= 4:
            return True
    return False


def _reversed(one: Words, other: Words) -> bool:
    """Whether two things changed places, as in "from A to B" and "from B to A"."""
    shared = one.content & other.content
    mine, theirs = (set(_directions(words, shared)) for words in (one, other))
    return any((b, a) in theirs - mine for a, b in mine - theirs)


def _directions(words: Words, shared: Set[str]) -> Iterator[tuple[str, str]]:
    """What goes from where to where. "" is a place that the text does not name."""
    stems = [stem for stem in words.stems if stem not in FILLERS or stem in (*_TOWARDS, "from")]
    for at, (word, following) in enumerate(pairwise(stems)):
        if word in _TOWARDS and following in shared:
            yield from ((source, following) for source in ("", *stems[max(0, at - 3) : at]))
        elif word == "from" and following in shared:
            yield following, ""
