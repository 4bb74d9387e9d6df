"""A user's edits to a sentence's trees, and the parts that they have fixed by them.

Each edit changes the trees directly, and marks what it has set. So the trees always hold all that
is fixed, and a later edit wins over an earlier one that it contradicts.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ..errors import MultipointerError
from ..tokens.attributes import UNSPECIFIED
from ..trees import NO_HEAD, ROOT_LABEL, DependencyTree, Node, Sentence, Tree, find_cycle
from ..trees.constraints import Bracket
from ..trees.nodes import in_preorder

WORD_FIELDS = ("tag", "pos", "lemma", "morph")
FIELDS = ("label", "function", "parent", "head", "relation", *WORD_FIELDS)
MAX_VALUE_LENGTH = 200

Mark = tuple[str, int]
"""One of the `FIELDS`, and the number of a word or phrase."""


@dataclass(frozen=True)
class Correction:
    """A sentence as a user has left it."""

    sentence: Sentence
    fixed: frozenset[Mark] = frozenset()
    """A fixed `label` fixes the phrase's words too. See `intruders` for a fixed `parent`."""
    absent: frozenset[Bracket] = frozenset()
    """The phrases that the user has removed or relabelled."""
    is_done: bool = False

    def marked(self, field: str) -> list[int]:
        """Return the nodes of which this field is fixed, parents first."""
        return sorted(node for name, node in self.fixed if name == field)


def move(correction: Correction, moved: Sequence[int], target: int) -> Correction:
    """Put words or phrases directly under the phrase `target`."""
    tree = _tree(correction, *moved, target)
    if target < tree.root:
        raise MultipointerError("only a phrase can hold other nodes: choose a phrase's label")
    if not set(moved).isdisjoint([target, *ancestors(tree, target)]):
        raise MultipointerError("a phrase cannot move under itself")
    nodes, marks = list(tree.nodes), {("label", target)}
    for node in moved:
        nodes[node] = nodes[node]._replace(parent=target, is_head=False)
        marks |= {("label", node), ("parent", node)}
    return _with_nodes(correction, nodes, marks)


def make_phrase(correction: Correction, chosen: Sequence[int], label: str) -> Correction:
    """Make a phrase over one node, or over the words of several. Phrases that cross it shrink."""
    tree = _tree(correction, *chosen)
    if not chosen or tree.root in chosen:
        raise MultipointerError("choose the words or phrases that the new phrase is to hold")
    words = {word for node in chosen for word in tree.yields[node]}
    children = list(chosen[:1])
    if len(words) > len(tree.yields[children[0]]):
        inside = {node for node, own in enumerate(tree.yields) if words > set(own)}
        children = [node for node in sorted(inside) if tree.nodes[node].parent not in inside]
    parent = next(p for p in ancestors(tree, children[0]) if words <= set(tree.yields[p]))
    nodes = [*tree.nodes, Node(parent, _checked(label, "label"))]
    for child in children:
        nodes[child] = nodes[child]._replace(parent=len(tree.nodes), is_head=False)
    return _with_nodes(correction, nodes, {("label", len(tree.nodes))})


def remove_phrase(correction: Correction, phrase: int) -> Correction:
    """Give a phrase's children to its parent."""
    tree = _tree(correction, phrase)
    if phrase not in tree.phrases:
        raise MultipointerError("only a phrase below the root can be removed")
    nodes, old = list(tree.nodes), tree.nodes[phrase]
    for child in tree.children[phrase]:
        is_head = old.is_head and nodes[child].is_head
        nodes[child] = nodes[child]._replace(parent=old.parent, is_head=is_head)
    words = tree.yields[phrase]
    # The first of these is dropped again if another phrase has the same words.
    return _with_nodes(correction, nodes, (), {Bracket(words), Bracket(words, old.label)})


