"""Storm's Markov chains and decision processes, in its explicit format. A step is one transition.

Play ends only at the target, so a total of rewards is the one until the target is reached, as it is for Storm.
Storm makes that total infinite where the target may be missed, so the states in which it is missed score for ever.
"""

import inspect
import re
from collections.abc import Iterator, Mapping
from io import StringIO
from typing import Any

from zermelo.algebra.numbers import Number
from zermelo.errors import SettingError, Unsupported, unknown
from zermelo.formats.readers.doubles import chances_meant, double_meant, may_be_rounded
from zermelo.formats.readers.source import Source, distinct, index_in, number_in, plain, quoted
from zermelo.rules.game import Game, Rules
from zermelo.rules.turn import RESERVED, Ending, Turn

OWN_MARK = "// Written by Zermelo, to"  # and then what is played for

_OWN = re.compile(rf"^{OWN_MARK} (maximize|minimize) (the reward )?(\w+)$", re.MULTILINE)
_OTHER_KINDS = {
    "CTMC": "a continuous-time Markov chain",
    "MA": "a Markov automaton",
    "MARKOV AUTOMATON": "a Markov automaton",
    "POMDP": "a partially observable decision process",
    "SMG": "a stochastic game",
    "S2PG": "a stochastic game",
}
_SECTIONS = ("type", "value_type", "parameters", "placeholders", "reward_models", "nr_states", "nr_choices")
_ENTRY = re.compile(r"(state|action)\s++([^\s\[]++)\s*+(?:\[([^\]]*+)\])?+([^\[].*|)")
_LABEL = re.compile(r'"([^"]+)"|([^\s"]+)')
_USUAL_TARGETS = ("target", "win", "goal")


def read_model(source: Source) -> Game:
    """The game of a .drn file."""
    model = _Model(source)
    tallies, own = model.tallies(), _OWN.search(source.text, 0, 10_000)
    labels = {name: frozenset(states) for name, states in model.labels.items()}
    ends = tuple([labels.get(name, frozenset()) if own else frozenset() for name in ("lose", "draw")])
    states = model.as_data(len(tallies))
    game = source.game(_rules(states, labels, tuple(tallies.values()), *ends), 1)
    game._is_rounded = model.is_rounded
    if tallies and not own:
        game.objectives = _Objectives(game.rules, states, labels, tallies)
    elif own:
        game.objectives = _OwnObjectives(game.rules, tallies)
    starts, others = model.labels.get("init", []), [name for name in labels if name not in ("init", "deadlock")]
    target = next((name for name in _USUAL_TARGETS if name in labels), others[0] if len(others) == 1 else None)
    game._defaults = {"state": starts[0] if len(starts) == 1 else inspect.Parameter.empty, "target": target}
    if own:
        name = tallies.get(own[3], own[3]) if own[2] else own[3]
        game.maximize, game.minimize = (name, None) if own[1] == "maximize" else (None, name)

    def check(target: Any) -> dict[str, Any]:
        if target is None and others:
            raise SettingError(
                f"Say which label of {source.path} wins, with target=. It has: {', '.join(others[:40])}."
            )
        if target is not None and str(target) not in labels:
            raise unknown(f"label in {source.path} called", target, labels)
        return {}

    game._start = check
    return game


class _OwnObjectives:
    """In a file that Zermelo wrote, `steps` and `payoff` are those of the game that was written."""

    def __init__(self, rules: Rules, tallies: dict[str, str]) -> None:
        self.plain, self.tallies = rules, tallies

    def called(self, name: str) -> str:
        return self.tallies.get(name, name)

    def rules(self, settings: Mapping[str, Any], name: str, minimize: bool) -> Rules:
        return self.plain


