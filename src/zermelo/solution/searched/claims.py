"""What a search tells the checker: for each side, the move that keeps its share of the value at any of its turns."""

from __future__ import annotations

from typing import NamedTuple

from zermelo.model.obstacles import CannotSearch
from zermelo.solution.searched.view import SearchView
from zermelo.support.progress import reporting
from zermelo.verify import Verified, Within
from zermelo.verify.proof import GoesRound, Proof, check_proof


class _Guide(NamedTuple):
    view: SearchView
    aim: int  # the goal of the test that the guided side wins from here

    def move(self) -> int | None:
        return self.view.way_to(self.aim)

    def after(self, index: int) -> _Guide:
        return _Guide(self.view.follow(index), self.view.goal_after(index, self.aim))


def verify_proof(view: SearchView) -> Verified:
    """Check the value at a view."""
    searcher, score = view.searcher, view.rough_score()
    goals = [score, score + 1]
    if score and not searcher.scoring.has_payoffs:  # a win is proven within a number of steps, so that play gets on
        goals[score < 0] = view.test(1) if score > 0 else view.test(0) + 1
    place = Within(None, view.position, view.ways) if view.ways else view.position
    payoffs = [view.payoff(seat) for seat in range(view.game.players)]
    proof = Proof(view.game, place, payoffs, searcher.scoring.has_payoffs, [_Guide(view, goal) for goal in goals])
    with reporting(searcher.request.progress) as report:
        try:
            return check_proof(proof, searcher.tuning.verified_proof_ways, report)
        except GoesRound:
            if searcher.scoring.has_payoffs:  # scores do not say how near the end is, so a listing must choose
                raise CannotSearch("its best moves can go round for ever") from None
            raise
