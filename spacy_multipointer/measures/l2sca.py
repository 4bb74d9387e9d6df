# cython: boundscheck=True
"""The production units and structures of Lu (2010), counted in one pass over a Penn-style tree.

Xiaofei Lu: Automatic analysis of syntactic complexity in second language writing. International
Journal of Corpus Linguistics 15(4). The counts keep the names that his analyzer, L2SCA, gives them.
"""

from collections.abc import Sequence
from functools import cache

from ..trees import Sentence
from ..trees.transforms.head_rules import load_head_rules
from ..trees.transforms.punctuation import is_punctuation

COUNTS = ("VP", "C", "T", "DC", "CT", "CP", "CN")
"""What `count_structures` returns. Words and sentences are counted for every language."""
RATIOS = {"MLS": ("W", "S"), "MLT": ("W", "T"), "MLC": ("W", "C")} | {
    f"{above}/{below}": (above, below)
    for above, below in (
        *(("C", "S"), ("VP", "T"), ("C", "T"), ("DC", "C"), ("DC", "T"), ("T", "S")),
        *(("CT", "T"), ("CP", "T"), ("CP", "C"), ("CN", "T"), ("CN", "C")),
    )
}

_FINITE = frozenset(("MD", "VBD", "VBP", "VBZ"))
_CLAUSES = frozenset(("S", "SINV", "SQ"))
_MAIN_CLAUSES = _CLAUSES | {"SBARQ"}
_COORDINATED = frozenset(("ADJP", "ADVP", "NP", "VP"))
# An adjective, a possessive, a prepositional phrase, a relative clause or a participle.
_NOUN_MODIFIERS = frozenset(("JJ", "POS", "PP", "S", "VBG"))
_COMPLEMENTIZERS = ("that", "That", "for", "For")

# What a phrase is or has anywhere below it, as bits.
_CLAUSE, _T_UNIT, _DEPENDENT_CLAUSE, _MODIFIER = 1, 2, 4, 8


def count_structures(sentence: Sentence) -> list[int]:
    """Return the `COUNTS` of a sentence with a continuous tree and without empty elements."""
    return _Counter(sentence).count()


