"""Whether a model's tree is of a kind that the treebank has.

A teacher that puts a subject inside the verb phrase once in twenty sentences teaches that too.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from ...trees import Tree

# A kind of node is judged only if the treebank has it this often.
_FEWEST_NODES = 1000
_LOWEST_SHARE = 0.002

_Kind = tuple[str, str | None]


class Plausibility:
    def __init__(self, treebank: Iterable[Tree]) -> None:
        self.places = Counter(place for tree in treebank for place in _places(tree))
        self.kinds: Counter[_Kind] = Counter()
        for (kind, _), count in self.places.items():
            self.kinds[kind] += count

    def allows(self, tree: Tree) -> bool:
        """Not if a node with a function stands where the treebank hardly ever has one like it."""
        return all(
            self.kinds[kind] < _FEWEST_NODES
            or self.places[kind, place] >= _LOWEST_SHARE * self.kinds[kind]
            for kind, place in _places(tree)
        )


def _places(tree: Tree) -> Iterator[tuple[_Kind, tuple[str, bool]]]:
    """Each such node's kind, its parent's category, and whether it comes first there."""
    for number, node in enumerate(tree.nodes):
        if node.function and node.parent > tree.root:
            is_first = tree.children[node.parent][0] == number
            yield (node.label, node.function), (tree.nodes[node.parent].label, is_first)
