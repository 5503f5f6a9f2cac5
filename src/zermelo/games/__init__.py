"""The catalogue: ready games, each written with the public interface alone."""

from zermelo.games.beer_pong import beer_pong, beer_pong_aim
from zermelo.games.calendar import calendar
from zermelo.games.chess_match import chess_match
from zermelo.games.chomp import chomp
from zermelo.games.code_digits import code_digits
from zermelo.games.coins import coins
from zermelo.games.connect_four import connect_four
from zermelo.games.craps import craps
from zermelo.games.grid_walk import grid_walk
from zermelo.games.kayles import kayles
from zermelo.games.kuhn_poker import kuhn_poker
from zermelo.games.leduc_poker import leduc_poker
from zermelo.games.liars_dice import liars_dice
from zermelo.games.mastermind import mastermind
from zermelo.games.monty_hall import monty_hall
from zermelo.games.nim import nim
from zermelo.games.notakto import notakto
from zermelo.games.oshi_zumo import oshi_zumo
from zermelo.games.pig import pig, solitaire_pig
from zermelo.games.rock_paper_scissors import rock_paper_scissors
from zermelo.games.rook import queen, rook
from zermelo.games.tennis import tennis_game, tennis_set
from zermelo.games.the_code import code_set, the_code
from zermelo.games.tic_tac_toe import tic_tac_toe
from zermelo.games.truel import truel
from zermelo.games.ur import ur
from zermelo.games.yahtzee import yahtzee

__all__ = [
    "beer_pong",
    "beer_pong_aim",
    "calendar",
    "chess_match",
    "chomp",
    "code_digits",
    "code_set",
    "coins",
    "connect_four",
    "craps",
    "grid_walk",
    "kayles",
    "kuhn_poker",
    "leduc_poker",
    "liars_dice",
    "mastermind",
    "monty_hall",
    "nim",
    "notakto",
    "oshi_zumo",
    "pig",
    "queen",
    "rock_paper_scissors",
    "rook",
    "solitaire_pig",
    "tennis_game",
    "tennis_set",
    "the_code",
    "tic_tac_toe",
    "truel",
    "ur",
    "yahtzee",
]
