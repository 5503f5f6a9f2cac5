"""Advice for a search in plain Python, from a quicker one whose steps may not be the real ones.

Compiled rules cannot keep the order of a frozenset in a field. Run in any order, they still find the moves of a proof.
The plain search tests those moves first, so it visits little more than the proof, and no answer rests on the advice.
"""

from zermelo.model import branches as row
from zermelo.model.branches import Brancher
from zermelo.search.prover import Prover
from zermelo.support.kernel import Array

_COMPARED_STEPS = 100


class Adviser:
    def __init__(self, prover: Prover) -> None:
        self.prover = prover
        self._words: dict[int, list[int]] = {}  # by a position's number in the plain search, its words in this one
        self._alike_steps = 0  # how many steps have had their rows in the same order in both; -1 once one has not

    def rows(self, plain: Brancher, source: Array, goal: int) -> tuple[Array | None, int]:
        """The real rows for a test of the plain key with the words `source`, and the one to try first, or 0."""
        prover, number = self.prover, int(source[0])
        if number < 0:  # the advice has failed here
            return plain.help(source), 0
        words = self._words.pop(number, None) or list(prover.brancher.words(plain.key(source)))
        own, best = prover.best_branch(words, goal)
        if best and self._alike_steps >= _COMPARED_STEPS:
            is_win_alone = len(own) == 2 and not prover.goes_on(own[best])
            if (rows := plain.rows_of_one(number, int(own[best, row.NAME]) if is_win_alone else best - 1)) is not None:
                if prover.goes_on(own[best]):
                    self._words[int(rows[1, row.KEY])] = own[best, row.KEY :].tolist()
                return rows, 1
        rows = plain.help(source)
        assert rows is not None
        if self._are_alike(plain, rows, own):
            onward = [index for index in range(1, len(rows)) if prover.goes_on(own[index])]
            self._words.update(zip(rows[onward, row.KEY].tolist(), own[onward, row.KEY :].tolist(), strict=True))
            return rows, best
        if not best or not prover.goes_on(own[best]):
            return rows, 0
        return rows, int((rows[:, row.KEY] == plain.keys.find(prover.brancher.key(own[best, row.KEY :]))).argmax())

    def _are_alike(self, plain: Brancher, rows: Array, own: Array) -> bool:
        """Whether the rows seem to be in the same order, which spares packing each position."""
        if len(rows) != len(own) or self._alike_steps < 0:
            return False
        if self._alike_steps < _COMPARED_STEPS and self.prover.goes_on(own[-1]):
            is_same = plain.key(rows[-1, row.KEY :]) == self.prover.brancher.key(own[-1, row.KEY :])
            self._alike_steps = self._alike_steps + 1 if is_same else -1
        return self._alike_steps >= 0
