"""English sentences in which a noun's modifier stands apart from it, made from ordinary ones.

The treebanks have too few to learn from, so these are made in two ways. A phrase of time from
another sentence is put between an object and its modifier. Or a noun near the end of a sentence
gets a relative clause that it has in another sentence, after the verb or adverbial that follows it.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from spacy_multipointer.trees import Sentence, Tree

from .editing import graft, select, subtree
from .penn_style import wrap

_RELATIVES = frozenset(("who", "whom", "whose", "which", "that"))
# Other prepositions would be read as the verb's once they have moved.
_PREPOSITION = "about"
_PAST_TIMES = (
    r"yesterday( \w+)?|today|recently|earlier( this \w+)?|last \w+|(this|that) (morning|week|year)"
    r"|(\w+ ){2,3}ago|on \w+day( \w+)?|in (199\d|20\d\d|\w+(ber|uary))|the other day"
)
_OTHER_TIMES = r"today|tonight|(right )?now|(this|every|each) (day|week|month|year)|these days"
_TIMES = {True: re.compile(_PAST_TIMES), False: re.compile(_OTHER_TIMES)}
_PAST_TAGS = {"VBD": True, "VBN": True, "VB": False, "VBG": False, "VBP": False, "VBZ": False}
# The tags of what a modifier can move past: a predicate without an object, or a short adverbial.
_PREDICATE = re.compile(r"((MD|VB.?|RB) )*VB[DNPZG]?( RP| RB| IN (NNP|CD))*")
_ADVERBIAL = re.compile(r"(RP|RB|IN (NNP|CD))( RB| IN (NNP|CD))?")
_LONGEST_SENTENCE = 40
# A clause from elsewhere makes less sense the more there is around it.
_LONGEST_HOST = 16
_LONGEST_MODIFIER = 15
# So that the one commonest phrase of time does not crowd out the others.
_MOST_COPIES = 6


class _Noun(NamedTuple):
    """A common noun that ends a subject or an object, apart from one modifier."""

    position: int
    node: int
    """Its phrase without the modifier or, in a dependency tree, the word itself."""
    modifier: int | None
    """The phrase, or the head word, of a relative clause or prepositional phrase right after it."""
    verb: int | None
    """For an object, the position of its verb."""


def extraposed(sentences: Sequence[Sentence], rng: random.Random) -> Iterator[Sentence]:
    """Yield a changed copy of each sentence that lends itself. Each must have a single layer."""
    short = [sentence for sentence in sentences if len(sentence.words) <= _LONGEST_SENTENCE]
    for layer in ([s for s in short if s.tree], [s for s in short if not s.tree]):
        nouns = [(sentence, noun) for sentence in layer for noun in _nouns(sentence)]
        times = {is_past: list(_times(layer, pattern)) for is_past, pattern in _TIMES.items()}
        modifiers = defaultdict(list)
        for sentence, noun in nouns:
            if noun.modifier and len(_extent(sentence, noun.modifier)) <= _LONGEST_MODIFIER:
                text, first = (w.text for w in sentence.words[noun.position : noun.position + 2])
                if first in _RELATIVES:
                    modifiers[text].append(_fragment(sentence, noun.modifier))
        for sentence, noun in nouns:
            if noun.modifier is not None:
                yield from _with_time(sentence, noun, times, rng)
            elif choices := modifiers.get(sentence.words[noun.position].text):
                yield from _with_modifier(sentence, noun, rng.choice(choices))


def _with_time(
    sentence: Sentence, noun: _Noun, times: Mapping[bool, Sequence[Sentence]], rng: random.Random
) -> Iterator[Sentence]:
    if noun.verb is None or (verb := sentence.words[noun.verb]).tag not in _PAST_TAGS:
        return
    if choices := times[_PAST_TAGS[verb.tag]]:
        host = sentence.tree.nodes[noun.verb].parent if sentence.tree else noun.verb
        yield graft(sentence, noun.position + 1, rng.choice(choices), host)


def _with_modifier(sentence: Sentence, noun: _Noun, modifier: Sentence) -> Iterator[Sentence]:
    *tail, last = sentence.words[noun.position + 1 :]
    tags, text = " ".join(w.tag or "" for w in tail), " ".join(w.text for w in tail)
    if noun.verb is None:
        matches = [_PREDICATE.fullmatch(tags)]
    else:
        matches = [_ADVERBIAL.fullmatch(tags), *(time.fullmatch(text) for time in _TIMES.values())]
    if not any(matches) or last.text != "." or len(sentence.words) > _LONGEST_HOST:
        return
    host = noun.node
    if tree := sentence.tree:
        # The new phrase takes the number of the one that it holds, and then its function.
        own, first = tree.nodes[host], tree.yields[host][0]
        nodes = list(wrap(tree, own.parent, range(first, noun.position + 1), "NP").nodes)
        nodes[host] = nodes[host]._replace(function=own.function)
        nodes[host + 1] = nodes[host + 1]._replace(function=None)
        sentence = replace(sentence, tree=Tree.build(nodes, tree.n_words))
    yield graft(sentence, len(sentence.words) - 1, modifier, host)


def _nouns(sentence: Sentence) -> Iterator[_Noun]:
    words = sentence.words
    for noun in _tree_nouns(sentence.tree) if sentence.tree else _dependency_nouns(sentence):
        if words[noun.position].tag not in ("NN", "NNS") or noun.position == len(words) - 1:
            continue
        if noun.modifier is not None:
            extent = _extent(sentence, noun.modifier)
            is_adjacent = extent == list(range(noun.position + 1, extent[-1] + 1))
            if not is_adjacent or words[extent[0]].text not in (*_RELATIVES, _PREPOSITION):
                continue
        yield noun


def _tree_nouns(tree: Tree) -> Iterator[_Noun]:
    for phrase in tree.phrases:
        node, children = tree.nodes[phrase], tree.children[phrase]
        labels = [tree.nodes[child].label for child in children]
        is_modified = labels in (["NP", "SBAR"], ["NP", "PP"])
        base = children[0] if is_modified else phrase
        position = tree.children[base][-1]
        if node.label != "NP" or tree.has_gap(phrase) or position > tree.root:
            continue
        verb = tree.children[node.parent][0]
        modifier = children[1] if is_modified else None
        if node.function == "SBJ":
            yield _Noun(position, base, modifier, None)
        elif node.function is None and tree.nodes[node.parent].label == "VP" and verb < position:
            yield _Noun(position, base, modifier, verb)


def _dependency_nouns(sentence: Sentence) -> Iterator[_Noun]:
    arcs = sentence.dependencies
    assert arcs is not None
    for word, (head, label) in enumerate(zip(arcs.heads, arcs.labels, strict=True)):
        later = [n for n, own in enumerate(arcs.heads) if own == word < n]
        if [arcs.labels[n] for n in later] not in ([], ["acl:relcl"], ["nmod"]):
            continue
        modifier = later[0] if later else None
        if label in ("nsubj", "nsubj:pass"):
            yield _Noun(word, word, modifier, None)
        elif label == "obj" and head < word:
            yield _Noun(word, word, modifier, head)


def _times(sentences: Sequence[Sentence], pattern: re.Pattern[str]) -> Iterator[Sentence]:
    """Yield the adverbials whose text matches."""
    copies: Counter[str] = Counter()
    for sentence in sentences:
        for node in _adverbials(sentence):
            text = " ".join(sentence.words[n].text for n in _extent(sentence, node))
            if text[0].islower() and pattern.fullmatch(text) and copies[text] < _MOST_COPIES:
                copies[text] += 1
                yield _fragment(sentence, node)


def _adverbials(sentence: Sentence) -> list[int]:
    if tree := sentence.tree:
        return [phrase for phrase in tree.phrases if tree.nodes[phrase].function == "TMP"]
    labels = sentence.dependencies.labels if sentence.dependencies else ()
    return [n for n, label in enumerate(labels) if label in ("advmod", "obl", "obl:unmarked")]


def _extent(sentence: Sentence, node: int) -> list[int]:
    """The words of a phrase or, in a dependency tree, those of a word's subtree."""
    if sentence.tree:
        return list(sentence.tree.yields[node])
    assert sentence.dependencies is not None
    return subtree(sentence.dependencies, node)


def _fragment(sentence: Sentence, node: int) -> Sentence:
    """A phrase or a subtree as a sentence of its own."""
    fragment = select(sentence, _extent(sentence, node))
    if tree := sentence.tree:
        nodes = list(tree.nodes)
        nodes[node] = nodes[node]._replace(parent=tree.root)
        lifted = Tree.build(nodes, tree.n_words).select_words(tree.yields[node])
        return replace(fragment, tree=lifted)
    return fragment
