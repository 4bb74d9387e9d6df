"""Yang and Deng's (2020) transitions, by which each word joins a partial tree in one action.

Labels are numbers, of which 0 is none. Each stands for a whole chain of unary phrases. Above all
the phrases is a root without a label, which words can attach to but nothing can juxtapose.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..search.beam import highest_columns
from .spans import ScoredSpans

# A node that is a word has this label.
WORD = -1
_NEVER = -1e9


class Action(NamedTuple):
    """How one word joins a partial tree."""

    target: int
    """A place on the rightmost chain, counted from the root."""
    parent: int
    """The label of a new phrase over the word alone."""
    new: int
    """The label of a new phrase over the target and the word. Without one, the word attaches."""


class PartialTree(NamedTuple):
    """The tree over the words so far, as columns over its nodes in the order of their making."""

    parents: tuple[int, ...] = (-1,)
    labels: tuple[int, ...] = (0,)
    starts: tuple[int, ...] = (0,)
    ends: tuple[int, ...] = (0,)
    chain: tuple[int, ...] = (0,)
    """The rightmost chain: the root, which is node 0, and the phrases down to the last word."""

    def after(self, action: Action) -> "PartialTree":
        """Return the tree that results when the next word joins by this action."""
        parents, labels, starts, ends = map(list, self[:4])
        word, chain = ends[0], list(self.chain[: action.target + 1])

        def add(parent: int, label: int, start: int) -> int:
            parents.append(parent)
            labels.append(label)
            starts.append(start)
            ends.append(word + 1)
            return len(parents) - 1

        if action.new:
            target = chain.pop()
            chain.append(add(parents[target], action.new, starts[target]))
            parents[target] = chain[-1]
        if action.parent:
            chain.append(add(chain[-1], action.parent, word))
        add(chain[-1], WORD, word)
        for node in chain:
            ends[node] = word + 1
        return PartialTree(*map(tuple, (parents, labels, starts, ends, chain)))

    def spans(self) -> list[tuple[int, int, int]]:
        """Return the start, end and label of each phrase and each bare word, parents first."""
        found: dict[tuple[int, int], int] = {}
        for label, start, end in zip(self.labels[1:], self.starts[1:], self.ends[1:], strict=True):
            # A word's own phrase was made before it.
            found.setdefault((start, -end), max(label, 0))
        return [(start, -end, label) for (start, end), label in sorted(found.items())]


class ActionScores(NamedTuple):
    """The log-probabilities of each part of an action, with a row for each partial tree."""

    targets: Floats
    parents: Floats
    new: Floats


# A scorer takes partial trees, and for each the row of its sentence's first word.
Scorer = Callable[[Sequence[PartialTree], Ints], ActionScores]


class Parse(NamedTuple):
    """A partial tree in the beam, with the sum of its actions' log-probabilities."""

    score: float = 0.0
    tree: PartialTree = PartialTree()
    steps: tuple[float, ...] = ()
    """The log-probability of each word's action."""


def to_actions(spans: Iterable[Sequence[int]]) -> Iterator[Action]:
    """Yield the only actions that build a tree, given its spans as `PartialTree.spans` does."""
    # The start, end and label of each phrase around the word, and the places of those made so far.
    path: list[Sequence[int]] = []
    made: list[int] = []
    for span in spans:
        word, end, label = span
        while path and path[-1][1] <= word:
            path.pop()
            if made and made[-1] == len(path):
                made.pop()
        if end - word > 1 or label:
            path.append(span)
        if end - word > 1:
            continue
        # The lowest phrase that the word shares with an earlier one is made now, if not before.
        shared = sum(start < word for start, _, _ in path) - 1
        new = 0
        if shared >= 0 and shared not in made[-1:]:
            made.append(shared)
            new = path[shared][2]
        target, parent = len(made), 0
        if shared < len(path) - 1:
            made.append(len(path) - 1)
            parent = path[-1][2]
        yield Action(target, parent, new)


def decode_transitions(score: Scorer, bounds: Ints, beam_size: int) -> ScoredSpans:
    """Return the spans of the best parses. Each is as probable as the actions at its edges."""
    rows = []
    for first, parse in zip(bounds[:-1].tolist(), search(score, bounds, beam_size), strict=True):
        steps = [*parse.steps, 0.0]
        for start, end, label in parse.tree.spans():
            edges = sum(steps[word] for word in {start, end - 1, end})
            rows.append((first + start, first + end, label, edges))
    starts, ends, labels, logs = map(np.array, zip(*rows, strict=True))
    return ScoredSpans(starts, ends, labels, np.exp(logs))


def search(score: Scorer, bounds: Ints, beam_size: int) -> list[Parse]:
    """Return the best parse of each sentence between consecutive `bounds`, searched in step."""
    lengths, beams = np.diff(bounds), [[Parse()] for _ in bounds[1:]]
    for word in range(lengths.max(initial=0)):
        sentences = np.flatnonzero(lengths > word).tolist()
        sizes = [len(beams[sentence]) for sentence in sentences]
        trees = [parse.tree for sentence in sentences for parse in beams[sentence]]
        scores = score(trees, bounds[sentences].repeat(sizes))
        depths = np.array([len(tree.chain) for tree in trees])
        choices = iter(_best_actions(scores, depths, beam_size))
        for sentence in sentences:
            candidates = [
                (parse.score + step, step, action, parse)
                for parse in beams[sentence]
                for step, action in next(choices)
                if step > -np.inf
            ]
            candidates.sort(key=lambda candidate: -candidate[0])
            beams[sentence] = [
                Parse(total, parse.tree.after(action), (*parse.steps, step))
                for total, step, action, parse in candidates[:beam_size]
            ]
    return [beam[0] for beam in beams]


def _best_actions(
    scores: ActionScores, depths: Ints, count: int
) -> list[list[tuple[float, Action]]]:
    """Return each row's `count` best actions with their scores, which are -inf if impossible."""
    targets, parents, new = (np.fmax(np.minimum(table, 0), _NEVER) for table in scores)
    rows = np.arange(len(targets))[:, None]
    targets[np.arange(targets.shape[1]) >= depths[:, None]] = -np.inf
    # Find the best pairs of a target and a new label, and then combine those with the parents.
    pairs = targets[:, :, None] + new[:, None, :]
    pairs[:, 0, 1:] = -np.inf
    pairs = pairs.reshape(len(rows), -1)
    best_pairs, best_parents = highest_columns(pairs, count), highest_columns(parents, count)
    totals = pairs[rows, best_pairs][:, :, None] + parents[rows, best_parents][:, None, :]
    totals = totals.reshape(len(rows), -1)
    best = highest_columns(totals, count)
    pair, parent = np.divmod(best, best_parents.shape[1])
    target, label = np.divmod(best_pairs[rows, pair], new.shape[1])
    columns = (totals[rows, best], target, best_parents[rows, parent], label)
    return [
        [(total, Action(*action)) for total, *action in zip(*row, strict=True)]
        for row in zip(*(column.tolist() for column in columns), strict=True)
    ]
