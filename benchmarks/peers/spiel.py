"""The same games in OpenSpiel, by its linear program of the sequence form, in floats. It needs cvxpy and ecos."""

import sys

import pyspiel
from open_spiel.python.algorithms import sequence_form_lp

if __name__ == "__main__":
    print(sequence_form_lp.solve_zero_sum_game(pyspiel.load_game(sys.argv[1]))[0])
