"""Check a solution against the plain rules. Nothing here imports the model, the explorers, the graph or the solvers."""

from zermelo.verify.check import check
from zermelo.verify.claims import Claims, Figure, Place, Refuted, Verified, Within
from zermelo.verify.replay import Replay
from zermelo.verify.sample import check_sample

__all__ = ["Claims", "Figure", "Place", "Refuted", "Replay", "Verified", "Within", "check", "check_sample"]
