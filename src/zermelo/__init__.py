"""Zermelo: exact chances, best strategies and formulas from a game's rules, written as one Python function.

The names in `__all__`, with the modules `games`, `pirates`, `plots` and `trust`, are public. The rest is not.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from zermelo.errors import RulesError as RulesError
from zermelo.errors import SettingError as SettingError
from zermelo.errors import TooLarge as TooLarge
from zermelo.errors import Unsupported as Unsupported
from zermelo.errors import ZermeloError as ZermeloError
from zermelo.errors import ZermeloWarning as ZermeloWarning

if TYPE_CHECKING:
    from zermelo.algebra.conjecture import Conjecture as Conjecture
    from zermelo.algebra.symbols import symbol as symbol
    from zermelo.display.html.report import report as report
    from zermelo.formats.public import export as export
    from zermelo.formats.readers.reading import read as read
    from zermelo.rules.board import Board as Board
    from zermelo.rules.decorators import game as game
    from zermelo.rules.decorators import impartial as impartial
    from zermelo.rules.game import Game as Game
    from zermelo.rules.heaps import octal as octal
    from zermelo.rules.heaps import subtraction as subtraction
    from zermelo.rules.impartial import Impartial as Impartial
    from zermelo.rules.pieces import Sum as Sum
    from zermelo.rules.strategies import Decision as Decision
    from zermelo.rules.strategies import Strategy as Strategy
    from zermelo.rules.turn import Ending as Ending
    from zermelo.rules.turn import Turn as Turn
    from zermelo.simulations.game import from_simulation as from_simulation
    from zermelo.solution.advice.mistakes import Mistakes as Mistakes
    from zermelo.solution.advice.rule import Rule as Rule
    from zermelo.solution.distributions.distribution import Distribution as Distribution
    from zermelo.solution.equilibria import equilibria as equilibria
    from zermelo.solution.solution import Solution as Solution
    from zermelo.solution.solve import solve as solve
    from zermelo.studies.balance import balance as balance
    from zermelo.studies.break_even import break_even as break_even
    from zermelo.studies.closed_form import ClosedForm as ClosedForm
    from zermelo.studies.closed_form import closed_form as closed_form
    from zermelo.studies.estimates import Estimate as Estimate
    from zermelo.studies.estimates import Simulation as Simulation
    from zermelo.studies.losing import LosingPositions as LosingPositions
    from zermelo.studies.pattern import Pattern as Pattern
    from zermelo.studies.pattern import pattern as pattern
    from zermelo.studies.quotient import Element as Element
    from zermelo.studies.quotient import Quotient as Quotient
    from zermelo.studies.quotient import quotient as quotient
    from zermelo.studies.simulate import simulate as simulate
    from zermelo.studies.smallest import smallest as smallest
    from zermelo.studies.sweep import Sweep as Sweep
    from zermelo.studies.sweep import sweep as sweep
    from zermelo.verify.claims import Verified as Verified

# Where each name lives. It is loaded on first use, so that writing rules or asking for help loads no solver.
_LAZY = {
    "Board": "rules.board",
    "ClosedForm": "studies.closed_form",
    "Conjecture": "algebra.conjecture",
    "Decision": "rules.strategies",
    "Distribution": "solution.distributions.distribution",
    "Element": "studies.quotient",
    "Ending": "rules.turn",
    "Estimate": "studies.estimates",
    "Game": "rules.game",
    "Impartial": "rules.impartial",
    "LosingPositions": "studies.losing",
    "Mistakes": "solution.advice.mistakes",
    "Pattern": "studies.pattern",
    "Quotient": "studies.quotient",
    "Rule": "solution.advice.rule",
    "Simulation": "studies.estimates",
    "Solution": "solution.solution",
    "Strategy": "rules.strategies",
    "Sum": "rules.pieces",
    "Sweep": "studies.sweep",
    "Turn": "rules.turn",
    "Verified": "verify.claims",
    "balance": "studies.balance",
    "break_even": "studies.break_even",
    "closed_form": "studies.closed_form",
    "equilibria": "solution.equilibria",
    "export": "formats.public",
    "from_simulation": "simulations.game",
    "game": "rules.decorators",
    "impartial": "rules.decorators",
    "octal": "rules.heaps",
    "pattern": "studies.pattern",
    "quotient": "studies.quotient",
    "read": "formats.readers.reading",
    "report": "display.html.report",
    "simulate": "studies.simulate",
    "smallest": "studies.smallest",
    "solve": "solution.solve",
    "subtraction": "rules.heaps",
    "sweep": "studies.sweep",
    "symbol": "algebra.symbols",
}

__all__ = sorted([*_LAZY, "RulesError", "SettingError", "TooLarge", "Unsupported", "ZermeloError", "ZermeloWarning"])


def __getattr__(name: str) -> Any:
    if name in ("games", "pirates", "plots", "trust"):
        return import_module(f"zermelo.{name}")
    if name not in _LAZY:
        raise AttributeError(f"module 'zermelo' has no attribute {name!r}")
    globals()[name] = found = getattr(import_module(f"zermelo.{_LAZY[name]}"), name)
    return found


def __dir__() -> list[str]:
    return __all__
