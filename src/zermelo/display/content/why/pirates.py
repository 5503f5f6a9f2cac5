"""The words for the pirates' vote: each proposer's reasoning, the last first."""

from collections import deque
from collections.abc import Iterator

from zermelo.display.content.why.blocks import Block, Heading, Reasoning, Steps
from zermelo.display.content.words import listed
from zermelo.pirates import Division, _Proposal
from zermelo.rules.text import counted

_MOST_NAMED = 6
_DOUBTS = {"best": "the best that it can be", "average": "its average", "worst": "the worst that it can be"}
HOW_TO_PROPOSE = (
    "A pirate votes yes for one coin more than they would get if the plan failed, or for nothing if they would "
    "drown later. So each proposer looks at the next plan that would pass, and buys the cheapest votes."
)


def rules_of(division: Division) -> list[str]:
    """The puzzle, in paragraphs."""
    passes = "at least half" if division.ties_pass else "more than half"
    return [
        f"{counted(division.crew, 'pirate')} must share {counted(division.coins, 'coin')}. Pirate 1, the most senior, "
        f"proposes a split, and all vote, the proposer too. The plan passes if {passes} vote yes. If not, the proposer "
        "drowns and the next pirate proposes.",
        "Each pirate cares first to live, then for coins, and then to see others drown.",
    ]


def verdict_of(division: Division) -> str:
    """The outcome in a sentence."""
    drowned = division.drowned
    fate = f"The first {drowned:,} drown" if drowned > 1 else "The first drowns" if drowned else "Nobody drowns"
    return f"{fate}. Pirate {drowned + 1} keeps {division.keeps:,} of {counted(division.coins, 'coin')}."


def reasoning_of_division(division: Division, most: int) -> Reasoning:
    """The reasoning of at most `most` proposers: the last few and the first few."""
    proposals, junior = division._proposals(), most // 2
    juniors = [proposal for _, proposal in zip(range(junior), proposals, strict=False)]
    seniors = list(deque(proposals, most - junior))
    skipped = division.crew - len(juniors) - len(seniors)
    lines = [_proposal(each, division) for each in (*juniors, *seniors)]
    lines[junior:junior] = [f"And so on, for {counted(skipped, 'more pirate')}."] * bool(skipped)
    rule = HOW_TO_PROPOSE
    if any(each.picks for each in (*juniors, *seniors) if each.crew < division.crew):
        rule += f" Where a share depends on a proposer's whim, a pirate counts on {_DOUBTS[division.doubt]}."
    blocks: list[Block] = [Heading("Work back from the last pirate"), rule, Steps(lines)]
    return Reasoning(
        f"pirates (crew={division.crew}, coins={division.coins})",
        [*blocks, Heading("The answer"), verdict_of(division)],
    )


def _proposal(proposal: _Proposal, division: Division) -> str:
    number = division.crew + 1 - proposal.crew
    if proposal.crew == 1:
        return f"Pirate {number}, left alone, keeps {counted(division.coins, 'coin')}."
    needs = f"Pirate {number} needs {proposal.needs:,} of {proposal.crew:,} votes"
    if proposal.keeps is None:
        return f"{needs}, cannot buy that many, and drowns."
    if proposal.needs == 1:
        return f"{needs}, which is their own, and keeps {counted(proposal.keeps, 'coin')}."
    return f"{needs}, so {listed(list(_payments(proposal, number)))}, and keeps {proposal.keeps:,}."


def _payments(proposal: _Proposal, number: int) -> Iterator[str]:
    def named(crew: int) -> str:
        count = crew.bit_count()
        if count > _MOST_NAMED:
            return f"{count:,} pirates"
        return f"pirate{'s' * (count > 1)} {listed([str(number + place) for place in proposal.places(crew)])}"

    for price, crew in proposal.bought.items():
        each = " each" * (crew.bit_count() > 1)
        if price:
            yield f"pays {counted(price, 'coin')}{each} to {named(crew)}"
        else:
            yield f"counts on {named(crew)}, who would drown later"
    if proposal.picks:
        each = " each" * (proposal.picks > 1)
        yield f"pays {counted(proposal.margin, 'coin')}{each} to any {proposal.picks:,} of {named(proposal.marginal)}"
