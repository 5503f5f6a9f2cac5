"""How values and the machine's state lie in memory. Python, the kernels and the compiled rules all go by this."""

from zermelo.rules.turn import MAX_EVENTS

# A value is one 64-bit word whose low three bits are its tag.
INT = 0  # the other 61 bits are the number
BOOL = 1  # as INT, so that clearing the tag gives its number
ATOM = 2  # None, a string or the like, equal only to itself: its index among the objects, then one bit of truth
OBJECT = 3  # what only Python can operate on: its index among the objects, then a bit for whether a field may hold it
TUPLE = 4  # the address of [length, address of the items]
LIST = 5  # the address of [length, address of the items, room]; a constant's room is -1, and it cannot change
BOX = 6  # a set, dict, record, fraction or string: the address of a list's three words, then KIND and the rest
TRAP = 7  # no value: an unset variable, or the result of what only Python can do

FALSE, TRUE = BOOL, 8 | BOOL
NONE = ATOM  # the first object
ENDED = 1 << 4 | OBJECT  # the second object: what t.win() and the like return
LARGEST = 2**60 - 1

# A box's words. The readers are the loops that are going through it, which a change must stop.
(ROOM, KIND, EXTRA, KEY_READERS, VALUE_READERS, BOX_WORDS) = range(2, 8)
TEXT = 0  # the characters, as atoms, of a string that is not an atom itself
FRACTION, QUOTIENT = 1, 2  # a numerator and denominator in lowest terms, for a Fraction and for the nearest float
NAMED, RECORD = 3, 4  # the fields of a named tuple or a frozen dataclass; the extra word is its class
FROZENSET, SET = 5, 6  # the members, sorted; the extra word is a recipe from which Python can build the very same set
DICT, COUNTER = 7, 8  # the keys; the extra word is a list of the values
DEFAULT_INT, DEFAULT_LIST, DEFAULT_SET = 9, 10, 11  # defaultdicts, laid out as DICT is
KEYS_VIEW, VALUES_VIEW, ITEMS_VIEW = 12, 13, 14  # no items; the extra word is the dict
# Python is never asked about the last two kinds, since it would be given a copy.
INSTANCE = -2  # of a plain class: the name and the value of each attribute; the extra word is the class
LOOP = -3  # what a set or a dict held when a loop with a point in it began; the extra word is that set or dict
SHARED = -2  # the room of a list or set whose items must be copied before they are changed
LARGEST_TERM = 2**30 - 1

# A recipe says how a set was built, which decides its order in Python. It is the set itself as an object; or NONE, if
# it is lost; or one of the following actions, or an operator, with two operands.
(BUILT, ADDED, DISCARDED, UPDATED, FROM_FIELD, THAWED_SET) = range(24, 30)
BY_METHOD = 32  # added to an operator, as for `union`

# What the compiled rules can ask of the runtime. Those before ASK are also the first functions of the memo.
(ADD, SUB, MUL, FLOORDIV, MOD, AND, OR, XOR, LSHIFT, RSHIFT, POW, TRUEDIV) = range(12)
IN_PLACE = 12  # added to an operator, as for `+=`
(EQ, NE, LT, LE, GT, GE, SORTS_BEFORE, GETITEM, SLICE, LENGTH, TRUTH, SEQUENCE, BIT_COUNT, BIT_LENGTH) = range(24, 38)
(CONTAINS, HASHES, ATTRIBUTE, FIELD_INDEX, TYPE_OF, TYPE_OF_KIND, MAKE_FRACTION, MAKE_SET) = range(38, 46)
(MAY_HOLD, SHARED_ATTRIBUTE, COMPARED_FIELDS, TRUTH_OF_INSTANCES, CLOSE_VOCABULARY) = range(46, 51)
(LABEL_OF_LEAF, ASK, EVENT, NOTE, FINISH, WHO, NOTE_REPEATS, ENLARGE, TAKE_OUT, SORT, IS_PLAIN) = range(51, 62)
(NEW_BOX, SET_ITEM, DELETE_ITEM, GET, CHANGE_SET, COPY, LISTED, COMBINE) = range(62, 70)
(SPELLED, JOIN, FIND_TEXT, CHANCES, RECALL, KEEP, TUPLE_OF, ARE_DISTINCT, LOSE_RECIPE, RENEW) = range(70, 80)
(SET_ATTRIBUTE, IS_SAME, BEGIN_LOOP, SORT_HAND, FREEZE, THAW) = range(80, 86)

VERB_OPERATIONS = (EVENT, NOTE, FINISH, WHO)
VERBS = ("again", "win", "lose", "draw", "end")

