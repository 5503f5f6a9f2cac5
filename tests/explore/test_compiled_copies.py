"""Compiled rules keep what plain Python would keep between two reads."""

from both_explorers import game_from, steps_redone_for_equal_graphs
from insides import tuned

from zermelo import solve
from zermelo.support.tuning import Tuning


def test_a_cached_property_of_a_record_stays_as_it_was_first_read():
    game = game_from("""
        @dataclasses.dataclass(frozen=True)
        class Hand:
            cards: list
            @functools.cached_property
            def total(self):
                return sum(self.cards)
        @game
        def rules(t, hand=Hand([1]), n=0):
            t.score(hand.total)
            hand.cards.append(t.roll(2))
            return t.end() if n == 3 else t.again(hand, n + 1)
    """)
    assert tuned(game, Tuning(compile_after_edges=0)).value == solve(game, compile=False).value == 4


def test_a_strategy_reads_the_variables_as_it_has_changed_them():
    def strategy(decision):
        decision.variables.hand.pop()
        return decision.options[len(decision.variables.hand) % 2]

    game = game_from("""
        @game
        def rules(t):
            hand = [t.roll(2), t.roll(2), t.roll(2)]
            return t.end(t.choose((1, 5)) * sum(hand))
    """)
    assert steps_redone_for_equal_graphs(game, {0: strategy}, merges=True) == 0
    assert tuned(game, Tuning(merge_after_ways=0), compile=True, strategies={0: strategy}).value == 4.5
