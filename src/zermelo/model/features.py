"""What a game or a request may have that some way of solving cannot take, and how a search says why it has stopped."""

from enum import Enum, auto


class Feature(Enum):
    """Each value is the feature's name in messages and in the manual. The last group is only met in play."""

    HIDDEN = "hidden fields"
    CANONICAL = "canonical="
    THREE_PLAYERS = "three or more players"
    IMPARTIAL = "impartial rules"
    SYMBOLS = "symbols"
    STRATEGIES = "fixed strategies"
    AVERAGE = "average=True"
    COMPILING = "compile=True"
    STORE = "a store"
    STAGES = "stage="
    SEARCH = "search=True"

    SEEING = "seeing="
    AT_ONCE = "moves made at once"
    MIXING = "two choosers under seeing="
    SPLITS = "moves that split into a Sum"
    POINTS = "merged ways through a step"
    FLOATS = "floats that are no simple fraction"
    ENDLESS = "no last position"


class Status(Enum):
    """Why a search, or the listing of one step, has returned."""

    DONE = auto()
    PAUSED = auto()  # it goes on when it is run again
    NOT_COMPILED = auto()  # the rules do not compile; it goes on in plain Python when it is run again
    NEW_FEATURE = auto()  # the model has met a feature that it was not made for, and has added it to its `features`
    CROWDED = auto()  # the model's watch has given up on a step with many ways
    SEARCHED = auto()  # a search for a proof has solved the game in place of the listing
    NEEDS_MEMORY = auto()  # a fixed strategy has read earlier steps, which the model was not made to remember
