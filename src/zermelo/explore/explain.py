"""Say where the time and memory of exploring went, in the terms of the rules."""

from collections import defaultdict
from random import Random

from zermelo.explore.growth import ValuesOf
from zermelo.graph.graph import Effort
from zermelo.graph.keys import Keys
from zermelo.support.notes import is_users

_SAMPLED, _LISTED = 4_000, 5
_MANY_KEYS, _MANY_QUESTIONS, _MANY_REDONE = 20_000, 5_000, 200


def explanation(effort: Effort, keys: Keys, values_of: ValuesOf) -> list[str]:
    """Lines for a user: which fields take the most values, what was left to Python, and what to try."""
    lines, tries = [], []
    if counts := _value_counts(keys, values_of):
        sample = f" (in a sample of {_SAMPLED:,})" if len(keys) > _SAMPLED else ""
        lines.append(f"Most values{sample}: {', '.join(f'{name} {count:,}' for name, count in counts)}.")
    if counts and len(keys) > _MANY_KEYS:
        tries.append(
            f"Keep less in {counts[0][0]}: only what the future depends on, sorted if its order does not matter. "
            "What is only counted belongs in a tally, with t.count."
        )
    if effort.not_merged:
        lines.append(f"Ways through a step were not merged: {effort.not_merged}.")
        tries.append("Split the step with t.again, or use t.dice, t.flips or t.deal for many chances at once.")
    if effort.not_staged:
        lines.append(f"Every move had to be held at once, not a stage at a time: {effort.not_staged}.")
    if effort.not_compiled:
        lines.append(f"The rules ran as plain Python: {effort.not_compiled}")
        tries.append(
            "Remove that obstacle, so that the rules compile. A helper under functools.cache may hold any Python, "
            "which pays if its arguments repeat."
        )
    for place, count in _most(effort.questions):
        lines.append(f"{place}: {count:,} calls went to Python, for new {effort.asked_about.get(place, 'values')}.")
    lines += [f"{place}: {count:,} steps were run again in Python." for place, count in _most(effort.redone)]
    for place, count in _most(effort.questions)[:1]:
        if count > _MANY_QUESTIONS:
            subject = effort.asked_about.get(place, "values")
            tries.append(f"Have fewer different {subject} in {place}. Python works each out once, and that is slow.")
    for place, count in _most(effort.redone)[:1]:
        if count > _MANY_REDONE and is_users(place):
            tries.append(f"Simplify {place}. Whole numbers of up to 17 digits, lists, dicts and dataclasses compile.")
    return lines + [f"Try: {each}" for each in tries[::-1]]


def _most(counts: dict[str, int]) -> list[tuple[str, int]]:
    """The places with the highest counts, without those that hardly matter beside the first."""
    worst = sorted(counts.items(), key=lambda pair: -pair[1])[:_LISTED]
    return [(place, count) for place, count in worst if count > 1 and count * 20 >= worst[0][1]]


def _value_counts(keys: Keys, values_of: ValuesOf) -> list[tuple[str, int]]:
    numbers = Random(0).sample(range(len(keys)), min(len(keys), _SAMPLED))
    found: dict[str, set[str]] = defaultdict(set)
    for number in sorted(numbers):
        for name, value in values_of(keys[number]).items():
            try:
                found[name].add(value)
            except TypeError:
                found[name].add(repr(value))
    counts = [(name, len(values)) for name, values in found.items() if len(values) > 1]
    return sorted(counts, key=lambda pair: -pair[1])[:_LISTED]