# The machine is one block of words. Its registers come first.
(TOP, LIMIT, ARENA, WORK, LINE) = range(5)  # the scratch memory of a run, its loops, and where it trapped
(DEPTH, KNOWN, LOGGED, ENDING, POSITION, PLAYER) = range(5, 11)  # the way through the step that is being run
(MEMO, MEMO_MASK, MISSED, MISSED_HASH, MISSED_LENGTH) = range(11, 16)
(KEYS, WIDTH, MASKS, COUNT, KEY_ROOM, TABLE, TABLE_BITS, WAITING, WANTS_WIDTH, WANTS_MASKS) = range(16, 26)
(ROOT, FIRST, CHOOSER, NODES, NODE_ROOM, TARGET, LABEL, EDGES, EDGE_ROOM, WANTS_EDGES) = range(26, 36)
(CURSOR, LAYERS, LAYER_END, WAYS, START, AFTER_START) = range(36, 42)
(RULES, FIELDS, PLAYERS, TRACKS, LISTS, WIDE_LABELS) = range(42, 48)
(SPELLINGS, VOCABULARY, VOCABULARY_MASK) = range(48, 51)  # each atom's characters, and a table of the longer strings
(HOLDS_OBJECTS, TWINS, PARTS_TWINS) = range(51, 54)  # twins: positions that differ only as 0 and False do
(ALIKE, CAN_CHANGE, HASHED) = range(54, 57)  # what the last comparison and the last question came across
(RESULTS, STORE, STORE_TOP, WEIGHTS, LOOPS, CALLS, SERVED, SORTED_AT) = range(57, 65)
(QUANTUM, BRANCHING) = range(65, 67)  # the work between pauses; a bit for chance, then each seat, that had a choice
# A search of one chunk goes through its first SOURCES positions and their points, and keeps each position's stage.
(SOURCES, HAS_POINTS, STAGE_RULE, STAGES, WIDEST, MASK_AT) = range(67, 73)
SHARED_REGISTERS = [MEMO, MEMO_MASK, LISTS, SPELLINGS, VOCABULARY, VOCABULARY_MASK]  # the same for all threads
SIZES = [COUNT, NODES, EDGES]  # of the graph so far
NEW_OBJECTS = 74  # if not 0, the index from which objects cannot be packed, since other processes lack them
THAWED = 73  # a point's values, where its first way has left them for the others
(GENERAL_RULES, RETRIES) = range(75, 77)  # the code that retries a way at which RULES gives up; how often it has
ANY_ORDER = 77  # whether sets are gone through in any order, by a machine whose results are only advice
HAS_CONTAINERS = 78  # whether the position at START may hold a list, set or dict, of which each way gets a copy
REPEATS = 79  # bit k: whether the latest event's outcome comes again k ways later
TESTS_IDENTITY = 80  # whether the rules could tell a constant list, set or dict from the copy that a position holds
SHARED_REGISTERS += [TESTS_IDENTITY]
READS_WEIGHTS = 81  # whether the kernels work out simple chances themselves
AT_POINT = TRAP  # in place of a stage

# Then come areas of fixed size.
MAX_WORDS = 8_192  # in a question to Python, and in a step's log
MAX_NESTING = 64
MAX_WIDTH = 128  # words in a packed position
UNPACKED_WORDS = 128 * MAX_WIDTH
BATCH_SIZE = 192
# An event's words. Bit k of SKIPPED says that the way k after the one TAKEN repeats an earlier one, so need not be run.
(TAKEN, ARITY, SEAT, LABELS, EDGE, SKIPPED), EVENT_WORDS = range(6), 6
EVENTS = 82
LOG = EVENTS + EVENT_WORDS * (MAX_EVENTS + 1)  # two words for the kernel, then the entries
QUESTION = LOG + 2 + MAX_WORDS
STACK = QUESTION + MAX_WORDS + 1
PAIR = STACK + 4 * MAX_NESTING  # the operands of an operation, as a question's arguments
MOST_SORTED = 60  # members of a set; Python is asked about each pair of strings, so it sorts more at once
LAST_SORTED = PAIR + 2  # a set of atoms: its size, and then each member beside the one that sorts to its place
# The values in a state that can change: how many, then each, and then whether each has been met twice.
MET, MOST_MET = LAST_SORTED + 1 + 2 * MOST_SORTED, 200
CONSTANTS, MAX_CONSTANTS = MET + 1 + 2 * MOST_MET, 512  # Python's answers to questions that never vary
CREDITS, MAX_CREDITS = CONSTANTS + MAX_CONSTANTS, 512  # for each place in the rules whose results are remembered
PLAIN_LABELS, PLAIN_LABEL_BITS = (
    CREDITS + MAX_CREDITS,
    8,
)  # recent labels of ways with at most one count, and their keys
BATCH = PLAIN_LABELS + (4 << PLAIN_LABEL_BITS)  # positions waiting to be looked up, as `packing` lays them out
MACHINE_WORDS = BATCH + (BATCH_SIZE + 1) * (8 + MAX_WIDTH)

# The table of remembered results, and the memory that holds them.
RESULT_BITS, STORE_WORDS = 16, 1 << 22

# Why the search returns to Python.
(DONE, PAUSED, NEEDS_ANSWER, NEEDS_ROOM, NEEDS_PYTHON) = range(5)
