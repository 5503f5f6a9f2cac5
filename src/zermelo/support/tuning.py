"""The sizes at which one method gives way to another, and the record of the methods that a solve used."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from zermelo.support.progress import Report, silent


class Tuning(NamedTuple):
    """Each is a count, never a time, so that one call takes the same path on every machine."""

    # Compiling.
    compile_after_edges: int = 20_000  # plain Python lists about so many in the time that compiling takes
    notice_after_edges: int = 300_000  # past so many, rules that cannot compile take long enough to be remarked on
    # Compiled rules hand some work back to Python. Past so much, and then a share of the game, plain Python is quicker.
    free_answers: int = 20_000
    edges_per_answer: float = 3
    free_redone_steps: int = 1_000
    steps_per_redone: float = 2
    # Past so many different lists of weights, and then a share of the edges, the kernels work out simple chances.
    free_lotteries: int = 500
    edges_per_lottery: float = 300
    narrow_label_edges: int = 5_000_000  # with fewer, compiling solvers for one-byte labels costs more than it saves
    growth_checks_per_depth: int = 16  # a field that doubles at each step stalls play while positions are still few

    # Merging the ways through a step at points.
    merge_after_ways: float = 256  # a step with fewer ways costs less than cutting the rules does; 0 merges every game
    merge_after_events: float = 20  # so many events in a row suggest a loop, which has no end unless ways merge
    merge_gain: float = 4  # how many times fewer edges points must leave, since each costs more than a way does
    # To judge that gain, a step's points are surveyed for so many edges: for each way or event so far, and in all.
    surveyed_per_way: float = 40
    surveyed_per_event: float = 50
    most_surveyed: float = 150_000
    affordable_ways: float = 20_000  # a step with no more can still be listed whole, should merging fail
    # Under mixed play points show in tables as positions, so merging waits until a step is far longer.
    mixed_merge_after_ways: float = 5_001
    mixed_merge_after_events: float = 101

    staged_edges: float = 200_000  # past which a game is solved in stages, if that changes no kind of answer
    whole_edges: float = 20_000_000  # past which every game is that can be, since exact work cannot be afforded
    edges_per_round: int = 2_000  # a narrower game waits for `whole_edges`
    edges_per_chunk: int = 120_000
    held_bytes: float = 12e6  # of moves that are kept in memory between the passes
    spilled_bytes: float = 8e9  # and in a temporary file; the rest are made again from the rules
    shard_positions: float = 1_500_000  # in one task of a solve in a store
    shared_edges: float = 500_000  # a round with fewer is not split for the workers' sake

    # Exact work, whose unit is roughly a microsecond.
    exact_work: float = 4_000_000  # what exact=None may spend before it turns to floats
    rescue_work: float = 120_000_000  # what may be spent where floats cannot prove their bound
    check_work: float = 120_000_000  # what `verify` may spend on exact ranges for a bounded solution
    verified_edges: float = 5_000_000  # in a larger game, `verify` checks a sample of the positions
    formula_work: float = 8_000_000  # what one question about a formula may spend, unless exact=True

    cyclic_edges: int = 500_000  # a game of chance with cycles and more edges is tried exactly only if that is asked
    unguided_edges: int = 40_000  # past this, or past a block of the next size, floats first rule out worse options
    unguided_block: int = 500
    unscreened_edges: int = 20_000  # the same for an equilibrium
    layered_edges: int = 20_000  # the fewest for which an acyclic game is solved a layer at a time
    edges_per_layer: int = 60
    most_fill: float = 1  # an unknown that adds more entries than this is left to the core of an exact system
    dense_unknowns: int = 200  # a larger core is refined from floats
    dense_states: int = 150  # a larger system in floats is factorised as a sparse one
    float_column_positions: int = 20_000  # from which a table's remoteness is read from floats

    pivoted_cells: int = 900  # a larger linear program of mixed play goes to HiGHS first
    exact_ways: int = 100_000  # a game of moves at once with more ways through its steps is solved in floats

    small_sum_moves: int = 400_000  # a sum whose search needs no more is played by the tie rule
    sum_search_moves: int = 5_000_000
    quotient_order: int = 500


class Method(Enum):
    """A way of solving. docs/architecture.md says what each is for."""

    RETROGRADE = auto()
    BLOCKS = auto()
    LAYERS = auto()
    GUIDED = auto()
    REFINED = auto()
    FLOATS = auto()
    SPARSE = auto()
    INDUCTION = auto()
    SCREENED = auto()
    CLOSE_CALLS = auto()
    RESCUE = auto()
    BELIEFS = auto()
    PIVOTS = auto()
    HIGHS = auto()
    LEMKE = auto()
    TABLES = auto()
    REPLIES = auto()
    STAGES = auto()


@dataclass(eq=False, repr=False)
class Context:
    """What one solve hands down to each method: its tuning, where progress goes, and the record to add itself to."""

    tuning: Tuning = field(default_factory=Tuning)
    report: Report = silent
    methods: set[Method] = field(default_factory=set)
