"""What lies ahead of a point in play, as a mixture of solved nodes, and the numbers that follow from it."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from flint import arb

from zermelo.algebra.budget import OverBudget
from zermelo.algebra.numbers import Number
from zermelo.errors import Unsupported
from zermelo.graph.effects import NOTHING, Effect
from zermelo.solvers.bounded.approximate import Unproven
from zermelo.solvers.bounded.proof import ERROR_BOUND
from zermelo.solvers.endless import infinity_minus_infinity
from zermelo.solvers.methods import floats_first, unprovable
from zermelo.solvers.quantities import ENDING, OWN_PAYOFF, PAYOFF, Quantity
from zermelo.solvers.solved import Moment, Solved

SMALL = 1e-5  # below which an absolute bound leaves a number few of its digits
NEGLIGIBLE = 1e-15  # a chance of meeting an unsettled decision that leaves room in the bound for large totals


class Branch(NamedTuple):
    """With this chance the step does this much more, and play goes on from that node."""

    chance: Number
    effect: Effect
    solved: Solved
    node: int


# The decisions that are played on the way to some branches, each as the chance of coming to it and its node.
Decided = Sequence[tuple[Number, int]]


class Expectations:
    """Answers for the viewer in `seat`, counted in the seats of the branches' effects."""

    def __init__(
        self, solved: Solved, branches: list[Branch], seat: int, place: Callable[[], str], decided: Decided = ()
    ) -> None:
        self.solved, self.branches, self.seat, self._place, self.decided = solved, branches, seat, place, decided
        self.is_as_played = False  # whether to answer for the play that was found, even if best play may differ
        self.players = solved.outline.players
        self._mean = "mean"  # the method of `Solved` to ask; this one takes the objective's from best play

    def for_seat(self, seat: int) -> "Expectations":
        """The same, for the viewer in another seat."""
        other = Expectations(self.solved, self.branches, seat, self._place, self.decided)
        other.is_as_played = self.is_as_played
        return other

    def value(self, seat: int | None = None) -> Any:
        """The objective. Given a seat, counted from the viewer's, what that seat plays for."""
        goal = self.solved.goal
        plays_for_it = seat is None or (self.seat + seat) % self.players == goal.seat
        if goal.objective == OWN_PAYOFF or not plays_for_it:
            return self.payoff(seat or 0)
        answer = self._answer(lambda precise: self._sum(lambda branch: self._worth(branch, precise)))
        return self._with_digits(answer, goal.quantity, goal.seat - self.seat)

    def payoff(self, seat: int) -> Any:
        """The expected payoff of a seat, counted from the viewer's."""
        return self._with_digits(
            self._answer(lambda precise: self._moment(Moment(PAYOFF), precise, seat)), PAYOFF, seat
        )

    def chance(self, result: str | None) -> Any:
        """The chance of a result, or with None that of endless play."""
        always_ends = not any(branch.solved.outline.can_stall for branch in self.branches)
        if result is None:
            answer = self._answer(
                lambda precise: self._zero if always_ends else 1 - self._moment(Moment(ENDING), precise)
            )
            if not always_ends:
                self.require_settled(Moment(ENDING))
        elif result != "draw" and self.players == 2 and always_ends and not self._can_draw():
            answer = self.payoff(0 if result == "win" else 1)
        else:
            answer = self._answer(lambda precise: self._moment(Moment(Quantity(result)), precise))
            self.require_settled(Moment(Quantity(result)))
            if result != "draw" or self._can_draw():
                answer = self._with_digits(answer, Quantity(result))
        return min(1.0, max(0.0, answer)) if isinstance(answer, float) else answer

    def expected(self, quantity: Quantity, given: str | None) -> Any:
        """The mean of a total."""
        answer = self._answer(lambda precise: self._conditional(Moment(quantity, 1, given), precise))
        self.require_settled(None if given else Moment(quantity), answer, given)
        return answer if given else self._with_digits(answer, quantity)

    def variance(self, quantity: Quantity, given: str | None) -> Any:
        """The variance of a total; infinite where its mean is."""
        played = self.for_seat(self.seat)
        played._mean = "mean" if self.solved.play.is_certain else "under_play"

        def compute(precise: bool) -> Any:
            mean = played._conditional(Moment(quantity, 1, given), precise)
            if type(mean) is float:
                return abs(mean)
            return played._conditional(Moment(quantity, 2, given), precise) - mean * mean

        answer = self._answer(compute)
        self.require_settled(given=given)
        return max(0.0, answer) if isinstance(answer, float) else answer

    def unrounded(self, moment: Moment, seat: int) -> Any:
        """A moment for a seat of the graph, as a ball of any width, an exact element or an infinity."""
        return self._moment(moment, False, seat - self.seat)

    def require_settled(self, moment: Moment | None = None, answer: Any = 1.0, given: str | None = None) -> None:
        """Refuse a mean that unsettled decisions can move past its bound; with no `moment`, if play may meet any."""
        if not (sway := self.sway(moment)):
            return
        if moment is None:
            allowed = NEGLIGIBLE * (self.chance(given) if given else 1)
        else:
            allowed = ERROR_BOUND / 100 * (max(1, abs(answer)) if math.isfinite(answer) else 0)
        if sway > allowed:
            raise self.solved.unsettled_error()

    def sway(self, moment: Moment | None = None) -> float:
        """The most that unsettled decisions can change a mean; with no `moment`, the chance of anything."""
        if self.solved.exact or self.is_as_played:
            return 0.0
        sway = sum(
            float(chance) * solved.sway(moment, node, (self.seat - effect.turn) % self.players)
            for chance, effect, solved, node in self.branches
            if not effect.ends
        )
        for chance, node in self.decided:
            if self.solved.is_unsettled(node):
                sway += float(chance) * self.solved.sway(moment, node, self.seat)
        return sway

    def exactly_as_played(self, seat: int) -> Any:
        """What a seat, counted from the viewer's, plays for: its exact mean under the play that was found."""
        goal, played = self.solved.goal, self.for_seat((self.seat + seat) % self.players)
        played._mean = "under_play"
        try:
            return played._moment(Moment(goal.quantity if played.seat == goal.seat else PAYOFF), True)
        except OverBudget:
            raise unprovable() from None

    @property
    def _zero(self) -> Any:
        return self.solved.zero

    def _with_digits(self, answer: Any, quantity: Quantity, seat: int = 0) -> Any:
        """A small bounded mean, worked out again with a relative bound if one can be proved."""
        if type(answer) is not float or not abs(answer) < SMALL:
            return answer
        solveds = [self.solved, *(branch.solved for branch in self.branches)]
        if not all(each.play.is_certain or each.play.is_sharp for each in solveds):
            return answer
        parts: list[tuple[Quantity, Any]] = [(quantity, 1)]
        if quantity == PAYOFF and self.solved.goal.base and not self.solved.outline.has_payoffs:
            if any(each.outline.can_stall for each in solveds):
                return answer
            parts = [(Quantity("win"), 1), (Quantity("draw"), 0.5)]  # these are not counted from a half
        fine = self.for_seat((self.seat + seat) % self.players)
        fine._mean = "finely"
        try:
            ball = sum(arb(fine._moment(Moment(part), False)) * share for part, share in parts) + arb(0)
        except Unproven:
            return answer
        middle = float(ball.mid())
        if not float(ball.rad()) < ERROR_BOUND / 2 * abs(middle):
            return answer
        self.solved.with_digits.add(middle)
        return middle

    def _can_draw(self) -> bool:
        return any("draw" in each.effect.results or "draw" in each.solved.outline.results for each in self.branches)

    def _conditional(self, moment: Moment, precise: bool) -> Any:
        if moment.given is None:
            return self._moment(moment, precise)
        chance = self._moment(moment.lower(0), precise)
        if not isinstance(chance, arb) and not chance:
            raise Unsupported(f"There is no chance of a {moment.given} from here, so nothing can be given it.")
        return self._moment(moment, precise) / chance

    def _moment(self, moment: Moment, precise: bool, seat: int = 0) -> Any:
        return self._sum(lambda branch: self._branch_moment(branch, moment, precise, (self.seat + seat) % self.players))

    def _branch_moment(self, branch: Branch, moment: Moment, precise: bool, seat: int) -> Any:
        """Expand (amount + rest)**power, where the amount is known and the rest is the node's."""
        quantity, power, given = moment
        _, effect, solved, node = branch
        amount = self._amount(branch, quantity, seat)
        onward = (seat - effect.turn) % self.players
        total = self._zero
        for lower in range(power, -1, -1):
            if lower < power and not amount:
                break
            if given is None and not lower:
                rest = self._zero + 1
            elif effect.ends:
                rest = self._zero + (0 if lower else solved.goal.amount(Quantity(given), effect, seat))
            else:
                rest = getattr(solved, self._mean)(
                    moment if lower == power else moment.lower(lower), node, onward, precise
                )
            if type(rest) is float:
                return rest
            total = rest if lower == power else total + math.comb(power, lower) * amount ** (power - lower) * rest
        return total

    def _worth(self, branch: Branch, precise: bool) -> Any:
        goal = self.solved.goal
        rest = self._zero if branch.effect.ends else branch.solved.worth(branch.node, goal.seat, precise)
        return rest if type(rest) is float else rest + self._amount(branch, goal.quantity, goal.seat)

    def _amount(self, branch: Branch, quantity: Quantity, seat: int) -> Any:
        """What a branch adds before its node, with the base that the node's payoffs are counted from."""
        if branch.effect is NOTHING:
            return branch.solved.base if quantity == PAYOFF else self._zero
        goal = branch.solved.goal
        amount = goal.amount(quantity, branch.effect, seat)
        return self.solved.arithmetic.lift(amount + goal.base if quantity == PAYOFF else amount)

    def _sum(self, term: Callable[[Branch], Any]) -> Any:
        if len(self.branches) == 1:
            return term(self.branches[0])
        terms = [term(branch) for branch in self.branches]
        if infinite := [each for each in terms if type(each) is float]:
            return sum(infinite)
        lift = self.solved.arithmetic.lift
        return sum((lift(branch.chance) * each for branch, each in zip(self.branches, terms, strict=True)), self._zero)

    def _answer(self, compute: Callable[[bool], Any]) -> Any:
        """The number for a user: exact, or a float within the bound, worked out exactly if floats fall short."""

        def in_floats() -> Any:
            number = compute(False)
            if isinstance(number, arb) and not is_narrow(number):
                raise Unproven
            return number

        number = floats_first(self.solved, in_floats, lambda _: compute(True))
        if type(number) is float:
            if math.isnan(number):
                raise infinity_minus_infinity(self.solved.outline, self._place())
            return number
        if isinstance(number, arb):
            return float(number.mid()) + 0.0
        return present(self.solved, self.solved.arithmetic.lower(number))


def is_narrow(ball: arb) -> bool:
    """Whether a ball's middle is within the error bound of all that it holds."""
    return ball.is_finite() and float(ball.rad()) <= 0.99 * ERROR_BOUND * max(1.0, abs(float(ball.mid())))


def present(solved: Solved, number: Any) -> Any:
    """An exact number as the kind of answer that a solution gives."""
    try:
        return number if solved.exact else float(number)
    except OverflowError:
        raise Unsupported("The answer is too large for a float. Solve with exact=True (--exact).") from None
