"""Headlines, instructions and negative inversion, made from a treebank's ordinary sentences.

Each function takes a sentence with a single layer, and gives `None` if it does not lend itself.
"""

import random
from collections.abc import Sequence
from typing import NamedTuple

from spacy_multipointer.trees import NO_HEAD, Sentence

from .editing import capitalized, dependents, select, subtree, uncapitalized, with_word
from .parts import from_parts, to_parts

_ARTICLES = frozenset(("a", "an", "the"))
_AUXILIARIES = frozenset(("has", "have", "had", "do", "does", "did"))
_MODALS = frozenset(("can", "could", "will", "would", "should", "must", "may"))
_NEGATIVES = ("never", "never", "rarely", "seldom")
_HEADLINE_LENGTHS = range(5, 14)
_LONGEST_SMALL_WORD = 3
_IMPERATIVE = "Mood=Imp|VerbForm=Fin"


class _Clause(NamedTuple):
    """A declarative sentence that starts with its subject, and ends with a full stop."""

    n_subject: int
    """The number of words in the subject, which is also the position of the word after it."""
    is_auxiliary: bool
    """Whether that word is an auxiliary verb."""


def as_headline(sentence: Sentence, rng: random.Random) -> Sentence | None:
    """Drop the articles, the full stop and `be` before a participle. Half get title case."""
    clause, words = _clause(sentence), sentence.words
    if clause is None or len(words) not in _HEADLINE_LENGTHS:
        return None
    if any(word.tag in ("PRP", "PRP$", "EX", "WDT", "``", ":") for word in words):
        return None
    verb, following = words[clause.n_subject : clause.n_subject + 2]
    dropped = {len(words) - 1, *_articles(sentence)}
    if verb.text in ("is", "are", "was", "were") and following.tag in ("VBN", "VBG"):
        if not clause.is_auxiliary:
            return None
        dropped.add(clause.n_subject)
    elif clause.is_auxiliary or verb.tag not in ("VBZ", "VBP") or verb.text in ("is", "are"):
        return None
    if not (words[clause.n_subject - 1].tag or "").startswith("NN"):
        return None
    headline = capitalized(_without(sentence, dropped))
    for position, word in enumerate(headline.words if rng.random() < 0.5 else ()):
        if len(word.text) > _LONGEST_SMALL_WORD or (word.tag or "")[:2] in ("NN", "VB", "JJ"):
            headline = with_word(headline, position, text=word.text[0].upper() + word.text[1:])
    return headline


def as_instruction(sentence: Sentence, rng: random.Random) -> Sentence | None:
    """Drop a pronoun and its modal verb, and in half of the sentences the articles too."""
    clause, words = _clause(sentence), sentence.words
    if clause != (1, True) or words[0].text not in ("You", "We", "I") or len(words) < 6:
        return None
    if words[1].tag != "MD" or words[2].tag != "VB" or words[2].text in ("be", "have", "like"):
        return None
    if arcs := sentence.dependencies:
        verbs = [2, *(n for n in dependents(arcs, 2, "conj") if words[n].tag == "VB")]
        for verb in verbs:
            sentence = with_word(sentence, verb, morph=_IMPERATIVE)
    dropped = {0, 1, *(_articles(sentence) if rng.random() < 0.5 else ())}
    return capitalized(_without(sentence, dropped))


def as_inverted(sentence: Sentence, rng: random.Random) -> Sentence | None:
    """Turn `I have not seen it` into `Never have I seen it`."""
    clause, words = _clause(sentence), sentence.words
    if clause is None or not clause.is_auxiliary:
        return None
    verb, adverb = clause.n_subject, clause.n_subject + 1
    if words[verb].text not in _AUXILIARIES | _MODALS:
        return None
    if words[adverb].text in ("not", "n't"):
        text = rng.choice(_NEGATIVES)
        lemma, pos = (text, "ADV") if sentence.dependencies else (None, None)
        sentence = with_word(sentence, adverb, text=text, lemma=lemma, pos=pos, morph=None)
    elif words[adverb].text not in _NEGATIVES:
        return None
    order = [adverb, verb, *range(verb), *range(adverb + 1, len(words))]
    sentence = capitalized(select(uncapitalized(sentence), order))
    return _with_inverted_clause(sentence) if sentence.tree else sentence


def _clause(sentence: Sentence) -> _Clause | None:
    words = sentence.words
    if words[-1].text != ".":
        return None
    subject: Sequence[int] = ()
    if tree := sentence.tree:
        top = tree.children[tree.root][0]
        first, *rest = tree.children[top] or (top,)
        labels = [tree.nodes[node].label for node in (top, first, *rest)]
        if labels != ["S", "NP", "VP", ""] or tree.nodes[first].function != "SBJ":
            return None
        subject, (verb, *below) = tree.yields[first], tree.children[rest[0]]
        is_auxiliary = verb == len(subject) and any(tree.nodes[n].label == "VP" for n in below)
        is_auxiliary &= not any(n < tree.root and words[n].tag == "CC" for n in below)
    else:
        arcs = sentence.dependencies
        assert arcs is not None
        root = arcs.heads.index(NO_HEAD)
        for word in dependents(arcs, root, "nsubj", "nsubj:pass")[:1]:
            subject = subtree(arcs, word)
        is_auxiliary = len(subject) in dependents(arcs, root, "aux", "aux:pass")
    if not subject or list(subject) != list(range(len(subject))) or len(subject) + 3 > len(words):
        return None
    return _Clause(len(subject), is_auxiliary)


def _articles(sentence: Sentence) -> list[int]:
    words = sentence.words
    return [
        position
        for position, word in enumerate(words[:-1])
        if word.text.lower() in _ARTICLES and (words[position + 1].tag or "")[:2] in ("NN", "JJ")
    ]


def _without(sentence: Sentence, dropped: set[int]) -> Sentence:
    """A verb phrase that has lost its auxiliary goes too."""
    sentence = select(sentence, [n for n in range(len(sentence.words)) if n not in dropped])
    if sentence.tree is None:
        return sentence
    root = to_parts(sentence)
    for phrase in root.walk():
        labels = [child.label for child in phrase.children]
        if phrase.label == "VP" and labels[0] == "VP" and {"VP", "CC"}.isdisjoint(labels[1:]):
            phrase.splice_out(phrase.children[0])
    return from_parts(root, sentence)


def _with_inverted_clause(sentence: Sentence) -> Sentence:
    """The adverb and the auxiliary are children of an SINV."""
    root = to_parts(sentence)
    clause = root.children[0]
    clause.label = "SINV"
    clause.splice_out(next(child for child in clause.children if child.label == "VP"))
    if (adverb := clause.children[0]).text:
        clause.wrap([adverb], "ADVP", "TMP")
    return from_parts(root, sentence)
