"""Who wins a sum, told from a value for each of its pieces: by the cheapest theory that is sound for it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import reduce
from operator import xor
from typing import Any, NamedTuple

from zermelo.errors import TooLarge, Unsupported
from zermelo.explore.limits import Limits
from zermelo.explore.search import Search as GraphSearch
from zermelo.graph.graph import Graph
from zermelo.model import model_of
from zermelo.model.features import Status
from zermelo.model.inputs import Inputs
from zermelo.model.watchdog import watching_loops
from zermelo.rules.game import Position
from zermelo.rules.heaps import HeapGame
from zermelo.rules.impartial import Impartial
from zermelo.rules.pieces import Piece
from zermelo.rules.symmetry import representative
from zermelo.sums import grundy
from zermelo.sums.forms import Bag, Forms, SumSearch, merge
from zermelo.sums.heaps import HeapValues
from zermelo.sums.misere import Monoid, NoQuotient, misere_quotient
from zermelo.sums.piece_values import Allowance, PieceValues
from zermelo.support.progress import Report, reporting, silent
from zermelo.support.tuning import DEFAULT_TUNING, Context, Tuning

FamilyPiece = tuple[int, Piece]  # the index of a piece's rules in `Theory.families`, and the piece


class Options(NamedTuple):
    """The arguments of `solve` that bear on a sum."""

    compile: bool | None = None
    max_positions: int | None = None
    progress: bool | Report | None = None
    tuning: Tuning = DEFAULT_TUNING


@dataclass
class Valuation:
    """A value for each piece, from which `add` gives the value of a sum, and `wins` its winner.

    It holds for the positions that it was made for and all that can follow them.
    """

    kind: str  # "grundy", "outcome" (of one heap), "tame", "quotient" or "search"
    value: Callable[[int, Piece], Any]
    add: Callable[[Any, Any], Any]
    nothing: Any
    wins: Callable[[Any], bool]  # whether the mover wins a sum of that value
    positions: int = 0
    search: SumSearch | None = None
    monoid: Monoid | None = None

    def total(self, pieces: Iterable[FamilyPiece]) -> Any:
        """The value of a sum."""
        return reduce(self.add, [self.value(*each) for each in pieces], self.nothing)


class Theory:
    """The values found for the pieces of one game. Its parts with the same rules are a *family*, and share them."""

    def __init__(self, game: Impartial, options: Options) -> None:
        self.game, self.options, self.inputs = game, options, Inputs(game, tuning=options.tuning)
        self.families: list[Impartial] = []
        self.family_of: list[int] = []
        for part, _ in self.game._parts(()):
            alike = (number for number, family in enumerate(self.families) if part._plays_like(family))
            self.family_of.append(next(alike, len(self.families)))
            self.families += [part] * (self.family_of[-1] == len(self.families))
        self._grundy = [_GrundyTable(family, options) for family in self.families]
        self._tame = [grundy.tame_values(family) for family in self.families]
        self._quotient: tuple[Valuation, list[PieceValues]] | None = None

    @property
    def engine(self) -> str:
        """Whether the rules ran "compiled" or as "plain" Python."""
        return "compiled" if any(table.compiled for table in self._grundy) else "plain"

    @contextmanager
    def running(self) -> Iterator[None]:
        """A context in which the rules may run. Refuses if what they read has changed since they last ran."""
        if changed := self.inputs.changed():
            raise self.inputs.refusal(changed)
        with self.inputs.running():
            yield

    def pieces(self, position: Position) -> list[FamilyPiece]:
        """Every piece of a position, each with its family."""
        parts = zip(self.family_of, self.game._parts(position), strict=True)
        return [(family, piece) for family, (part, own) in parts for piece in part._pieces(own)]

    def valuation(self, positions: Sequence[Position]) -> Valuation:
        """The cheapest valuation that is sound for these positions."""
        sums = [self.pieces(position) for position in positions]
        with (
            self.running(),
            reporting(self.options.progress) as report,
            watching_loops(self.game, self.options.max_positions),
        ):
            return self._misere(sums, report) if self.game.is_misere else self._normal(sums, report)

    def small_search(self, sums: list[list[FamilyPiece]]) -> Valuation | None:
        """A valuation by search, which knows remoteness too; None if the sums are too large. It shares no tables."""
        moves = self.options.tuning.small_sum_moves
        with suppress(TooLarge):
            return self._search(sums, moves, Allowance(moves=moves), float("inf"), silent)
        return None

    def quotient(
        self, sums: list[list[FamilyPiece]], max_order: int, report: Report
    ) -> tuple[Valuation, list[PieceValues]]:
        """A valuation by the misère quotient of all that can follow these sums, and its tables of forms."""
        forms = Forms()
        tables = [forms.table(family) for family in self.families]
        form_of = self._filled(tables, sums, Allowance(self.options.max_positions, report=report))
        monoid = misere_quotient(forms.options, max_order, report)
        products = monoid.table.tolist()
        valuation = Valuation(
            "quotient",
            lambda family, piece: monoid.of(form_of(family, piece)),
            lambda one, other: products[one][other],
            0,
            lambda element: not monoid.losing[element],
            sum(map(len, tables)),
            monoid=monoid,
        )
        return valuation, tables

    def _normal(self, sums: list[list[FamilyPiece]], report: Report) -> Valuation:
        tables = self._grundy
        for family, piece in (each for pieces in reversed(sums) for each in pieces):
            tables[family].find(piece, report)
        return Valuation(
            "grundy", lambda family, piece: tables[family].find(piece), xor, 0, bool, sum(map(len, tables))
        )

    def _misere(self, sums: list[list[FamilyPiece]], report: Report) -> Valuation:
        game = self.game
        if self.options.compile:
            raise Unsupported("The rules cannot be compiled: a misère sum is solved from its parts, in plain Python.")
        if isinstance(game, HeapGame) and not game._takes.two_heaps and all(len(pieces) == 1 for pieces in sums):
            heaps = HeapValues(game._takes, outcomes=True, misere=True, report=report, tuning=self.options.tuning)
            heaps.require(max(pieces[0][1] for pieces in sums))
            heaps.report = silent
            return Valuation("outcome", lambda _, heap: heaps[heap], xor, 0, bool, len(heaps.values))
        allowance = Allowance(self.options.max_positions, report=report)
        if all(self._tame[family].find(piece, allowance) is not None for pieces in sums for family, piece in pieces):
            value, known = self._filled(self._tame, sums, allowance), sum(map(len, self._tame))
            return Valuation("tame", value, grundy.tame_sum, grundy.FICKLE_0, grundy.tame_wins, known)
        if self._quotient and all(piece in self._quotient[1][family] for pieces in sums for family, piece in pieces):
            return self._quotient[0]
        return self._wild(sums, report)

    def _wild(self, sums: list[list[FamilyPiece]], report: Report) -> Valuation:
        limit = self.options.max_positions
        if (small := self.small_search(sums)) and small.positions <= (limit or small.positions):
            return small
        try:
            self._quotient = self.quotient(sums, self.options.tuning.quotient_order, report)
            return self._quotient[0]
        except NoQuotient as refusal:
            obstacle = refusal
        try:
            moves = 2**62 if limit else self.options.tuning.sum_search_moves
            return self._search(sums, moves, Allowance(limit, report=report), limit or float("inf"), report)
        except TooLarge as refusal:
            raise TooLarge(
                f"{self.game.name} is too large for misère play: {obstacle}, and {refusal}. "
                "Try smaller settings, or allow a longer search with max_positions= (--max-positions)."
            ) from None

    def _search(
        self, sums: list[list[FamilyPiece]], moves: int, allowance: Allowance, limit: float, report: Report
    ) -> Valuation:
        forms = Forms()
        form_of = self._filled([forms.table(family) for family in self.families], sums, allowance)
        search = SumSearch(forms, self.game.is_misere)
        valuation = Valuation("search", form_of, merge, (), lambda bag: bool(search.scores[bag] & 1), search=search)
        starts: list[Bag] = [tuple(sorted(form for each in pieces for form in form_of(*each))) for pieces in sums]
        search.run(starts, moves, limit, report)
        valuation.positions = len(search.scores)
        return valuation

    def _filled(self, tables: list[PieceValues], sums: list[list[FamilyPiece]], allowance: Allowance) -> Any:
        """Fill in one table for each family with the pieces of some sums, and give the function that reads them."""
        for family, piece in (each for pieces in sums for each in pieces):
            tables[family].find(piece, allowance)

        def value(family: int, piece: Piece) -> Any:
            table = tables[family]
            return table[piece] if piece in table else table.find(piece, Allowance(self.options.max_positions))

        return value


class _GrundyTable:
    """One family's Grundy values: by its kernel if it is a declared heap game, else plain, and compiled once large."""

    def __init__(self, game: Impartial, options: Options) -> None:
        self.game, self.options = game, options
        self.plain = grundy.grundy_values(game)
        self.heaps: HeapValues | None = None
        if isinstance(game, HeapGame):
            self.heaps = HeapValues(game._takes, compiled=bool(options.compile), tuning=options.tuning)
        self.graphs: list[Graph] = []
        self._may_compile = options.compile is not False

    def __len__(self) -> int:
        heaps = 0 if self.heaps is None else len(self.heaps.values)
        return heaps + len(self.plain) + sum(len(graph.keys) for graph in self.graphs)

    @property
    def compiled(self) -> bool:
        return bool(self.graphs) if self.heaps is None else self.heaps.compiled

    def find(self, piece: Piece, report: Report = silent) -> int:
        limit = self.options.max_positions
        if piece in self.plain:
            return self.plain[piece]
        if self.heaps is not None:
            self.heaps.report = report
            return self.heaps.within(piece, limit)
        for graph in self.graphs:
            position = self.game._position(piece)
            node = graph.node_of(position, 0) or graph.node_of(representative(self.game, position), 0)
            if node is not None:
                return grundy.grundy_at(self.game, graph, node)
        if self._may_compile and not self.options.compile:
            trial = Allowance(limit, report=report)
            trial.pieces = min(trial.pieces, self.options.tuning.compile_after_pieces)
            try:
                return self.plain.find(piece, trial)
            except TooLarge:
                if trial.used <= self.options.tuning.compile_after_pieces:
                    raise
        if self._may_compile and not self.plain.splits and self._compile(piece, report):
            return self.find(piece)
        return self.plain.find(piece, Allowance(limit, report=report))

    def _compile(self, piece: Piece, report: Report) -> bool:
        model, limits = model_of(self.game._with(_may_split=False)), Limits(self.game, self.options.max_positions)
        search = GraphSearch(model, [self.game._position(piece)], limits, True, Context(self.options.tuning, report))
        while (status := search.run()) is Status.PAUSED:
            pass
        if status is not Status.DONE:
            if self.options.compile:
                raise Unsupported(f"The rules cannot be compiled: {limits.effort.not_compiled or 'they yield a Sum.'}")
            self._may_compile = False
            return False
        self.graphs.append(search.graph)
        self.plain.clear()
        return True
