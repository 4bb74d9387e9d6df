"""How a treebank's two layers fit together, and what it costs to depart from that.

There are three kinds of configuration. In one of `exits`, two words of a phrase have their heads
outside it. In one of `arcs`, a phrase is the lowest over both ends of an arc, and also holds the
head's own head. In one of `heads`, a phrase has a head word with a certain tag. A configuration is
a convention if it is common beside the rarest of its parts, and the rarer it is, the more it costs.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import count
from typing import Any

import numpy as np

from ...trees.transforms.augmented import joined_category, split_chain, split_label
from ..arrays import Floats, Ints
from ..numbering import renumber

EXITS, ARCS, HEADS = KINDS = "exits", "arcs", "heads"
# Plain data: the counts of the `categories`, `relations` and `tags`, and for each kind a row for
# each configuration that was seen, which names its parts and ends with its count. `doubled`
# lists the categories that were seen with an only child of the same category, and `word_functions`
# says whether words have functions, as phrases do.
Conventions = Mapping[str, Any]

# A configuration is free from this rate on. Each is taken to have been seen this many more times.
_FREE_RATE, _EXTRA_COUNT = 0.02, 1.0
# For each kind: the log-probability that it costs for each factor of e that it is rarer, the least
# cost that counts, and the greatest. On dev data, a tree that gave up more mostly got worse.
_SCALES = {EXITS: (0.7, 0.7, 1.7), ARCS: (0.7, 0.7, 1.35), HEADS: (1.1, 2.5, 5.5)}


class Costs:
    """The cost of each configuration, for a model with these dependency labels.

    Categories and tags are numbered from 1. Whatever the conventions have hardly seen is free.
    A network whose log-odds are too large by the factor `temperature` gets costs to match.
    """

    def __init__(
        self, conventions: Conventions, relations: Sequence[str], temperature: float
    ) -> None:
        self.categories: list[str] = ["", *conventions["categories"]]
        self.relations = relations
        tags = ["", *conventions["tags"]]
        names = {"categories": self.categories, "relations": relations, "tags": tags}
        self._numbers = {part: dict(zip(own, count())) for part, own in names.items()}

        def table(kind: str, *parts: str) -> Floats:
            weight, least, greatest = _SCALES[kind]
            totals = [[conventions[part].get(name, 0) for name in names[part]] for part in parts]
            rarest = reduce(np.minimum, np.ix_(*totals))
            counts = np.zeros(rarest.shape)
            for *own, n in conventions[kind]:
                place = tuple(
                    self._numbers[p].get(name) for p, name in zip(parts, own, strict=True)
                )
                if None not in place:
                    counts[place] = n
            rates = (counts + _EXTRA_COUNT) / (rarest + _EXTRA_COUNT)
            costs = np.minimum(weight * np.log(_FREE_RATE / rates), greatest)
            return np.where(costs >= least, temperature * costs, 0).astype(np.float32)

        exits = table(EXITS, "categories", "relations", "relations")
        self.exits = np.minimum(exits, exits.swapaxes(1, 2))
        """By the category and the relations of both words."""
        self.arcs = table(ARCS, "categories", "relations")
        """By the category and the relation."""
        self._heads = table(HEADS, "categories", "tags")
        self.labels: dict[str, tuple[int, int]] = {}
        """What `split` has returned for each label."""

    def split(self, label: str) -> tuple[int, int]:
        """Return the order of an augmented arc's label, or -1, and the number of its category."""
        order, category = split_label(label)[1], joined_category(label)
        parts = -1 if order is None else order, self._numbers["categories"].get(category, 0)
        return self.labels.setdefault(label, parts)

    def of_heads(self, labels: Sequence[str]) -> Floats:
        """Return the `(tags, labels)` costs of chains or arc labels, over a head with each tag."""
        chains = (split_chain(split_label(label)[0]) for label in labels)
        links = ([self._numbers["categories"].get(link, 0) for link in own] for own in chains)
        return np.stack([self._heads[own].max(axis=0, initial=0) for own in links], axis=1)

    def number_tags(self, tags: Sequence[str], indices: Ints) -> Ints:
        """Return the number of the tag at each of the indices."""
        return renumber(tags, indices, self._numbers["tags"])
