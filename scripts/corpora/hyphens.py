"""Hyphenated words both whole and split, since users bring both.

spaCy's tokenizer splits them, as the newer treebanks do. The Penn Treebank keeps them whole.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from spacy_multipointer.trees import Sentence, Tree, Word
from spacy_multipointer.trees.transforms.retokenize import retokenize

from .penn_style import splice_out, wrap

_SHARE_WHOLE = 0.4
_NOMINALS = ("NP", "NML", "WHNP")
_TAGS_OF_PHRASES = {"ADJP": "JJ", "ADVP": "RB", "INTJ": "UH", "PP": "RB", "QP": "CD"}
_ADJECTIVAL = ("JJ", "JJR", "JJS", "VBG", "VBN")
# The treebanks that split words leave these on.
_PREFIX = re.compile(r"(e|anti|co|de|ex|inter|mid|multi|non|post|pre|pro|re|semi|sub|un)-", re.I)


def vary_hyphens(sentences: Sequence[Sentence], rng: random.Random) -> list[Sentence]:
    """Each sentence has its words joined or split, by lot."""
    counts = Counter((w.text, w.tag) for s in sentences for w in s.words if w.tag)
    usual_tags = {text: tag for (text, tag), _ in reversed(counts.most_common())}
    return [
        join_hyphenated(s) if rng.random() < _SHARE_WHOLE else split_hyphenated(s, usual_tags)
        for s in sentences
    ]


def join_hyphenated(sentence: Sentence) -> Sentence:
    """The sentence has one layer. Parts that do not belong together in it stay apart."""
    for parts in reversed(list(_hyphenated(sentence.words))):
        sentence = (_join_in_tree if sentence.tree else _join_in_dependencies)(sentence, parts)
    return sentence


def split_hyphenated(sentence: Sentence, usual_tags: Mapping[str, str]) -> Sentence:
    """In a constituent tree. A word stays whole if one of its parts is unknown."""
    for number, word in reversed(list(enumerate(sentence.words))):
        if sentence.tree and "-" in word.text and not _PREFIX.match(word.text):
            texts = word.text.split("-")
            if all(text.isalnum() and text in usual_tags for text in texts):
                sentence = _split(sentence, number, [Word(t, usual_tags[t]) for t in texts])
    return sentence


def _hyphenated(words: Sequence[Word]) -> Iterator[range]:
    def kind(word: Word) -> str:
        if word.tag == "HYPH" and word.text == "-":
            return " " if word.space_after else "-"
        return ("W" if word.space_after else "w") if any(map(str.isalnum, word.text)) else " "

    return (range(*m.span()) for m in re.finditer("(w-)+[wW]", "".join(map(kind, words))))


def _join_in_dependencies(sentence: Sentence, parts: range) -> Sentence:
    assert sentence.dependencies is not None
    words, heads = sentence.words, sentence.dependencies.heads
    tops = [part for part in parts[::2] if heads[part] not in parts]
    if len(tops) != 1:
        return sentence
    # Only the head loses its inflection: `well-known` is not `well-know`.
    is_noun = words[tops[0]].pos in ("NOUN", "PROPN")
    own = (words[n] for n in parts)
    lemma = "".join(
        (w.lemma if is_noun or w.pos != "VERB" else w.text.lower()) or w.text for w in own
    )
    return _merged(sentence, parts, words[tops[0]]._replace(lemma=lemma, enhanced=None, misc=None))


def _join_in_tree(sentence: Sentence, parts: range) -> Sentence:
    tree, words = sentence.tree, sentence.words
    assert tree is not None
    inner = [p for p in tree.phrases if all(word in parts for word in tree.yields[p])]
    if len({tree.nodes[node].parent for node in (*parts, *inner)} - set(inner)) > 1:
        return sentence
    whole = [phrase for phrase in inner if len(tree.yields[phrase]) == len(parts)]
    is_modifier = _modifies_noun(words, tree, whole[0] if whole else parts[-1])
    kept = [] if is_modifier else [p for p in whole if tree.nodes[p].label not in ("NML", "QP")]
    tags = [words[part].tag or "" for part in parts[::2]]
    if len(set(tags)) == 1 and tags[0] in ("NNP", "CD", "UH", "FW"):
        tag = tags[0]
    elif is_modifier:
        tag = "JJ"
    else:
        tag = _tag_under(
            tree.nodes[whole[-1] if whole else tree.nodes[parts[1]].parent].label, tags
        )
    tree = splice_out(tree, set(inner) - set(kept))
    return _merged(replace(sentence, tree=tree), parts, Word("", tag))


def _modifies_noun(words: Sequence[Word], tree: Tree, node: int) -> bool:
    parent, last = tree.nodes[node].parent, tree.yields[node][-1]
    later = (words[n].tag or "" for n in tree.children[parent] if last < n < tree.n_words)
    return tree.nodes[parent].label in _NOMINALS and any(tag[:2] == "NN" for tag in later)


def _tag_under(label: str, tags: Sequence[str]) -> str:
    if label in _TAGS_OF_PHRASES:
        return _TAGS_OF_PHRASES[label]
    kind = "VB" if label == "VP" else "NN"
    return next((tag for tag in reversed(tags) if tag.startswith(kind)), kind)


def _merged(sentence: Sentence, parts: range, word: Word) -> Sentence:
    before, after = sentence.words[: parts.start], sentence.words[parts.stop :]
    text = "".join(sentence.words[part].text for part in parts)
    joined = word._replace(text=text, space_after=sentence.words[parts[-1]].space_after)
    return _with_words(sentence, (*before, joined, *after))


def _split(sentence: Sentence, number: int, parts: Sequence[Word]) -> Sentence:
    tree, words, word = sentence.tree, sentence.words, sentence.words[number]
    assert tree is not None
    is_modifier = _modifies_noun(words, tree, number)
    *first, last = parts
    if word.tag in ("NNP", "CD", "UH", "FW"):
        first = [part._replace(tag=word.tag) for part in first]
    if word.tag != "JJ" and not (is_modifier and word.tag == "NN"):
        last = last._replace(tag=word.tag)
    elif last.tag == "VBD":
        last = last._replace(tag="VBN")
    new = [w._replace(space_after=False) for part in first for w in (part, Word("-", "HYPH"))]
    new.append(last._replace(space_after=word.space_after))
    sentence = _with_words(sentence, (*words[:number], *new, *words[number + 1 :]))
    if not is_modifier:
        return sentence
    assert sentence.tree is not None
    label = "ADJP" if last.tag in _ADJECTIVAL else "NML"
    parent, span = sentence.tree.nodes[number].parent, range(number, number + len(new))
    return replace(sentence, tree=wrap(sentence.tree, parent, span, label))


def _with_words(sentence: Sentence, words: tuple[Word, ...]) -> Sentence:
    result = retokenize(sentence, [word.text for word in words])
    return replace(result, words=tuple(word._replace(enhanced=None) for word in words))