def set_head(correction: Correction, word: int, head: int) -> Correction:
    """Attach a word to `head`, or make it the root with `NO_HEAD`."""
    arcs = _arcs(correction, word, *[head] * (head != NO_HEAD))
    if head == word:
        raise MultipointerError("a word cannot be its own head")
    heads, labels, moved = list(arcs.heads), list(arcs.labels), []
    heads[word] = head
    if head == NO_HEAD:
        moved = [other for other, own in enumerate(heads) if own == NO_HEAD and other != word]
        for other in moved:
            labels[word], heads[other], labels[other] = labels[other], word, UNSPECIFIED
    elif find_cycle(heads):
        # The new head was below the word, and takes its place.
        moved, heads[head], labels[head] = [head], arcs.heads[word], labels[word]
    freed = {(field, other) for other in moved for field in ("head", "relation")}
    if (head == NO_HEAD) != (arcs.heads[word] == NO_HEAD):
        freed.add(("relation", word))
        labels[word] = labels[word] if head == NO_HEAD else UNSPECIFIED
    arcs = replace(arcs, heads=tuple(heads), labels=tuple(labels))
    fixed = correction.fixed - freed | {("head", word)}
    return replace(
        correction, sentence=replace(correction.sentence, dependencies=arcs), fixed=fixed
    )


def set_value(correction: Correction, node: int, field: str, value: str) -> Correction:
    """Set a phrase's label, a node's function, or a word's relation, tag, lemma or the like."""
    sentence, value = correction.sentence, _checked(value, field)
    if field in ("label", "function"):
        return _set_in_tree(correction, node, field, value)
    marks = {(field, node)}
    if field == "relation":
        arcs = _arcs(correction, node)
        if (value.upper() == ROOT_LABEL) != (arcs.heads[node] == NO_HEAD):
            raise MultipointerError("only the root has that role: change the word's head first")
        labels = (*arcs.labels[:node], value, *arcs.labels[node + 1 :])
        sentence = replace(sentence, dependencies=replace(arcs, labels=labels))
        # A relation means little apart from the head that the user saw it with.
        marks.add(("head", node))
    elif field in WORD_FIELDS and 0 <= node < len(sentence.words):
        words = list(sentence.words)
        words[node] = words[node]._replace(**{field: value or None})  # type: ignore[arg-type]
        sentence = replace(sentence, words=tuple(words))
    else:
        raise MultipointerError(f"this node has no {field}")
    return replace(correction, sentence=sentence, fixed=correction.fixed | marks)


def release(correction: Correction, nodes: Collection[int]) -> Correction:
    """Leave these nodes to the parser again."""
    return _consistent(
        replace(correction, fixed=frozenset(m for m in correction.fixed if m[1] not in nodes))
    )


def without_stale_graph(correction: Correction, original: Sentence) -> Correction:
    """Drop CoNLL-U's enhanced dependencies and empty nodes if the basic tree has changed."""
    sentence = correction.sentence
    new, old = sentence.dependencies, original.dependencies
    if not (new and old) or (new.heads, new.labels) == (old.heads, old.labels):
        return correction
    words = tuple(word._replace(enhanced=None) for word in sentence.words)
    ranges = tuple(row for row in sentence.extra_rows if "-" in row.columns[0])
    return replace(correction, sentence=replace(sentence, words=words, extra_rows=ranges))


def intruders(correction: Correction, node: int) -> list[Bracket]:
    """Return the phrases that stand against a node's fixed `parent`.

    These lie between the node and the nearest fixed phrase above it, and have more words than the
    node. So the parser may still put a phrase around a single word that was moved.
    """
    tree, found = _tree(correction), list[Bracket]()
    for above in ancestors(tree, node):
        bracket = Bracket(tree.yields[above], tree.nodes[above].label)
        if above == tree.root or ("label", above) in correction.fixed:
            break
        if bracket.words != tree.yields[node]:
            found.append(bracket)
    if above == tree.root:
        return [Bracket(each.words) for each in found]
    # Over the fixed phrase's own words only a label can be ruled out, and none that is fixed there.
    fixed = {Bracket(tree.yields[p], tree.nodes[p].label) for p in correction.marked("label")}
    ruled_out = (each if each.words == bracket.words else Bracket(each.words) for each in found)
    return [each for each in ruled_out if each not in fixed]


