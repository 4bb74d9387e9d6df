"""Treebank sentences as a model will meet them: typed by people and tokenized by spaCy."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle

from spacy.language import Language

from ..trees import NO_HEAD, DependencyTree, Sentence, Word
from ..trees.transforms.retokenize import retokenize

_FINAL_MARKS = frozenset(".!?。！？")
_MARKS = _FINAL_MARKS | frozenset(',;:"“”，')
_LONGEST_SMALL_WORD = 3
_FOOTNOTE_SHARE = 0.03


def as_tokenized(sentence: Sentence, nlp: Language) -> Sentence:
    """Return the sentence in the pipeline's tokens, with both trees carried over to them."""
    texts = [token.text for token in nlp.make_doc(sentence.text) if not token.is_space]
    if texts == [word.text for word in sentence.words]:
        return sentence
    return retokenize(sentence, texts)


def as_typed(sentence: Sentence, rng: random.Random) -> Sentence:
    """Return the sentence in a random style, such as that of a heading, a search or a chat."""
    (steps,) = rng.choices(list(_STYLES), list(_STYLES.values()))
    for step in steps:
        sentence = step(sentence)
    return sentence


def as_typeset(sentence: Sentence, rng: random.Random) -> Sentence:
    """Curl the apostrophes, and sometimes add a footnote mark. spaCy cuts both in odd places."""
    sentence = _respelled(lambda text: text if text == "'" else text.replace("'", "’"), sentence)
    if sentence.words and rng.random() < _FOOTNOTE_SHARE:
        last = len(sentence.words) - 1
        return _with_footnote(sentence, rng.choice([last, rng.randint(0, last)]), rng)
    return sentence


def footnote_mark(rng: random.Random) -> str:
    first, second = sorted(rng.sample(range(1, rng.choice([10, 10, 40, 130])), 2))
    several = [f"[{first},{second}]", f"[{first}–{second}]", f"[{first}-{second}]"]
    return rng.choice([f"[{first}]"] * 5 + [rng.choice(several), *rng.sample("¹²³⁴⁵⁶", 2)])


def _with_footnote(sentence: Sentence, place: int, rng: random.Random) -> Sentence:
    """Add a footnote mark, as punctuation that belongs to the word at this place."""
    old, texts = sentence.words, [word.text for word in sentence.words]
    # A comma that is cut off the word gets the mark's place in both trees.
    joined = (*old[:place], old[place]._replace(text=texts[place] + ","), *old[place + 1 :])
    texts.insert(place + 1, ",")
    mark = Word(footnote_mark(rng), pos="PUNCT", space_after=old[place].space_after)
    words = (*old[:place], old[place]._replace(space_after=False), mark, *old[place + 1 :])
    return replace(retokenize(replace(sentence, words=joined), texts), words=words)


def _respelled(respell: Callable[[str], str], sentence: Sentence) -> Sentence:
    words = tuple(word._replace(text=respell(word.text)) for word in sentence.words)
    return replace(sentence, words=words, extra_rows=())


def _as_in_title(text: str) -> str:
    return text[0].upper() + text[1:] if len(text) > _LONGEST_SMALL_WORD else text


def _with_curly_quotes(sentence: Sentence) -> Sentence:
    marks = cycle("“”")
    return _respelled(lambda t: next(marks) if t == '"' else t.replace("'", "’"), sentence)


def _with_dashes(dash: str, sentence: Sentence) -> Sentence:
    """Replace a pair of commas, which mostly sets off an aside, with dashes."""
    if sum(word.text == "," for word in sentence.words) != 2:
        return sentence
    words = (
        w._replace(text=dash, lemma=None, tag=None) if w.text == "," else w for w in sentence.words
    )
    return replace(sentence, words=tuple(words), extra_rows=())


def _without_final_mark(sentence: Sentence) -> Sentence:
    is_marked = sentence.words[-1].text in _FINAL_MARKS
    return _without(sentence, {len(sentence.words) - 1}) if is_marked else sentence


def _without_marks(sentence: Sentence) -> Sentence:
    return _without(sentence, {n for n, word in enumerate(sentence.words) if word.text in _MARKS})


def _without(sentence: Sentence, dropped: set[int]) -> Sentence:
    """Drop these words, unless one of them is a head or no word would be left."""
    words, tree, arcs = sentence.words, sentence.tree, sentence.dependencies
    kept = [number for number in range(len(words)) if number not in dropped]
    if not kept or (arcs and not dropped.isdisjoint(arcs.heads)):
        return sentence
    numbers = {old: new for new, old in enumerate(kept)} | {NO_HEAD: NO_HEAD}
    if arcs is not None:
        heads = tuple(numbers[arcs.heads[number]] for number in kept)
        arcs = DependencyTree(heads, tuple(arcs.labels[number] for number in kept))
    spaced = (words[n]._replace(space_after=words[n].space_after or n + 1 in dropped) for n in kept)
    return Sentence(tuple(spaced), tree and tree.select_words(kept), arcs, sentence.id)


_lower, _upper, _title = (partial(_respelled, f) for f in (str.lower, str.upper, _as_in_title))
# Each style's steps, and its weight.
_STYLES: dict[tuple[Callable[[Sentence], Sentence], ...], int] = {
    (_without_final_mark,): 4,
    (_without_final_mark, _title): 2,
    (_without_final_mark, _upper): 1,
    (_without_final_mark, _lower): 2,
    (_without_marks, _lower): 4,
    (_without_marks,): 2,
    (_lower,): 3,
    (_with_curly_quotes,): 2,
    (partial(_with_dashes, "—"),): 4,
    (partial(_with_dashes, "–"),): 2,
}