class _Objectives(_OwnObjectives):
    """Storm's meaning of a reward model's name, and of its total."""

    def __init__(
        self, rules: Rules, states: tuple[Any, ...], labels: dict[str, frozenset[int]], tallies: dict[str, str]
    ) -> None:
        super().__init__(rules, tallies)
        self.states, self.labels = states, labels

    def called(self, name: str) -> str:
        if name == "win" and name in self.tallies:
            raise SettingError(
                f"win may be the chance to reach the target, or the file's reward model. For the reward write "
                f"{self.tallies[name]}; for the chance, rename the reward model in the file."
            )
        return super().called(name)

    def rules(self, settings: Mapping[str, Any], name: str, minimize: bool) -> Rules:
        if settings["target"] is None:
            return self.plain
        seeks_to_miss = name == "win" if minimize else name in ("steps", *self.tallies.values())
        missing = _missing(self.states, self.labels[str(settings["target"])], seeks_to_miss)
        states = list(self.states)
        for state in missing:
            names, actions = states[state]
            states[state] = names, tuple((tuple(max(each, 1) for each in rewards), *rest) for rewards, *rest in actions)
        return _rules(tuple(states), self.labels, tuple(self.tallies.values())) if missing else self.plain


def _missing(states: tuple[Any, ...], target: frozenset[int], is_sought: bool) -> set[int]:
    """The states from which the target is never reached: by some play, if missing it `is_sought`, or else by any."""
    into: dict[int, list[tuple[int, int]]] = {}
    for state, (_, actions) in enumerate(states):
        for action, (_, targets, chances) in enumerate(actions):
            for following, chance in zip(targets, chances, strict=True):
                if chance:
                    into.setdefault(following, []).append((state, action))
    missing, pending = set(range(len(states))) - target, list(target)
    reaching: dict[int, set[int]] = {}  # each state's actions that may lead to the target
    while pending:
        for state, action in into.get(pending.pop(), ()):
            reaching.setdefault(state, set()).add(action)
            if state in missing and (not is_sought or len(reaching[state]) == len(states[state][1])):
                missing.remove(state)
                pending.append(state)
    return missing


def _rules(
    states: tuple[Any, ...],
    labels: dict[str, frozenset[int]],
    tallies: tuple[str, ...],
    lost: Any = (),
    drawn: Any = (),
) -> Rules:
    def reached(state: int, target: Any) -> str:
        if state not in range(len(states)):
            raise SettingError(f"There is no state {state!r}: they are numbered from 0 to {len(states) - 1}.")
        if target is not None and state in labels[str(target)]:
            return "win"
        return "" if target != "win" else "lose" if state in lost else "draw" if state in drawn else ""

    def model(t: Turn, state: int, *, target: Any) -> Ending:
        result = reached(state, target)
        if result:
            return t.win() if result == "win" else t.lose() if result == "lose" else t.draw()
        names, actions = states[state]
        rewards, targets, chances = actions[names.index(t.choose(names)) if len(names) > 1 else 0]
        for index in range(len(tallies)):
            t.count(tallies[index], rewards[index])
        return t.again(t.chance(targets, chances) if len(targets) > 1 else targets[0])

    return model


