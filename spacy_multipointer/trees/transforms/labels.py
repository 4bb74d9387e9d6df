"""Trees without the phrases of some categories, such as the NML that older treebanks lack."""

from collections.abc import Collection
from dataclasses import replace

from .. import Sentence, Tree
from ..alternatives import for_each_alternative


@for_each_alternative
def drop_labels(sentence: Sentence, labels: Collection[str]) -> Sentence:
    """Replace each phrase that has one of the labels with its children."""
    tree = sentence.tree
    if tree is None or not any(tree.nodes[phrase].label in labels for phrase in tree.phrases):
        return sentence
    nodes = list(tree.nodes)
    # Parents come first, so a dropped phrase already hangs from one that is kept.
    for phrase in tree.phrases:
        if (dropped := nodes[phrase]).label in labels:
            for child in tree.children[phrase]:
                is_head = dropped.is_head and nodes[child].is_head
                nodes[child] = nodes[child]._replace(parent=dropped.parent, is_head=is_head)
    # The dropped phrases have no words left, so building the tree removes them.
    return replace(sentence, tree=Tree.build(nodes, tree.n_words, tree.secondary_edges))
