"""The words for decisions with secrets: a table of the cases, and the lots that leave a rival indifferent."""

from collections.abc import Iterator
from typing import Any

from zermelo.display.content.naming import owned
from zermelo.display.content.narration import Heard, Telling
from zermelo.display.content.why.blocks import TIMES, Block, Heading, Table
from zermelo.display.content.why.decisions import conclusion
from zermelo.display.content.why.names import Names, digits_for, no_better, truth_text
from zermelo.display.content.words import capital, listed, plain_text
from zermelo.graph.graph import CHANCE
from zermelo.model.tree import Event
from zermelo.rules.at_once import AllBefore
from zermelo.rules.secrets import is_plain
from zermelo.rules.text import counted, value_text
from zermelo.studies.reasons.gathering import Reasons
from zermelo.studies.reasons.situations import Case, Sight, Situation
from zermelo.studies.reasons.spots import Branch, Spot, Worth

_LONGEST_CASES = 44  # characters in one cell


def situations(reasons: Reasons, names: Names) -> Iterator[Block]:
    """Each situation as a table, with what its chooser concludes."""
    stakes = {each.choice.stake for each in reasons.situations}
    if len({stake.name for stake in stakes}) > 1:
        meaning = " ".join(f"To {names.player(each.player)}, a move is worth {names.meaning(each)}." for each in stakes)
    else:
        whose = "the chooser's" if len(stakes) > 1 else ""
        meaning = f"The worth of a move is {names.meaning(min(stakes), whose)}."
    yield Heading("What cannot be seen")
    yield (
        "A table lists the cases that the chooser cannot tell apart, how likely each is for all that they know, and "
        f"the worth of each move in each case. {meaning}"
        + " Later decisions come first."
        * (len(reasons.situations) > 1)
    )
    for situation in reasons.situations:
        yield from _situation(situation, names)


def first_sights(reasons: Reasons, names: Names) -> Iterator[Block]:
    """The worth of the start, as the average over what the first chooser may come to see."""
    groups: dict[Worth, list[Sight]] = {}
    for sight in reasons.first_sights:
        groups.setdefault(sight.worth, []).append(sight)
    if len(groups) > names.room.terms:
        return
    rows, products = [], []
    for worth, sights in groups.items():
        texts = [_knowledge(each.spot, each.path, names).strip(", ") for each in sights[: names.room.listed]]
        chance = names.number(sum(each.chance for each in sights))
        rows.append([_as_many_as_fit(texts, len(sights), names), chance, text := names.number(worth)])
        products.append(f"{chance} {TIMES} {f'({text})' if text.startswith(('-', 'about')) else text}")
    yield Heading("From the start")
    yield f"What {names.does(reasons.stake.player, 'know')} at the first decision is a matter of chance."
    yield Table(["what is known", "chance", "worth"], rows)
    yield f"So the start is worth {' + '.join(products)} = {names.about(reasons.worth)}."


def _as_many_as_fit(texts: list[str], count: int, names: Names) -> str:
    """One cell for `count` things, of which `texts` names the first."""
    room = max(_LONGEST_CASES, names.room.terms)
    fitting = max(1, sum(len("; ".join(texts[: at + 1])) <= room for at in range(len(texts))))
    return "; ".join(texts[:fitting] + [f"{count - fitting:,} more"] * (fitting < count))


def _situation(situation: Situation, names: Names) -> Iterator[Block]:
    choice, options = situation.choice, situation.options
    player, digits = choice.stake.player, digits_for(each.worth for each in options)
    moves, averages = (
        [names.move(each.branch) for each in options],
        [names.number(each.worth, digits) for each in options],
    )
    yield Heading(capital(f"{names.does(player, 'choose')}{_knowledge(choice.spot, situation.path, names)}"))
    if len(situation.cases) > 1:
        yield Table(["case", "chance", *moves], [*_rows(situation, names, digits), ["on average", "", *averages]], True)
    else:
        if situation.case_count > 1:
            yield f"There are {situation.case_count:,} cases, too many to list. On average over them:"
        else:
            yield (
                "Given how the others play, nothing is in doubt here."
                if situation.case_count
                else "The moves are worth:"
            )
        yield Table(["move", "worth"], [list(pair) for pair in zip(moves, averages, strict=True)])
    others = len(choice.options) - len(options)
    parts = [no_better(others)] * bool(others)
    if len(choice.played) > 1:
        close = "the same" if choice.spot.facts.exact else "too close to tell apart"
        parts.append(f"The best moves come out {close}, {conclusion(choice, names)}.")
    else:
        parts.append(f"{capital(conclusion(choice, names))}.")
    if (rival := situation.indifferent) is not None:
        level = [each for each in rival.choice.options if each.is_best]
        these = listed([names.move(each.branch) for each in level], most=names.room.listed)
        parts.append(
            f"That mix leaves {names.player(rival.choice.stake.player)} indifferent"
            f"{_knowledge(rival.choice.spot, rival.path, names)}: "
            f"{these} are each worth {names.about(level[0].worth)}."
        )
    yield " ".join(parts)


