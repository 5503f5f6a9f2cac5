"""How each result looks in a notebook and at the prompt. Showing one starts no long work, and is never refused."""

from __future__ import annotations

from base64 import b64encode
from contextlib import suppress
from html import escape
from io import BytesIO
from typing import TYPE_CHECKING, Any

from zermelo.algebra.conjecture import Conjecture
from zermelo.algebra.number_text import decimal_text, is_formula, short_text
from zermelo.algebra.numbers import holds_symbol
from zermelo.display.content.measures import has_no_stake, measure_of
from zermelo.display.content.strategy import strategy_line
from zermelo.display.content.summary import Summary, summarise
from zermelo.display.content.why.blocks import Reasoning
from zermelo.display.content.why.pirates import verdict_of
from zermelo.display.content.why.reasoning import reasoning_of
from zermelo.display.html.tables import html_facts, html_lines, html_table
from zermelo.display.html.why import reasoning_fragment
from zermelo.display.text import advice, pirates
from zermelo.display.text.advice import closed_form_text
from zermelo.display.text.answers import answer_rows, answer_text, move_rows, notes
from zermelo.display.text.verdict import verdict
from zermelo.display.text.why import reasoning_text
from zermelo.errors import ZermeloError
from zermelo.model.shared_settings import shared_title
from zermelo.rules.text import counted, value_text
from zermelo.solution.queries import facts_of, for_showing
from zermelo.solution.solution import Solution
from zermelo.studies.quotient import Quotient, listed_briefly

if TYPE_CHECKING:
    from zermelo.pirates import Division
    from zermelo.solution.advice.mistakes import Mistakes
    from zermelo.solution.advice.rule import Rule
    from zermelo.solution.distributions.distribution import Distribution
    from zermelo.studies.balance import Balance
    from zermelo.studies.closed_form import ClosedForm
    from zermelo.studies.estimates import Simulation
    from zermelo.studies.losing import LosingPositions
    from zermelo.studies.pattern import Pattern
    from zermelo.studies.sweep import Sweep
    from zermelo.trust.evolution import Evolution

# Each answer but the value costs a solve of its own, so more edges than this get only the value.
_SMALL = 5_000
_SMALL_WITH_SYMBOLS = 300
_LONGEST_VALUE = 60
_WORST = 10


def solution_repr(solution: Solution) -> str:
    """One line: the game, the point in play, the value, and the kind of answer."""
    facts = [counted(solution.positions, "position")] * (not facts_of(solution).game._is_simulation)
    facts.append("exact" if solution.exact else "bounded")
    if (value := _value_at_hand(solution)) is not None:
        text = short_text(value)
        if len(text) > _LONGEST_VALUE or "..." in text:
            text = "a formula" if is_formula(value) else decimal_text(value)
        facts.insert(0, f"value {text}")
    if facts_of(solution).is_endless and (value is None or isinstance(value, Conjecture)):
        facts[-1] = "no last position"
    return f"<Solution of {_subject(solution)}: {', '.join(facts)}>"


def solution_html(solution: Solution) -> str:
    """A table of the answers; of a large game, only those that are known already."""
    known = facts_of(solution)
    if _is_small(solution):
        with suppress(ZermeloError):
            summary = summarise(solution)
            rows = answer_rows(summary) + move_rows(summary, "move")
            rows += [("best play", line)] if (line := strategy_line(solution)) else []
            note = " ".join([verdict(summary), *notes(summary)]).strip()
            texts = {label: answer_text(answer) for label, answer in rows}
            return html_facts(texts, caption=_subject(solution), note=note)
    value = _value_at_hand(solution)
    title = f"{known.objective.name} a step" if known.is_average else measure_of(solution).title
    facts = {"positions": f"{solution.positions:,}"} if value is None else {title: answer_text(value)}
    note = " ".join(notes(Summary(solution, known.game, known.player, value)))
    return html_facts(facts, caption=_subject(solution), note=note)


def solution_why(solution: Solution) -> Reasoning:
    """What `Solution.why` gives."""
    return reasoning_of(solution)


def reasoning_repr(reasoning: Reasoning) -> str:
    """The whole text."""
    return reasoning_text(reasoning)


def reasoning_html(reasoning: Reasoning) -> str:
    """The steps and tables, with the shaded pile or board."""
    return reasoning_fragment(reasoning)


def balance_text(summary: Balance) -> str:
    """A designer's summary, as the command prints it."""
    from zermelo.display.text import balance

    return balance.balance_text(summary)


def balance_html(summary: Balance) -> str:
    """The text, and the picture of the shares."""
    from zermelo.display.charts.balance import balance_figure
    from zermelo.display.charts.figures import render

    render(balance_figure(summary), picture := BytesIO(), "png", dpi=100)
    source = f"data:image/png;base64,{b64encode(picture.getvalue()).decode()}"
    return f'<pre>{escape(balance_text(summary))}</pre><img alt="The share of each seat" src="{source}">'


