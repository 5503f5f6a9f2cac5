"""A designer's summary in words, and as JSON."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from zermelo.algebra.number_text import decimal_text, percent_text
from zermelo.display.content.words import ordinal
from zermelo.display.text.json import number_json
from zermelo.display.text.layout import columns
from zermelo.rules.text import settings_text, value_text
from zermelo.studies.balance import SHARE, Balance, Standing

_MOST_LISTED = 20


def balance_text(summary: Balance) -> str:
    """The settings that were tried, if any were, and then the summary of the fairest."""
    paragraphs = [_tried(summary), summary._title, _shares(summary), _length(summary), _against_random(summary)]
    paragraphs += [_options(summary), _comebacks(summary), "\n".join(map(_wrapped, summary._remarks))]
    kind = "exact answers" if summary._exact else "answers that are proven to within 1e-9"
    return "\n\n".join([*filter(None, paragraphs), f"The figures are rounded from {kind}."])


def balance_json(summary: Balance) -> dict[str, Any]:
    """The same, with every digit."""

    def numbers(listed: Sequence[Any] | None) -> Any:
        return listed and list(map(number_json, listed))

    length, standing = summary.length, summary._standing
    return {
        "measure": standing.measure,
        "shares": numbers(summary.shares),
        "fair": None if standing.fair is None else number_json(standing.fair),
        "length": length and length | {"mean": number_json(length["mean"])},
        "against_random": numbers(summary.against_random),
        "options": None
        if summary.options is None
        else [{"option": name, "times": number_json(times)} for name, times in summary.options.items()],
        "never_played": summary.never_played,
        "comebacks": None
        if summary.comebacks is None
        else [
            {"under": number_json(level), "chance": number_json(chance)} for level, chance in summary.comebacks.items()
        ],
        "fairest": summary.fairest,
        "rows": [
            {
                "settings": row.settings,
                "shares": numbers(row.standing and row.standing.shares),
                "rejected": row.rejected,
            }
            for row in summary._rows
        ],
        "notes": summary._remarks,
    }


def amount_text(standing: Standing, number: Any) -> str:
    """A share as a percentage, or a mean as a short decimal."""
    return percent_text(number) if standing.measure == SHARE else _short(number)


def _short(number: Any) -> str:
    """Four digits. A float that is 0 to within its bound is shown as 0."""
    if isinstance(number, float) and math.isfinite(number):
        return f"{round(number, 9) + 0.0:.4g}" if abs(number) < 1_000 else f"{number:,.0f}"
    if number not in (math.inf, -math.inf) and 1e-4 < abs(number) < 1e15:
        return _short(float(number))
    return decimal_text(number, 4)


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False)


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + f" and {more:,} more" * (more > 0)


def _tried(summary: Balance) -> str:
    if summary.fairest is None:
        return ""
    standings = [row.standing for row in summary._rows if row.standing is not None]
    seats, lines = max(len(each.shares) for each in standings), []
    for settings, standing, rejected in summary._rows:
        cells = list(map(value_text, settings.values()))
        if standing is None:
            lines.append([*cells, *["-"] * (seats + 1), f"rejected: {str(rejected).splitlines()[0]}"])
            continue
        shares = [amount_text(standing, share) for share in standing.shares] + [""] * (seats - len(standing.shares))
        gap = _short(standing.gap) if standing.measure != SHARE else f"{100 * float(standing.gap):.2f} points"
        lines.append([*cells, *shares, gap, "<- fairest" * (settings == summary.fairest)])
    header = [*summary.fairest, *(f"{ordinal(seat)} player" for seat in range(seats)), "most off fair"]
    verdict = f"The fairest is {settings_text(summary.fairest)}."
    if len(summary._as_fair) + 1 == len(standings) > 1:
        verdict = f"None of these is fairer than another. The first is {settings_text(summary.fairest)}."
    elif summary._as_fair:
        verdict += f" Just as fair: {_listed(list(map(settings_text, map(dict, summary._as_fair))))}."
    return f"{columns(lines, header, right=len(header))}\n\n{_wrapped(verdict)}"


def _shares(summary: Balance) -> str:
    standing, unwon = summary._standing, summary._unwon
    names = [f"{ordinal(seat)} player" for seat in range(len(summary.shares))] if summary.shares[1:] else ["you"]
    rows = [[name, amount_text(standing, share)] for name, share in zip(names, summary.shares, strict=True)]
    heading = "Share of the wins" if standing.measure == SHARE else f"Average {standing.measure}"
    if standing.measure == "payoff" and not any(summary.shares) and standing.fair is None:
        return ""
    if len(rows) > 1 and standing.fair is not None:
        heading += f", where {amount_text(standing, standing.fair)} each would be fair"
    notes = [f"{percent_text(unwon['draw'])} of games are drawn"] if "draw" in unwon else []
    notes += [f"{percent_text(unwon['endless'])} of games never end"] if "endless" in unwon else []
    shared = ", and those are shared out equally" * (standing.measure == SHARE and len(rows) > 1)
    if standing.measure == SHARE and len(rows) == 1 and "draw" in unwon:
        shared = ". A draw counts as half a win"
    return f"{heading}:\n{columns(rows, indent=2)}" + f"\n{' and '.join(notes)}{shared}." * bool(notes)


def _length(summary: Balance) -> str:
    if (length := summary.length) is None:
        return ""
    name = length["of"]
    if length["mean"] == math.inf:
        return f"Length: the average number of {name} is infinite."
    text = f"Length: {_short(length['mean'])} {name} on average."
    if "median" not in length:
        return text
    low, median, high = (value_text(length[label]) for label in ("5%", "median", "95%"))
    return f"{text} The median is {median}, and at least 9 games in 10 take {low}{f' to {high}' * (low != high)}."


def _against_random(summary: Balance) -> str:
    if (results := summary.against_random) is None:
        return ""
    standing = summary._standing
    texts = [amount_text(standing, result) for result in results]
    gets = (
        "wins" if standing.measure == SHARE else "averages a payoff of" if standing.measure == "payoff" else "averages"
    )
    if len(results) == 1:
        unit = f" {standing.measure}" * (standing.measure not in (SHARE, "payoff"))
        return f"Random play {gets} {texts[0]}{unit}."
    return _wrapped(
        f"Against random play, best play {gets} "
        + ", ".join(f"{text} as {ordinal(seat)} player" for seat, text in enumerate(texts))
        + "."
    )


def _options(summary: Balance) -> str:
    if summary.never_played is None:
        return ""
    ranked = sorted((summary.options or {}).items(), key=lambda pair: -pair[1])
    rows = [[name, _short(times)] for name, times in ranked[:_MOST_LISTED]]
    lines = ["Times that each option is played in a game, on average:", columns(rows, indent=2)] if rows else []
    lines += [f"  and {len(ranked) - len(rows):,} rarer options"] * (len(ranked) > len(rows))
    if worse := [name for name in summary.never_played if name not in summary._tied]:
        lines.append(_wrapped(f"Never played: {_listed(worse)}."))
    if summary._tied:
        lines.append(_wrapped(f"Never played, though at times as good as what is: {_listed(summary._tied)}."))
    return "\n".join(lines if summary.never_played else [*lines, "Every option that is offered is played at times."])


def _comebacks(summary: Balance) -> str:
    if not summary.comebacks:
        return ""
    rows = [
        [f"under {_short(100 * level)}%", f"in {percent_text(chance)} of the games that are won"]
        for level, chance in summary.comebacks.items()
    ]
    return f"The winner was once the underdog, with a share\n{columns(rows, indent=2)}"
