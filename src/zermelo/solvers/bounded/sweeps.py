"""Gauss-Seidel sweeps over one strongly connected block after another.

A block is first copied into a few small arrays, with all that lies outside it folded into constants. Once successive
sweeps move the values in the same direction by a steady ratio, the rest of that geometric series is added in one leap.
"""

import numpy as np

from zermelo.support.kernel import Array, kernel


@kernel(small=800)
def sweep(
    order: Array,
    bounds: Array,
    swept: Array,
    block: int,
    first: Array,
    target: Array,
    label: Array,
    side: Array,
    allowed: Array,
    weight: Array,
    reward: Array,
    sign: Array,
    bonus: Array,
    roughly: float,
    negligible: float,
    leaps: bool,
    place: Array,
    value: Array,
) -> tuple[int, bool]:
    """Solve blocks from `block` on. Returns the next one, after a while or when it is slow to converge, and which.

    `place` is scratch: each state's index in `order`, once its block has been met.
    """
    # Unsigned indices spare Numba its checks for negative ones.
    ends, onto, owner = np.zeros(65, np.uint32), np.zeros(256, np.uint32), np.zeros(64)
    constant, current, step, factor, gain = np.zeros(64), np.zeros(64), np.zeros(64), np.zeros(256), np.zeros(256)
    work = 0
    while block < len(swept) and work < 100_000_000:
        if not swept[block]:
            return block, True
        low, size, edges = bounds[block], bounds[block + 1] - bounds[block], 0
        if size == 1:  # most states lie on no cycle, and need one backup
            node, total, best, loops = order[low], 0.0, -np.inf, False
            for edge in range(first[node], first[node + 1]):
                if allowed[edge]:
                    outcome = reward[label[edge]] + sign[label[edge]] * value[target[edge]]
                    total, best = total + weight[label[edge]] * outcome, max(best, side[node] * outcome)
                    loops = loops or target[edge] == node
            if not loops:
                value[node] = bonus[node] + (side[node] * best if side[node] and best > -np.inf else total)
                block, work = block + 1, work + 4
                continue
        for index in range(size):
            place[order[low + index]] = low + index
            edges += first[order[low + index] + 1] - first[order[low + index]]
        if size > len(owner):
            ends, owner = np.zeros(2 * size + 1, np.uint32), np.zeros(2 * size)
            constant, current, step = np.zeros(2 * size), np.zeros(2 * size), np.zeros(2 * size)
        if edges > len(onto):
            onto, factor, gain = np.zeros(2 * edges, np.uint32), np.zeros(2 * edges), np.zeros(2 * edges)

        # Chance is constant + sum(factor * x); a decision is owner * max(constant, gain + factor * x).
        enough, edges = np.inf, 0
        for index in range(size):
            node = order[low + index]
            enough = min(enough, roughly * bonus[node] + negligible)
            total, leaving, best = bonus[node], 0.0, -np.inf
            for edge in range(first[node], first[node + 1]):
                if not allowed[edge]:
                    continue
                kind, onward = label[edge], target[edge]
                inside = place[onward] >= low
                outcome = reward[kind] if inside else reward[kind] + sign[kind] * value[onward]
                if side[node]:
                    outcome, slope = side[node] * (outcome + bonus[node]), side[node] * sign[kind]
                    best = best if inside else max(best, outcome)
                else:
                    total, slope = total + weight[kind] * outcome, weight[kind] * sign[kind]
                    # A state's edges to itself are solved for, by adding up the chance of leaving it.
                    leaving += weight[kind] - slope if onward == node else weight[kind]
                    inside = inside and onward != node
                if inside:
                    onto[edges], factor[edges], gain[edges] = place[onward] - low, slope, outcome
                    edges += 1
            if side[node] and (best > -np.inf or edges > ends[index]):
                owner[index], constant[index] = side[node], best
            else:
                owner[index], constant[index] = 0.0, total / leaving if leaving > 0 else total
                for each in range(ends[index], edges):
                    factor[each] /= max(leaving, 1e-300)
            ends[index + 1], current[index], step[index] = edges, 0.0, 0.0

        sweeps, since_leap, earlier, before = 0, 0, np.inf, 0.0
        while True:
            settled, moved, along = True, 0.0, 0.0
            for index in range(size):
                new, scale = constant[index], 0.0
                if owner[index]:
                    for each in range(ends[index], ends[index + 1]):
                        onward_value = factor[each] * current[onto[each]]
                        if gain[each] + onward_value > new:
                            new, scale = gain[each] + onward_value, abs(onward_value)
                    new *= owner[index]
                else:
                    for each in range(ends[index], ends[index + 1]):
                        onward_value = factor[each] * current[onto[each]]
                        new += onward_value
                        scale += abs(onward_value)
                change = new - current[index]
                moved, along = moved + change * change, along + change * step[index]
                current[index], step[index] = new, change
                if abs(change) > 1e-15 * (scale + abs(new)) + enough:
                    settled = False
            work, sweeps, since_leap = work + size + edges, sweeps + 1, since_leap + 1
            if settled or not edges:
                break
            if leaps and since_leap > 2 and sweeps < 100 and 0 < along < before and along**2 > 0.999 * moved * before:
                for index in range(size):
                    current[index] += step[index] * (along / (before - along))
                since_leap = 0
            before = moved
            if sweeps % 32 == 0:
                if sweeps > 4_000 or not moved < 0.5 * earlier:
                    return block, True
                earlier = moved
        for index in range(size):
            value[order[low + index]] = current[index]
        block += 1
    return block, False
