"""Treebank words as German is typed, and as spaCy's tokenizer cuts it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from spacy_multipointer.trees import Sentence, Word
from spacy_multipointer.trees.transforms.contractions import CONTRACTIONS
from spacy_multipointer.trees.transforms.retokenize import retokenize

QUOTES = ('""', "„“", '""', "„“", "»«")
"""Pairs of opening and closing marks, about as often as they are met."""
_OPENING, _CLOSING = ("``", "„", "«"), ("''", "“", "»")
_CLINGS_LEFT = re.compile(r"[,.;:?!)/]")
_OF_ARTICLE = ("Case=", "Gender=", "Number=")


def with_quotes(sentence: Sentence, marks: str) -> Sentence:
    """Quotation marks and dashes as they are typed, and no space inside the quotes."""
    words = list(sentence.words)
    quotes = [n for n, word in enumerate(words) if word.text in ('"', *_OPENING, *_CLOSING)]
    content = [n for n, word in enumerate(words) if any(map(str.isalnum, word.text))] or [0]
    # A quotation can begin in an earlier sentence.
    is_open = len(quotes) % 2 == 1 and (
        quotes[-1] > content[-1] or words[quotes[0] + 1].text in ",."
    )
    for n in quotes:
        is_open = n < content[0] or (n < content[-1] and not is_open)
        if words[n].text != '"':
            is_open = words[n].text in _OPENING
        words[n] = _respelt(words[n], marks[not is_open])
        if (left := n if is_open else n - 1) >= 0:
            words[left] = words[left]._replace(space_after=False)
    return replace(sentence, words=tuple(_respelt(w, "–") if w.text == "--" else w for w in words))


def with_spacing(sentence: Sentence) -> Sentence:
    """For a treebank that records none."""
    words = [
        word._replace(space_after=word.text not in "(/" and not _CLINGS_LEFT.fullmatch(after.text))
        for word, after in pairwise(sentence.words)
    ]
    return replace(sentence, words=(*words, sentence.words[-1]))


def join_contractions(sentence: Sentence) -> Sentence:
    """`in dem` as `im`, with the preposition's arc and lemma, and the article's inflection."""
    for start, (_, text, *_) in reversed(sentence.extra_rows):
        if text.lower() in CONTRACTIONS:
            preposition, article = sentence.words[start : start + 2]
            features = [f for f in (article.morph or "").split("|") if f.startswith(_OF_ARTICLE)]
            morph = "|".join(features) or None
            word = Word(text, "APPRART", "ADP", preposition.lemma, morph, article.space_after)
            sentence = _merged(sentence, range(start, start + 2), word)
    return replace(sentence, extra_rows=())


def join_compounds(sentence: Sentence) -> Sentence:
    """`EU - Staaten` and `Handels - und`, each with its hyphen, and `31 .` with its dot."""
    kinds = "".join(_kind(sentence, n) for n in range(len(sentence.words)))
    for match in reversed(list(re.finditer(r"(w-)+w|w[_.]", kinds))):
        parts = range(*match.span())
        assert sentence.dependencies is not None
        if sum(sentence.dependencies.heads[n] not in parts for n in parts[::2]) == 1:
            words = sentence.words[parts.start : parts.stop]
            sentence = _merged(sentence, parts, _compound(words))
    return sentence


def _kind(sentence: Sentence, n: int) -> str:
    """`-` links two words, and `_` or `.` ends one. `w` is a word."""
    assert sentence.dependencies is not None
    words, arcs = sentence.words, sentence.dependencies
    if any(map(str.isalnum, words[n].text)):
        return "w"
    if not 0 < n < len(words) - 1:
        return " "
    before, mark = words[n - 1 : n + 1]
    if mark.text == ".":
        return "." if before.text.isdecimal() and before.pos == "ADJ" else " "
    if mark.text != "-":
        return " "
    if not before.space_after and words[n + 1].pos in ("CCONJ", "PUNCT"):
        return "_"
    # GSD has lost the spacing of its news text.
    pairs = ((n - 1, n + 1), (n + 1, n - 1))
    is_linked = any(arcs.heads[a] == b and arcs.labels[a] in ("compound", "flat") for a, b in pairs)
    return "-" if is_linked or not before.space_after else " "


def _compound(parts: Sequence[Word]) -> Word:
    """The last part decides what kind of word it is."""
    *first, last = parts
    start = "".join(part.text for part in first)
    if last.text in "-.":
        tag = first[0].tag and ("TRUNC" if last.text == "-" else "ADJA")
        last = first[0]._replace(text=last.text, tag=tag, lemma=last.text, space_after=True)
    return last._replace(text=start + last.text, lemma=last.lemma and start + last.lemma)


def _merged(sentence: Sentence, parts: range, word: Word) -> Sentence:
    """The word takes the arc of its highest part, and the first of equals."""
    words = (*sentence.words[: parts.start], word, *sentence.words[parts.stop :])
    texts = [own.text for own in words]
    texts[parts.start] = "".join(sentence.words[part].text for part in parts)
    return replace(retokenize(sentence, texts), words=words)


def _respelt(word: Word, text: str) -> Word:
    return word._replace(text=text, lemma=word.lemma and text)
