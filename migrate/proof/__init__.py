"""Prove that devices run what they ran. It shares just `source` and `lineage` with the merge."""

from migrate.proof.edge import check_edge
from migrate.proof.survival import losses, lost_values
from migrate.proof.trail import check_trail, side_effects
from migrate.proof.waypoint import check_waypoint

__all__ = [
    "check_edge",
    "check_trail",
    "check_waypoint",
    "losses",
    "lost_values",
    "side_effects",
]
