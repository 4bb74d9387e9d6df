"""Finding the pair of trees that is most probable together, for the sentences whose trees conflict.

The dependencies are repaired first, which shows what each conflict is worth to them. The
constituents are then decoded again with that price on what would end the conflict. They yield
where they lose less, and the dependencies are repaired anew for what is left.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from ...trees import stretches
from ..arrays import Floats
from ..dependencies.decoder import DependencyDraft
from ..layout import Layout
from ..phrases import Phrases
from ..readings import PhraseDecoder
from ..selection import Selection, normalize
from .conflicts import Conflict, TreePairs
from .conventions import EXITS, Costs
from .repair import repair

# The constituents hardly ever yield for a lower price.
_LEAST_PRICE = 0.5
# Both trees are right less often than their scores say, and the constituents lose more by it.
_PRICE_WEIGHT = 0.5


class Reconciler:
    """Makes a batch's trees agree, given the decoder that found its constituents."""

    def __init__(self, costs: Costs, decode: PhraseDecoder) -> None:
        self.costs, self._decode = costs, decode

    def __call__(
        self,
        scores: Mapping[str, Any],
        draft: DependencyDraft,
        phrases: Phrases,
        weights: Floats,
    ) -> Phrases:
        """Change the draft's arcs in place, and return the phrases that go with them.

        `scores` are those of the constituents. `weights` say how much each word's conflicts count.
        """
        arcs, layout = draft.arcs, draft.arcs.layout
        columns = arcs.heads, arcs.labels["dependencies"], arcs.probabilities
        pairs = TreePairs(*columns[:2], layout.is_punctuation, weights, self.costs)
        tree: Any = phrases.arcs
        if not (sentences := pairs.read_trees(tree.heads, tree.labels, _whole_sentences(layout))):
            return phrases
        old_columns = [column.copy() for column in columns]
        priced = {
            sentence: conflicts
            for sentence, conflicts in zip(sentences, repair(draft, pairs, sentences), strict=True)
            if sum(price for _, price in conflicts) > _LEAST_PRICE
        }
        if not priced:
            return phrases
        selection = Selection(scores, layout, [start for start, _ in priced])
        for column, old in zip(columns, old_columns, strict=True):
            column[selection.words] = old[selection.words]
        for number, ((start, end), conflicts) in enumerate(priced.items()):
            pairs.cost(start, end, None)
            for conflict, price in conflicts:
                self._offer(selection, number, pairs, conflict, price * _PRICE_WEIGHT)
        phrases = phrases.replacing(
            selection.words, self._decode(selection.scores, selection.layout)
        )
        repair(draft, pairs, pairs.read_trees(tree.heads, tree.labels, list(priced)))
        return phrases

    def _offer(
        self,
        selection: Selection,
        sentence: int,
        pairs: TreePairs,
        conflict: Conflict,
        price: float,
    ) -> None:
        """Change a sentence's scores by the price, in favour of trees without the conflict."""
        start = selection.words.item(selection.bounds[sentence])
        bounds, phrase = (start, start + selection.length(sentence)), conflict.phrase
        head, has_spans = pairs.head_word(phrase), "spans" in selection.scores
        if conflict.kind == EXITS:
            # A child is to leave the phrase.
            word, own = pairs.child(phrase, conflict.word, *bounds)
            if word == head:
                word, own = pairs.child(phrase, conflict.other, *bounds)
            words = pairs.words(phrase, *bounds)
            targets, price = [target for target in words if target not in own], -price
        else:
            # The dependent's child is to join the phrase of its head.
            word, own = pairs.child(phrase, conflict.word, *bounds)
            targets = pairs.projection(conflict.other, phrase, *bounds)
            words = sorted({*own, *targets})
        if word != head:
            logs = selection.arcs("constituents", sentence)[word - start]
            logs[[target - start + 1 for target in targets]] += price
            normalize(logs)
        marks = selection.layout.is_punctuation[selection.bounds[sentence] :]
        first, last = words[0] - start, words[-1] - start
        if has_spans and all(
            marks[end - start : following - start].all()
            for (_, end), (following, _) in pairwise(stretches(words))
        ):
            selection.chart(sentence)[first, last + 1] += price


def _whole_sentences(layout: Layout) -> list[tuple[int, int]]:
    """Return the first word and the end of each sentence that is not parsed in parts."""
    parts = list(pairwise(layout.part_bounds.tolist()))
    if not layout.is_cut:
        return parts
    cut = set(layout.sentence_firsts[layout.sentence_firsts != layout.part_firsts].tolist())
    return [part for part in parts if layout.sentence_firsts[part[0]] not in cut]
