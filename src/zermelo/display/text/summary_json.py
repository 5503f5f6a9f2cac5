"""A summary as the object that `--json` prints."""

from typing import Any

from zermelo.display.content.summary import NoAnswer, full_summary
from zermelo.display.text.json import number_json
from zermelo.solution.solution import Solution


def summary_json(solution: Solution) -> dict[str, Any]:
    """The object that `--json` prints."""
    summary = full_summary(solution, in_haste=False)
    decision = summary.decision
    document: dict[str, Any] = {
        "game": summary.game.name,
        "settings": summary.game.settings,
        "player": summary.player,
        "value": number_json(summary.value),
        **{name: _json(chance) for name, chance in summary.results.items()},
        "endless": _json(summary.endless),
        "payoffs": [number_json(each) for each in summary.payoffs or solution.payoffs],
        "expected": {name: _json(mean) for name, mean in summary.expected.items()},
    }
    if summary.remoteness is not None:
        document["remoteness"] = summary.remoteness
    if summary.grundy is not None:
        document["grundy"] = summary.grundy
    if decision is not None and not decision.after:
        document["moves"] = [{"move": move, "value": number_json(value)} for move, value in decision.moves.items()]
        for each in document["moves"] if decision.is_conjectured else ():
            each["conjectured"] = True
        document |= {"best": decision.best, "move": decision.move}
        if decision.mix:
            document["mix"] = [{"move": move, "chance": number_json(chance)} for move, chance in decision.mix.items()]
    elif summary.one_move:
        document["move"] = summary.one_move[0]
    elif outcomes := solution.outcomes:
        document["outcomes"] = [{"outcome": each, "chance": number_json(chance)} for each, chance in outcomes.items()]
    if summary.is_conjectured:
        document["conjectured"] = True
    return document | {
        "ties_matter": summary.ties_matter,
        "may_not_be_unique": summary.may_not_be_unique,
        "positions": solution.positions,
        "engine": solution.engine,
        "exact": solution.exact,
        "error_bound": solution.error_bound,
    }


def _json(answer: Any) -> dict[str, Any]:
    if isinstance(answer, NoAnswer):
        return {"exact": None, "float": None, "refused": answer.reason}
    return number_json(answer)
