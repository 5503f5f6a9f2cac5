"""Rewrite code that shuffles, so that each card is drawn when it is first looked at, and only as far as it is read.

`flow.py` follows the cards through the program, by four classes that each extend the one before: values.py,
expressions.py, calls.py and flow.py. `rewriting.py` then puts in the calls of `looks.py`, and `choices.py` the checks
that no chooser sees more or less than the author meant. `views.py` writes out what the rules read of a card.
`forgetting.py`, `hands.py`, `picks.py`, `global_deck.py`, `permutations.py` and `showdown.py` each find one more
saving.
"""
