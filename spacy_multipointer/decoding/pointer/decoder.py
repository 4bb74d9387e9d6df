"""The constituent decoder: a search for each word's arc, and the steps that improve on it.

| step | setting | |
|---|---|---|
| `_favour_usual_phrases` | `function_weight` | a word's function sways its phrase |
| `_uncross` | `uncross` | arcs that barely prefer to cross are moved |
| `_agree_on_spines` | `spine_beam` | the labels of a head's dependents are chosen together |
| `_vote` | `vote` | the arcs of one phrase take its likeliest label |
| `_close_gaps` | a projective search | no word joins a lower phrase than an inner sister |
| `rule_out_doubles` | the unary tagger's `check_doubles` | no chain repeats its word's phrase |

The second and third weigh a gap against its price, so they need a `gap_cost` or a `gap_weight`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ...settings import StepSettings
from ...trees.transforms.augmented import AugmentedTree, split_chain, split_label
from ..arcs import Arcs
from ..arrays import Floats, Ints, crossing_arcs
from ..guesses import look_up
from ..layout import Layout
from ..phrases import NO_PHRASE, Phrases, highest_inner_sisters, phrase_evidence, vote_on_labels
from ..scores import Group, Rows
from ..search.trees import TreeDecoder
from .doubling import phrases_ended
from .function_prior import log_prior
from .gap_prior import GapCosts
from .gaps import uncross_arcs
from .spines import agree_on_spines, words_in_doubt

# Punctuation makes no gaps in the training trees, so its scores say little for one.
_PUNCTUATION_WEIGHT = np.float32(0.25)


class ConstituentDecoder:
    """`counts` has the `gaps` and `places` of the training data, if they were counted."""

    def __init__(
        self,
        search: TreeDecoder,
        labels: Mapping[str, Sequence[str]],
        settings: StepSettings,
        counts: Mapping[str, Any],
    ) -> None:
        self._search, self._labels, self._beam_size = search, labels, settings.spine_beam
        names, gaps, places = labels["constituents"], counts.get("gaps"), counts.get("places")
        cost, weight = settings.gap_cost, settings.gap_weight
        self._orders = np.array([split_label(label)[1] or NO_PHRASE for label in names])
        self._gaps = GapCosts(gaps, names, cost=cost or 0, weight=weight)
        self._adjust = None
        if settings.function_weight and places:
            self._prior = np.float32(settings.function_weight) * log_prior(places, labels)
            self._adjust = self._favour_usual_phrases
        prices_gaps = cost is not None or (weight and gaps)
        steps = {
            self._uncross: prices_gaps and settings.uncross,
            self._agree_on_spines: prices_gaps and settings.spine_beam,
            self._vote: settings.vote,
            self._close_gaps: search.projective,
        }
        self._steps: list[Callable[[Arcs], None]] = [step for step, is_on in steps.items() if is_on]

    def __call__(self, scores: Mapping[str, Any], layout: Layout) -> Phrases:
        arcs = Arcs(scores["constituents"], layout, self._search, self._adjust)
        for step in self._steps:
            step(arcs)
        orders, counted = self._orders[arcs.labels["constituents"]], ~layout.is_punctuation
        evidence = np.empty((len(orders), 5), np.float32)
        for group, logs in arcs.groups:
            evidence[group.rows] = phrase_evidence(
                arcs.padded_heads(group),
                orders[group.words],
                np.exp(logs[:, :, 1:]),
                arcs.probabilities[group.words],
                counted[group.words] & group.mask,
            )[group.mask]
        labels, functions, head_functions = (
            look_up(self._labels[column], arcs.labels[column])
            for column in ("constituents", "functions", "head_functions")
        )
        heads, rows = layout.in_sentence(arcs.part_heads).tolist(), range(len(orders))
        return Phrases(AugmentedTree(heads, labels, functions, head_functions, rows), evidence)

    def _favour_usual_phrases(self, logits: dict[str, Floats], heads: Ints, rows: Rows) -> None:
        """Applies whenever an arc is labelled, and so in the later steps too."""
        functions = logits["functions"].argmax(-1)
        # The first function is none, which most words have and which says nothing.
        own = functions.nonzero()[0]
        words = np.arange(*rows.indices(len(heads))) if isinstance(rows, slice) else rows
        follows = (words > heads[rows]).view(np.uint8)
        logits["constituents"][own] += self._prior[functions[own], follows[own]]

    def _uncross(self, arcs: Arcs) -> None:
        for group, logs in arcs.groups:
            heads = arcs.padded_heads(group)
            if (crossing := crossing_arcs(heads)).any():
                costs = np.zeros(crossing.shape, np.float32)
                costs[crossing] = self._gaps.non_projective(
                    arcs.layout.texts,
                    arcs.heads,
                    group.words[crossing],
                    arcs.labels["constituents"],
                )
                uncross_arcs(heads, crossing, logs, _loss_weights(arcs, group.words), costs)
                arcs.part_heads[group.rows] = heads[group.mask]
        arcs.relabel()

    def _agree_on_spines(self, arcs: Arcs) -> None:
        labels, orders = arcs.labels["constituents"], self._orders
        if not len(rows := words_in_doubt(arcs.heads, labels, orders)):
            return
        logits, weights = arcs.logits(rows)["constituents"], _loss_weights(arcs, rows)
        heads, costs = arcs.heads[rows], self._gaps.misordered(arcs.layout.texts, arcs.heads, rows)
        labels[rows] = agree_on_spines(rows, heads, logits, orders, weights, costs, self._beam_size)
        chosen = logits[np.arange(len(rows)), labels[rows]]
        arcs.probabilities[rows] *= np.exp(chosen - logits.max(-1))

    def _vote(self, arcs: Arcs) -> None:
        for group, _ in arcs.groups:
            heads, labels = arcs.padded_heads(group), arcs.labels["constituents"][group.words]
            weights = arcs.probabilities[group.words]
            _join_phrases(arcs, group, vote_on_labels(heads, self._orders[labels], labels, weights))

    def _close_gaps(self, arcs: Arcs) -> None:
        for group, _ in arcs.groups:
            orders = self._orders[arcs.labels["constituents"][group.words]]
            _join_phrases(arcs, group, highest_inner_sisters(arcs.padded_heads(group), orders))


def rule_out_doubles(
    logits: Floats, chains: Sequence[str], undoubled: Sequence[str], heads: Ints, labels: Any
) -> None:
    """Change `(words, chains)` logits, where the best chain would double the arcs' phrase."""
    outermost = np.array([split_chain(chain)[0] for chain in chains])
    suspects = np.isin(outermost, undoubled)[logits.argmax(-1)]
    for row, category in phrases_ended(heads, labels, suspects).items():
        if category in undoubled:
            logits[row, outermost == category] = -np.inf


def _join_phrases(arcs: Arcs, group: Group, sisters: Ints) -> None:
    """Each word takes the labels that describe the phrase of its sister, `(batch, length)`."""
    sources = (group.words[:, :1] + sisters)[group.mask]
    for column in ("constituents", "head_functions"):
        arcs.labels[column][group.rows] = arcs.labels[column][sources]


def _loss_weights(arcs: Arcs, words: Ints) -> Floats:
    return np.where(arcs.layout.is_punctuation[words], _PUNCTUATION_WEIGHT, np.float32(1))
