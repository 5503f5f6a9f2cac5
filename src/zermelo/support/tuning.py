"""The sizes at which one method gives way to another, and the record of the methods that a solve used."""

from dataclasses import dataclass, field
from enum import Enum, auto

from zermelo.support.progress import Report, silent


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Tuning:
    """Each threshold is a count or a size, never a time, so that one call takes the same path on every machine.

    A pickled solution holds its tuning by name, so a threshold that the pickle lacks has its default.
    """

    # Compiling.
    compile_after_edges: int = 20_000  # plain Python lists about so many in the time that compiling takes
    notice_after_edges: int = 300_000  # past so many, rules that cannot compile take long enough to be remarked on
    # Compiled rules hand some work back to Python. Past so much, and then a share of the game, plain Python is quicker.
    free_answers: int = 20_000
    edges_per_answer: float = 3
    free_redone_steps: int = 1_000
    steps_per_redone: float = 2
    # Past so many different lists of weights, and then a share of the edges, the kernels work out simple chances.
    # Past as many labels, a game without choices pairs its chances with its effects only after the search.
    free_lotteries: int = 500
    edges_per_lottery: float = 300
    narrow_label_edges: int = 5_000_000  # with fewer, compiling solvers for one-byte labels costs more than it saves

    # Steering play towards larger positions, to see whether a game looks endless. Its work is counted in ways.
    steer_after_edges: float = 30_000  # and again at 8 times as many; a smaller game is soon explored to its end
    steering_per_label: float = 5  # each different chance or score counts as so many more edges, being slower
    steering_patience: float = 1_000  # with no record for so long, the fields seem to have met their bounds
    early_steering: float = 1_500  # a few hundredths of a second, which every large game pays
    refusal_steering: float = 15_000  # before a refusal names a field as growing, which is worth half a second
    most_steering: float = 400_000  # a few seconds, for a field that is on course to pass the limit on its length

    # A listing that has found so many positions has taken a second or more, so it is worth some random play to see
    # whether it could ever finish.
    census_positions: int = 4_000_000
    plain_census_positions: int = 50_000
    # Random play takes seconds to show so many positions, and sees only the likelier part of a game. So it is never
    # asked to show more. A listing is then refused only if a guess at its size is also so many times what would fit.
    most_shown_positions: float = 5e7
    guess_margin: float = 100

    # Counting what the rules cannot tell apart. It is done if the states that some seeded plays come to stand for so
    # many, and for so many times their own number. Counted rules do not compile, and show stand-ins for labels.
    alike_in_rules: tuple[float, float] = (200_000, 100)
    alike_after_refusal: tuple[float, float] = (0, 2)  # in rules that are too large otherwise, any gain is worth a try
    alike_in_simulations: tuple[float, float] = (5_000, 50)  # seldom asked about, so the first is of whole plays
    # Counting that may change which tied move is played waits for more states than plain Python lists, or a refusal.
    alike_with_other_ties: float = 10_000_000
    alike_reading_rounds: int = 200  # rules settle in a few dozen, unless a value may be nested ever deeper
    alike_events_tried: int = 1_000  # in those plays: a tenth of a second
    # A step whose labels give no more ways keeps real labels, at an edge for each way. They matter more with choices.
    alike_ways_listed: float = 100
    alike_ways_with_choices: float = 400

    # Games with no last position. Each search stops at a horizon, in edges, and a question may ask for the next one.
    horizons: tuple[int, ...] = (8_000, 200_000, 1_500_000, 8_000_000, 20_000_000)  # the last takes 3 GB
    conjecture_edges: int = 200_000  # a few seconds' work, before which no conjecture is made
    plain_horizon: int = 100_000  # as long a wait, for rules that run as plain Python
    plain_horizon_ratio: float = 10  # past that, their horizons are so many times nearer
    edges_per_label: float = 20  # what each different chance or score costs, since Python handles it
    exact_part_edges: int = 50_000  # where floats fail on a larger part, exact work would be a long wait
    # A part with fewer layers may not yet have come to where the game is decided, so a steady figure says little.
    shallow_layers: int = 100
    hopeful_edges: int = 5_000_000  # a larger part grows only if its answer is seen to be closing in

    # Checks that the game is the one that its author meant. They run the rules as plain Python.
    symmetry_ways: int = 20_000  # canonical= is tested at every position within so many ways, about half a second
    symmetry_sampled_ways: int = 10_000  # and past that along random plays, which reach the depths of a large game
    rounding_events: int = 2_000  # floats are compared with fractions for so many, and as many in random plays
    unmerged_float_events: int = 100  # rules that need exact floats are refused at once if they open with a longer step
    # Unpacking compiled positions is slow, so more than so many are all read for floats only if a sample holds one.
    unpacked_positions: int = 100_000
    sampled_positions: int = 2_000
    # Whether fields give away a secret is decided within so many ways, some seconds, and so many visits to each part
    # of a step. A larger game must say hidden=, which costs its author one word.
    leak_ways: int = 300_000
    leak_visits_per_part: int = 20

    # Merging the ways through a step at points.
    merge_after_ways: float = 256  # a step with fewer ways costs less than cutting the rules does; 0 merges every game
    merge_after_events: float = 20  # so many events in a row suggest a loop, which has no end unless ways merge
    merge_gain: float = 4  # how many times fewer edges points must leave, since each costs more than a way does
    # To judge that gain, a step's points are surveyed for so many edges: for each way or event so far, and in all.
    surveyed_per_way: float = 40
    surveyed_per_event: float = 50
    large_survey_edges: int = 5_000  # a game whose first points have so many is compiled at once, not listed again
    most_surveyed: float = 150_000
    most_unsurveyed: float = (
        5_000_000  # edges of points that are worth a try where a step is too wide to be listed whole
    )
    most_hoarded_points: float = 5e7  # that lists of outcomes may make; more take many minutes and gigabytes to list
    most_simulated_piles: float = 2e6  # sets of cards left; a simulation is refused at a tenth of that, after a minute
    affordable_ways: float = 20_000  # a step with no more can still be listed whole, should merging fail
    # Under mixed play points show in tables as positions, so merging waits until a step is far longer.
    mixed_merge_after_ways: float = 5_001
    mixed_merge_after_events: float = 101

    # When a game is solved in stages, which keep a value for each position and no graph.
    # Past this many edges stages are quicker than the whole graph, and take over if the kind of answer stays the same.
    staged_edges: float = 200_000
    # Past this many, exact work on the whole graph cannot be afforded, so stages take over even if that means floats.
    whole_edges: float = 20_000_000
    # Each round of a staged search has a fixed cost, so a game with fewer edges a round waits for `whole_edges`.
    edges_per_round: int = 2_000

    # When a game is searched for a proof, and not listed. A listing is looked at once, when it has so many edges.
    search_look_edges: int = 100_000
    search_look_answers: int = 500  # or has put so many questions to Python, which makes it as slow as plain Python
    estimate_ways: int = 2_000  # of random play go into the guess at a game's size, a few hundredths of a second
    searched_edges: float = 30_000_000  # a game that looks smaller is listed in seconds, and then answers everything
    searched_solo_edges: float = 3e9  # a lone player who cannot win must try every move, so a listing is seldom slower
    rough_excess: float = 10  # where play goes round, the guess is likely to be at least so many times too high
    # Where play goes round, a search may repeat its work many times over. So past these ways the listing goes on
    # instead, unless the game looks to have so many positions for each way that has been searched.
    cyclic_search_ways: float = 1_500_000
    positions_per_cyclic_way: float = 3
    point_slowness: float = 10  # how many compiled ways through whole steps take the time of one from point to point
    plain_slowness: float = 30  # how many compiled ways take the time of one in plain Python
    # A search of a game that looks so large needs 10^12 positions or more, unless it finds a win in so many ways.
    hopeless_positions: float = 1e24
    hopeless_after_ways: float = 1_000_000
    # A smaller game gets a longer try: that size falls as this power of the work, down to one that still takes hours.
    hopeless_power: float = 5
    daunting_positions: float = 1e18
    listable_positions: float = 1e11  # a later question that would list a game which looks larger is refused at once
    listed_positions: float = 1e9  # a game that looks no larger could be listed, so --json leaves out none of its keys

    # Within a search.
    search_table_bytes: int = 1 << 29  # half a gigabyte holds 22 million short keys
    search_stack_bytes: int = 1 << 28  # for the line of play, and the tests that a cycle keeps open
    searched_ways_per_redone: float = 20  # with more steps redone in Python, compiled rules gain nothing
    round_ways: int = 30_000  # a compiled search returns to Python after so many, a few hundredths of a second at most
    partner_after_ways: float = 300_000  # a shorter test would not repay the setting up of a second search beside it
    fewest_shared_ways: int = 15_000  # a branch that is likely to take fewer would leave that partner idle for a round
    # A test takes turns with tests for a quick end: first for so many ways, and then for three times as many each turn.
    # The quick tests get one way in so many. Past the last turn they stop, unless a line of play has been so deep.
    first_turn_ways: int = 3_000
    last_turn_ways: int = 1_000_000
    ways_per_quick_way: int = 6
    deep_line_steps: int = 200
    # Random plays order the moves where a test takes so many ways times the square of the number of moves. They get
    # this fraction of its work, up to a limit.
    sample_from_ways: int = 1_000
    sample_share: int = 8
    most_sampled_ways: int = 1_000_000
    ways_per_sampled_way: int = (
        8  # no decision gets a larger share of the work so far, which keeps short searches short
    )
    # The command leaves out what takes more than this share of the search for the value, or so many ways if more.
    fully_shown_positions: float = 100_000  # of a game that looks smaller, it leaves out nothing
    later_search_share: float = 0.1
    free_search_ways: float = 100_000
    most_later_ways: float = 1_000_000  # a fifth of a second, which `play` may spend in vain on each hint and reply
    verified_proof_ways: float = 100_000  # a larger proof takes `verify` minutes, so it plays seeded lines

    # Within a staged solve.
    edges_per_chunk: int = 120_000  # that one thread expands at a time: enough to hide the cost of calls from Python
    staged_step_edges: int = 8_000_000  # a chunk of a few steps with more has a step without bound, so stages give up
    shared_part_edges: int = 300_000  # a larger stretch of a step is not shared, since every step gets a copy of it
    held_bytes: float = 12e6  # of moves are cached in memory between the passes, which spares a small game a file
    spilled_bytes: float = 8e9  # more go to a temporary file; past that, to spare the disk, the rules are run again
    background_cache_edges: int = 30_000  # a chunk with so many is worth handing to another thread to cache
    # Each step of a chunk gets its own copy of the points that it shares. Past so many copied edges, a gigabyte, the
    # points are numbered and valued as positions are.
    copied_point_edges: int = 1 << 27
    # Tables of cases spare the rules most ways after a shared part. One costs its own ways, and so many more.
    table_cost_ways: float = 2_000
    table_gain: float = 2  # how many times fewer ways the tables must cost, since their cases are still to be run
    table_sample: int = 2_000  # positions show how many share a table
    most_table_edges: float = 50_000_000  # in all tables, which is 400 MB; later positions go without
    most_cases: float = 50_000  # Python handles each different case, so past so many no more tables are made
    most_rests: int = 16  # copies of the code after a table, each to be compiled; every `if` in a table makes one more
    positions_in_lanes: int = 512  # that a thread takes at once from a level of a layer: few lanes idle at their end
    kept_block_edges: int = 10_000_000  # in the one layer whose blocks are cached for later questions, which is 80 MB
    # A larger block does not fit the processor's cache, so it is swept in the order of memory, not that of the search.
    sorted_block_positions: int = 50_000
    run_positions: int = 200  # a thread takes blocks with so many positions at once, since fewer cost more to share out
    # Extra passes without progress that a block may take past `whole_edges`, where giving up leaves no other method.
    sweep_patience: int = 2_000

    # Within a staged solve in a store.
    shard_positions: float = 1_500_000  # in one task, which bounds a worker's memory and the work lost in a crash
    # With no workers a shard may hold more, up to so many edges, some seconds' work. Splitting a round parts the
    # positions that lead to the same one, which is then written and looked up several times.
    lone_shard_edges: float = 40_000_000
    least_position_edges: float = 4  # that a position counts as there, since it takes memory however few moves it has
    shared_edges: float = 500_000  # a round with fewer is not split among workers, since a task has a fixed cost
    thin_rounds: int = 128  # a stage with more rounds, too small to split, is one task, to spare a file for each
    held_search_bytes: float = 400e6  # of searches stay in memory if there are no workers, to run the rules only once
    # A store with no more positions is read whole when opened, which is quick, so that damage is mended, not refused.
    checked_store_positions: int = 3_000_000
    # A doubted store of Zermelo 0.1.0 with no more edges is listed again at each opening, in a second or two. A larger
    # one is solved again, once.
    relisted_store_edges: int = 100_000

    # Budgets of exact work, whose unit is roughly a microsecond. Fractions can grow without limit, so work is counted.
    exact_work: float = 4_000_000  # what exact=None spends before it turns to floats: a wait of a few seconds
    rescue_work: float = 120_000_000  # where floats cannot prove their bound; minutes, since the other end is a refusal
    check_work: float = 120_000_000  # as much for `verify`, where it needs exact ranges to check a bounded solution
    formula_work: float = 8_000_000  # for one question about a formula, unless exact=True: formulas can swell for hours
    mixed_work_per_node: float = 100  # added to the budget of mixed play, as a large tree need not have large numbers

    # A simulation that ends by judging one hand of cards is run on every hand, at some microseconds each.
    fewest_judged_hands: int = 20_000  # fewer are soon drawn a card at a time, which lets `after` take each card
    most_judged_hands: int = 3_000_000  # five cards of 52, in no order, take 5 to 20 seconds
    judged_hands_per_point: int = 200  # with more orders for each set of cards, merging the ways may well be quicker
    most_verdicts: int = 50_000  # each different result keeps a hand in memory

    # Which method solves a graph.
    # A game of chance with cycles and more edges would exhaust `exact_work`, so it goes straight to floats.
    cyclic_edges: int = 500_000
    # Exact strategy iteration is dear past so many edges, or nodes in a block, so floats first rule out worse options.
    unguided_edges: int = 40_000
    unguided_block: int = 500
    unscreened_edges: int = 20_000  # past this, floats first rule out worse options in an equilibrium too, for speed
    unguided_average_edges: int = 1_000  # past this, floats find the strategy that exact long-run means start from
    # An acyclic game is solved a layer at a time in arrays if it has enough edges, in all and in each layer, to repay
    # the fixed cost of sorting them and of each layer's calls.
    layered_edges: int = 20_000
    edges_per_layer: int = 60
    # An equilibrium of a block with cycles may not exist, so strategy iteration stops after so many rounds more than
    # the block has nodes, or after meeting old strategies so often. Then a block with few strategies has all tried.
    equilibrium_rounds: int = 200
    equilibrium_repeats: int = 40
    listed_strategies: int = 2_048
    # Rules that change something outside their position are run along every way from every state that they leave, to
    # show that it makes no difference. Past so many runs, which take a few seconds, they are refused. The same
    # goes for the ways from positions that hold one list twice.
    state_trial_runs: int = 100_000
    state_trial_depth: int = 200  # scratch space settles in a few runs; what is still new after so many is a counter
    # Rules that may read the order of a set in a field are played with each order that play can give it, if that takes
    # at most so many runs, and otherwise along seeded games. Both take a fraction of a second, and most such rules only
    # loop over the set. Rules that pick a member by its place, as `pop()` does, get so many times the runs.
    set_order_runs: int = 5_000
    set_order_sample_runs: int = 1_000
    set_order_pick_factor: int = 20
    # The payoffs that ties could lead to are kept as ranges. More than so many become one range, as sums multiply them.
    tie_ranges: int = 16
    # Rounding can make the search for long-run means go in circles, so after so many rounds floats yield to exact work.
    average_float_rounds: int = 1_000

    # Telling true ties from false ones, in a bounded solution.
    residue_block: int = 2_000  # a block's equations are held as a square, so a larger one gets no residues
    residue_work: int = 2_000_000_000  # steps of elimination in all blocks, which is a wait of some seconds
    plateau_sample: int = 200_000  # positions of a staged game, among whose values plateaus are looked for
    plateau_share: float = 0.01  # of the values must crowd round a level, since a few come close in any large game
    most_plateaus: int = 16  # each is tested at every decision, so with more every tie is doubted

    # Linear systems.
    most_fill: float = 1  # an unknown whose elimination adds more entries is left to the core, to keep the rows sparse
    dense_unknowns: int = 200  # a dense exact solve takes cubic time, so a larger core is refined from floats
    dense_states: int = 150  # a larger system in floats is factorised as a sparse one, whose fixed cost then pays
    # The constants of an exact system are put over one denominator if there are so many and one has so many bits, since
    # one long gcd for each unknown then beats several for each entry.
    scaled_unknowns: int = 4
    scaled_bits: int = 200
    # States that nothing leads to are left out of a sparse factorisation if they are this share, which repays the copy.
    set_aside_share: float = 0.2

    # Mixed play.
    pivoted_cells: int = 900  # exact pivots are slow in a larger linear program, so HiGHS first finds the basis
    dense_row_entries: int = 25  # once every row of a basis has more, FLINT's dense solve beats sparse elimination
    exact_ways: int = 100_000  # moves at once with more ways through the steps are solved in floats, which is quicker
    # Rounds that lead to each other are first solved by so many turns of exact best replies, which settle soon or
    # never, and only while a product of their payoffs costs no more work than this, since the numbers grow each turn.
    exact_reply_tries: int = 8
    exact_reply_cost: float = 20
    exact_reply_rounds: int = 40  # in a block of more rounds, exact replies are too slow for narrowing, so floats reply
    tidied_situations: int = 40  # play off the path is improved one situation at a time, a check each, up to so many
    guessed_rounds: int = 200  # in a larger block the values are seldom simple fractions, so none are tried

    # Impartial games.
    # A subtraction game's graph answers every question, but a larger heap, or one with more moves in all, would not
    # fit, so it is answered from the table of Grundy values and its period.
    graph_heap: int = 1_000_000
    graph_heap_moves: int = 10_000_000
    compile_after_pieces: int = 20_000  # plain Python values fewer pieces in less time than compiling takes
    compile_after_heap_moves: int = 500_000  # plain Python looks at fewer moves in less time than loading Numba takes
    # A sum's graph is the product of its parts'. A question that needs it is refused past this, not left to run long.
    sum_graph_positions: int = 30_000
    small_sum_moves: int = 400_000  # a sum whose search needs no more is quick to search, and is played by the tie rule
    quotient_order: int = 500  # a misère quotient with more elements is likely infinite, so the sum is searched instead
    sum_search_moves: int = 5_000_000  # that search is the last resort, and is refused past this, not left to run long

    # Later questions.
    kept_edges: float = 1_000_000  # of graphs solved on demand: some hundred MB with exact values; the oldest go first
    verified_edges: float = 1_000_000  # a larger game takes `verify` minutes and gigabytes, so it checks a sample
    float_column_positions: int = 20_000  # from here a table's remoteness is read from floats, which beat exact work
    # A policy with more rows, one for each sequence of events, is too long to use, and gets one for each point instead.
    rows_by_events: int = 1_000_000
    event_states: int = 8_000_000  # of the play joined to what an event remembers: a minute's work, and 2 GB
    # Where that memory is a total that can rise and fall for ever, more states seldom end the search.
    wandering_event_states: int = 1_000_000
    walked_steps: int = 1_000_000  # whose rules are run again, to name their positions or options: some minutes
    counted_option_edges: int = 20_000_000  # options times played edges, since each option's count is a solve
    random_play_positions: int = 5_000  # that `balance` lists, unasked, of a game that was solved without a listing
    compile_after_flow_edges: int = 100_000  # a distribution follows fewer in plain Python sooner than Numba loads
    factorised_visit_states: int = 20_000  # a larger chain's factors may fill memory, so it is first run step by step
    fitted_cells: int = 300_000  # decisions times features; past this a rule of thumb is fitted to a sample, for speed
    wide_fit_decisions: int = 2_000  # with fewer, a rule of thumb is sought from more starts, which then costs little
    # A rule of thumb that nobody asked for is given up past so many positions and points, so that a report stays quick.
    unasked_rule_positions: int = 20_000


DEFAULT_TUNING = Tuning()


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
    SEARCH = auto()


@dataclass(eq=False, repr=False)
class Context:
    """What one solve hands down to each method: its tuning, where progress goes, and the record to add itself to."""

    tuning: Tuning = field(default_factory=Tuning)
    report: Report = silent
    methods: set[Method] = field(default_factory=set)
