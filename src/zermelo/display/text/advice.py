"""Mistakes, rules and conjectured formulas in words."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from zermelo.algebra.conjecture import Conjecture
from zermelo.algebra.number_text import decimal_text, exact_text, number_text
from zermelo.display.text.layout import columns
from zermelo.rules.text import counted, value_text

if TYPE_CHECKING:
    from zermelo.solution.advice.mistakes import Mistakes
    from zermelo.solution.advice.rule import Rule
    from zermelo.studies.closed_form import ClosedForm

_NUMBERS = ("cost", "visits", "loss")
_LONGEST_AMOUNT = 30


def mistakes_verdict(mistakes: Mistakes) -> str:
    """How much is given away in all."""
    if not mistakes["loss"]:
        return "The strategy makes no mistake wherever play can come."
    stalls = " Play can go round for ever, and that is charged once, to a move that keeps it going." * mistakes._stalls
    count = counted(len(mistakes["loss"]), "mistake")
    return f"The strategy gives away {_amount(mistakes._total)} {mistakes._unit} a game, by {count}.{stalls}"


def mistakes_columns(mistakes: Mistakes, most: int) -> dict[str, list[str]]:
    """The worst rows as text, without `seen` where nothing is."""
    return {
        name: [_short(cell) if name in _NUMBERS else value_text(cell) for cell in cells[:most]]
        for name, cells in mistakes.items()
        if name != "seen" or any(cells[:most])
    }


def mistakes_text(mistakes: Mistakes, most: int) -> str:
    """The total, and the worst rows."""
    shown, rest = mistakes_columns(mistakes, most), mistakes["loss"][most:]
    table = columns(zip(*shown.values(), strict=True), list(shown), indent=2) if mistakes["loss"] else ""
    table += f"\n  and {len(rest):,} more, which lose {_short(sum(rest))}" if rest else ""
    return "\n\n".join(filter(None, [mistakes._title, mistakes_verdict(mistakes), table]))


def _amount(number: Any) -> str:
    return text if len(text := number_text(number)) <= _LONGEST_AMOUNT else decimal_text(number)


def _short(number: Any) -> str:
    return f"{number:.4g}" if isinstance(number, float) and 1e-9 < abs(number) < 1e300 else decimal_text(number, 4)


def rule_verdict(rule: Rule) -> str:
    """What a rule gets, and what that gives up."""
    gets = f"{'Against the best reply it' if rule._has_rivals else 'It'} gets {_amount(rule.value)} {rule._unit}"
    if rule.cost:
        return f"{gets}, which is {_amount(abs(rule.cost))} {'worse' if rule.cost > 0 else 'better'} than best play."
    if isinstance(rule.cost, Conjecture):
        return f"{gets}, as best play is conjectured to."
    return f"{gets}, as best play does{', to within the bound' * isinstance(rule.cost, float)}."


def rule_opening(rule: Rule) -> str:
    """What goes before the cases. A rule is offered as advice only if it is readable and close to best play."""
    if not rule._flaw:
        return "Follow the first line that applies"
    return (
        "No rule was found that is both readable and close to best play. More cases or a feature may give one, and\n"
        f"zermelo report lists the decisions that come up most. This is not advice, since it {rule._flaw}"
    )


def rule_text(rule: Rule) -> str:
    """The cases, and what they are worth."""
    cases = "\n".join(f"  {line}" for line in str(rule).splitlines())
    opening = f"{rule_opening(rule)}:\n" * ("\n" in cases or bool(rule._flaw))
    return f"{rule._title}\n\n{opening}{cases}\n\n{rule_verdict(rule)}"


def closed_form_text(found: ClosedForm) -> str:
    """The conjecture and the range that confirms it, or what is seen without one."""
    name, checked, subject = found._name, found.checked, f"{found._of} in {found._title}"
    where = f"{name}={checked[0]:,} to {checked[-1]:,}"
    if found.expression is None and found.recurrence is None:
        growth = f"\nAn estimate from the last few, and no more: it {found.growth}." if found.growth else ""
        return f"No formula or recurrence was found for {subject}, from its exact values at {where}.{growth}"
    if found.expression is None:
        order = found._rule.order if found._rule else 0
        first = ", ".join(f"a({n}) = {exact_text(found.terms[n])}" for n in checked[: order + 2])
        lines = [f"{found.recurrence.lhs} = {found.recurrence.rhs}", f"from {first}"]
        subject += f", as a({name}),"
    else:
        lines = _cases(found.expression, name)
    early = f" It does not hold below {name}={checked[0]:,}." * (checked[0] > min(found.terms))
    return "\n".join(
        [
            f"Conjecture: {subject} {'follows' if found.expression is None else 'is'}",
            *(f"  {line}".replace("**", "^") for line in lines),
            *[f"where harmonic({name}) is 1 + 1/2 + ... + 1/{name}."] * any("harmonic(" in line for line in lines),
            f"It is not proved. It matches the exact values at {where}, and was not fitted to the last 5.{early}",
        ]
    )


def _cases(expression: Any, name: str) -> list[str]:
    """A formula, or a line for each case by remainder."""
    if not expression.is_Piecewise:
        return [str(expression)]
    rows = []
    for formula, test in expression.args[:-1]:
        equations = test.args if test.func.__name__ == "Or" else [test]
        remainders = " or ".join(map(str, sorted(each.rhs for each in equations)))
        rows.append((str(formula), f"if {name} mod {equations[0].lhs.args[1]} is {remainders}"))
    return columns([*rows, (str(expression.args[-1][0]), "otherwise")]).splitlines()
