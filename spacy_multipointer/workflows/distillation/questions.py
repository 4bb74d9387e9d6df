"""Penn-style trees for English questions, by rule from their Universal Dependencies.

The English treebanks have about a thousand questions with dependencies, and a few dozen with
constituents. A teacher therefore gets their dependencies right, and their constituents wrong.
"""

from collections.abc import Iterable
from dataclasses import replace

from ...trees import NO_HEAD, ROOT_LABEL, DependencyTree, Node, Sentence, Tree
from ...trees.transforms.punctuation import attach_punctuation

_ADVERBIALS = {"when": "TMP", "whenever": "TMP", "where": "LOC", "why": "PRP", "how": "MNR"}
_LABELS = {"ADJ": "ADJP", "ADV": "ADVP", "INTJ": "INTJ", "SCONJ": "ADVP"}
_CLAUSE_SIGNS = {"aux", "cop", "csubj", "expl", "mark", "nsubj"}
_AROUND_PREDICATE = _CLAUSE_SIGNS | {"advcl", "cc", "discourse", "obl", "vocative"}
_OUTSIDE_VERB_PHRASE = {"cc", "discourse", "vocative"}
# With the label that such a modifier has if it is more than a word.
_IN_BASE_PHRASE = {"amod": "ADJP", "advmod": "ADVP", "compound": "NML", "nummod": "QP"}
_PARTS = {"det", "fixed", "flat", "goeswith"}
_UNSUPPORTED = {"dep", "dislocated", "list", "orphan", "parataxis", "reparandum"}


class _Unsupported(Exception):
    pass


def is_question(sentence: Sentence) -> bool:
    return sentence.dependencies is not None and sentence.words[-1].text == "?"


def rebuild_question(sentence: Sentence) -> Sentence:
    """With a new tree, or with none if the rules do not cover the sentence."""
    assert sentence.dependencies is not None
    try:
        tree = _Builder(sentence, sentence.dependencies).build()
    except _Unsupported:
        return replace(sentence, tree=None)
    rebuilt = attach_punctuation(replace(sentence, tree=tree))
    return rebuilt if _has_only_wh_gaps(rebuilt) else replace(sentence, tree=None)


def _has_only_wh_gaps(sentence: Sentence) -> bool:
    tree = sentence.tree
    assert tree is not None
    moved = {w for p in tree.phrases if tree.nodes[p].label[:2] == "WH" for w in tree.yields[p]}
    others = [word for word in range(tree.n_words) if word not in moved]
    return not tree.select_words(others).is_discontinuous


