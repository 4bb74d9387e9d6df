"""Trees without gaps, in the treebank's own continuous style."""

from dataclasses import replace

from .. import Sentence, Tree
from ..alternatives import for_each_alternative
from .draft import Draft
from .heads import HeadRules, choose_heads, load_head_rules
from .penn_style import is_penn_style, restore_penn_style
from .punctuation import attach_punctuation
from .raising import raise_gaps

_RULES = ("negra", "alpino", "ptb", "ctb")


@for_each_alternative
def make_continuous(sentence: Sentence) -> Sentence:
    """Undo crossing branches, keeping the phrases and the order of the words.

    In Penn-style trees, displaced phrases go where the Penn Treebank has them. In others, each
    phrase keeps the part with its head. One that is left with only a child of its own label becomes
    one with it. A tree that needs no change comes back as it is.
    Punctuation moves only if it makes a gap, or is left at a phrase's edge or without its partner.
    """
    tree = sentence.tree
    if tree is None:
        return sentence
    is_penn = is_penn_style(sentence.words, tree)
    if not (is_penn or tree.is_discontinuous):
        return sentence
    draft = Draft(sentence.words, tree)
    if not draft.content:
        return replace(sentence, tree=raise_gaps(tree))
    has_heads = any(node.is_head for node in tree.nodes)
    if has_heads or tree.is_discontinuous:
        _complete_heads(draft, load_head_rules("ptb") if is_penn else _fitting_rules(tree))
    if is_penn:
        restore_penn_style(draft)
    else:
        draft.raise_gaps()
    draft.merge_doubles()
    result = raise_gaps(draft.finish())
    if result is tree:
        return sentence
    if not has_heads:
        result = replace(result, nodes=tuple(node._replace(is_head=False) for node in result.nodes))
    # Raising can take one mark of a pair out of the phrase that keeps the other.
    return attach_punctuation(replace(sentence, tree=result))


def _fitting_rules(tree: Tree) -> HeadRules:
    """Return the built-in rules that know the most of the tree's labels."""
    labels = {tree.nodes[phrase].label.upper() for phrase in tree.phrases}
    return max(map(load_head_rules, _RULES), key=lambda rules: len(labels & rules.by_label.keys()))


def _complete_heads(draft: Draft, rules: HeadRules) -> None:
    """Choose a head for each phrase that has none, or has punctuation for one."""
    headless = {
        phrase
        for phrase in (draft.tree.root, *draft.tree.phrases)
        if draft.children[phrase] and draft.head(phrase) is None
    }
    if headless:
        for phrase, child, _ in choose_heads(draft.words, draft.tree, rules):
            if phrase in headless:
                children = draft.children[phrase]
                draft.set_head(phrase, child if child in children else children[0])
