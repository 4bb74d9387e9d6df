"""Sentences as NLTK's trees, to compare our matches with those of its `tgrep`."""

from nltk.tgrep import tgrep_nodes
from nltk.tree import ParentedTree


def to_nltk(sentence):
    """Each subtree knows its node's `number`."""
    tree = sentence.tree
    subtrees = [ParentedTree(word.tag, [word.text]) for word in sentence.words]
    subtrees += [ParentedTree(tree.nodes[node].label, []) for node in (tree.root, *tree.phrases)]
    subtrees[tree.root].set_label("ROOT")
    for number, subtree in enumerate(subtrees):
        subtree.number = number
        subtree.extend(subtrees[child] for child in tree.children[number])
    return subtrees[tree.root]


def tgrep_numbers(pattern, trees):
    found = tgrep_nodes(pattern, trees, search_leaves=False)
    return [sorted(subtree.number for subtree in subtrees) for subtrees in found]
