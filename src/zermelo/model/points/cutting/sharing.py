"""Find shared parts: stretches of a step that are the same at every position, as they only carry its variables along.

In Yahtzee that is all the rolling and keeping. A shared part is explored once, and copied into the graph as an array.
"""

from zermelo.model.points.cutting.cuts import Cut


def shared_parts(cuts: list[Cut]) -> dict[int, set[int]]:
    """The cuts of each shared part, by the cut at which play enters it. Moves each cut's carried variables last."""
    parts: dict[int, set[int]] = {}
    for entry in cuts[1:]:
        if entry.carried or not entry.variables:
            continue
        carried, part, pending = set(entry.variables), set(), [entry]
        for cut in pending:
            if cut.number not in part and 0 not in cut.onward and not cut.touched & carried:
                part.add(cut.number)
                pending += [cuts[number] for number in sorted(cut.onward)]
        members = list(dict.fromkeys(pending))
        has_one_way_in = not any(cut.onward & (part - {entry.number}) for cut in cuts if cut.number not in part)
        if (
            len(part) > 1
            and has_one_way_in
            and all(carried <= set(cut.variables) and not cut.carried for cut in members)
        ):
            parts[entry.number] = part
            for cut in members:
                cut.variables = [name for name in cut.variables if name not in carried] + entry.variables
                cut.carried = len(carried)
    return parts