def distribution_html(chances: Distribution) -> str:
    """Each value's chance."""
    note = "Exact." if chances.exact else f"Each chance is within {chances.error_bound:g}."
    note = "The chances are conjectured, and not proven." if chances._is_conjectured else note
    if chances._upto is not None:
        note += f" The chance past {value_text(chances._upto)} is {short_text(chances.rest)}."
    return html_table({"value": list(chances), "chance": list(chances.values())}, caption=chances._label, note=note)


def sweep_html(sweep: Sweep) -> str:
    """A table of the rows of a sweep."""
    return html_table(sweep, caption=sweep._title)


def mistakes_repr(mistakes: Mistakes) -> str:
    """The total, and the worst few."""
    return advice.mistakes_text(mistakes, _WORST)


def mistakes_html(mistakes: Mistakes) -> str:
    """A table of the mistakes that lose most."""
    count = len(mistakes["loss"])
    note = advice.mistakes_verdict(mistakes) + f" These are the worst {_WORST}." * (count > _WORST)
    return html_table(advice.mistakes_columns(mistakes, _WORST), caption=mistakes._title, note=note)


def rule_repr(rule: Rule) -> str:
    """The cases, and what they are worth."""
    return advice.rule_text(rule)


def rule_html(rule: Rule) -> str:
    """A row for each case."""
    cases = {advice.rule_opening(rule): str(rule).splitlines()}
    return html_table(cases, caption=rule._title, note=advice.rule_verdict(rule))


def closed_form_html(found: ClosedForm) -> str:
    """The conjecture, over its first terms."""
    first = list(found.terms)[:_WORST]
    terms: dict[str, Any] = {
        found._name: first,
        found._of + "_" * (found._of == found._name): [found.terms[n] for n in first],
    }
    return html_lines(closed_form_text(found)) + html_table(terms)


def simulation_html(simulation: Simulation) -> str:
    """Each estimate with its interval."""
    found = simulation._summary()
    ends = {end: [f"{getattr(each, end):.6g}" for each in found.values()] for end in ("mean", "low", "high")}
    return html_table({"": list(found), **ends}, caption=repr(simulation)[1:-1], note="Estimates, with 95% intervals.")


def pattern_html(pattern: Pattern) -> str:
    """The period, and how far it is known."""
    facts = {"period": pattern.period, "preperiod": pattern.preperiod} if pattern.period else {}
    known = "proved" if pattern.proved else "a conjecture" if pattern.period else "no period"
    checked = f"{pattern.start:,} to {pattern.upto:,}"
    return html_facts(facts | {"status": known, "checked": checked}, caption=str(pattern))


def losing_html(found: LosingPositions) -> str:
    """The losing positions."""
    columns = {name: [pair[at] for pair in found.losing] for at, name in enumerate(found._fields)}
    return html_table(columns, caption=str(found))


def quotient_html(quotient: Quotient) -> str:
    """The presentation, and the losing elements."""
    lists = {"generators": quotient.generators, "relations": quotient.relations, "losing": quotient.losing}
    return html_facts({name: listed_briefly(each) for name, each in lists.items()}, caption=str(quotient))


def division_html(division: Division) -> str:
    """The pirates' reasoning."""
    header, rows, key = pirates.reasoning(division)
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    return html_table(columns, caption=verdict_of(division), note=key)


def evolution_html(evolution: Evolution) -> str:
    """Each generation's counts."""
    return html_table(evolution.table(), caption=str(evolution))


def _subject(solution: Solution) -> str:
    known = facts_of(solution)
    subject = shared_title(known.game)
    if known.position != known.game.start:
        subject = f"{known.game.name} at {known.game.describe(known.position)}"
    subject += f" after {', '.join(map(value_text, known.events))}" if known.events else ""
    return subject if len(subject) <= 200 else subject[:197] + "..."


def _is_small(solution: Solution) -> bool:
    facts = facts_of(solution)
    most = _SMALL_WITH_SYMBOLS if holds_symbol(facts.game.settings) else _SMALL
    return facts.edges is not None and facts.edges <= most


def _value_at_hand(solution: Solution) -> Any:
    """The value, or None if it says nothing, would take work or is refused."""
    facts = facts_of(solution)
    # An exact solve has worked out the value at its start.
    is_start = facts.position == facts.game.start and not facts.events and not holds_symbol(facts.game.settings)
    is_known = facts.has_value or (facts.exact and is_start)
    if (is_known or _is_small(solution)) and not has_no_stake(solution):
        with suppress(ZermeloError):
            return for_showing(solution, solution.value)
    return None