def brackets(tree: Tree) -> set[Bracket]:
    """Return each of the tree's phrases with its label, and without."""
    pairs = ((tree.yields[phrase], tree.nodes[phrase].label) for phrase in tree.phrases)
    return {Bracket(words, name) for words, label in pairs for name in (label, "")}


def renumbered(marks: Collection[Mark], numbers: Mapping[int, int]) -> frozenset[Mark]:
    """Return the marks of the nodes that have a new number."""
    return frozenset((field, numbers[node]) for field, node in marks if node in numbers)


def _set_in_tree(correction: Correction, node: int, field: str, value: str) -> Correction:
    tree = _tree(correction, node)
    if node == tree.root or (field == "label" and node < tree.root):
        raise MultipointerError(f"this node's {field} cannot be set")
    nodes, old = list(tree.nodes), tree.nodes[node]
    if field == "function":
        nodes[node] = old._replace(function=value or None)
        return _with_nodes(correction, nodes, {("label", node), ("function", node)})
    nodes[node] = old._replace(label=value)
    return _with_nodes(
        correction, nodes, {("label", node)}, {Bracket(tree.yields[node], old.label)}
    )


def _with_nodes(
    correction: Correction,
    nodes: Sequence[Node],
    marks: Collection[Mark],
    absent: Collection[Bracket] = (),
) -> Correction:
    """Return the correction with a tree of these nodes, and with further marks on them."""
    old = _tree(correction)
    tree = Tree.build(nodes, old.n_words, old.secondary_edges)
    order = in_preorder([node.parent for node in nodes], old.n_words)
    fixed = renumbered({*correction.fixed, *marks}, {node: new for new, node in enumerate(order)})
    fixed -= {("label", node) for node in range(tree.root + 1)}
    # A confidence is about one phrase with its label and words.
    known = brackets(old)
    kept = (
        node if Bracket(words, node.label) in known else node._replace(confidence=None)
        for node, words in zip(tree.nodes, tree.yields, strict=True)
    )
    sentence = replace(correction.sentence, tree=replace(tree, nodes=tuple(kept)))
    absent = correction.absent.union(absent) - brackets(tree)
    return _consistent(replace(correction, sentence=sentence, fixed=fixed, absent=absent))


def _consistent(correction: Correction) -> Correction:
    """Free the nodes whose fixed parent has gone."""
    stale = {("parent", n) for n in correction.marked("parent") if intruders(correction, n)}
    return replace(correction, fixed=correction.fixed - stale)


def ancestors(tree: Tree, node: int) -> list[int]:
    """Return the phrases above a node, from its parent to the root."""
    found = []
    while (node := tree.nodes[node].parent) >= 0:
        found.append(node)
    return found


def _tree(correction: Correction, *nodes: int) -> Tree:
    tree = correction.sentence.tree
    if tree is None or not all(0 <= node < len(tree.nodes) for node in nodes):
        raise MultipointerError("the sentence has no constituent tree with that node")
    return tree


def _arcs(correction: Correction, *words: int) -> DependencyTree:
    arcs = correction.sentence.dependencies
    if arcs is None or not all(0 <= word < len(arcs.heads) for word in words):
        raise MultipointerError("a dependency joins two words: choose a word")
    return arcs


def _checked(value: str, field: str) -> str:
    value = value.strip()
    if not value and field not in ("function", "lemma", "morph"):
        raise MultipointerError(f"the {field} cannot be empty")
    if len(value) > MAX_VALUE_LENGTH:
        raise MultipointerError(f"the {field} can have {MAX_VALUE_LENGTH} characters")
    if not value.isprintable() or (" " in value and field != "lemma"):
        raise MultipointerError(f"the {field} cannot hold a space or a control character")
    return value