class _Counter:
    def __init__(self, sentence: Sentence) -> None:
        assert sentence.tree is not None
        self.words, self.tree = sentence.words, sentence.tree
        self.children = self.tree.children
        self.names = [word.tag or "" for word in self.words]
        self.names += [node.label for node in self.tree.nodes[self.tree.n_words :]]

    def count(self) -> list[int]:
        nodes, root, names, children = self.tree.nodes, self.tree.root, self.names, self.children
        verb_phrases = t_units = dependents = complex_units = coordinations = nominals = 0
        n_fragments, clauses = 0, set()
        within = [_MODIFIER if name in _NOUN_MODIFIERS else 0 for name in names]
        for phrase in reversed(self.tree.phrases):
            label, parent, below, labels = names[phrase], nodes[phrase].parent, 0, []
            for child in children[phrase]:
                below |= within[child]
                labels.append(names[child])
            if label in _COORDINATED and "CC" in labels:
                coordinations += 1
            if len(labels) > 1 and labels.count("NP") > 1 and _has_apposition(labels):
                below |= _MODIFIER

            if label == "NP":
                nominals += bool(below & _MODIFIER) and names[parent] != "NP"
            elif label in _MAIN_CLAUSES:
                if label in _CLAUSES:
                    verb_phrases += _count_predicates(label, labels)
                    nominals += label == "S" and self._is_nonfinite_subject(phrase)
                    if self._is_clause(phrase):
                        clauses.add(phrase)
                        below |= _CLAUSE
                if parent == root or self._is_further_main_clause(phrase):
                    t_units += 1
                    complex_units += bool(below & _DEPENDENT_CLAUSE)
                    below |= _T_UNIT
            elif label == "SBAR":
                nominals += self._is_nominal_clause(phrase)
                if not clauses.isdisjoint(children[phrase]):
                    dependents += 1
                    below |= _DEPENDENT_CLAUSE
            elif label == "FRAG" and parent == root:
                # A fragment that stands alone is a clause and a T-unit, unless it holds one.
                n_fragments += not below & _CLAUSE
                t_units += not below & _T_UNIT
            within[phrase] |= below
        n_clauses = len(clauses) + n_fragments
        return [
            verb_phrases,
            n_clauses,
            t_units,
            dependents,
            complex_units,
            coordinations,
            nominals,
        ]

    def _is_clause(self, phrase: int) -> bool:
        """Return whether it has a finite verb, or is an imperative that stands alone."""
        names, own = self.names, self.children[phrase]
        if any(names[child] == "VP" and self._is_finite(child) for child in own):
            return True
        stands_alone = self.tree.nodes[phrase].parent == self.tree.root
        is_imperative = stands_alone and names[own[0]] == "VP" and names[self._head(own[0])] == "VB"
        return is_imperative or names[self._head(phrase)] in _FINITE

    def _is_finite(self, verb_phrase: int) -> bool:
        """Return whether it, or one of the verb phrases that it coordinates, has a finite head."""
        names, own = self.names, self.children[verb_phrase]
        if names[self._head(verb_phrase)] in _FINITE:
            return True
        conjuncts = [child for child in own if names[child] == "VP"]
        is_coordination = any(names[child] == "CC" for child in own)
        return is_coordination and any(names[self._head(each)] in _FINITE for each in conjuncts)

    def _is_further_main_clause(self, phrase: int) -> bool:
        """Return whether it follows a sister clause, outside any subordinate clause or verb phrase.

        The first of such clauses is not counted, because the phrase that joins them stands for it.
        """
        nodes, names = self.tree.nodes, self.names
        above = nodes[phrase].parent
        sisters = self.children[above]
        if not any(names[sister] in _MAIN_CLAUSES for sister in sisters[: sisters.index(phrase)]):
            return False
        while above >= 0 and names[above] not in ("SBAR", "VP"):
            above = nodes[above].parent
        return above < 0

    def _is_nominal_clause(self, phrase: int) -> bool:
        """Return whether a subordinate clause is a subject or a verb's complement."""
        names = self.names
        if names[self.tree.nodes[phrase].parent] != "VP" and not self._precedes_verb_phrase(phrase):
            return False
        head = self._head(phrase)
        has_complementizer = names[head] == "IN" and self._text(head) in _COMPLEMENTIZERS
        return has_complementizer or names[head] == "WHNP" or names[self.children[phrase][0]] == "S"

    def _is_nonfinite_subject(self, phrase: int) -> bool:
        """Return whether it is a gerund or an infinitive in the place of a subject."""
        names = self.names
        return self._precedes_verb_phrase(phrase) and any(
            names[child] == "VP" and names[self._head(child)] in ("TO", "VBG")
            for child in self.children[phrase]
        )

    def _precedes_verb_phrase(self, phrase: int) -> bool:
        sisters = self.children[self.tree.nodes[phrase].parent]
        return phrase != sisters[-1] and self.names[sisters[sisters.index(phrase) + 1]] == "VP"

    def _text(self, node: int) -> str | None:
        return self.words[node].text if node < self.tree.n_words else None

    def _head(self, node: int) -> int:
        """Return the head child by Collins's rules.

        This is `choose_heads` for the few labels that are asked about, whose rules all try their
        symbols in turn from the left. It spares us finding the heads of all other phrases.
        """
        names, own = self.names, self.children[node]
        if not own:
            return node
        ranks = _head_ranks(names[node])
        head = min(own, key=lambda child: ranks.get(names[child], len(ranks)))
        if head == own[0] and names[head] in ranks:
            return head
        n_words = self.tree.n_words
        content = [c for c in own if c > n_words or not is_punctuation(self.words[c])] or [head]
        if names[head] not in ranks or head not in content:
            return content[0]
        place = content.index(head)
        return content[place - 2] if place > 1 and names[content[place - 1]] == "CC" else head


@cache
def _head_ranks(label: str) -> dict[str, int]:
    (rule,) = load_head_rules("ptb").by_label[label]
    return {symbol: rank for rank, symbol in enumerate(rule.symbols)}


def _count_predicates(label: str, children: Sequence[str]) -> int:
    """Count a clause's verb phrases. In `Is it cold?`, the verb alone counts as one."""
    n_phrases = children.count("VP")
    return n_phrases or (label == "SQ" and sum(child in _FINITE for child in children))


def _has_apposition(labels: Sequence[str]) -> bool:
    """Return whether a noun phrase has another later sister of its kind, and no `and` after it."""
    places = [place for place, label in enumerate(labels) if label == "NP"]
    return any(labels[place + 1] != "CC" for place in places[:-1])
