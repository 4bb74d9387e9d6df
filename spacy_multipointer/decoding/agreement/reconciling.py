"""Finding the pair of trees that is most probable together, for the sentences whose trees conflict.

The dependencies are repaired first, which shows what each conflict is worth to them. Where the
constituents might give way for that price, they are decoded again with it. They yield where they
lose less, and the dependencies are repaired anew for what is left.
"""

from collections.abc import Mapping
from typing import Any

from ...trees.transforms.augmented import AugmentedTree
from ..arrays import Floats
from ..dependencies.decoder import DependencyDraft
from ..layout import Layout
from ..phrases import Phrases
from ..readings import PhraseDecoder
from ..scores import tables_by_first_word
from ..selection import Selection
from .conflicts import Bounds, TreePairs
from .conventions import Costs
from .offers import Offer, apply_offers, is_tempting
from .repair import repair

# Ending one conflict can make another. That is followed up only where something is given.
_N_ROUNDS = 4
# The work can grow with the cube of a sentence's length.
_MOST_WORDS = 300


def reconcile(
    scores: Mapping[str, Any],
    draft: DependencyDraft,
    phrases: Phrases,
    decode: PhraseDecoder,
    costs: Costs,
    weights: Floats,
) -> Phrases:
    """Change the draft's arcs in place, and return the phrases that go with them.

    `decode` found the phrases in these scores. `weights` say how much each word's conflicts count,
    which is more than 1 for what is given.
    """
    arcs, layout = draft.arcs, draft.arcs.layout
    columns = arcs.heads, arcs.labels["dependencies"], arcs.probabilities
    pairs = TreePairs(*columns[:2], layout.is_punctuation, weights, costs)
    tree: Any = phrases.arcs
    if not (found := pairs.read_trees(tree.heads, tree.labels, _whole_sentences(layout))):
        return phrases
    old_columns = [column.copy() for column in columns]
    pointer = scores["constituents"]
    tables = tables_by_first_word(pointer.groups, pointer.log_probabilities())
    given = set(layout.part_firsts[weights > 1].tolist())
    offers: dict[Bounds, list[Offer]] = {}
    for number in range(_N_ROUNDS + 1):
        asked = {own for own in found if not number or (own[0] in given and number < _N_ROUNDS)}
        tempted = []
        for bounds, new in repair(draft, pairs, found, asked).items():
            offers.setdefault(bounds, []).extend(new)
            if bounds[0] in given or is_tempting(new, tables[bounds[0]]):
                tempted.append(bounds)
        if not tempted:
            break
        selection = Selection(scores, layout, [start for start, _ in tempted])
        for sentence, bounds in enumerate(tempted):
            apply_offers(offers[bounds], selection, sentence)
        before = {own: _arcs_within(tree, *own) for own in tempted if own[0] not in given}
        phrases = phrases.replacing(selection.words, decode(selection.scores, selection.layout))
        # Where the constituents have not yielded, the repair stands.
        changed = [own for own in tempted if before.get(own) != _arcs_within(tree, *own)]
        for start, end in changed:
            for column, old in zip(columns, old_columns, strict=True):
                column[start:end] = old[start:end]
        if not (found := pairs.read_trees(tree.heads, tree.labels, changed)):
            break
    return phrases


def _arcs_within(tree: AugmentedTree, start: int, end: int) -> tuple[Any, Any]:
    return tree.heads[start:end], tree.labels[start:end]


def _whole_sentences(layout: Layout) -> list[Bounds]:
    """Return the first word and the end of each sentence that is neither cut nor too long."""
    parts = [(start, end) for start, end in layout.parts if end - start <= _MOST_WORDS]
    if not layout.is_cut:
        return parts
    cut = set(layout.sentence_firsts[layout.sentence_firsts != layout.part_firsts].tolist())
    return [part for part in parts if layout.sentence_firsts[part[0]] not in cut]