def _knowledge(spot: Spot, path: tuple[Branch, ...], names: Names) -> str:
    """What the chooser at a spot has seen and played, as in `, having picked door 1, seeing opened 2`."""
    steps = [each for each in path if each.leaf and isinstance(each.spot.point, Event)] if names.game.hidden else []
    tellings = [(each.spot, names.telling(each.spot, each)) for each in steps] + [(spot, names.telling(spot))]
    parts: list[str] = []
    told: set[tuple[str, str]] = set()
    for here, telling in tellings:
        parts += _own_events(telling, here, spot.chooser, names, told)
    where, most = names.position(spot.position, spot.player), names.room.listed
    has_moved = where != names.position(names.game.start, 0)
    return f" at {where}" * has_moved + ", ..." * (len(parts) > most) + "".join(f", {each}" for each in parts[-most:])


def _own_events(
    telling: Telling, spot: Spot, chooser: int | None, names: Names, told: set[tuple[str, str]]
) -> list[str]:
    """What a chooser is shown and what they play, in one step.

    `told` holds the variables that they have been shown since the last chance event, which are not told again.
    """
    parts: list[str] = []
    for at, heard in enumerate([*telling.events, *filter(None, [telling.next])]):
        if heard.seat == CHANCE:
            told.clear()
        if heard.seat == CHANCE or (spot.player + heard.seat) % spot.players != chooser:
            continue
        if is_plain(heard.seeing):
            count = at - heard.seeing.unseen if isinstance(heard.seeing, AllBefore) else at
            seen = [_event(names.told(telling, each, spot.player)) for each in range(count)]
            parts = [f"after {', '.join(seen)}"] * bool(seen)
        elif heard.seeing is not None:
            new = [(name, text) for name, text in _sights(heard) if not name or (name, text) not in told]
            texts = [text for _, text in new]
            parts += [f"seeing {listed(texts)}"] * bool(new)
            told.update(new)
        if heard is not telling.next and len(heard.options) > 1:
            parts.append(f"having picked {_event(names.told(telling, at, spot.player))}")
    return parts


def _event(told: tuple[str, str]) -> str:
    return " ".join(filter(None, told))


def _sights(heard: Heard) -> list[tuple[str, str]]:
    """The parts of `seeing=`: for each, its variable in the rules if it has one, and the words for it."""
    shown, seeing = heard.naming.shown, heard.seeing
    if len(shown) > 1 and type(seeing) is tuple and len(seeing) == len(shown):
        pairs = list(zip(shown, seeing, strict=True))
    else:
        pairs = [(shown[0] if len(shown) == 1 else "", seeing)]

    def text(name: str, value: object) -> str:
        words = owned(name)[1] * (len(name) > 1)
        if words and type(value) is bool:
            return truth_text(words, value)
        if not words and value == ():
            return "nothing"
        return _event((words, value_text(value) if type(value) is tuple and len(value) > 1 else plain_text(value)))

    return [(name, text(name, value)) for name, value in pairs]


def _rows(situation: Situation, names: Names, digits: int) -> list[list[str]]:
    """A row for each case. Of many cases, those in which every move comes out the same share a row."""
    cases, most = situation.cases, names.room.terms
    labels = _labels(cases, names)
    groups: dict[Any, list[int]] = {}
    for at, case in enumerate(cases):
        groups.setdefault(tuple(case.worths) if len(cases) > most // 2 else at, []).append(at)
    kept = sorted(groups.values(), key=lambda group: -sum(cases[at].chance for at in group))
    rows = []
    for group in sorted(kept[:most]):
        label = _as_many_as_fit([labels[at] for at in group], len(group), names)
        worths = [_result(worth, situation, names, digits) for worth in cases[group[0]].worths]
        rows.append([label, names.number(sum(cases[at].chance for at in group)), *worths])
    if rest := [cases[at].chance for group in kept[most:] for at in group]:
        rows.append([counted(len(rest), "other case"), names.number(sum(rest)), *[""] * len(situation.options)])
    return rows


def _result(worth: Worth, situation: Situation, names: Names, digits: int) -> str:
    """A worth, with the result that it stands for if that is certain."""
    measure, facts = names.measure(situation.choice.stake), names.start.facts
    if measure.kind == "average" or measure.name == "lose" or isinstance(worth, float) or worth not in (0, 1):
        return names.number(worth, digits)
    # Endless play is worth 0 too, except between two who play for a result; and so is a draw, to one who must win.
    may_be_endless = facts.can_stall and not (names.game.players == 2 and measure.name == "value")
    may_be_drawn = measure.kind == "chance" and "draw" in facts.results
    return "1 (win)" if worth else "0" if may_be_endless or may_be_drawn else "0 (lose)"


def _labels(cases: list[Case], names: Names) -> list[str]:
    """For each case, the hidden fields and the events in which it differs from another."""
    if cases[0].rival_move is not None:
        rival = cases[0].rival_move.spot.chooser or 0
        return [f"{names.does(rival, 'pick')} {names.move(each.rival_move)}" for each in cases if each.rival_move]
    features = [_features(case.spot, names) for case in cases]
    common = set.intersection(*map(set, features))
    return [", ".join(text for at, text in own if (at, text) not in common) or "none of these" for own in features]


def _features(spot: Spot, names: Names) -> list[tuple[Any, str]]:
    game, telling = names.game, names.telling(spot)
    fields = zip(game.fields, spot.position, strict=True)
    found: list[tuple[Any, str]] = [
        (name, f"{name.replace('_', ' ')} {value_text(value)}") for name, value in fields if name in (game.hidden or ())
    ]
    for at, heard in enumerate(telling.events):
        text = _event(names.told(telling, at, spot.player))
        if heard.seat != CHANCE:
            text = f"{names.does((spot.player + heard.seat) % spot.players, 'pick')} {text}"
        found.append((at, text))
    return found