class _Model:
    def __init__(self, source: Source) -> None:
        self.source, self.line = source, 1
        self.sections: dict[str, tuple[int, list[str]]] = {}
        self.states: list[list[tuple[str, list[Number], tuple[int, ...], tuple[Number, ...]]]] = []
        self.labels: dict[str, list[int]] = {}
        self._lots: dict[tuple[str, ...], tuple[Number, ...]] = {}
        self._rewarded: int | None = None  # how many rewards a list has
        self.is_rounded = False  # whether a number that may be rounded was taken as it is printed
        lines = self._lines()
        self._read_heading(lines)
        self._check_kind()
        self._read_states(lines)

    def tallies(self) -> dict[str, str]:
        """The tally for each reward model."""
        line, names = self.sections.get("reward_models", (1, []))[0], self._reward_names()
        tallies = {name: name for name in names}
        for at, name in enumerate(names):
            while tallies[name] in RESERVED or (tallies[name] != name and tallies[name] in names):
                tallies[name] += "_"
            moving = (each for state, own in enumerate(self.states) for each in own if own[1:] or each[2] != (state,))
            is_same = name == "steps" and all(each[1][at : at + 1] == [1] for each in moving)
            if name in RESERVED and not is_same:
                text = f"The reward model {name} is the tally {tallies[name]}, as {name} has a meaning of its own here."
                self.source.note(name, line, text)
        return tallies

    def _reward_names(self) -> list[str]:
        """Storm writes a space after each name, so only the spaces show where a model has no name."""
        line, given = self.sections.get("reward_models", (1, []))
        names = " ".join(given).split()
        count = self._rewarded or len(names)
        if names and len(names) < count:
            names = self.source.text.split("\n", line + 1)[line].removesuffix(" ").split(" ")
        if names and len(names) != count:
            text = f"The reward models {quoted(' '.join(given))} do not fit lists of {count}. Give each one a name."
            raise self.source.fault(line, text)
        return list(distinct([name or f"rew{at}" for at, name in enumerate(names or [""] * count)]))

    def as_data(self, tallies: int) -> tuple[Any, ...]:
        """For each state the names of its actions, and for each of those its rewards, targets and chances."""
        nothing = (0,) * tallies
        return tuple(
            [
                (
                    distinct([each[0] for each in own]) if len(own) > 1 else (),
                    tuple([(tuple(rewards) or nothing, *rest) for _, rewards, *rest in own]),
                )
                for own in self.states
            ]
        )

    def _lines(self) -> Iterator[str]:
        for number, line in enumerate(StringIO(self.source.text), 1):
            self.line = number
            if (line := line.strip()) and not line.startswith("//"):
                yield line

    def _read_heading(self, lines: Iterator[str]) -> None:
        source, values = self.source, None
        for line in lines:
            if line == "@model":
                break
            name, _, rest = map(str.strip, line[1:].partition(":"))
            if line.startswith("@") and name in _SECTIONS and name not in self.sections:
                self.sections[name] = self.line, (values := [rest] if rest else [])
            elif line.startswith("@") or values is None:
                raise source.fault(self.line, f"Expected a new section such as @type: MDP, but found {quoted(line)}.")
            else:
                values.append(line)
        else:
            raise source.fault(self.line, "The file ends before @model, so it is not a whole model of Storm's.")

    def _check_kind(self) -> None:
        source = self.source
        line, kind = self._section("type")
        if kind.upper() not in ("DTMC", "MDP"):
            what = f"{_OTHER_KINDS[kind.upper()]} ({kind})" if kind.upper() in _OTHER_KINDS else f"a {quoted(kind)}"
            raise source.fault(line, f"The model is {what}. Only a DTMC or an MDP is solved.", Unsupported)
        self.is_chain = kind.upper() == "DTMC"
        line, parameters = self._section("parameters", "")
        if parameters:
            text = f"The model is parametric, in {quoted(parameters)}. Give them values before Storm writes it."
            raise source.fault(line, text, Unsupported)
        line, numbers = self._section("value_type", "double")
        if numbers not in ("double", "rational", "parametric"):
            what = "is an interval model" if "interval" in numbers else f"has numbers of the type {quoted(numbers)}"
            raise source.fault(line, f"The model {what}. Only one with plain numbers is solved.", Unsupported)
        self.has_floats = numbers == "double"
        places = (each.partition(":") for each in self.sections.get("placeholders", (0, []))[1])
        self.placeholders = {name.strip(): value.strip() for name, _, value in places}

    def _section(self, name: str, default: str | None = None) -> tuple[int, str]:
        line, values = self.sections.get(name, (self.line, []))
        if not values and default is None:
            raise self.source.fault(line, f"@{name} must be given before @model.")
        return line, " ".join(values) or default or ""

    def _count(self, name: str) -> tuple[int, int]:
        line, text = self._section(name)
        if not (count := index_in(text)):
            raise self.source.fault(line, f"@{name} must be a count, not {quoted(text)}.")
        return line, count

    def _read_states(self, lines: Iterator[str]) -> None:
        source, (_, size) = self.source, self._count("nr_states")
        action: tuple[int, str, list[Number]] | None = None  # its line, name and rewards
        rewards, targets, texts = list[Number](), list[int](), list[str]()
        for line in lines:
            if line[0].isdigit() and self.states:
                before, colon, after = line.partition(":")
                if not colon or (target := index_in(before.rstrip())) is None or target >= size:
                    text = f"Expected a state below {size:,}, a colon and a chance, but found {quoted(line)}."
                    raise source.fault(self.line, text)
                action = action or (self.line, "", rewards)
                targets.append(target)
                texts.append(after.lstrip())
                continue
            entry = _ENTRY.fullmatch(line)
            if entry is None or (entry[1] == "action" and (entry[4] or not self.states)):
                raise source.fault(self.line, f"Expected a state, an action or a transition, but found {quoted(line)}.")
            if action:
                self._add_action(*action, targets, texts)
            action, targets, texts = None, [], []
            if entry[1] == "state":
                self._add_state(entry[2], entry[4])
                rewards = self._rewards(entry[3])
                continue
            own = self._rewards(entry[3])
            both = [one + other for one, other in zip(own, rewards, strict=True)] if own and rewards else own or rewards
            action = self.line, "" if entry[2] == "__NOLABEL__" else entry[2], both
        if action:
            self._add_action(*action, targets, texts)
        self._check_has_action()
        for name, count in (("nr_states", len(self.states)), ("nr_choices", sum(map(len, self.states)))):
            if name in self.sections and (said := self._count(name))[1] != count:
                raise source.fault(said[0], f"@{name} is {said[1]:,}, but the model has {count:,}.")

    def _add_state(self, number: str, labels: str) -> None:
        self._check_has_action()
        if index_in(number) != len(self.states):
            raise self.source.fault(self.line, f"Expected state {len(self.states)}, but found {quoted(number)}.")
        for within, bare in _LABEL.findall(labels):
            self.labels.setdefault(plain(within or bare), []).append(len(self.states))
        self.states.append([])

    def _check_has_action(self) -> None:
        if self.states and not self.states[-1]:
            raise self.source.fault(self.line, f"State {len(self.states) - 1} has no transition.")

    def _add_action(self, line: int, name: str, rewards: list[Number], targets: list[int], texts: list[str]) -> None:
        if not targets:
            raise self.source.fault(line, "The action has no transition.")
        if self.is_chain and self.states[-1]:
            raise self.source.fault(line, "A state of a DTMC has one action, but this is a second. Is it an MDP?")
        if (key := tuple(texts)) not in self._lots:
            written = [self.placeholders.get(text, text) for text in texts]
            numbers = [self._number(line, text, "a chance of this action") for text in written]
            if self.has_floats:
                largest = numbers.index(max(numbers))  # which is whatever the others leave
                self._note_rounding(
                    line, numbers[:largest] + numbers[largest + 1 :], written[:largest] + written[largest + 1 :]
                )
                numbers = chances_meant(numbers, written)
            self._lots[key] = self.source.chances(line, numbers, written)
        self.states[-1].append((name, rewards, tuple(targets), self._lots[key]))

    def _rewards(self, listed: str | None) -> list[Number]:
        if not listed:
            return []
        texts = [self.placeholders.get(text, text) for text in map(str.strip, listed.split(","))]
        if len(texts) != (self._rewarded or len(texts)):
            raise self.source.fault(self.line, f"There are {len(texts)} reward(s) here, but {self._rewarded} before.")
        self._rewarded = len(texts)
        rewards = [self._number(self.line, text, "a reward") for text in texts]
        self._note_rounding(self.line, rewards, texts)
        return rewards

    def _number(self, line: int, text: str, what: str) -> Number:
        if (number := number_in(text)) is None:
            if text.startswith("["):
                raise self.source.fault(line, "This is an interval model, and those are not solved.", Unsupported)
            raise self.source.fault(line, f"Expected a number as {what}, but found {quoted(text)}.")
        return double_meant(number, text) if self.has_floats else number

    def _note_rounding(self, line: int, numbers: list[Number], texts: list[str]) -> None:
        """Mark the model as rounded if one of some doubles may be rounded, and was taken as it is printed."""
        for number, text in zip(numbers, texts, strict=True):
            if self.has_floats and may_be_rounded(number, text):
                note = (
                    f"{text} may be rounded, and is near no simple fraction. The answers are bounded ones, for the "
                    "numbers as they are printed. For the model's own, let Storm write it with --exact."
                )
                self.source.note("printed", line, note)
                self.is_rounded = True
