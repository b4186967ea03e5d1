"""The one judge of whether new files do what the old ones did. Start at `judge.py`.

It reads the files by itself, and shares just `source` and `lineage` with the code that it judges.
"""

from migrate.proof.case import Circumstances, Judgement
from migrate.proof.judge import judge

__all__ = ["Circumstances", "Judgement", "judge"]
