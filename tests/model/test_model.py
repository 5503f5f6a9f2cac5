"""The model is all that an algorithm needs: nothing else of the engine is imported here."""

from fractions import Fraction

import pytest

from zermelo import Unsupported, game, games
from zermelo.model import compile_model, model_of
from zermelo.model.features import Feature
from zermelo.model.tree import leaves

both_models = pytest.mark.parametrize("made", [model_of, lambda rules: compile_model(model_of(rules))])


def alpha_beta(model):
    """What the first player of a game without chance gets: 1 for a win, 1/2 for a draw."""
    bounds = {}

    def value(key, alpha, beta):
        low, high = bounds.get(key, (0, 1))
        if low >= beta or high <= alpha or low == high:
            return low if low >= beta else high
        moves, best = model.expand([key]), 0
        for _, effect, _, following in sorted(moves.edges(moves.root[0]), key=lambda edge: edge.key is not None):
            best = max(best, effect.payoff(0) if effect.ends else 1 - value(following, 1 - beta, 1 - max(alpha, best)))
            if best >= beta:
                break
        bounds[key] = (best if best > alpha else low, best if best < beta else high)
        return best

    return value(model.start, 0, 1)


@both_models
def test_alpha_beta_solves_connect_four(made):
    """4x4 is a draw (Tromp's table of small boards)."""
    assert alpha_beta(made(games.connect_four(width=4, height=4))) == Fraction(1, 2)


@game(players=2)
def take_away(t, pile=10):
    left = pile - t.choose(range(1, min(3, pile) + 1))
    return t.pass_turn(left) if left else t.win()


@both_models
def test_alpha_beta_finds_that_multiples_of_four_lose(made):
    assert [alpha_beta(made(take_away(pile=pile))) for pile in range(5, 10)] == [1, 1, 1, 0, 1]


def edges_of(moves):
    return [(moves.chooser[node], list(moves.edges(node))) for node in range(1, len(moves.chooser))]


@pytest.mark.parametrize("rules", [games.pig(goal=10), games.craps, games.tic_tac_toe, games.monty_hall, games.coins])
def test_the_compiled_model_expands_as_the_plain_one(rules):
    plain, compiled = model_of(rules), compile_model(model_of(rules))
    keys = list(plain.expand([plain.start]).keys)
    ours, theirs = compiled.expand(keys), plain.expand(keys)
    assert ours.labels is compiled.labels, "the machine should have done the work"
    assert (ours.root, list(ours.keys), edges_of(ours)) == (theirs.root, list(theirs.keys), edges_of(theirs))


def test_moves_made_at_once_are_in_the_tree_of_a_model_that_takes_them():
    model = model_of(games.rock_paper_scissors, may_mix=True)
    tree = model.step(model.start)
    assert tree.is_at_once and [(child.seat, child.is_at_once) for child in tree.children] == [(1, True)] * 3
    assert len(list(leaves(tree))) == 9 and model.features == {Feature.AT_ONCE}


def test_a_model_that_does_not_take_a_feature_notes_it_and_refuses():
    model = model_of(games.rock_paper_scissors)
    with pytest.raises(Unsupported, match="may have to mix"):
        model.expand([model.start])
    assert model.features == {Feature.AT_ONCE}
