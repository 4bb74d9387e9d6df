"""The best solutions of a problem in order, from a search for its best one (Lawler, 1972)."""

import heapq
from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from ..arrays import Floats, Ints

# Takes `(batch, variables, values)` scores, and returns each variable's value in the best solution.
Solver = Callable[[Floats], Ints]


def ranked_solutions(
    scores: Floats, solve: Solver, varied: Ints | None = None
) -> Iterator[tuple[float, Ints]]:
    """Yield each solution's total and values, best first, given `(variables, values)` scores.

    A score of minus infinity rules a value out. If the variables that are `varied` are named, all
    others keep the values that they have in the best solution.
    """
    variables, values = np.arange(len(scores)), np.arange(scores.shape[1])
    best, numbers = solve(scores[None])[0], count(1)
    if varied is not None:
        scores = np.where(
            np.isin(variables, varied)[:, None] | (values == best[:, None]), scores, -np.inf
        )
    queue = [(-float(scores[variables, best].sum()), 0, scores, best)]
    while queue:
        loss, _, scores, best = heapq.heappop(queue)
        yield -loss, best
        # Each branch keeps the values of the variables before its own, and changes that one.
        branched = (np.isfinite(scores).sum(axis=1) > 1).nonzero()[0][:, None, None]
        if not len(branched):
            continue
        is_best, own = values == best[:, None], variables[:, None]
        is_out = ((own < branched) & ~is_best) | ((own == branched) & is_best)
        branches = np.where(is_out, -np.inf, scores)
        solutions = solve(branches)
        totals = np.take_along_axis(branches, solutions[:, :, None], axis=2).sum(axis=(1, 2))
        for total, branch, solution in zip(totals.tolist(), branches, solutions, strict=True):
            if total > -np.inf:
                heapq.heappush(queue, (-total, next(numbers), branch, solution))
