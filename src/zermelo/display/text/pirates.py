"""The pirates' reasoning, in words and as a table."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING, Any

from zermelo.algebra.number_text import short_text
from zermelo.rules.text import counted

if TYPE_CHECKING:
    from zermelo.pirates import Division, _Proposal

_WIDEST_CREW = 12
_FIRST_ROWS, _LAST_ROWS = 5, 25


def reasoning(division: Division) -> tuple[list[str], list[list[str]], str]:
    """A header, a row for each proposer from the last one up, and a key. A large crew gets a summary."""
    if division.crew > _WIDEST_CREW:
        header = ["proposer", "crew", "needs", "keeps", "pays"]
        return header, _summary(division), "Pirate 1 is the most senior. Those who would drown later vote yes unpaid."
    header = ["proposer", "needs", *(f"pirate {number}" for number in range(1, division.crew + 1))]
    rows = []
    for proposal in division._proposals():
        gone = division.crew - proposal.crew
        cells = list(map(_cell, *proposal.shares_and_votes())) or ["drowns"] + [""] * (proposal.crew - 1)
        rows.append([str(gone + 1), str(proposal.needs), *[""] * gone, *cells])
    doubt = " In doubt, the vote is yes if paid."
    is_in_doubt = any(proposal.marginal for proposal in division._proposals())
    return header, rows, "Pirate 1 is the most senior. Each cell is a share and a vote." + doubt * is_in_doubt


def _cell(share: Any, vote: str) -> str:
    return f"{share[0]} or {share[1]}" if isinstance(share, tuple) else f"{share} {vote}"


def _summary(division: Division) -> list[list[str]]:
    """A row for each plan that passes and for each run of drownings, without the middle of a long table."""
    rows = []
    for drowns, run in groupby(division._proposals(), lambda proposal: proposal.keeps is None):
        if drowns:
            sizes = [proposal.crew for proposal in run]
            proposers = [division.crew + 1 - size for size in sizes]
            rows.append([_span(proposers), _span(sizes), "", "drowns" if len(sizes) == 1 else "drown", ""])
        else:
            rows += [
                [*map(str, (division.crew + 1 - each.crew, each.crew, each.needs)), short_text(each.keeps), _pays(each)]
                for each in run
            ]
    if len(rows) > _FIRST_ROWS + _LAST_ROWS + 1:
        rows[_FIRST_ROWS:-_LAST_ROWS] = [["...", "", "", "", ""]]
    return rows


def _span(numbers: list[int]) -> str:
    return f"{numbers[0]}..{numbers[-1]}" if len(numbers) > 1 else str(numbers[0])


def _pays(proposal: _Proposal) -> str:
    parts = [f"{price} to {counted(each.bit_count(), 'pirate')}" for price, each in proposal.bought.items() if price]
    if proposal.picks:
        parts.append(f"{proposal.margin} to any {proposal.picks:,} of {proposal.marginal.bit_count():,}")
    return ", ".join(parts) or "nobody"
