"""Explore games with secrets that last, or with moves made at once.

Here a state is a position with the player on turn and what fixed strategies remember. A belief gives the chance of each
state that play may be in. A round is the play from one belief that all players share to the next.
"""
