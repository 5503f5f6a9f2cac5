"""The same games in Gambit, by its exact linear program. OpenSpiel writes out the tree."""

import io
import re
import sys
from fractions import Fraction

import pygambit
import pyspiel
from open_spiel.python.algorithms.gambit import export_gambit

if __name__ == "__main__":
    text = export_gambit(pyspiel.load_game(sys.argv[1]))
    # Chances come as decimals, whose thirds do not sum to 1.
    text = re.sub(r"\b0\.\d{3,}", lambda chance: str(Fraction(chance[0]).limit_denominator(100)), text)
    game = pygambit.read_efg(io.StringIO(text))
    profile = pygambit.nash.lp_solve(game, rational=True).equilibrium
    print(profile.payoffs[next(iter(game.players))])
