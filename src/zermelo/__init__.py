"""Zermelo: exact chances, best strategies and formulas from a game's rules, written as one Python function.

The names in `__all__`, with the modules `games`, `pirates`, `plots` and `trust`, are public. The rest is not.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from zermelo.errors import RulesError, SettingError, TooLarge, Unsupported, ZermeloError, ZermeloWarning

if TYPE_CHECKING:
    from zermelo.algebra.symbols import symbol
    from zermelo.display.html.report import report
    from zermelo.formats.public import export
    from zermelo.formats.readers.reading import read
    from zermelo.rules.board import Board
    from zermelo.rules.decorators import game, impartial
    from zermelo.rules.game import Game
    from zermelo.rules.heaps import octal, subtraction
    from zermelo.rules.impartial import Impartial
    from zermelo.rules.pieces import Sum
    from zermelo.rules.strategies import Decision, Strategy
    from zermelo.rules.turn import Ending, Turn
    from zermelo.solution.advice.mistakes import Mistakes
    from zermelo.solution.advice.rule import Rule
    from zermelo.solution.distributions.distribution import Distribution
    from zermelo.solution.equilibria import equilibria
    from zermelo.solution.solution import Solution
    from zermelo.solution.solve import solve
    from zermelo.studies.break_even import break_even
    from zermelo.studies.closed_form import ClosedForm, closed_form
    from zermelo.studies.estimates import Estimate, Simulation
    from zermelo.studies.losing import LosingPositions
    from zermelo.studies.pattern import Pattern, pattern
    from zermelo.studies.quotient import Element, Quotient, quotient
    from zermelo.studies.simulate import simulate
    from zermelo.studies.smallest import smallest
    from zermelo.studies.sweep import Sweep, sweep
    from zermelo.verify.claims import Verified

# Where each name lives. It is loaded on first use, so that writing rules or asking for help loads no solver.
_LAZY = {
    "Board": "rules.board",
    "ClosedForm": "studies.closed_form",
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
    "break_even": "studies.break_even",
    "closed_form": "studies.closed_form",
    "equilibria": "solution.equilibria",
    "export": "formats.public",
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

__all__ = [
    "Board",
    "ClosedForm",
    "Decision",
    "Distribution",
    "Element",
    "Ending",
    "Estimate",
    "Game",
    "Impartial",
    "LosingPositions",
    "Mistakes",
    "Pattern",
    "Quotient",
    "Rule",
    "RulesError",
    "SettingError",
    "Simulation",
    "Solution",
    "Strategy",
    "Sum",
    "Sweep",
    "TooLarge",
    "Turn",
    "Unsupported",
    "Verified",
    "ZermeloError",
    "ZermeloWarning",
    "break_even",
    "closed_form",
    "equilibria",
    "export",
    "game",
    "impartial",
    "octal",
    "pattern",
    "quotient",
    "read",
    "report",
    "simulate",
    "smallest",
    "solve",
    "subtraction",
    "sweep",
    "symbol",
]


def __getattr__(name: str) -> Any:
    if name in ("games", "pirates", "plots", "trust"):
        return import_module(f"zermelo.{name}")
    if name not in _LAZY:
        raise AttributeError(f"module 'zermelo' has no attribute {name!r}")
    globals()[name] = found = getattr(import_module(f"zermelo.{_LAZY[name]}"), name)
    return found


def __dir__() -> list[str]:
    return __all__
