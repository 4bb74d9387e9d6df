"""Continuous trees by raising: each phrase keeps the unbroken part around its head (Boyd, 2007)."""

from .. import Tree


def raise_gaps(tree: Tree) -> Tree:
    """The tree without gaps. It has the same phrases, and each keeps its head."""
    if not tree.is_discontinuous:
        return tree
    nodes = [
        node if parent == node.parent else node._replace(parent=parent, is_head=False)
        for node, parent in zip(tree.nodes, raised_parents(tree), strict=True)
    ]
    return Tree.build(nodes, tree.n_words, tree.secondary_edges)


def raised_parents(tree: Tree) -> list[int]:
    """Each node's parent, once those that a gap cuts off from their phrase's head have gone up.

    They stop at the first phrase whose head they reach without a gap.
    """
    parents = [node.parent for node in tree.nodes]
    starts = list(range(len(parents)))
    ends = [start + 1 for start in starts]
    raised: dict[int, list[int]] = {}
    for phrase in reversed(tree.phrases):
        head = tree.head_child(phrase)
        children = sorted([*tree.children[phrase], *raised.pop(phrase, ())], key=starts.__getitem__)
        first = last = children.index(head)
        while first and ends[children[first - 1]] == starts[children[first]]:
            first -= 1
        while last + 1 < len(children) and ends[children[last]] == starts[children[last + 1]]:
            last += 1
        starts[phrase], ends[phrase] = starts[children[first]], ends[children[last]]
        for child in children[:first] + children[last + 1 :]:
            parents[child] = parents[phrase]
            raised.setdefault(parents[phrase], []).append(child)
    return parents
