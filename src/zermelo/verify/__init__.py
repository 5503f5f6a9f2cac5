"""Check a solution against the plain rules. Nothing here imports the explorers, the graph or the solvers."""

from zermelo.verify.check import check, check_in_bulk
from zermelo.verify.claims import Claims, Figure, Refuted, Verified, Within
from zermelo.verify.replay import Replay
from zermelo.verify.sample import check_sample

__all__ = ["Claims", "Figure", "Refuted", "Replay", "Verified", "Within", "check", "check_in_bulk", "check_sample"]
