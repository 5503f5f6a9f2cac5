"""Solve a game with its ways merged, or not, whatever its size."""

from math import inf

from insides import tuned, view_of

from zermelo.support.tuning import Tuning


def is_merged(solution):
    return view_of(solution).solved.graph.points is not None


def merged(game, **options):
    return tuned(game, Tuning(merge_after_ways=0), **options)


def unmerged(game, **options):
    return tuned(game, Tuning(merge_after_ways=inf, merge_after_events=inf), **options)
