"""How values and the machine's state lie in memory. Python, the kernels and the compiled rules all go by this."""

from zermelo.rules.turn import MAX_EVENTS

# A value is one 64-bit word whose low three bits are its tag.
INT = 0  # the other 61 bits are the number
BOOL = 1  # as INT, so that clearing the tag gives its number
ATOM = 2  # None, a string or the like, equal only to itself: its index among the objects, then one bit of truth
OBJECT = 3  # anything else, on which only Python can operate: its index among the objects
TUPLE = 4  # the address of [length, address of the items]
LIST = 5  # the address of [length, address of the items, room]; a constant's room is -1, and it cannot change
ENDED = 6  # what t.win() and the like return
TRAP = 7  # no value: an unset variable, or the result of what only Python can do

FALSE, TRUE = BOOL, 8 | BOOL
NONE = ATOM  # the first object
LARGEST = 2**60 - 1

# What the compiled rules can ask of the runtime. Those up to ASK are also the first functions of the memo.
(ADD, SUB, MUL, FLOORDIV, MOD, AND, OR, XOR, LSHIFT, RSHIFT, POW, TRUEDIV) = range(12)
IN_PLACE = 12  # added to one of the above
(EQ, NE, LT, LE, GT, GE, SORTS_BEFORE, GETITEM, SLICE, LENGTH, TRUTH, SEQUENCE, BIT_COUNT, BIT_LENGTH) = range(24, 38)
(LABEL_OF_LEAF, ASK, EVENT, NOTE, FINISH, WHO, ENLARGE, DROP_LAST, SORT, IS_PLAIN) = range(38, 48)

VERBS = ("again", "win", "lose", "draw", "end")

# The machine is one block of words. Its registers come first.
(TOP, LIMIT, ARENA, WORK, LINE) = range(5)  # the scratch memory of a run, its loops, and where it trapped
(DEPTH, KNOWN, LOGGED, ENDING, POSITION, PLAYER) = range(5, 11)  # the way through the step that is being run
(MEMO, MEMO_MASK, MISSED, MISSED_HASH, MISSED_LENGTH) = range(11, 16)
(KEYS, WIDTH, MASKS, COUNT, KEY_ROOM, TABLE, TABLE_BITS, WAITING, WANTS_WIDTH, WANTS_MASKS) = range(16, 26)
(ROOT, FIRST, CHOOSER, NODES, NODE_ROOM, TARGET, LABEL, EDGES, EDGE_ROOM, WANTS_EDGES) = range(26, 36)
(CURSOR, LAYERS, LAYER_END, WAYS, START, AFTER_START) = range(36, 42)
(RULES, FIELDS, PLAYERS, TRACKS, LISTS, WIDE_LABELS) = range(42, 48)

# Then come areas of fixed size.
MAX_WORDS = 8_192  # in a question to Python, and in a step's log
MAX_NESTING = 64
MAX_WIDTH = 128  # words in a packed position
UNPACKED_WORDS = 64 * MAX_WIDTH
BATCH_SIZE = 96
(TAKEN, ARITY, SEAT, LABELS, EDGE), EVENT_WORDS = range(5), 5
EVENTS = 48
LOG = EVENTS + EVENT_WORDS * (MAX_EVENTS + 1)  # two words for the kernel, then the entries
QUESTION = LOG + 2 + MAX_WORDS
STACK = QUESTION + MAX_WORDS + 1
PAIR = STACK + 4 * MAX_NESTING  # the operands of an operation, as a question's arguments
BATCH = PAIR + 2  # positions waiting to be looked up: the edge, the hash, the mask of booleans and the packed words
MACHINE_WORDS = BATCH + (BATCH_SIZE + 1) * (3 + MAX_WIDTH)

# Why the search returns to Python.
(DONE, PAUSED, NEEDS_ANSWER, NEEDS_ROOM, NEEDS_PYTHON) = range(5)