class _Builder:
    """A phrase holds all that depends on its head, so a fronted word leaves a gap by itself."""

    def __init__(self, sentence: Sentence, arcs: DependencyTree) -> None:
        self.words, self.heads, self.labels = sentence.words, arcs.heads, arcs.labels
        self.relations = [label.partition(":")[0] for label in arcs.labels]
        self.root = len(self.words)
        self.nodes = [Node(self.root)] * self.root + [Node(-1, ROOT_LABEL)]

    def build(self) -> Tree:
        if not _UNSUPPORTED.isdisjoint(self.relations) or self.heads.count(NO_HEAD) > 1:
            raise _Unsupported
        head = self.heads.index(NO_HEAD)
        if self._is_clause(head):
            top = self._clause(head)
        else:
            top = self._add("FRAG", [self._phrase(head)])
        self._attach(top, [w for w, relation in enumerate(self.relations) if relation == "punct"])
        tree = Tree.build(self.nodes, self.root)
        if len(tree.children[tree.root]) > 1:
            raise _Unsupported
        return tree

    def _phrase(self, word: int) -> int:
        if self._is_clause(word):
            return self._clause(word)
        return self._nominal(word, self._dependents(word))

    def _clause(self, word: int) -> int:
        rest = self._dependents(word)
        if self._take(rest, "conj") or len(subjects := self._take(rest, "expl", "nsubj")) > 2:
            raise _Unsupported
        marks, copulas = self._take(rest, "mark"), self._take(rest, "cop")
        verbs = [*self._take(rest, "aux"), *(m for m in marks if self.words[m].tag == "TO")]
        verbs = sorted(verbs + (copulas or [word]))
        is_main = self.heads[word] == NO_HEAD
        fronted = self._fronted(word)
        is_inverted = is_main and bool(subjects) and verbs[0] < subjects[0]
        clause = self._add("SQ" if is_inverted or (is_main and subjects and fronted) else "S", [])
        # The phrase that each verb is in.
        homes = [clause] * is_inverted
        for _ in verbs[is_inverted:]:
            homes.append(self._add("VP", []))
            self._attach(homes[-2] if len(homes) > 1 else clause, homes[-1:])
        for verb, home in zip(verbs, homes, strict=True):
            self._attach(home, [verb])
        # After `there`, the other subject is a predicate.
        for subject, home, role in zip(subjects, (clause, homes[-1]), ("SBJ", "PRD"), strict=False):
            self._attach(home, [self._phrase(subject)], role)
        if copulas:
            own = [d for d in rest if self._is_in_predicate(d, word)]
            rest = [dependent for dependent in rest if dependent not in own]
            self._attach(homes[-1], [self._nominal(word, own)], "PRD")

        outer = [mark for mark in marks if mark not in verbs]
        for dependent in rest:
            node, function = self._modifier(dependent)
            before = [home for verb, home in zip(verbs, homes, strict=True) if verb < dependent]
            if self.nodes[node].label[:2] == "WH" or (not before and self._fronted(dependent)):
                self._attach(homes[-1], [node], function)
            elif is_main and fronted and dependent < fronted[0]:
                outer.append(node)
            elif not before or self.relations[dependent] in _OUTSIDE_VERB_PHRASE:
                self._attach(clause, [node], function)
            else:
                self._attach(before[-1], [node], function)
        return self._wrap(word, clause, outer, has_subject=bool(subjects))

    def _wrap(self, word: int, clause: int, outer: list[int], *, has_subject: bool) -> int:
        if self.heads[word] == NO_HEAD:
            if self._fronted(word):
                return self._add("SBARQ", [*outer, clause])
            self._attach(clause, outer)
            return clause
        is_participle = self.words[word].tag in ("VBG", "VBN")
        if outer and not has_subject and self.words[word].tag == "VBG":
            self._attach(preposition := self._add("PP", outer), [clause], "NOM")
            return preposition
        if self.relations[word] == "acl" and not (outer or has_subject) and is_participle:
            return next(n for n, node in enumerate(self.nodes) if node[:2] == (clause, "VP"))
        return self._add("SBAR", [*outer, clause]) if outer or has_subject else clause

    def _modifier(self, word: int) -> tuple[int, str | None]:
        text, relation = self.words[word].text.lower(), self.relations[word]
        if self.labels[word] == "compound:prt":
            return self._add("PRT", [word]), None
        if relation == "cc" or self._is_negation(word):
            return word, None
        is_predicate = relation == "xcomp" and not self._is_clause(word)
        adverbial = _ADVERBIALS.get(text) if relation == "advmod" else None
        return self._phrase(word), "PRD" if is_predicate else adverbial

    def _nominal(self, word: int, rest: list[int]) -> int:
        is_wh = self._is_wh(word)
        if is_wh and self._take(list(rest), "acl", "advcl"):
            raise _Unsupported
        conjunctions, conjuncts = self._take(rest, "cc"), self._take(rest, "conj")
        cases = self._take(rest, "case")
        base = [word, *(case for case in cases if self.words[case].tag == "POS")]
        prepositions = [w for case in cases if case not in base for w in self._subtree(case)]
        label, later = _LABELS.get(self.words[word].pos or "", "NP"), []
        for dependent in rest:
            relation, words = self.relations[dependent], self._subtree(dependent)
            is_owner = self.labels[dependent] == "nmod:poss"
            if relation in _PARTS or (len(words) == 1 and (is_owner or dependent < word)):
                base += words
            elif is_owner or (label != "NP" and relation not in _IN_BASE_PHRASE):
                base.append(self._phrase(dependent))
            elif relation in _IN_BASE_PHRASE and dependent < word:
                wh = "WH" * (self._is_wh(words[0]) and relation == "amod")
                base.append(self._add(wh + _IN_BASE_PHRASE[relation], words))
            else:
                later.append(self._phrase(dependent))
            is_wh |= dependent < word and self._is_wh(words[0])
        label = "WH" * is_wh + label
        node = self._add(label, base)
        if later:
            node = self._add(label, [node, *later])
        if conjuncts:
            node = self._coordinate(node, conjuncts)
        if prepositions:
            node = self._add("WHPP" if is_wh and cases[0] < word else "PP", [*prepositions, node])
        if conjunctions:
            raise _Unsupported
        return node

    def _coordinate(self, first: int, conjuncts: list[int]) -> int:
        parts = [first]
        for conjunct in conjuncts:
            rest = self._dependents(conjunct)
            if self._is_clause(conjunct) or self._take(list(rest), "case"):
                raise _Unsupported
            parts += [*self._take(rest, "cc"), self._nominal(conjunct, rest)]
        return self._add(self.nodes[first].label, parts)

    def _is_clause(self, word: int) -> bool:
        signs = (self.relations[dependent] in _CLAUSE_SIGNS for dependent in self._dependents(word))
        return self.words[word].pos in ("VERB", "AUX") or any(signs)

    def _is_in_predicate(self, word: int, predicate: int) -> bool:
        if self.relations[word] == "advmod":
            is_degree = self.words[predicate].pos in ("ADJ", "ADV") and word == predicate - 1
            return is_degree and not self._is_negation(word)
        return self.relations[word] not in _AROUND_PREDICATE

    def _is_negation(self, word: int) -> bool:
        return self.words[word].text.lower() in ("not", "n't", "n’t", "nt")

    def _is_wh(self, word: int) -> bool:
        return (self.words[word].tag or "").startswith("W")

    def _fronted(self, head: int) -> list[int]:
        """The question words before this head's verbs, but for those of adverbial clauses."""
        if self.relations[head] == "advcl":
            return []
        own = [d for d in self._dependents(head) if self.relations[d] != "advcl"]
        verbs = [word for word in [head, *own] if self.words[word].pos in ("VERB", "AUX")]
        words = sorted([head, *(word for dependent in own for word in self._subtree(dependent))])
        return [word for word in words if self._is_wh(word) and word < min(verbs, default=word + 1)]

    def _dependents(self, word: int) -> list[int]:
        arcs = enumerate(zip(self.heads, self.relations, strict=True))
        return [other for other, (head, relation) in arcs if head == word and relation != "punct"]

    def _subtree(self, word: int) -> list[int]:
        return sorted([word, *(w for d in self._dependents(word) for w in self._subtree(d))])

    def _take(self, words: list[int], *relations: str) -> list[int]:
        """Remove those with these relations."""
        taken = [word for word in words if self.relations[word] in relations]
        words[:] = [word for word in words if word not in taken]
        return taken

    def _add(self, label: str, children: Iterable[int]) -> int:
        self.nodes.append(Node(self.root, label))
        self._attach(len(self.nodes) - 1, children)
        return len(self.nodes) - 1

    def _attach(self, parent: int, children: Iterable[int], function: str | None = None) -> None:
        for child in children:
            self.nodes[child] = self.nodes[child]._replace(parent=parent, function=function)
