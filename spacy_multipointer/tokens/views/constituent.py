# cython: boundscheck=True
"""A phrase, as a view of a Doc."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc, Span, Token

from ...errors import MultipointerError
from ...trees import ROOT_LABEL, Sentence, stretches
from ..conversion import entry_to_sentence
from ..storage.index import Entry

if TYPE_CHECKING:
    import nltk

_GAP = " ... "


class Constituent:
    """A phrase, or the root of a sentence. Unlike a `Span` it can have gaps.

    Two are equal if they have the same tokens of the same sentence, and the same labels and
    functions from there down. So a constituent equals its counterpart in a copy of the Doc, and in
    an alternative tree that has left it as it is.
    """

    __slots__ = ("_doc", "_entry", "_node", "_tree")

    def __init__(self, doc: Doc, entry: Entry, node: int) -> None:
        """Make a view of one node. Users get constituents from the extensions instead."""
        self._doc, self._entry, self._node, self._tree = doc, entry, node, entry.tree

    @property
    def doc(self) -> Doc:
        """The Doc that the phrase is in."""
        return self._doc

    @property
    def label(self) -> str:
        """The category, such as `NP`; `ROOT` for the root of a sentence."""
        nodes = self._tree.nodes
        return ROOT_LABEL if self._node == nodes.n_words else nodes.labels[self._node]

    @property
    def function(self) -> str | None:
        """The role in the parent, such as `su`."""
        return self._tree.nodes.functions[self._node]

    @property
    def confidence(self) -> float | None:
        """The probability that the phrase, or a root's whole tree, is right; `None` if unknown."""
        return self._tree.nodes.confidences[self._node]

    @property
    def tokens(self) -> list[Token]:
        """The words in sentence order, without white space."""
        return self._entry.tokens(self._doc, self._tree.words(self._node))

    @property
    def spans(self) -> list[Span]:
        """A `Span` for each unbroken stretch. White space between its words breaks nothing."""
        spans = []
        for start, end in stretches(self._tree.words(self._node)):
            first, last = self._entry.tokens(self._doc, (start, end - 1))
            spans.append(self._doc[first.i : last.i + 1])
        return spans

    @property
    def text(self) -> str:
        """The text, with ` ... ` for each gap."""
        return _GAP.join(span.text for span in self.spans)

    @property
    def start_char(self) -> int:
        """Where the first word starts in the Doc's text."""
        return self._entry.offsets[self._tree.firsts[self._node]]

    @property
    def end_char(self) -> int:
        """Where the last word ends. Any gaps lie between the two."""
        last = self._tree.lasts[self._node]
        return self._entry.offsets[last] + len(self._entry.texts[last])

    @property
    def head(self) -> Token:
        """The head word, which is that of the head child."""
        return self._entry.token(self._doc, self._tree.links()[1][self._node])

    @property
    def parent(self) -> "Constituent | None":
        """The constituent directly above; `None` for the root."""
        parent = self._tree.nodes.parents[self._node]
        return None if parent < 0 else Constituent(self._doc, self._entry, parent)

    @property
    def children(self) -> "list[Constituent | Token]":
        """The phrases and words directly below, ordered by their first word."""
        doc, entry, root = self._doc, self._entry, self._tree.nodes.n_words
        return [
            entry.token(doc, child) if child < root else Constituent(doc, entry, child)
            for child in self._tree.links()[0][self._node]
        ]

    @property
    def is_discontinuous(self) -> bool:
        """Whether this constituent itself has a gap."""
        return self._tree.has_gap(self._node)

    def to_dict(self) -> dict[str, Any]:
        """Return the phrase as plain data, with its tokens and head as indices in the Doc."""
        return {
            "label": self.label,
            "function": self.function,
            "text": self.text,
            "start_char": self.start_char,
            "end_char": self.end_char,
            "tokens": [token.i for token in self.tokens],
            "head": self.head.i,
            "is_discontinuous": self.is_discontinuous,
            "confidence": self.confidence,
        }

    def to_discbracket(self) -> str:
        """Return one line of brackets, whose leaves are `index=word`, from 0 in the sentence."""
        from ...treebanks.formats.discbracket import format_tree

        sentence, node = locate(self)
        return format_tree(sentence, node=node)

    def to_nltk(self, *, indices: bool = False) -> "nltk.Tree":
        """Return an `nltk.Tree` with each word under its tag, or under `_` if it has none.

        NLTK has no crossing branches, so the leaves of a tree with gaps are not in sentence order.
        With `indices` they are the words' numbers in the sentence, which `nltk.TreePrettyPrinter`
        draws with crossings.
        """
        try:
            from nltk import Tree as NltkTree
        except ImportError as error:
            raise MultipointerError("`to_nltk` needs NLTK: run `pip install nltk`") from error

        top = NltkTree(self.label, [])
        pending = [(self, top)]
        for constituent, tree in pending:
            for child in constituent.children:
                if isinstance(child, Constituent):
                    tree.append(NltkTree(child.label, []))
                    pending.append((child, tree[-1]))
                else:
                    leaf = self._entry.word(child) if indices else child.text
                    tree.append(NltkTree(child.tag_ or "_", [leaf]))
        return top

    def _repr_svg_(self) -> str:
        from ...draw import render_svg

        sentence, node = locate(self)
        return render_svg(sentence, node=node)

    def __len__(self) -> int:
        """Return the number of `tokens`."""
        return self._tree.sizes[self._node]

    def __iter__(self) -> Iterator[Token]:
        """Iterate over the `tokens`."""
        return iter(self.tokens)

    def __repr__(self) -> str:
        try:
            return f"<Constituent {self.label} {self.text!r}>"
        except MultipointerError:
            return f"<Constituent {self.label}, from before the tokens changed>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Constituent):
            return NotImplemented
        if self._entry is other._entry:
            return self._node == other._node
        return self._place() == other._place() and self._contents() == other._contents()

    def __hash__(self) -> int:
        return hash(self._place())

    def _place(self) -> tuple[object, ...]:
        entry = self._entry
        first = entry.rows[self._tree.firsts[self._node]]
        return first, len(self), entry.record["checksum"], self.label, self.function

    def _contents(self) -> list[tuple[Any, ...]]:
        """Return the words and phrases below, each with its parent counted from this one."""
        top, nodes, rows = self._node, self._tree.nodes, self._entry.rows
        parents, functions = nodes.parents, nodes.functions
        found: list[tuple[Any, ...]] = [
            (rows[word], parents[word] - top, functions[word]) for word in self._tree.words(top)
        ]
        # The phrases are in pre-order, so those below this one follow it.
        for node in range(top + 1, len(parents)):
            if parents[node] < top:
                break
            found.append((nodes.labels[node], parents[node] - top, functions[node]))
        return found


def phrases_of(doc: Doc, entry: Entry) -> list[Constituent]:
    """Return all phrases of a sentence but its root, parents first."""
    tree, found = entry.tree, []
    for node in range(len(entry.rows) + 1, len(tree.sizes)):
        # This is `__init__` without its call and its look-up of the tree, which cost half the time.
        phrase = Constituent.__new__(Constituent)
        phrase._doc, phrase._entry, phrase._node, phrase._tree = doc, entry, node, tree
        found.append(phrase)
    return found


def locate(constituent: Constituent, *, dependencies: bool = False) -> tuple[Sentence, int]:
    """Return the constituent's sentence, with the tokens' tags and spacing, and its node there."""
    sentence = entry_to_sentence(constituent._doc, constituent._entry, dependencies=dependencies)
    return sentence, constituent._node
