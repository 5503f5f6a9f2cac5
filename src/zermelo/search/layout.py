"""How a search lies in memory. Its kernels and the Python that drives them both go by this.

A score is a whole number: what seat 0 gets from a position on. In a game of results a win in n steps scores FAR - n, a
loss in n steps n - FAR, and a draw 0. A test asks whether a score is at least a goal, and gives a bound that says so:
a lower bound that reaches the goal, or an upper bound that is short of it.
"""

FAR = 1 << 27

# The registers of a search. The first four are the order for the rows of a step, as `model/branches.py` has it.
(CODE, MACHINE, WIDTH, HANDED, HANDED_COUNT) = range(4, 9)  # what lays out steps, and rows that Python has made
(EDGES, ENDLESS, IS_TIMED) = range(9, 12)  # what each label does; the score of endless play; whether steps count
(TABLE, BUCKETS, FILLED) = range(12, 15)  # the table's address, its size, and the entries in it
(FRAMES, DEPTH, MOST_DEPTH, STATE, RESULT, RESTS_ON) = range(15, 21)
(OPEN, OPENED, MOST_OPENED, CHAINS, CHAIN_MASK, HAS_CYCLES, OVERFLOWS) = range(21, 28)
(WAYS, SAMPLED_WAYS, POSITIONS, PAUSE_AT, DEEPEST) = range(28, 33)  # counts of the work so far
(SEED, SAMPLE_UNTIL, SAMPLE_INDEX, SAMPLE_ROUNDS, SAMPLE_TOTAL, SAMPLE_SIGN, SAMPLE_STEPS, SAMPLE_KEY) = range(33, 41)
(SAMPLE_FROM, SAMPLE_SHARE, MOST_SAMPLED) = range(41, 44)  # as in `Tuning`
# Whether the first test looks for its move even if the table has its bound; and the handed row to test first, if not 0.
(NAMES_MOVE, ADVISED) = range(44, 46)
(FRESH, FRESH_BUCKETS, FRESH_FILLED) = range(46, 49)  # the same for a table that takes new bounds; or 0, if TABLE does

# Then come areas of fixed size, which only order the moves.
PLIES, NAME_BITS, HISTORY_BITS = 256, 12, 16
MEAN_WAYS = 49  # for each depth, the mean work of a test there
VISITS = MEAN_WAYS + PLIES
PLAYED = VISITS + PLIES  # for each name of a move, how often it has been played on the way here
HISTORY = PLAYED + (1 << NAME_BITS)
WORDS = HISTORY + (1 << HISTORY_BITS)

# What a label does: the score that it adds, -1 if the seats turn and else 1, the steps it counts, and whether it ends.
(GAIN, SIGN, LENGTH, ENDS), EDGE_WORDS = range(4), 4

# A frame is the test of one decision. Its GOAL is in seat 0's terms, and its AIM and BEST in the chooser's.
(BRANCH, STEP, TOP, GOAL, PLAYER, HASH, OPEN_INDEX, BEGAN) = range(8)
(SIDE, AIM, BEST, BEST_BRANCH, CHOICES, CHOICE_COUNT, NEXT, LOW), FRAME_WORDS = range(8, 16), 16
# A choice is a branch that is still to be tested, with its priority and what random plays have made of it.
(CHOICE, PRIORITY, SAMPLE_SUM), CHOICE_WORDS = range(3), 3
NOWHERE = 1 << 60  # in place of the index of an open test

ENTERING, SAMPLING, CHOOSING, RETURNING = range(4)  # the states
DONE, PAUSED = 3, 4  # why the kernel returns, besides the reasons of `model/branches.py`
