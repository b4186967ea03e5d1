"""What the evidence says of a step and all the members of a row."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter

from migrate.pairing.contrast import Contrast, contrast
from migrate.pairing.likeness import Evidence, likeness

EQUAL = 16.0  # the weight of equal steps, beyond what evidence gives


@dataclass(slots=True)
class Fit:
    """Whether a step belongs in a row. Look-alikes are slow to tell, so only on demand."""

    weight: float  # the natural logarithm of the odds, before the position is known
    allowed: bool = True  # by the promise, and by the user
    legible: bool = True  # as in `Likeness`
    # One was likely recorded from the other, so what stands in its place is its rewording.
    is_source: bool = False
    compared: Sequence[tuple[Evidence, Evidence]] = ()  # with each member, the most alike first

    @property
    def joinable(self) -> bool:
        """Whether the step may join the row.

        Each member has a say, or a chain of likenesses could end at an opposite.
        """
        if not (self.allowed and self.compared):
            return self.allowed
        best, *others = self._contrasts()
        tolerated = Contrast.CLAUSE if self.is_source else Contrast.NONE
        return best <= tolerated and all(other <= Contrast.CLAUSE for other in others)

    @property
    def is_open(self) -> bool:
        """Whether the user's answer is needed, and could change something."""
        return self.allowed and bool(self.compared) and Contrast.OPPOSED not in self._contrasts()

    def _contrasts(self) -> list[Contrast]:
        return [contrast(a.words, b.words, a.deeds, b.deeds) for a, b in self.compared]


SAME, SETTLED = Fit(EQUAL), Fit(-EQUAL, allowed=False)


def weigh(members: Iterable[Evidence], step: Evidence, allowed: bool, is_source: bool) -> Fit:
    found = sorted(((likeness(m, step), m) for m in members), key=itemgetter(0), reverse=True)
    best = found[0][0]
    return Fit(best.weight, allowed, best.legible, is_source, [(m, step) for _, m in found])
