"""Gaps for GUM's constituent trees, from its dependencies.

Those trees are parser output without traces, and would teach a model that general text has no
gaps. The dependencies are manual, and say where a fronted phrase belongs. It is moved there, as
`resolve_traces` would have moved it. A tree with a gap that cannot be placed is dropped.
"""

from collections.abc import Container, Iterator
from dataclasses import replace
from typing import NamedTuple

from spacy_multipointer.transforms.punctuation import is_punctuation
from spacy_multipointer.trees import DependencyTree, Sentence, Tree, TreeError

_CLAUSES = ("S", "SQ", "SINV")
_TOPICS = ("ccomp", "obj")
_WH_TAGS = ("WP", "WP$", "WDT")
_IN_VERB_PHRASE = ("obj", "iobj", "obl", "advmod", "mark", "xcomp", "ccomp")
ADVERBIALS = {"when": "TMP", "whenever": "TMP", "where": "LOC", "why": "PRP", "how": "MNR"}


class _Move(NamedTuple):
    phrase: int
    parent: int | None
    """`None` if the phrase belongs elsewhere, but the dependencies do not tell where."""
    function: str | None = None


def restore_gaps(sentence: Sentence) -> Sentence:
    if sentence.tree is None or sentence.dependencies is None:
        return sentence
    layers = _Layers(sentence, sentence.tree, sentence.dependencies)
    moves = [*layers.wh_phrases(), *layers.topics(), *layers.extraposed_subjects()]
    nodes = list(sentence.tree.nodes)
    for phrase, parent, function in moves:
        if parent is None:
            return replace(sentence, tree=None)
        nodes[phrase] = nodes[phrase]._replace(parent=parent, function=function)
        if nodes[phrase].label == "NP" and layers.is_wh(phrase):
            nodes[phrase] = nodes[phrase]._replace(label="WHNP")
    try:
        tree = Tree.build(nodes, len(sentence.words))
    except TreeError:
        # The layers contradict each other.
        return replace(sentence, tree=None)
    is_unexplained = not sentence.dependencies.is_projective and not tree.is_discontinuous
    return replace(sentence, tree=None if is_unexplained else tree)


class _Layers:
    def __init__(self, sentence: Sentence, tree: Tree, arcs: DependencyTree) -> None:
        self.words, self.tree, self.nodes, self.heads = sentence.words, tree, tree.nodes, arcs.heads
        self.relations = [label.partition(":")[0] for label in arcs.labels]

    def is_wh(self, phrase: int) -> bool:
        first = self.words[self.tree.yields[phrase][0]]
        label = self.nodes[phrase].label
        return label.startswith("WH") or (label == "NP" and first.tag in _WH_TAGS)

    def wh_phrases(self) -> Iterator[_Move]:
        for phrase in self.tree.phrases:
            parent = self.nodes[phrase].parent
            if self.nodes[parent].label in ("SBAR", "SBARQ") and self.is_wh(phrase):
                later = (sister for sister in self.tree.children[parent] if sister > phrase)
                if clause := next((s for s in later if self.nodes[s].label in _CLAUSES), None):
                    yield from self._inversion(phrase, clause) or [self._wh_move(phrase, clause)]

    def topics(self) -> Iterator[_Move]:
        """Quotations, objects and predicates that stand before their verb phrase."""
        for phrase in self.tree.phrases:
            node = self.nodes[phrase]
            later = (sister for sister in self.tree.children[node.parent] if sister > phrase)
            verbal = next((sister for sister in later if self.nodes[sister].label == "VP"), None)
            if verbal is None or self.nodes[node.parent].label not in ("S", "SINV"):
                continue
            word = self._top_word(phrase)
            if node.function == "PRD" and self.nodes[node.parent].label == "SINV":
                yield _Move(phrase, verbal, "TPC")
            elif word is None or node.function == "SBJ":
                continue
            elif self.relations[word] in _TOPICS and self.heads[word] in self.tree.yields[verbal]:
                yield _Move(phrase, self._lowest(self.heads[word], ("VP",), verbal), "TPC")

    def extraposed_subjects(self) -> Iterator[_Move]:
        """In `It is hard to say`, the clause joins `it`."""
        for word, (verb, relation) in enumerate(zip(self.heads, self.relations, strict=True)):
            if relation == "csubj" and (it := self._dependent(verb, "expl")) is not None:
                clause, subject = self._highest(word, without=verb), self.nodes[it].parent
                fits = self.nodes[clause].label[:1] == "S" and self.nodes[subject].label == "NP"
                yield _Move(clause, subject if fits else None)

    def _inversion(self, phrase: int, clause: int) -> list[_Move]:
        """In `What is it`, the parser often takes `what` for the subject, and makes a VP."""
        if (word := self._top_word(phrase)) is None or self.nodes[clause].label != "SQ":
            return []
        copula, noun = self._dependent(word, "cop"), self._dependent(word, "nsubj")
        if copula is None or noun is None:
            return []
        parent, subject = self.nodes[copula].parent, self._highest(noun, without=copula)
        if self.nodes[subject].parent != parent or parent not in self.tree.children[clause]:
            return []
        moves = [_Move(c, clause, self.nodes[c].function) for c in self.tree.children[parent]]
        return [*moves, _Move(subject, clause, "SBJ"), _Move(phrase, clause, "PRD")]

    def _wh_move(self, phrase: int, clause: int) -> _Move:
        word, inside = self._top_word(phrase), self.tree.yields[clause]
        if self.nodes[phrase].function == "SBJ":
            return _Move(phrase, clause, "SBJ")
        if word is None:
            return _Move(phrase, None)
        if (preposition := self._dependent(word, "case")) in inside:
            return _Move(phrase, self._lowest(preposition, ("PP",), clause))
        if (copula := self._dependent(word, "cop")) in inside:
            return _Move(phrase, self.nodes[copula].parent, "PRD")
        for head, relation in self._arcs(word):
            if head in inside and relation in ("nsubj", "csubj"):
                parent = self._lowest(head, _CLAUSES, clause) or clause
                is_taken = any(self.nodes[c].function == "SBJ" for c in self.tree.children[parent])
                return _Move(phrase, None if is_taken else parent, "SBJ")
            if head in inside and relation in _IN_VERB_PHRASE:
                is_adverb = self.nodes[phrase].label == "WHADVP"
                function = ADVERBIALS.get(self.words[word].text.lower()) if is_adverb else None
                return _Move(phrase, self._lowest(head, ("VP", *_CLAUSES), clause), function)
        return _Move(phrase, None)

    def _arcs(self, word: int) -> Iterator[tuple[int, str]]:
        """A free relative's role in its own clause is not in the basic dependencies."""
        yield self.heads[word], self.relations[word]
        for arc in (self.words[word].enhanced or "").split("|"):
            head, _, relation = arc.partition(":")
            if head.isdecimal():
                yield int(head) - 1, relation.partition(":")[0]
        if self.words[word].tag == "WRB" and (verb := self._dependent(word, "advcl")) is not None:
            yield verb, "advmod"

    def _top_word(self, phrase: int) -> int | None:
        """The one word whose head is outside the phrase."""
        own = self.tree.yields[phrase]
        tops = [w for w in own if self.heads[w] not in own and not is_punctuation(self.words[w])]
        return tops[0] if len(tops) == 1 else None

    def _dependent(self, head: int, relation: str) -> int | None:
        arcs = enumerate(zip(self.heads, self.relations, strict=True))
        return next((word for word, arc in arcs if arc == (head, relation)), None)

    def _lowest(self, node: int, labels: Container[str], top: int) -> int | None:
        while node != top:
            node = self.nodes[node].parent
            if self.nodes[node].label in labels:
                return node
        return None

    def _highest(self, node: int, *, without: int) -> int:
        while without not in self.tree.yields[self.nodes[node].parent]:
            node = self.nodes[node].parent
        return node
